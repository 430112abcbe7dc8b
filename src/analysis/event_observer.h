/* A callback for each event that passes the filters of a summary. */
#pragma once

#include "offlog/summary.h"

struct observed_event {
    const struct event *event;
    const struct site *site; /* has the event's demangled function and its line */
    size_t site_index;       /* from 0, in order of appearance; SIZE_MAX for an error */
    size_t input;
    const char *input_name;
    /* The event's label. Until the input has shown a label, an unlabeled event has the rank that
     * the summary gives to an unlabeled input. */
    uint64_t rank;
    uint64_t mapped_bytes; /* on its device after a single allocation or free; otherwise UNKNOWN */
};

struct event_observer {
    void (*on_event)(void *context, const struct observed_event *observed);
    void (*end_input)(void *context); /* optional */
    void *context;
};
