/* The text and derived values that the output formats of a diff share. */
#pragma once

#include "offlog/diff.h"

/* "good" and "bad", indexed by enum side. They are keys in JSON too. */
extern const char *const side_keys[SIDE_COUNT];

/* Returns one line that starts with "SAME:", "DIFFERENT:" or "NOT COMPARABLE:". For equal runs it
 * also names what was not compared. */
const char *format_diff_verdict(const struct diff *diff);

/* Returns the label of `operation` and its size or geometry: "allocation of u (16 bytes)".
 * Always includes the device or queue if `kind` says that it differs. `operation` must not be the
 * end of its sequence. */
const char *format_diff_operation(const struct diff_operation *operation,
                                  enum divergence_kind kind);

/* Returns the average of `metric` per time step, or NAN if it is unknown. */
double compute_average_per_step(const struct summary *summary, enum metric metric);

/* Returns whether the step counts of both runs are known, comparable and unequal. */
bool diff_has_unequal_step_counts(const struct diff *diff);
