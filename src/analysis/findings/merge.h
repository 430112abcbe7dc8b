/* Merges the findings of several saved summaries, and of logs with saved summaries. */
#pragma once

#include "offlog/summary.h"
#include "util/ordered_map.h"

/* Findings by make_finding_key(). A zeroed map is empty. */
struct finding_map {
    ORDERED_MAP_MEMBERS(struct finding);
};

/* The findings of all inputs that are saved summaries. It starts zeroed. */
struct saved_findings {
    struct finding_map findings;
    unsigned unchecked_findings; /* those that some summary did not check, as FINDING_BIT()s */
};

/* Returns a key that is equal for all occurrences that make up one finding of `id`: those on one
 * variable or kernel in one file. */
struct hash_key make_finding_key(enum finding_id id, const struct occurrence *occurrence);

/* Adds `finding`, from a saved summary, to the one in `map` with the same key, or appends it. */
void merge_finding(struct finding_map *map, const struct finding *finding);
