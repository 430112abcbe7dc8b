/* Counts the runtimes' unrecognized lines, and marks the metrics that they make lower bounds. */
#pragma once

#include "model/log_metadata.h"
#include "pattern/record.h"

/* Starts zeroed. */
struct unrecognized_tracker {
    /* The lines with RECORD_AMBIGUOUS, which count only if their runtime proves to be present. */
    struct unrecognized_lines ambiguous[RUNTIME_COUNT];
    /* The metrics that a runtime's unrecognized lines may add to, and the notes for their
     * damage. */
    struct unrecognized_effect {
        unsigned metrics;
        unsigned note_flags;
    } effects[RUNTIME_COUNT];
};

/* Counts an unrecognized `record`, and clears its damage, body length and `logged_metrics`. `line`
 * has no escapes. If it is the first line in a total, returns that total, so that the caller can
 * set its `first_text`. Otherwise returns NULL. */
struct unrecognized_lines *unrecognized_tracker_add(struct unrecognized_tracker *tracker,
                                                    struct log_metadata *metadata,
                                                    struct record *record, struct string_view line);

/* Adds the ambiguous lines of the present runtimes to `metadata`, and marks the affected
 * metrics. */
void unrecognized_tracker_finish(const struct unrecognized_tracker *tracker,
                                 struct log_metadata *metadata);
