/* Deduplicates errors: one entry for each failure, however many ranks report it with their own
 * addresses and sizes. */
#pragma once

#include "analysis/rank_state.h"
#include "util/ordered_map.h"

struct failure_table {
    ORDERED_MAP_MEMBERS(struct failure);
    struct hash_map latest_faults; /* process and launch count -> the index of a device fault */
};

void failure_table_init(struct failure_table *table);

/* Adds an EVENT_ERROR of `rank`, and diagnoses it if it is the earliest report of its failure. */
void failure_table_add(struct failure_table *table, const struct event *error,
                       const struct rank_state *rank);

/* Adds a failure from a saved summary. */
void failure_table_add_saved(struct failure_table *table, const struct failure *saved);

/* Moves the failures to `summary->failures`, in log order and without the secondary ones, and
 * releases `table`. */
void failure_table_finish(struct failure_table *table, struct summary *summary);
