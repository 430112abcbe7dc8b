/* The explanation of a failure, from its diagnosis. */
#pragma once

#include "messages/explanation.h"
#include "offlog/summary.h"

/* Returns the explanation of `failure`, which the caller releases. It may be empty. */
struct explanation explain_failure(const struct summary *summary, const struct failure *failure);
