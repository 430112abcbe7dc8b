/* Which values of a summary can support the result of a diff or a gate. */
#pragma once

#include "offlog/summary.h"

/* True if lines of several threads or processes are known to interleave within one rank. */
bool summary_is_interleaved(const struct summary *summary);

/* True if the summary is interleaved, or if an unlabeled rank contains several processes that may
 * have run in sequence. */
bool summary_has_unreliable_order(const struct summary *summary);

/* True if the interleaving decides which operations belong to a step. */
bool summary_has_unreliable_steps(const struct summary *summary);

/* The reason to give when summary_has_unreliable_steps() is true. */
#define UNRELIABLE_STEPS_MESSAGE                                                                   \
    "threads or unlabeled ranks interleave, so steps cannot be separated; label the ranks"

/* True if some input is counted as one rank because its lines have no rank labels. */
bool summary_has_unlabeled_rank(const struct summary *summary);

/* Returns the value of `total` if it is known, and otherwise the part that the log proves, which
 * may be 0. `total` is an enum metric or enum memory_total. */
uint64_t summary_get_lower_bound(const struct summary *summary, unsigned total);

/* True if some site of `kind` (a transfer or allocation) is for program data larger than a
 * scalar. */
bool summary_has_array_operations(const struct summary *summary, enum event_kind kind);

/* True if the kernel or variable pattern (`kind`) of `filter` matches a name anywhere in the run,
 * including the operations that the summary's own filters exclude. */
bool summary_has_matching_name(const struct summary *summary, const struct filter *filter,
                               enum filter_kind kind);

/* Returns the filters that match nothing, as bits by enum filter_kind, or 0. Returns all active
 * filters if each name matches but no operation passes them together. */
unsigned summary_find_unmatched_filters(const struct summary *summary);

/* True if any line is unrecognized or overlong. A truncated last line does not count: that is
 * NOTE_TRUNCATED_LINE. */
bool summary_has_unrecognized_lines(const struct summary *summary);

/* True only if the two summaries prove that their unrecognized and overlong lines are equal. */
bool summaries_have_equal_unrecognized_lines(const struct summary *first,
                                             const struct summary *second);
