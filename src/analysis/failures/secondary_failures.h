/* Removes the reports of launchers and shells that are only consequences of another failure. */
#pragma once

#include "offlog/summary.h"

/* Returns whether `error` is identified by its cause alone, since several launchers may report one
 * crash with different messages. A failed assertion is not: it has a source location. */
static inline bool is_exit_report(const struct event *error)
{
    return is_launcher_cause(error->cause) && !is_unclassified_cause(error->cause) &&
           !error->location;
}

/* Removes the secondary failures from `summary->failures`, which must be in log order. */
void remove_secondary_failures(struct summary *summary);
