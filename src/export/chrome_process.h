/* Lays out the events of one rank in one input as a process of a trace. */
#pragma once

#include "export/chrome_events.h"
#include "export/collapse_plan.h"

/* What the processes of a trace share. */
struct trace_state {
    enum trace_axis axis;
    uint64_t origin_ns;         /* the timestamp at 0 on AXIS_TIMESTAMPS */
    bool has_memory_totals;     /* `mapped_bytes` of an observed event is reliable */
    uint64_t max_process_bytes; /* of output; later operations are only counted. Or UNKNOWN. */

    uint64_t collapsed_step_count;
    uint64_t collapsed_operation_count;
    struct output_buffer output;
};

struct chrome_process;

/* Takes ownership of `plan`. `trace` must outlive the process. */
struct chrome_process *chrome_process_new(struct trace_state *trace,
                                          struct rank_collapse_plan *plan, uint64_t process_id);

/* Draws or counts the rank's next event. `prefix` is from chrome_append_site_prefix(), and must
 * outlive the process. An error needs none. */
void chrome_process_add_event(struct chrome_process *process, const struct observed_event *observed,
                              struct string_view prefix);

/* Writes the slices that are still open, and frees `process`. */
void chrome_process_finish(struct chrome_process *process);
