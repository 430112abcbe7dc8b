/* The text that the output formats of a gate share. */
#pragma once

#include "offlog/gate.h"

/* Returns one line that starts with "PASSED:", "FAILED:" or "UNSETTLED:". */
const char *format_gate_verdict(const struct gate_result *result);

/* Returns the message of `site`, followed by its line in the log if that is known. */
const char *format_violation_site(const struct gate_result *result,
                                  const struct violation_site *site);

/* Returns whether `occurrence` has a source line that a CI system can annotate. */
static inline bool has_annotatable_line(const struct occurrence *occurrence)
{
    return occurrence->file && occurrence->line != UNKNOWN && occurrence->line > 0;
}
