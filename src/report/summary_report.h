/* The writers of a summary, for the format registry, and the section list that they share. */
#pragma once

#include "report/document.h"

/* Writes the compact layout with `options->renderer`. */
void write_summary_document(FILE *out, const struct summary *summary,
                            const struct render_options *options);

/* Writes a self-contained HTML page. Its size limits the rows, not `options->max_rows`. */
void write_summary_html(FILE *out, const struct summary *summary,
                        const struct render_options *options);

/* Writes one row for each kernel, transfer and allocation site. Ignores `options`. */
void write_summary_csv(FILE *out, const struct summary *summary,
                       const struct render_options *options);

/* Selects the sections of a summary. The values are bits, so that a section can list several. */
enum summary_layout {
    LAYOUT_COMPACT = 1 << 0, /* text and Markdown */
    LAYOUT_HTML = 1 << 1,
};

/* Writes the sections of `layout`. `max_list_rows` limits the sections that precede the site and
 * rank tables, and `options->max_rows` limits those tables. Omits the remaining sections once the
 * position of `out` exceeds `max_bytes`, which must be SIZE_MAX unless `out` is seekable. */
void write_summary_sections(FILE *out, const struct summary *summary,
                            const struct render_options *options, enum summary_layout layout,
                            size_t max_list_rows, size_t max_bytes);
