/* Stores and measures the cells of a table. */
#include "report/table.h"

#include <assert.h>

#include "offlog/metric.h"
#include "report/display_width.h"
#include "util/checked_math.h"
#include "util/format_number.h"

/* Equal to the text that util/format_number.h gives UNKNOWN. */
static const char missing_value_text[] = "-";

void table_add_number(struct table *table, const char *text, uint64_t value)
{
    const char *copy =
        text ? arena_copy_string(&table->text_arena, view_from_cstr(text)) : missing_value_text;
    *VECTOR_APPEND(&table->cells) = (struct table_cell){copy, value};
}

void table_add_cell(struct table *table, const char *text)
{
    table_add_number(table, text, UNKNOWN);
}

void table_add_count(struct table *table, uint64_t count)
{
    table_add_number(table, format_count(count).text, count);
}

void table_add_bytes(struct table *table, uint64_t bytes)
{
    table_add_number(table, format_bytes(bytes).text, bytes);
}

void table_add_duration(struct table *table, uint64_t duration_ns)
{
    table_add_number(table, format_duration(duration_ns).text, duration_ns);
}

void table_add_total(struct table *table, unsigned total, uint64_t value)
{
    if (is_byte_total(total))
        table_add_bytes(table, value);
    else
        table_add_count(table, value);
}

struct table_layout table_compute_layout(const struct table *table)
{
    struct table_layout layout = {0};
    while (table->columns[layout.column_count].title)
        layout.column_count++;
    assert(layout.column_count > 0 && layout.column_count <= MAX_TABLE_COLUMNS);

    for (size_t i = 0; i < table->cells.count; i++) {
        const char *text = table->cells.items[i].text;
        size_t *column_width = &layout.widths[i % layout.column_count];
        if (strcmp(text, missing_value_text) != 0)
            *column_width = max_u64(*column_width, get_display_width(view_from_cstr(text)));
    }
    for (size_t i = 0; i < layout.column_count; i++) {
        const char *title = table->columns[i].title;
        layout.header[i] = (struct table_cell){title, UNKNOWN};
        layout.has_header |= *title != '\0';
        if (layout.widths[i] > 0)
            layout.widths[i] = max_u64(layout.widths[i], strlen(title));
    }
    return layout;
}

void table_release(struct table *table)
{
    VECTOR_RELEASE(&table->cells);
    arena_release(&table->text_arena);
}
