/* Sums the device memory of all ranks, at the end of each input. */
#pragma once

#include "analysis/rank_state.h"

/* It starts zeroed. */
struct memory_accumulator {
    struct memory_usage usage;
    struct occurrence_map at_end; /* becomes usage.at_end */
};

/* The input that has just ended. */
struct memory_context {
    const struct summary *summary;
    uint64_t line_count;
    uint64_t step_count; /* or UNKNOWN */
    bool is_interleaved;
};

/* Adds the devices of `rank`, and charges its leaks to their sites. Returns the rank's totals. */
struct memory_totals memory_accumulator_add_rank(struct memory_accumulator *accumulator,
                                                 struct rank_state *rank,
                                                 const struct memory_context *context);

/* Adds a `saved` summary, whose inputs start at the index `first_input` in the merged summary. */
void memory_accumulator_add_saved(struct memory_accumulator *accumulator,
                                  const struct summary *saved, size_t first_input);

/* Moves the result to `summary->memory`. Sets the totals that the log does not determine to
 * UNKNOWN, both there and in `summary->ranks`. */
void memory_accumulator_finish(struct memory_accumulator *accumulator, struct summary *summary);
