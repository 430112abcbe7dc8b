/* The table of totals by rank. */
#include <inttypes.h>
#include <stdlib.h>

#include "messages/labels.h"
#include "report/summary_sections.h"
#include "util/format_number.h"
#include "util/message.h"

/* Up to this many ranks are listed individually, even if --top is lower. */
enum { MAX_ALWAYS_LISTED_RANKS = 16 };

static const struct column rank_columns[] = {
    {"Rank", COLUMN_NUMBER},
    {"Launches", COLUMN_NUMBER, BAR_PRIMARY},
    {"H2D bytes", COLUMN_NUMBER, BAR_PRIMARY},
    {"Count", COLUMN_NUMBER},
    {"D2H bytes", COLUMN_NUMBER, BAR_SECONDARY},
    {"Count", COLUMN_NUMBER},
    {"Allocated", COLUMN_NUMBER},
    {"Peak", COLUMN_NUMBER, BAR_PRIMARY},
    {"Input", COLUMN_PATH},
    {0},
};

/* The totals in the columns between "Rank" and "Input". */
static const unsigned column_totals[] = {
    METRIC_LAUNCHES,  METRIC_H2D_BYTES,   METRIC_H2D_COUNT, METRIC_D2H_BYTES,
    METRIC_D2H_COUNT, METRIC_ALLOC_BYTES, TOTAL_PEAK_BYTES,
};

/* Returns the value of `total`, a member of column_totals, on `rank`, or UNKNOWN. */
static uint64_t get_column_value(const struct summary *summary, const struct rank_totals *rank,
                                 unsigned total)
{
    return total == TOTAL_PEAK_BYTES ? rank->memory.peak_bytes
                                     : get_known_total(summary, rank->totals, (enum metric)total);
}

static void add_rank_row(struct table *table, const struct summary *summary,
                         const struct rank_totals *rank)
{
    table_add_number(table,
                     rank->rank == UNKNOWN ? "no label" : format_message("%" PRIu64, rank->rank),
                     rank->rank);
    for (size_t i = 0; i < COUNT_OF(column_totals); i++)
        table_add_total(table, column_totals[i], get_column_value(summary, rank, column_totals[i]));
    bool shows_input = rank->input != ANY_INPUT && summary->inputs.count > 1;
    table_add_cell(table, shows_input ? get_input_title(summary, rank->input) : NULL);
}

/* Adds the minimum, median and maximum of each column. The median of an even number of ranks is the
 * upper middle value, as in the rank-outlier finding, so that the report has only one median. */
static void add_min_median_max_rows(struct table *table, const struct summary *summary)
{
    size_t rank_count = summary->rank_count; /* excludes the unlabeled lines, which sort last */
    const struct {
        const char *label;
        size_t sorted_index;
    } rows[] = {{"min", 0}, {"median", rank_count / 2}, {"max", rank_count - 1}};
    uint64_t cell_values[COUNT_OF(rows)][COUNT_OF(column_totals)];

    uint64_t *values = xcalloc(rank_count, sizeof *values);
    for (size_t column = 0; column < COUNT_OF(column_totals); column++) {
        for (size_t i = 0; i < rank_count; i++)
            values[i] = get_column_value(summary, &summary->ranks.items[i], column_totals[column]);
        sort_numbers(values, rank_count);
        for (size_t row = 0; row < COUNT_OF(rows); row++)
            cell_values[row][column] = values[rows[row].sorted_index];
    }
    free(values);

    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        table_add_cell(table, rows[row].label);
        for (size_t column = 0; column < COUNT_OF(column_totals); column++)
            table_add_total(table, column_totals[column], cell_values[row][column]);
        table_add_cell(table, NULL);
    }
}

void write_rank_section(struct document *document, const struct summary *summary)
{
    if (summary->ranks.count < 2 || !summary->known_metrics)
        return;
    struct table table = {rank_columns};
    if (summary->rank_count > max_u64(MAX_ALWAYS_LISTED_RANKS, document->options->max_rows)) {
        document_write_heading(document, STYLE_BOLD, "Across %s ranks",
                               format_count(summary->rank_count).text);
        add_min_median_max_rows(&table, summary);
    } else {
        document_write_heading(document, STYLE_BOLD, "Ranks");
        for (size_t i = 0; i < summary->ranks.count; i++)
            add_rank_row(&table, summary, &summary->ranks.items[i]);
    }
    document_write_table(document, &table);
}
