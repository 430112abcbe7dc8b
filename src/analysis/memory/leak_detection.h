/* Finds the allocation sites whose mappings accumulate, for the memory-growth finding. */
#pragma once

#include "analysis/rank_state.h"

/* Adds the leaks of `rank` on one device to redundancy_stats.leaks of their sites. `at_end` and
 * `at_peak` are its live mappings at those times; the peak is needed because a program may free
 * all that accumulated just before it ends. Does nothing if `step_count` is UNKNOWN. */
void record_leaks(const struct rank_state *rank, uint64_t step_count,
                  const struct mapping_info_list *at_end, const struct mapping_info_list *at_peak);
