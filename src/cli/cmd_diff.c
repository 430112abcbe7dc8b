/* offlog diff: compares two runs. */
#include "cli/commands.h"
#include "cli/input_set.h"
#include "cli/output_file.h"
#include "cli/report_output.h"
#include "offlog/diff.h"

static struct {
    const char *format;
    size_t format_index; /* in report_formats */
    struct option_values allow;
    unsigned allowances; /* a bit for each enum diff_allowance */
} options = {.format_index = DEFAULT_REPORT_FORMAT};

static struct key_list get_diff_format_keys(void)
{
    return report_get_format_keys(REPORT_DIFF);
}

static const struct option_spec option_specs[] = {
    {.help = "Comparison"},
    {"allow", 0, "CHECK", "ignore {choices}", .values = &options.allow,
     .choices = KEY_LIST_INIT(diff_allowance_keys), .choice_mask = &options.allowances},
    {.help = "Report"},
    {"format", 0, "FORMAT", "{choices} (default: text)", &options.format,
     .get_choices = get_diff_format_keys, .choice_index = &options.format_index},
    {.include = report_option_specs},
    {.help = "Filters"},
    {.include = name_filter_option_specs},
    {.include = filter_option_specs},
    {.include = input_option_specs},
    {0},
};

static void write_diff_report(FILE *out, const struct report *report)
{
    report_write_diff(out, report->format, report->data, &report->options);
}

/* Reads and compares both runs, and writes the report. */
static enum exit_code compare_inputs(struct input_set inputs[SIDE_COUNT],
                                     struct render_options render_options)
{
    const struct pipeline_request request = {
        .operation_log = OPERATION_LOG_SELECTED_STEPS,
        .allows_unrecognized_lines =
            has_allowance(options.allowances, DIFF_ALLOW_UNRECOGNIZED_LINES),
        .allows_truncated_line = has_allowance(options.allowances, DIFF_ALLOW_TRUNCATED_LINE),
    };
    input_set_run_pair(&inputs[GOOD], &inputs[BAD], &request);

    const struct summary *summaries[SIDE_COUNT];
    const struct operation_log *operation_logs[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (!inputs[side].has_summary || !pipeline_result_is_complete(&inputs[side].result))
            return EXIT_ERROR;
        summaries[side] = &inputs[side].result.summary;
        operation_logs[side] = inputs[side].result.operation_log;
    }
    const char *filter_name = find_unequal_filter(summaries);
    if (filter_name) {
        report_error("the inputs have different --%s filters; give the one that the summary was "
                     "saved with",
                     filter_name);
        return EXIT_ERROR;
    }

    struct diff diff = compute_diff(summaries, operation_logs, options.allowances);
    struct report report = {write_diff_report, &diff, &report_formats[options.format_index],
                            render_options};
    bool is_written = output_report(report, inputs[GOOD].reads_pipe || inputs[BAD].reads_pipe);
    bool save_failed = inputs[GOOD].save_failed || inputs[BAD].save_failed;
    enum exit_code exit_code = is_written && !save_failed ? diff_get_exit_code(&diff) : EXIT_ERROR;
    diff_release(&diff);
    return exit_code;
}

static int execute_diff(const struct command_line *command_line)
{
    char **paths = command_line->operands.items;
    if (command_line->operands.count != SIDE_COUNT ||
        (is_stdin_operand(paths[GOOD]) && is_stdin_operand(paths[BAD]))) {
        report_error("diff takes two inputs, at most one of them -; see offlog diff --help");
        drain_stdin(command_line->operands);
        return EXIT_ERROR;
    }

    /* Only a primary input set reads standard input, and has --save. */
    enum side primary = is_stdin_operand(paths[GOOD]) ? GOOD : BAD;
    enum side secondary = primary == GOOD ? BAD : GOOD;
    struct input_set inputs[SIDE_COUNT] = {0};
    struct render_options render_options = {0};
    bool is_valid = command_line->is_valid;
    is_valid &= input_set_init(&inputs[primary], (struct operands){&paths[primary], 1},
                               &common_options, NULL);
    is_valid &= input_set_protect_path(&inputs[primary], paths[secondary]);
    is_valid &= parse_row_limit(&render_options);
    is_valid &= check_writable(get_output_path());
    is_valid = is_valid &&
               input_set_init_secondary(&inputs[secondary], &inputs[primary], paths[secondary]);

    enum exit_code exit_code = is_valid ? compare_inputs(inputs, render_options) : EXIT_ERROR;
    input_set_release(&inputs[secondary]);
    input_set_release(&inputs[primary]);
    return exit_code;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "compare two runs, and find their first divergence",
    .usage = {"offlog diff [OPTION...] GOOD BAD"},
    .description =
        "Reports what changed between two runs, and their first divergence. Each is a log, a saved\n"
        "JSON summary, a directory of either, or - for standard input. The exit status is 0 if the\n"
        "runs are the same, 1 if they differ, and 2 if they cannot be compared.",
    .options = option_specs,
    .execute = execute_diff,
};
