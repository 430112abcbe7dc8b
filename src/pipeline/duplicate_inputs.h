/* Detects a log that is given together with its own summary, which would count it twice. */
#pragma once

#include "offlog/summary.h"

/* Reports an error and returns false if `summary->inputs` contains a log and a summary of it. */
bool check_duplicate_inputs(const struct summary *summary);
