/* The text of findings. A log shows neither data values nor reads by the host, so a message states
 * only what was observed, and a fix states when it applies. */
#pragma once

#include "offlog/summary.h"

struct finding_message {
    const char *message;
    const char *fix; /* backticks delimit code */
};

/* Builds the text from the parameters of `finding`, or returns its `stored_message` if it has
 * one. */
struct finding_message format_finding_message(const struct summary *summary,
                                              const struct finding *finding);

/* Returns the host-fallback finding of `summary`, or NULL. */
const struct finding *find_host_fallback(const struct summary *summary);
