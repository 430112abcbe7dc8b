/* The operations on one variable, in order, with repeats merged. */
#pragma once

#include "offlog/summary.h"

/* All operations of one kind at one source location. */
struct history_entry {
    /* The first operation, with the count and bytes of all. For a launch, it names the kernel. */
    struct occurrence first_occurrence;
    uint64_t last_log_line;
    size_t last_input;
    uint64_t reference_count; /* the maximum that the runtime logged, or UNKNOWN */
    /* For a launch: its construct named the variable, which was not merely mapped at the time. */
    bool is_kernel_argument;
};

struct variable_history {
    VECTOR_MEMBERS(struct history_entry); /* in order of first occurrence */
    uint64_t live_mapping_count;          /* at the end of the log, or UNKNOWN */
    uint64_t other_launch_count; /* of kernels that do not name the variable, while it was mapped */
    uint64_t rank_count;         /* of ranks with an operation on the variable */
};
