/* The log lines that --steps selects in each rank. */
#pragma once

#include "analysis/operation_log.h"
#include "model/time_loop.h"

struct step_line_ranges;

/* `log` and `loop` are from a pass over the whole run. `log` must not be by thread, and must
 * outlive the result, since each rank's range is computed on demand. */
struct step_line_ranges *step_line_ranges_new(const struct operation_log *log,
                                              const struct time_loop *loop,
                                              struct step_range steps);

/* `ranges` may be NULL. */
void step_line_ranges_free(struct step_line_ranges *ranges);

/* Returns the selected lines of the rank with `label` in `input`, or all lines if `ranges` is NULL.
 * If the rank has no step at all, `first` is UNKNOWN. This scans the rank's operations and the
 * marker lines that it shares, so call it once for each rank. */
struct line_range step_line_ranges_find(const struct step_line_ranges *ranges, size_t input,
                                        uint64_t label);
