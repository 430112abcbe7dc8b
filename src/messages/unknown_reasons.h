/* Why a summary lacks a value, and what would provide it. Each result is a lowercase clause without
 * a final period. */
#pragma once

#include "offlog/summary.h"

/* Explains why `total`, an enum metric or enum memory_total, is unknown. */
const char *explain_unknown_total(const struct summary *summary, unsigned total);

/* Explains why `summary->loop.step_count` is UNKNOWN. */
const char *explain_unknown_steps(const struct summary *summary);

/* Explains why operations cannot be assigned to individual steps. Returns NULL if they can. */
const char *explain_unmarked_steps(const struct summary *summary);
