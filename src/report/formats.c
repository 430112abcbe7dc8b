/* The registry of output formats. A new format is one file of writers and one row here. */
#include "offlog/report.h"
#include "report/diff/diff_report.h"
#include "report/gate/gate_report.h"
#include "report/renderer.h"
#include "report/summary_report.h"
#include "storage/summary_json.h"

static void write_summary_json(FILE *out, const struct summary *summary,
                               const struct render_options *options)
{
    (void)options;
    summary_write_json(out, summary);
}

/* Help and error messages list the formats in this order. */
const struct report_format report_formats[] = {
    [DEFAULT_REPORT_FORMAT] = {.key = "text",
                               .extension = ".txt",
                               .renderer = &text_renderer,
                               .write_summary = write_summary_document,
                               .write_diff = write_diff_document,
                               .write_gate = write_gate_document},
    {.key = "json",
     .extension = ".json",
     .write_summary = write_summary_json,
     .write_diff = write_diff_json,
     .write_gate = write_gate_json},
    {.key = "markdown",
     .extension = ".md",
     .renderer = &markdown_renderer,
     .write_summary = write_summary_document,
     .write_diff = write_diff_document,
     .write_gate = write_gate_document},
    {.key = "html",
     .extension = ".html",
     .renderer = &html_renderer,
     .write_summary = write_summary_html},
    {.key = "csv", .extension = ".csv", .write_summary = write_summary_csv},
    {.key = "github", .write_gate = write_gate_github},
    {.key = "junit", .write_gate = write_gate_junit},
    {.key = "gitlab", .write_gate = write_gate_gitlab},
};

enum { FORMAT_COUNT = COUNT_OF(report_formats) };

struct key_list report_get_format_keys(enum report_kind kind)
{
    static const char *keys[REPORT_KIND_COUNT][FORMAT_COUNT];
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        const struct report_format *format = &report_formats[i];
        const bool has_writer[REPORT_KIND_COUNT] = {
            [REPORT_SUMMARY] = format->write_summary != NULL,
            [REPORT_DIFF] = format->write_diff != NULL,
            [REPORT_GATE] = format->write_gate != NULL,
        };
        keys[kind][i] = has_writer[kind] ? format->key : NULL;
    }
    return KEY_LIST(keys[kind]);
}

const struct report_format *report_find_format_by_extension(struct string_view path)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        const struct report_format *format = &report_formats[i];
        if (format->write_summary && format->extension && view_ends_with(path, format->extension))
            return format;
    }
    return &report_formats[DEFAULT_REPORT_FORMAT];
}

/* Returns a copy of `options` that selects the renderer of `format`. */
static struct render_options make_format_options(const struct report_format *format,
                                                 const struct render_options *options)
{
    struct render_options format_options = *options;
    format_options.renderer = format->renderer;
    return format_options;
}

void report_write_summary(FILE *out, const struct report_format *format,
                          const struct summary *summary, const struct render_options *options)
{
    struct render_options format_options = make_format_options(format, options);
    format->write_summary(out, summary, &format_options);
}

void report_write_diff(FILE *out, const struct report_format *format, const struct diff *diff,
                       const struct render_options *options)
{
    struct render_options format_options = make_format_options(format, options);
    format->write_diff(out, diff, &format_options);
}

void report_write_gate(FILE *out, const struct report_format *format,
                       const struct gate_result *result, const struct render_options *options)
{
    struct render_options format_options = make_format_options(format, options);
    format->write_gate(out, result, &format_options);
}
