/* Collects the history of a variable or an address, for explain --variable and --address. */
#pragma once

#include "analysis/steps/step_ranges.h"
#include "model/consumer.h"
#include "model/variable_history.h"
#include "offlog/summary.h"

struct history_tracker;

/* Tracks the variables that `filter` matches, and the data at `address` unless that is UNKNOWN.
 * `step_ranges` may be NULL. Every event is also passed to `next`. The reader must emit
 * EVENT_DATA_REFERENCE. */
struct history_tracker *history_tracker_new(const struct filter *filter, uint64_t address,
                                            const struct step_line_ranges *step_ranges,
                                            struct consumer next);

/* Returns the consumer that adds inputs to `tracker`. It rejects saved summaries. */
struct consumer history_tracker_get_consumer(struct history_tracker *tracker);

/* Frees `tracker` and returns the history, whose items the caller frees. */
struct variable_history history_tracker_finish(struct history_tracker *tracker);
