/* offlog run: runs a program with logging enabled, and summarizes its log. */
#include <errno.h>

#include "cli/child_environment.h"
#include "cli/commands.h"
#include "cli/input_set.h"
#include "cli/job_files.h"
#include "cli/output_file.h"
#include "cli/report_output.h"
#include "cli/status_line.h"
#include "cli/terminal.h"
#include "io/file_writer.h"

/* The exit codes that a shell gives for a program that does not start. */
enum { EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

static struct {
    const char *summary, *format, *save, *quiet;
    size_t format_index; /* in report_formats */
} options = {.format_index = DEFAULT_REPORT_FORMAT};

static const struct option_spec option_specs[] = {
    {.help = "Report"},
    {"summary", 0, "FILE", "write the summary to FILE, in the format of its extension",
     &options.summary, .value_kind = VALUE_PATH},
    {"format", 0, "FORMAT", "{choices}", &options.format, .get_choices = get_summary_format_keys,
     .choice_index = &options.format_index},
    {"save", 0, "LOG", "save the log to LOG (compressed for .gz, .zst)", &options.save,
     .value_kind = VALUE_PATH},
    {.include = style_option_specs},
    {"step", 0, "REGEX", "the kernel or line on stderr that marks a step", &common_options.step},
    {"quiet", 'q', NULL, "no status line on a terminal", &options.quiet},
    {.include = logging_option_specs},
    {.include = help_option_specs},
    {0},
};

struct run_context {
    struct job job;
    struct rank_info rank_info;
    struct input_set inputs;
    struct report report;
    const char *summary_path; /* with %r expanded; NULL for stderr */
    const char *save_path;    /* with %r expanded, or NULL */
};

/* Returns the format that --format names, or else the one that the extension of --summary
 * selects. */
static const struct report_format *select_summary_format(void)
{
    if (options.format || !options.summary)
        return &report_formats[options.format_index];
    struct string_view path = view_from_cstr(options.summary);
    path.end -= get_compression_suffix_length(options.summary);
    return report_find_format_by_extension(path);
}

static bool check_output_paths(const struct run_context *run)
{
    return check_rank_placeholder(options.summary, run->rank_info) &&
           check_rank_placeholder(options.save, run->rank_info) &&
           check_job_outputs(run->job.argv, run->rank_info,
                             (struct job_output){"--summary", run->summary_path},
                             (struct job_output){"--save", run->save_path});
}

/* Creates the output directories, and removes an earlier summary file. If that file cannot be
 * written, the job still runs, and its summary is written to stderr as text. */
static void prepare_output_files(struct run_context *run)
{
    create_parent_directories(run->save_path);
    create_parent_directories(run->summary_path);
    if (run->summary_path && !check_writable(run->summary_path)) {
        run->summary_path = NULL;
        run->report.format = &report_formats[DEFAULT_REPORT_FORMAT];
    }
    /* If this rank is killed, the summary of an earlier run must not be mistaken for its own. */
    remove_previous_output(run->summary_path);
    prepare_profile_file(run->rank_info);
}

/* Summarizes the running job. Returns only in the analysis process; the supervisor exits with the
 * job's status. `settings` is the result of enable_logging(). */
static void summarize_job(struct run_context *run, const char *settings)
{
    bool has_status_line = !options.quiet && is_ansi_terminal(stderr);
    const struct run_log_options run_log = {run->rank_info.rank, run->rank_info.job_rank_count,
                                            settings};
    input_set_supervise_job(&run->inputs, &run_log, has_status_line ? reset_scroll_region : NULL);

    struct status_line status_line;
    struct progress_listener progress = status_line_start(&status_line);
    const struct pipeline_request request = {.missing_ranks = MISSING_RANKS_ALLOWED};
    if (input_set_run(&run->inputs, &request, has_status_line ? &progress : NULL) &&
        !(run->summary_path && output_report_to(run->summary_path, run->report)))
        output_report_to_stderr(run->report);
    status_line_release(&status_line);
}

/* Starts and summarizes the job. Returns the exit code of this process. */
static int run_job(struct run_context *run, const char *settings)
{
    prepare_output_files(run);
    int error = job_start(&run->job, false);
    if (error)
        return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
    summarize_job(run, settings);
    return EXIT_OK;
}

static int execute_run(const struct command_line *command_line)
{
    if (!command_line->job_argv || !command_line->job_argv[0] || command_line->operands.count > 0) {
        report_error("put the program after --, as in: offlog run -- ./app");
        return EXIT_ERROR;
    }
    struct rank_info rank_info =
        detect_rank(has_rank_placeholder(options.summary) || has_rank_placeholder(options.save) ||
                    has_rank_placeholder(get_profile_pattern()));
    struct run_context run = {
        .job.argv = command_line->job_argv,
        .rank_info = rank_info,
        .report = {write_summary_report, &run.inputs.result.summary, select_summary_format()},
        .summary_path = expand_rank_placeholder(options.summary, rank_info.rank),
        .save_path = expand_rank_placeholder(options.save, rank_info.rank),
    };
    struct common_options input_options = common_options;
    input_options.save = run.save_path;

    bool is_valid = command_line->is_valid;
    is_valid &= check_output_paths(&run);
    is_valid &= parse_row_limit(&run.report.options);
    is_valid &= input_set_init(&run.inputs, command_line->operands, &input_options, &run.job);
    int exit_code = is_valid ? run_job(&run, enable_logging(rank_info.rank)) : EXIT_ERROR;
    input_set_release(&run.inputs);
    return exit_code;
}

const struct command run_command = {
    .name = "run",
    .summary = "run a program with logging enabled, and summarize it",
    .usage = {"offlog run [OPTION...] -- COMMAND [ARGUMENT...]",
              "srun offlog run --summary out/%r.json -- ./app"},
    .description =
        "Runs a program with logging enabled in every runtime, and summarizes it on stderr. The\n"
        "exit status is the program's. In a FILE or LOG, %r is replaced by the launcher's rank.",
    .options = option_specs,
    .accepts_job = true,
    .execute = execute_run,
};
