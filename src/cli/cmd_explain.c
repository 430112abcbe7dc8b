/* offlog explain: diagnoses a failed run, and writes the history of a variable. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/input_set.h"
#include "cli/output_file.h"
#include "cli/report_output.h"
#include "util/message.h"

static struct {
    const char *address;
} options;

static const struct option_spec option_specs[] = {
    {.help = "Variable history"},
    {"variable", 0, "REGEX", "show the history of these variables",
     &common_options.filters[FILTER_VARIABLE]},
    {"address", 0, "HEX", "show the history of this host or device address", &options.address},
    {.help = "Report"},
    {.include = report_option_specs},
    {.help = "Filters"},
    {"kernel", 0, "REGEX", "only launches of these kernels",
     &common_options.filters[FILTER_KERNEL]},
    {.include = filter_option_specs},
    {.include = input_option_specs},
    {0},
};

struct explanation_data {
    const struct pipeline_result *result;
    const char *history_subject; /* NULL if no history is requested */
};

/* Parses the `value` of --address. Sets `*address` to UNKNOWN if `value` is NULL. */
static bool parse_address(const char *value, uint64_t *address)
{
    *address = UNKNOWN;
    if (!value)
        return true;
    char *end;
    errno = 0;
    *address = strtoull(value, &end, 16);
    /* strtoull() also accepts leading blanks and a sign. */
    if ((is_digit(*value) || is_letter(*value)) && !*end && errno == 0 && *address != UNKNOWN)
        return true;
    report_error(
        "invalid value '%s' for --address: expected a hexadecimal number, such as 0x7ffe2c40",
        value);
    return false;
}

/* Returns text such as "matching 'u' or at 0x1000", or NULL if `variable` is NULL and `address` is
 * UNKNOWN. */
static const char *format_history_subject(const char *variable, uint64_t address)
{
    if (address == UNKNOWN)
        return variable ? format_message("matching '%s'", variable) : NULL;
    return variable ? format_message("matching '%s' or at 0x%" PRIx64, variable, address)
                    : format_message("at 0x%" PRIx64, address);
}

static void write_explanation_report(FILE *out, const struct report *report)
{
    const struct explanation_data *explanation = report->data;
    const struct pipeline_result *result = explanation->result;
    const char *subject = explanation->history_subject;
    report_write_explanation(out, &result->summary, subject ? &result->history : NULL, subject,
                             &report->options);
}

static int execute_explain(const struct command_line *command_line)
{
    struct input_set inputs;
    struct explanation_data explanation = {&inputs.result};
    struct report report = {write_explanation_report, &explanation};
    struct pipeline_request request = {0};
    bool is_valid = command_line->is_valid;
    is_valid &= input_set_init(&inputs, command_line->operands, &common_options, NULL);
    is_valid &= parse_row_limit(&report.options);
    is_valid &= check_writable(get_output_path());
    is_valid &= parse_address(options.address, &request.history_address);
    explanation.history_subject =
        format_history_subject(common_options.filters[FILTER_VARIABLE], request.history_address);
    request.tracks_history = explanation.history_subject != NULL;

    bool succeeded = is_valid && input_set_run(&inputs, &request, NULL) &&
                     output_report(report, inputs.reads_pipe) && input_set_is_complete(&inputs);
    input_set_release(&inputs);
    return succeeded ? EXIT_OK : EXIT_ERROR;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "explain why a run failed or stopped, or show a variable's history",
    .usage = {"offlog explain [OPTION...] [INPUT...]", "./app 2>&1 | offlog explain"},
    .description =
        "Explains why a run failed or where it stopped, or shows a variable's history. An INPUT is\n"
        "a log (plain, gzip or zstd), a directory of logs, or - for standard input, the default.",
    .options = option_specs,
    .execute = execute_explain,
};
