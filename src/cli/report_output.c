#include "cli/report_output.h"

#include <stdlib.h>

#include "cli/common_options.h"
#include "cli/output_file.h"
#include "cli/terminal.h"

enum { DEFAULT_ROW_LIMIT = 10, MAX_ROW_LIMIT = 1000000000 };

void write_summary_report(FILE *out, const struct report *report)
{
    report_write_summary(out, report->format, report->data, &report->options);
}

struct key_list get_summary_format_keys(void)
{
    return report_get_format_keys(REPORT_SUMMARY);
}

bool parse_row_limit(struct render_options *options)
{
    const char *value = common_options.top;
    bool is_unlimited = value && strcmp(value, "all") == 0;
    options->max_rows = is_unlimited ? SIZE_MAX : DEFAULT_ROW_LIMIT;
    return is_unlimited || parse_count("top", value, MAX_ROW_LIMIT, &options->max_rows);
}

static bool should_use_color(FILE *out)
{
    if (common_options.color_mode != COLOR_AUTO)
        return common_options.color_mode == COLOR_ALWAYS;
    const char *no_color = getenv("NO_COLOR");
    return is_ansi_terminal(out) && !(no_color && *no_color);
}

static void render_report(FILE *out, struct report report)
{
    report.options.use_color = should_use_color(out);
    report.options.width = get_terminal_width(out);
    report.write(out, &report);
}

bool output_report_to(const char *path, struct report report)
{
    struct output_file output;
    if (!output_file_open(&output, path))
        return false;
    render_report(output.stream, report);
    return output_file_close(&output);
}

bool output_report(struct report report, bool input_is_pipe)
{
    const char *path = get_output_path();
    bool is_written = output_report_to(path, report);
    if (!is_written && path && input_is_pipe)
        output_report_to(NULL, report);
    return is_written;
}

void output_report_to_stderr(struct report report)
{
    /* The ranks of a job share their stderr, and one write keeps their reports from
     * interleaving. */
    static char buffer[64 * 1024];
    setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    render_report(stderr, report);
    fflush(stderr);
}
