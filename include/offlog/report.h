/* The output formats of summaries, diffs and gate results. Writers leave I/O errors on the stream,
 * for the caller to check. */
#pragma once

#include <stdio.h>

#include "offlog/summary.h"
#include "util/key_list.h"

struct diff;
struct gate_result;
struct renderer;
struct variable_history;

struct render_options {
    bool use_color;      /* for the text format only */
    size_t width;        /* for the text format: terminal columns, or SIZE_MAX for no wrapping */
    size_t max_rows;     /* of each table or list; SIZE_MAX for all */
    bool has_sort_order; /* the user chose `order` */
    enum site_order order;
    const struct renderer *renderer; /* set by report_write_*() from the format; NULL for text */
};

enum report_kind { REPORT_SUMMARY, REPORT_DIFF, REPORT_GATE, REPORT_KIND_COUNT };

/* An output format. A writer is NULL if the format does not support that kind of report. */
struct report_format {
    const char *key;                 /* the value of --format */
    const char *extension;           /* selects the format for a summary file; may be NULL */
    const struct renderer *renderer; /* for writers that use struct document, or NULL */
    void (*write_summary)(FILE *out, const struct summary *summary,
                          const struct render_options *options);
    void (*write_diff)(FILE *out, const struct diff *diff, const struct render_options *options);
    void (*write_gate)(FILE *out, const struct gate_result *result,
                       const struct render_options *options);
};

extern const struct report_format report_formats[];

/* The index in report_formats of the text format, which supports every kind of report. */
enum { DEFAULT_REPORT_FORMAT = 0 };

/* Returns one key for each row of report_formats: NULL if that format does not support `kind`.
 * Not thread-safe. */
struct key_list report_get_format_keys(enum report_kind kind);

/* Returns the summary format whose extension ends `path`, or the default format. The caller
 * removes any compression suffix from `path`. */
const struct report_format *report_find_format_by_extension(struct string_view path);

/* Writes `summary` in `format`, which must support REPORT_SUMMARY. */
void report_write_summary(FILE *out, const struct report_format *format,
                          const struct summary *summary, const struct render_options *options);

/* Writes `diff` in `format`, which must support REPORT_DIFF. */
void report_write_diff(FILE *out, const struct report_format *format, const struct diff *diff,
                       const struct render_options *options);

/* Writes `result` in `format`, which must support REPORT_GATE. */
void report_write_gate(FILE *out, const struct report_format *format,
                       const struct gate_result *result, const struct render_options *options);

/* Writes the text of `offlog explain`: why the run failed, or where it stopped. If `history` is
 * not NULL it is written first, and `subject` identifies its data, as in "named u". */
void report_write_explanation(FILE *out, const struct summary *summary,
                              const struct variable_history *history, const char *subject,
                              const struct render_options *options);
