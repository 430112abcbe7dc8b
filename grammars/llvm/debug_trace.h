/* LIBOMPTARGET_DEBUG=1. Its lines have the prefix `COMPONENT --> `, without a device number. They
 * include INFO's messages, so one launch or transfer may be logged twice. */
#pragma once

#include "grammars/llvm/api_calls.h"
#include "grammars/llvm/plugins.h"
#include "util/hash_map.h"

/* Identifies a transfer in both of the lines that log it. Either address may be UNKNOWN. */
struct transfer_key {
    uint64_t host_address;
    uint64_t device_address;
    uint64_t bytes;
};

/* Starts zeroed. */
struct debug_trace {
    bool is_active; /* the current run has debug output */
    bool has_device;
    uint64_t device;                        /* the latest one that a construct selected */
    struct pending_event pending_operation; /* a launch or transfer that the next line may repeat */
    struct api_calls api_calls;
    struct hash_map names_by_offset; /* get_address_offset() -> struct entry_name */
    struct plugin_selection plugins;
    bool has_info_transfers; /* the log has `Copying data` lines, which cover every transfer */

    /* These detect unlabeled ranks and threads. */
    bool is_initializing; /* from `Loading RTLs` to the first construct */
    enum { KERNEL_UNSEEN, KERNEL_ENTERED, KERNEL_LAUNCHED } kernel_phase;

    /* A ring buffer of emitted transfers, whose `Copying data` line may still follow after another
     * thread's lines. */
    struct transfer_key *recent_transfers;
    size_t transfer_count; /* including those that have been overwritten */
};

struct llvm_state;

/* A rule callback, for the text after `COMPONENT --> `. */
bool llvm_parse_debug_message(struct parser *parser);

/* Must be called for each record once `state->has_traces` is set. Clears LLVM_HAS_DEBUG_PREFIX.
 * Returns false if it has consumed `record`, and true if the caller must decode it. */
bool debug_trace_filter_record(struct llvm_state *state, struct record *record,
                               const struct emitter *out);

/* Emits the pending operation, reports any host fallback, and frees what `state->debug` points
 * to. */
void debug_trace_finish(struct llvm_state *state, const struct emitter *out);
