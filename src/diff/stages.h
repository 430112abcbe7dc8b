/* The stages of compute_diff(), in the order in which it calls them. Each fills in some members of
 * `diff`, and may add exclusions. */
#pragma once

#include "diff/site_matching.h"
#include "offlog/diff.h"

static inline void diff_add_exclusion(struct diff *diff, enum diff_exclusion exclusion)
{
    diff->exclusions |= 1U << exclusion;
}

/* Decides which totals are comparable. Sets `totals`, `compared_totals`, `has_same_units`,
 * `unequal_lower_bounds` and the unequal ranks. */
void diff_compare_totals(struct diff *diff);

/* Sets `divergences`, and whether order, devices and queues were compared. */
void diff_find_divergences(struct diff *diff, const struct site_matcher *matcher,
                           const struct operation_log *const operation_logs[SIDE_COUNT]);

/* Classifies the matched `pairs`, and copies those with a change to `changes`. */
void diff_collect_changes(struct diff *diff, struct site_pair_list *pairs);

/* Sets `unmatched_failures` and `unmatched_findings`. */
void diff_find_unmatched_items(struct diff *diff);
