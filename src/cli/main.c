/* The entry point: sets up the process, parses the command line and dispatches to a command. */
#include <locale.h>
#include <signal.h>

#include "cli/commands.h"
#include "cli/diagnostics.h"
#include "cli/help.h"
#include "cli/input_set.h"
#include "cli/output_file.h"
#include "cli/terminal.h"

/* In the order that --help lists them. */
static const struct command *const commands[] = {
    &run_command,     &summarize_command, &explain_command, &diff_command,
    &convert_command, &gate_command,      &env_command,     NULL,
};

/* Returns the arguments after the first "--", and removes them and it from `*argc`. Returns NULL if
 * there is no "--". */
static char **split_job_argv(int *argc, char **argv)
{
    for (int i = 1; i < *argc; i++) {
        if (strcmp(argv[i], "--") == 0) {
            *argc = i;
            return argv + i + 1;
        }
    }
    return NULL;
}

/* Returns the exit code. `argv[0]` is the name of `command`. */
static int execute_command(const struct command *command, int argc, char **argv)
{
    struct command_line command_line = {0};
    if (command->accepts_job)
        command_line.job_argv = split_job_argv(&argc, argv);
    command_line.is_valid = parse_options(argc, argv, command->options, &command_line.operands);
    if (!common_options.help)
        return command->execute(&command_line);
    print_command_help(command);
    return finish_stdout();
}

static int reject_unknown_command(int argc, char **argv)
{
    if (argc > 1)
        report_error("unknown command '%s'; see offlog --help", argv[1]);
    else
        write_program_help(stderr, commands);
    drain_stdin((struct operands){argv + 1, (size_t)(argc - 1)});
    return EXIT_ERROR;
}

int main(int argc, char **argv)
{
    install_error_handlers();
    init_standard_streams();
    /* Failed writes are handled where they happen, and must not end the reading of a job's pipe. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Names are UTF-8 whatever the user's locale, so that a log always gives the same report. */
    setlocale(LC_CTYPE, "C.UTF-8");

    const char *name = argc > 1 ? argv[1] : "";
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp(name, (*command)->name) == 0)
            return execute_command(*command, argc - 1, argv + 1);
    }
    if (strcmp(name, "--version") == 0)
        printf("offlog %s (%s)\n", OFFLOG_VERSION, get_default_scanner_name());
    else if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        write_program_help(stdout, commands);
    else if (strcmp(name, "__describe") == 0) /* hidden; for tools/generate-manpage */
        print_commands_json(commands);
    else
        return reject_unknown_command(argc, argv);
    return finish_stdout();
}
