/* Extracts addresses, sizes and names from an error message. */
#pragma once

#include "pattern/grammar.h"

struct error_detail_rule {
    const char *pattern; /* must match the whole message; NULL ends a table */
    enum {
        DETAIL_REQUESTED,     /* the request: {name}, {host_address}, and {bytes} or {host_end} */
        DETAIL_CONFLICTING,   /* the mapping that it overlaps, with the same tokens */
        DETAIL_KERNEL,        /* the kernel: {name} */
        DETAIL_DEVICE_MEMORY, /* device memory: {count} bytes in total, of which {bytes} are free */
    } subject;
};

/* For a rule's callback: sets the details of the record's event from all `rules` that match
 * `message`. The details contain numbers, so the line is not cached. */
void parse_error_details(struct parser *parser, struct string_view message,
                         const struct error_detail_rule *rules);

/* Sets each unknown detail of `error` from `additional`, which may be NULL. */
void merge_error_details(struct event *error, const struct error_details *additional);
