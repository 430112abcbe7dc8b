/* offlog summarize: writes the summary of logs and saved summaries. */
#include "cli/commands.h"
#include "cli/input_set.h"
#include "cli/output_file.h"
#include "cli/report_output.h"

static const char *const sort_keys[] = {
    [SORT_BY_BYTES] = "bytes", [SORT_BY_COUNT] = "count",    [SORT_BY_TIME] = "time",
    [SORT_BY_NAME] = "name",   [SORT_BY_LOCATION] = "place",
};

static struct {
    const char *format, *sort;
    size_t format_index; /* in report_formats */
    size_t site_order;   /* enum site_order */
} options = {.format_index = DEFAULT_REPORT_FORMAT, .site_order = SORT_BY_BYTES};

static const struct option_spec option_specs[] = {
    {.help = "Report"},
    {"format", 0, "FORMAT", "{choices} (default: text)", &options.format,
     .get_choices = get_summary_format_keys, .choice_index = &options.format_index},
    {"sort", 0, "KEY", "sort text tables by {choices}", &options.sort,
     .choices = KEY_LIST_INIT(sort_keys), .choice_index = &options.site_order},
    {.include = report_option_specs},
    {.help = "Filters"},
    {.include = name_filter_option_specs},
    {.include = filter_option_specs},
    {.include = input_option_specs},
    {0},
};

static int execute_summarize(const struct command_line *command_line)
{
    struct input_set inputs;
    struct report report = {
        .write = write_summary_report,
        .data = &inputs.result.summary,
        .format = &report_formats[options.format_index],
        .options = {.has_sort_order = options.sort != NULL,
                    .order = (enum site_order)options.site_order},
    };
    bool is_valid = command_line->is_valid;
    is_valid &= input_set_init(&inputs, command_line->operands, &common_options, NULL);
    is_valid &= parse_row_limit(&report.options);
    is_valid &= check_writable(get_output_path());

    bool succeeded = is_valid && input_set_run(&inputs, &(struct pipeline_request){0}, NULL) &&
                     output_report(report, inputs.reads_pipe) && input_set_is_complete(&inputs);
    input_set_release(&inputs);
    return succeeded ? EXIT_OK : EXIT_ERROR;
}

const struct command summarize_command = {
    .name = "summarize",
    .summary = "report kernel launches, transfers, memory use and findings",
    .usage = {"offlog summarize [OPTION...] [INPUT...]", "./app 2>&1 | offlog summarize"},
    .description =
        "Reports the kernels that ran on the GPU and the data that was transferred. An INPUT is a\n"
        "log (plain, gzip or zstd), a saved JSON summary, a directory of either, or - for standard\n"
        "input, the default.",
    .options = option_specs,
    .execute = execute_summarize,
};
