/* The decoder's state for one rank, and the functions that its parts share. */
#pragma once

#include "grammars/llvm/amd_kernel_trace.h"
#include "grammars/llvm/construct.h"
#include "grammars/llvm/debug_trace.h"
#include "grammars/llvm/errors.h"
#include "grammars/llvm/kernel_times.h"
#include "grammars/llvm/launch_matcher.h"
#include "grammars/llvm/map_arguments.h"
#include "grammars/llvm/map_entries.h"
#include "grammars/llvm/profile.h"

/* The sizes are primes, because the keys are aligned addresses. */
enum { SEEN_FILTER_SLOTS = 1021, RECENT_KERNEL_SLOTS = 61 };

/* The bit for a counted `kind` in a set of event kinds. */
#define EVENT_KIND_BIT(kind) (1U << (kind))
static_assert(COUNTED_KIND_COUNT <= CHAR_BIT, "a set of counted kinds fits in a seen_filter slot");

struct llvm_state {
    struct launch_matcher matcher;
    struct map_entries entries;
    struct map_arguments arguments;
    struct error_sequence errors;
    const char *faulting_kernel; /* from an LLVM_FAULTING_KERNEL, for the next error */

    struct construct construct;
    bool is_interleaved;
    uint64_t launches_at_interleaving; /* the logged launches at the latest sign of interleaving */
    /* The LLVM_UNKNOWN_MESSAGE lines whose real message may still follow, without a prefix. */
    size_t unknown_message_count;
    uint64_t unknown_message_line; /* of the latest */

    enum { NO_DEVICE_SEEN, ONE_DEVICE_SEEN, SEVERAL_DEVICES_SEEN } devices_seen;
    uint64_t device; /* of the latest INFO prefix */

    /* The operations that have been logged, to deduplicate the traces that repeat them. */
    uint64_t logged_counts[COUNTED_KIND_COUNT];
    uint8_t seen_filter[SEEN_FILTER_SLOTS]; /* sets of kinds, by device address or source line */
    struct {
        uint64_t count;          /* the launch lines that a DEVID line may still repeat */
        const char *latest_name; /* or NULL once a data operation has followed that launch */
    } repeatable_launches;
    struct kernel_location recent_kernels[RECENT_KERNEL_SLOTS]; /* a direct-mapped cache, by name */

    bool has_traces; /* `debug`, `amd` and `kernel_times` are in use */
    struct debug_trace debug;
    struct amd_trace amd;
    struct kernel_times kernel_times;
    struct profile_state profile;
};

static inline uint8_t *get_seen_slot(struct llvm_state *state, const struct event *operation)
{
    uint64_t line = operation->location ? operation->location->line : 0;
    uint64_t key = operation->kind == EVENT_LAUNCH ? line : operation->device_address;
    return &state->seen_filter[(uint32_t)key % SEEN_FILTER_SLOTS];
}

static inline void llvm_mark_seen(struct llvm_state *state, const struct event *operation)
{
    *get_seen_slot(state, operation) |= (uint8_t)EVENT_KIND_BIT(operation->kind);
}

/* Returns false only if no earlier line has logged `operation`. False positives are possible. */
static inline bool llvm_may_have_seen(struct llvm_state *state, const struct event *operation)
{
    return *get_seen_slot(state, operation) & EVENT_KIND_BIT(operation->kind);
}

static inline struct kernel_location *get_recent_kernel_slot(struct llvm_state *state,
                                                             const char *name)
{
    return &state->recent_kernels[(uint32_t)(uintptr_t)name % RECENT_KERNEL_SLOTS];
}

/* Gives `event`, which repeats a launch, the location that the launch got from its header. */
static inline void llvm_locate_kernel(struct llvm_state *state, struct event *event)
{
    const struct kernel_location *kernel = get_recent_kernel_slot(state, event->name);
    if (event->name && kernel->name == event->name)
        event->location = kernel->location;
}

/* Records that the lines of several threads or unlabeled ranks are interleaved, so that operations
 * can no longer be attributed to constructs. */
void llvm_report_interleaving(struct llvm_state *state, const struct emitter *out);

/* Counts `launch`, which no earlier launch line has logged, and passes it to the launch matcher. */
void llvm_handle_launch(struct llvm_state *state, struct event *launch, const struct emitter *out);

/* Counts a transfer, allocation or free that no earlier line has logged, sets its location, and
 * emits it. */
void llvm_handle_data_operation(struct llvm_state *state, struct event *event,
                                const struct emitter *out);
