/* The state and helpers that the explanations of all failure causes share. Private to messages/. */
#pragma once

#include "messages/explanation.h"
#include "offlog/summary.h"

struct failure_context {
    const struct summary *summary;
    const struct event *error;
    const struct diagnosis *diagnosis;
    const struct runtime_info *runtime; /* NULL if the log has no runtime's lines */
    unsigned models;                    /* a set of enum event_flag */
    struct explanation *explanation;    /* the output */
};

/* Returns "u (800 bytes, 0x1000 to 0x1320)", without the parts that are unknown. */
const char *format_memory_range(struct memory_range range);

/* Returns the host range of `diagnosis->mapping`. */
struct memory_range get_mapping_range(const struct diagnosis *diagnosis);

/* Returns the range of `context->diagnosis->mapping`, and where it was mapped or listed. */
const char *format_matched_mapping(const struct failure_context *context);

/* If `metric` is unknown, appends the setting that logs it, or why there is none. `purpose`
 * completes "To see ...". */
void add_logging_advice(const struct failure_context *context, enum metric metric,
                        const char *purpose);

/* Appends the last operation before the error. */
void add_preceding_operation(const struct failure_context *context);
