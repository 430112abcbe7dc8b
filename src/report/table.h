/* A table of a report, built cell by cell in row-major order. */
#pragma once

#include <stdint.h>

#include "util/arena.h"
#include "util/vector.h"

enum { MAX_TABLE_COLUMNS = 10 };

enum column_kind {
    COLUMN_NUMBER, /* right-aligned, and never truncated */
    COLUMN_WORD,   /* left-aligned, and never truncated */
    COLUMN_NAME,   /* truncated at its end if the terminal is too narrow */
    COLUMN_PATH,   /* truncated at its start if the terminal is too narrow */
};

/* The color of the bars that HTML draws behind a column's numbers. */
enum bar_color { BAR_NONE, BAR_PRIMARY, BAR_SECONDARY };

struct column {
    const char *title; /* NULL ends an array of columns */
    enum column_kind kind;
    enum bar_color bar_color;
};

struct table_cell {
    const char *text;
    uint64_t value; /* the exact number that HTML sorts by, or UNKNOWN */
};

/* Initialize as {columns}. */
struct table {
    const struct column *columns;
    VECTOR(struct table_cell) cells;
    struct arena text_arena;
};

struct table_layout {
    size_t column_count;
    size_t widths[MAX_TABLE_COLUMNS]; /* in terminal columns; 0 for a column without any value */
    struct table_cell header[MAX_TABLE_COLUMNS];
    bool has_header; /* some column has a title */
};

/* Appends a cell with a copy of `text`. NULL is a value that the log does not give, shown as
 * "-". */
void table_add_cell(struct table *table, const char *text);

/* Appends a cell that shows `text` and sorts by `value`. */
void table_add_number(struct table *table, const char *text, uint64_t value);

/* These append a formatted number, which may be UNKNOWN. */
void table_add_count(struct table *table, uint64_t count);
void table_add_bytes(struct table *table, uint64_t bytes);
void table_add_duration(struct table *table, uint64_t duration_ns);

/* Appends `value` in the unit of `total`, an enum metric or enum memory_total. */
void table_add_total(struct table *table, unsigned total, uint64_t value);

/* Returns the widths that `table` needs to show every cell in full. */
struct table_layout table_compute_layout(const struct table *table);

void table_release(struct table *table);

static inline bool is_truncatable_column(enum column_kind kind)
{
    return kind == COLUMN_NAME || kind == COLUMN_PATH;
}
