/* Where each rank stopped, for a job that hung or was killed. */
#pragma once

#include "messages/explanation.h"
#include "offlog/summary.h"

/* Appends one line for each group of ranks with the same last operation. The smallest groups come
 * first, since they are the likely cause. Appends nothing if no rank has an operation. */
void explain_last_operations(struct explanation *explanation, const struct summary *summary);
