/* offlog convert: exports the operations in a log as a trace or as rows. */
#include <errno.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/input_set.h"
#include "cli/output_file.h"
#include "offlog/export.h"

enum export_format { EXPORT_CHROME, EXPORT_JSONL, EXPORT_CSV };

static const char *const export_format_keys[] = {
    [EXPORT_CHROME] = "chrome",
    [EXPORT_JSONL] = "jsonl",
    [EXPORT_CSV] = "csv",
};

static struct {
    const char *to, *all;
    size_t format; /* enum export_format */
} options;

static const struct option_spec option_specs[] = {
    {.help = "Output"},
    {"to", 0, "FORMAT", "{choices} (chrome is for Perfetto and speedscope)", &options.to,
     .choices = KEY_LIST_INIT(export_format_keys), .choice_index = &options.format},
    {"all", 0, NULL, "collapse no steps in a trace, whatever its size", &options.all},
    {"output", 'o', "FILE", "write to FILE (compressed for .gz, .zst)", &common_options.output,
     .value_kind = VALUE_PATH},
    {.help = "Filters"},
    {.include = name_filter_option_specs},
    {.include = filter_option_specs},
    {.include = input_option_specs},
    {0},
};

struct conversion {
    struct input_set inputs;
    struct output_file output;
    int write_errno;            /* of the first failed write, or 0 */
    struct chrome_trace *trace; /* NULL until the first pass has finished */
};

/* Records errno after a failed write, and exits unless the input must still be drained or saved. */
static void handle_write_error(void *context)
{
    struct conversion *conversion = context;
    conversion->write_errno = errno;
    if (!conversion->inputs.reads_pipe && !common_options.save)
        _exit(output_file_close(&conversion->output) ? EXIT_OK : EXIT_ERROR);
}

static struct export_stream make_export_stream(struct conversion *conversion)
{
    return (struct export_stream){conversion->output.stream, handle_write_error, conversion};
}

static struct event_observer create_trace_observer(void *context,
                                                   const struct pipeline_result *first_pass)
{
    struct conversion *conversion = context;
    conversion->trace =
        chrome_trace_new(make_export_stream(conversion), &first_pass->summary,
                         first_pass->operation_log, first_pass->steps, !options.all);
    return chrome_trace_get_observer(conversion->trace);
}

static void report_trace_note(const char *note)
{
    report_error("%s", note);
}

static void export_trace(struct conversion *conversion)
{
    const struct pipeline_request request = {
        .operation_log = OPERATION_LOG_ALL_STEPS,
        .create_observer = create_trace_observer,
        .observer_context = conversion,
        .needs_first_pass = true,
    };
    input_set_run(&conversion->inputs, &request, NULL);
    if (conversion->trace)
        chrome_trace_finish(conversion->trace, &conversion->inputs.result.summary,
                            report_trace_note);
}

static struct event_observer create_row_observer(void *rows,
                                                 const struct pipeline_result *first_pass)
{
    (void)first_pass;
    return event_rows_get_observer(rows);
}

static void export_rows(struct conversion *conversion)
{
    struct event_rows *rows =
        event_rows_new(make_export_stream(conversion), options.format == EXPORT_CSV);
    const struct pipeline_request request = {.create_observer = create_row_observer,
                                             .observer_context = rows};
    input_set_run(&conversion->inputs, &request, NULL);
    event_rows_finish(rows);
}

static void warn_about_omitted_operations(const struct summary *summary)
{
    if (summary->indeterminate_metrics)
        report_error("operations that lack the field that a filter tests are omitted");
    if (summary->unrecognized.count > 0)
        report_error("some runtime lines were not recognized; offlog summarize shows the first");
}

/* Exports the inputs, and closes the output. Returns whether the output is complete. */
static bool convert_inputs(struct conversion *conversion)
{
    if (options.format == EXPORT_CHROME)
        export_trace(conversion);
    else
        export_rows(conversion);
    const struct input_set *inputs = &conversion->inputs;
    if (inputs->has_summary)
        warn_about_omitted_operations(&inputs->result.summary);

    /* Partial output replaces an existing file only if its input cannot be read again. */
    bool is_complete = input_set_is_complete(inputs);
    bool keeps_output = is_complete || (inputs->has_summary && inputs->reads_pipe);
    if (!keeps_output && conversion->output.replaces_file) {
        report_error("'%s' is unchanged", conversion->output.path);
        output_file_discard(&conversion->output);
        return false;
    }
    errno = conversion->write_errno; /* output_file_close() reports it */
    return output_file_close(&conversion->output) && is_complete;
}

static int execute_convert(const struct command_line *command_line)
{
    if (!options.to)
        report_error("convert needs --to FORMAT: %s",
                     key_list_format(KEY_LIST(export_format_keys)));
    struct conversion conversion = {0};
    bool is_valid = command_line->is_valid && options.to;
    is_valid &= input_set_init(&conversion.inputs, command_line->operands, &common_options, NULL);
    is_valid &= check_writable(get_output_path());

    bool succeeded = is_valid && output_file_open(&conversion.output, get_output_path()) &&
                     convert_inputs(&conversion);
    input_set_release(&conversion.inputs);
    return succeeded ? EXIT_OK : EXIT_ERROR;
}

const struct command convert_command = {
    .name = "convert",
    .summary = "export a trace to view, or events for jq, pandas and DuckDB",
    .usage = {"offlog convert --to FORMAT [OPTION...] [INPUT...]"},
    .description =
        "Exports a log's operations for another tool. An INPUT is a log (plain, gzip or zstd),\n"
        "a directory of logs, or - for standard input, the default.",
    .options = option_specs,
    .execute = execute_convert,
};
