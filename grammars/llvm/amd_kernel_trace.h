/* AMD's LIBOMPTARGET_KERNEL_TRACE: a DEVID line for each launch, and a timed Call line for each
 * call into the plugin. Both repeat the operations that INFO logs. Call lines may go through
 * stdout's buffer, so they can be much later in the log than the lines that they repeat. */
#pragma once

#include "grammars/llvm/llvm.h"
#include "util/hash_map.h"

struct kernel_location {
    const char *name;
    const struct source_location *location;
};

/* Starts zeroed. */
struct amd_trace {
    bool devid_repeats_launch_lines; /* some DEVID line has repeated a launch line */

    bool run_has_calls;        /* the current process has a Call line for an operation */
    unsigned duplicated_kinds; /* the EVENT_KIND_BIT() of each kind that other lines log too */
    uint64_t duplicate_counts[COUNTED_KIND_COUNT]; /* logged operations that calls have repeated */
    struct pending_event pending_call;             /* the next line may show it to be a duplicate */

    /* A ring buffer of the DEVID lines that await their Call line, which has a time but no name. */
    struct kernel_location *untimed_launches;
    uint64_t queued_launch_count;
    uint64_t timed_launch_count;

    /* These detect unlabeled ranks, whose Call lines are not in the order of `untimed_launches`. */
    uint64_t idle_devices; /* a bit for each device initialized since the latest operation */
    struct hash_map names_by_entry_point; /* a launch call's entry address -> kernel name */
};

struct llvm_state;

/* Rule callbacks, for the text after `DEVID: N`, `#Args: N` and `Call` respectively. */
bool llvm_parse_devid(struct parser *parser);
bool llvm_parse_launch_details(struct parser *parser);
bool llvm_parse_call(struct parser *parser);

/* Must be called for each record once `state->has_traces` is set. Returns false if it has consumed
 * `record`, and true if the caller must decode it as an INFO record. */
bool amd_trace_filter_record(struct llvm_state *state, struct record *record,
                             const struct emitter *out);

/* Emits the pending call, and frees what `amd` points to. */
void amd_trace_finish(struct amd_trace *amd, const struct emitter *out);
