/* Writes a report to its destination, with the color and width that suit that destination. */
#pragma once

#include "offlog/report.h"

struct report {
    /* Writes `report->data` to `out`. It may be called more than once. */
    void (*write)(FILE *out, const struct report *report);
    const void *data;
    const struct report_format *format;
    struct render_options options;
};

/* A `write` function for a report whose `data` is a struct summary. */
void write_summary_report(FILE *out, const struct report *report);

/* Returns the values of --format for a summary. */
struct key_list get_summary_format_keys(void);

/* Sets `options->max_rows` from --top. Reports an invalid value and returns false. */
bool parse_row_limit(struct render_options *options);

/* Writes `report` to `path`, or to standard output if that is NULL. Reports a failed write and
 * returns false. */
bool output_report_to(const char *path, struct report report);

/* Like output_report_to(), for the path of -o. If that fails and `input_is_pipe` is set, the report
 * is written to standard output, because the input cannot be read again. */
bool output_report(struct report report, bool input_is_pipe);

/* Writes `report` to stderr, and makes stderr buffered: it must be the command's last output. */
void output_report_to_stderr(struct report report);
