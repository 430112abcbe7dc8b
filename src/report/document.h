/* The document model of the reports that people read: headings, paragraphs, list items, tables and
 * plots. Each is rendered as soon as it is written. All text must be printable UTF-8. */
#pragma once

#include "offlog/report.h"
#include "report/table.h"

enum text_style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_WARNING, STYLE_ERROR, STYLE_COUNT };

/* Initialize as {out, options}. `options->renderer` selects the syntax. */
struct document {
    FILE *out;
    const struct render_options *options;
    bool has_heading;
};

/* Starts a section. */
void document_write_heading(struct document *document, enum text_style style, const char *format,
                            ...) __attribute__((format(printf, 3, 4)));

/* Writes a heading that is never wrapped, so that scripts find all of `text` on one line. */
void document_write_verdict(struct document *document, enum text_style style, const char *text);

void document_write_paragraph(struct document *document, enum text_style style, const char *format,
                              ...) __attribute__((format(printf, 3, 4)));

/* Writes a paragraph that is indented under the preceding paragraph. */
void document_write_detail(struct document *document, enum text_style style, const char *format,
                           ...) __attribute__((format(printf, 3, 4)));

/* Writes an item of a bulleted list. The renderer adds the bullet. */
void document_write_list_item(struct document *document, enum text_style style, const char *format,
                              ...) __attribute__((format(printf, 3, 4)));

/* Writes "Fix: " and `fix`, in which backticks delimit code. If `is_detail`, it is dim and indented
 * under the preceding paragraph. */
void document_write_fix(struct document *document, const char *fix, bool is_detail);

/* Writes `table` without the columns that have no value, and releases it. */
void document_write_table(struct document *document, struct table *table);

/* Plots device memory against the log line. `memory->column_count` must not be 0. */
void document_write_memory_plot(struct document *document, const struct memory_usage *memory);

/* Returns how many of `row_count` rows to show: at most `options->max_rows`. */
size_t document_limit_rows(const struct document *document, size_t row_count);

/* Writes `title` as a heading, with "(10 of 1,200)" if not all `row_count` rows are shown. Returns
 * document_limit_rows(). */
size_t document_write_list_heading(struct document *document, enum text_style style,
                                   const char *title, size_t row_count);
