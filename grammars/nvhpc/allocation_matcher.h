/* Matches the lines of allocations and frees. An allocation is logged as a `create`, an `alloc` or
 * both, and a free as a `delete`, a `free` or both. None of them names the variable, and only
 * `create` has the requested size. So an allocation is pending until a host-to-device transfer can
 * name it, and a free gets the name and size of its allocation. */
#pragma once

#include "grammars/nvhpc/nvhpc.h"
#include "util/hash_map.h"

enum { MAX_UNNAMED_ALLOCATIONS = 2 }; /* an array and its descriptor */

/* Starts zeroed. */
struct allocation_matcher {
    bool has_pending;            /* `create` or `unnamed` may have an allocation */
    struct pending_event create; /* pending because its `alloc` may follow */
    /* The allocations that a transfer may still name, oldest first. */
    struct event unnamed[MAX_UNNAMED_ALLOCATIONS];
    size_t unnamed_count;

    struct hash_map unmatched_creates; /* source location -> struct unmatched_creates */
    struct hash_map blocks;            /* device address and device -> struct device_block */
    /* The live allocations without a known block, in one stack for each rounded size and device;
     * see union pool_entry. */
    struct hash_map pool_stacks;
    bool has_seen_delete;
    /* The variable of the last device-to-host transfer since the last free, or NULL. The decoder
     * sets it. */
    const char *last_d2h_name;
};

/* Decodes an NVHPC_CREATE, NVHPC_ALLOC, NVHPC_DELETE or NVHPC_FREE. */
void allocation_matcher_consume_record(struct allocation_matcher *matcher, struct record *record,
                                       const struct emitter *out);

/* Emits the pending allocations that must precede the event `next`, or all if `next` is NULL. If
 * `next` is the transfer of one of them, it provides that allocation's name. */
void allocation_matcher_flush(struct allocation_matcher *matcher, const struct event *next,
                              const struct emitter *out);

void allocation_matcher_release(struct allocation_matcher *matcher);
