/* offlog env: prints shell commands that enable logging. */
#include "cli/child_environment.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/job_files.h"
#include "cli/output_file.h"
#include "util/message.h"

static const struct option_spec option_specs[] = {
    {.include = logging_option_specs},
    {.include = help_option_specs},
    {0},
};

/* Prints `value` as one shell word, in single quotes if it needs them. */
static void print_shell_word(const char *value)
{
    static const char safe_characters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-";
    const char *quote = value[strspn(value, safe_characters)] ? "'" : "";
    fputs(quote, stdout);
    for (; *value; value++) {
        if (*value == '\'')
            fputs("'\\'", stdout);
        fputc(*value, stdout);
    }
    fputs(quote, stdout);
}

/* An unquoted $(offlog env) joins all lines into one. So each command ends in a semicolon, and the
 * comments come last. */
static void print_assignments(const struct env_assignment_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct env_assignment *assignment = &list->items[i];
        if (assignment->is_user_set)
            continue;
        printf("export %s=", assignment->name);
        print_shell_word(assignment->value);
        fputs(";\n", stdout);
    }
    for (size_t i = 0; i < list->count; i++) {
        const struct env_assignment *assignment = &list->items[i];
        if (!assignment->description)
            continue;
        /* format_message() escapes a newline in the value, which would end the comment. */
        const char *note =
            assignment->is_user_set
                ? format_message("=%s is already set, and is not overridden", assignment->value)
                : "";
        printf("# %s%s\n#   %s\n", assignment->name, note, assignment->description);
    }
}

static int execute_env(const struct command_line *command_line)
{
    const struct operands *operands = &command_line->operands;
    if (operands->count > 0)
        report_error("unexpected argument '%s'; use offlog run to run a program",
                     operands->items[0]);
    struct rank_info rank_info = detect_rank(false);
    /* This is only a warning: eval ignores the exit code, and the job would run without logging. */
    check_rank_placeholder(get_profile_pattern(), rank_info);
    if (!command_line->is_valid || operands->count > 0)
        return EXIT_ERROR;

    struct env_assignment_list list = list_logging_assignments(rank_info.rank);
    print_assignments(&list);
    VECTOR_RELEASE(&list);
    return finish_stdout();
}

const struct command env_command = {
    .name = "env",
    .summary = "print the environment variables that enable logging, for eval",
    .usage = {"eval \"$(offlog env [OPTION...])\""},
    .description =
        "Prints the environment variables that enable logging in every runtime, as offlog run\n"
        "would set them.",
    .options = option_specs,
    .execute = execute_env,
};
