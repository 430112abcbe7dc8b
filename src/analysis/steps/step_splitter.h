/* A state machine that is given one rank's operations in order, and finds the log line at which
 * each step of a known loop begins. Only the step iterator drives it. */
#pragma once

#include "model/time_loop.h"

enum {
    MAX_PROLOGUE_OPERATIONS = 256,
    PROLOGUE_KIND_BITS = 8,
    PROLOGUE_LINE_BITS = 64 - PROLOGUE_KIND_BITS, /* more lines than any disk holds */
};

static_assert(COUNTED_KIND_COUNT <= 1 << PROLOGUE_KIND_BITS, "`kind` holds every counted kind");

/* The roles that a kernel has in a loop, as bits of a set. */
enum kernel_role {
    KERNEL_ROLE_FIRST = 1 << 0,  /* time_loop.first_kernel_key */
    KERNEL_ROLE_MARKER = 1 << 1, /* time_loop.marker_key */
    KERNEL_ROLE_LAST = 1 << 2,   /* time_loop.last_kernel_key */
    ALL_KERNEL_ROLES = KERNEL_ROLE_FIRST | KERNEL_ROLE_MARKER | KERNEL_ROLE_LAST,
};

/* A zeroed splitter is at the start of a rank. */
struct step_splitter {
    uint64_t step;            /* the latest step that has begun, from 1; 0 during setup */
    uint64_t step_first_line; /* the log line at which `step` began */
    uint64_t marker_line_count;
    bool has_marker_launch; /* the marker kernel has run in `step` */

    /* By kind, the operations that may still join the epilogue of the latest launch. */
    uint64_t remaining_epilogue_counts[COUNTED_KIND_COUNT];
    /* The line at which the loop ends if `step` is its last. Until the last kernel has run in
     * `step`, it is UNKNOWN, or 0 during setup. */
    uint64_t loop_last_line;

    /* A ring of the latest data operations, which may turn out to be the next step's prologue. */
    size_t operations_since_launch;
    struct {
        uint64_t log_line : PROLOGUE_LINE_BITS;
        uint64_t kind : PROLOGUE_KIND_BITS;
    } recent_operations[MAX_PROLOGUE_OPERATIONS];
};

/* Returns the set of enum kernel_role that the kernel of `launch` has in `loop`. */
unsigned get_kernel_roles(const struct time_loop *loop, const struct event *launch);

/* Begins the next step at `log_line`. */
void step_splitter_begin_step(struct step_splitter *splitter, uint64_t log_line);

/* Handles a launch of a kernel with `roles`. Returns whether it begins a step. */
bool step_splitter_add_launch(struct step_splitter *splitter, const struct time_loop *loop,
                              unsigned roles, uint64_t log_line);

/* Handles a line that matches --step. Returns whether a step begins after it. A MARKER_END_LINE
 * during setup ends a first step that has no kernel, so `step` goes from 0 to 2. */
bool step_splitter_add_marker_line(struct step_splitter *splitter, const struct time_loop *loop,
                                   uint64_t log_line);

/* Handles a transfer, an allocation or a free. */
static inline void step_splitter_add_data_operation(struct step_splitter *splitter,
                                                    enum event_kind kind, uint64_t log_line)
{
    size_t index = splitter->operations_since_launch++ % MAX_PROLOGUE_OPERATIONS;
    splitter->recent_operations[index].log_line = log_line & (UINT64_MAX >> PROLOGUE_KIND_BITS);
    splitter->recent_operations[index].kind = (uint8_t)kind;
    if (splitter->remaining_epilogue_counts[kind] > 0) {
        splitter->remaining_epilogue_counts[kind]--;
        splitter->loop_last_line = log_line;
    }
}
