/* The interface between the reading of inputs and an analysis. */
#pragma once

#include "model/log_metadata.h"

struct summary;

/* Receives the events and metadata of one input after another. */
struct consumer {
    /* Returns the sink for the events of the input `name`. The input is rank `unlabeled_rank` if
     * it has runtime lines and no rank labels. */
    struct event_sink (*begin_input)(void *context, const char *name, uint64_t unlabeled_rank);
    /* `error_message` is why the input was not read to its end, or NULL. */
    void (*end_input)(void *context, const struct log_metadata *metadata,
                      const char *error_message);
    void *context;
    /* Called in place of begin_input and end_input for the saved summary at `path`. `first_rank` is
     * added to the number of each of its unlabeled ranks. Returns NULL, or the reason for rejecting
     * the summary. */
    const char *(*add_saved)(void *context, const struct summary *saved, const char *path,
                             uint64_t first_rank);
};
