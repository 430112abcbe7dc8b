/* The table of transfers by variable. */
#include "report/summary_sections.h"
#include "util/ordered_map.h"

struct variable_transfers {
    const char *name;
    struct metric_totals totals;
    uint64_t bytes; /* in both directions */
};

/* Orders by bytes, descending, and then by name. */
static int compare_variable_transfers(const void *left, const void *right)
{
    const struct variable_transfers *a = left;
    const struct variable_transfers *b = right;
    return a->bytes != b->bytes ? compare_u64(b->bytes, a->bytes) : strcmp(a->name, b->name);
}

void write_variable_section(struct document *document, const struct summary *summary)
{
    static const struct column columns[] = {
        {"Variable", COLUMN_NAME}, {"Host-to-device", COLUMN_NUMBER, BAR_PRIMARY},
        {"Count", COLUMN_NUMBER},  {"Device-to-host", COLUMN_NUMBER, BAR_SECONDARY},
        {"Count", COLUMN_NUMBER},  {0},
    };
    static const enum metric column_metrics[] = {METRIC_H2D_BYTES, METRIC_H2D_COUNT,
                                                 METRIC_D2H_BYTES, METRIC_D2H_COUNT};
    if (summary->transfers.count == 0 || !(summary->known_metrics & TRANSFER_BYTE_METRICS))
        return;

    ORDERED_MAP(struct variable_transfers) variables = {0};
    for (size_t i = 0; i < summary->transfers.count; i++) {
        const struct site *site = &summary->transfers.items[i];
        const char *name = site->name ? get_variable_name(site->name) : "(unnamed)";
        struct hash_key key = {{(uintptr_t)name}}; /* variable names are interned */
        bool is_new;
        struct variable_transfers *variable = ORDERED_MAP_FIND_OR_APPEND(&variables, key, &is_new);
        if (is_new)
            *variable = (struct variable_transfers){name};
        variable->bytes = add_ignoring_unknown(variable->bytes, site->bytes);
        add_site_totals(&variable->totals, site);
    }
    VECTOR_SORT(&variables, compare_variable_transfers);

    size_t shown_count =
        document_write_list_heading(document, STYLE_BOLD, "Bytes by variable", variables.count);
    struct table table = {columns};
    for (size_t i = 0; i < shown_count; i++) {
        const struct variable_transfers *variable = &variables.items[i];
        table_add_cell(&table, variable->name);
        for (size_t j = 0; j < COUNT_OF(column_metrics); j++)
            table_add_total(&table, column_metrics[j],
                            get_known_total(summary, variable->totals.values, column_metrics[j]));
    }
    document_write_table(document, &table);
    ORDERED_MAP_RELEASE(&variables);
}
