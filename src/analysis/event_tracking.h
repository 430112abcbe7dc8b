/* Applies an operation to the state of its rank. The functions are inline because they run for
 * nearly every event. */
#pragma once

#include "analysis/rank_state.h"

/* Returns the memory of `device`, and makes it `rank->memory`. */
static inline struct device_memory *select_device(struct rank_state *rank, uint64_t device)
{
    if (!rank->memory || rank->memory->device != device)
        rank_state_switch_device(rank, device);
    return rank->memory;
}

static inline struct log_position get_log_position(const struct rank_state *rank,
                                                   const struct event *event)
{
    return (struct log_position){rank->launch_count, rank->input, event->log_line};
}

/* Returns the entry that represents the data of `transfer` in a log without allocations, or NULL if
 * the data has neither address nor name. Such a log does not distinguish an array from a section,
 * or show where a mapping ends. A placeholder is never live, so it is eventually evicted. */
static inline struct mapping *get_placeholder(struct device_memory *memory,
                                              const struct event *transfer, struct site_entry *site)
{
    struct mapping_key key = {MAPPING_KEY_PLACEHOLDER, transfer->host_address};
    if (key.value == UNKNOWN)
        key.value = (uintptr_t)site->variable;
    if (key.value == 0)
        return NULL;
    struct mapping *mapping = mapping_table_find_hinted(&memory->mappings, key, site);
    if (!mapping)
        mapping = mapping_table_insert(&memory->mappings, key);
    mapping->transfer_flags &= mapping->bytes == transfer->bytes ? TRANSFER_FLAG_D2H : 0;
    mapping->bytes = transfer->bytes;
    mapping->mapped_at_launch = UNKNOWN;
    mapping->last_use_log_line = transfer->log_line;
    return mapping;
}

/* Passes `transfer` to the redundancy tracker if it covers a whole mapping. */
static inline ALWAYS_INLINE void
track_transfer(struct rank_state *rank, const struct event *transfer, struct site_entry *site)
{
    struct device_memory *memory = select_device(rank, transfer->device);
    struct mapping *mapping;
    if (memory->has_allocations) {
        mapping = device_memory_find_live(memory, make_mapping_key(transfer, site->variable), site);
        mapping = mapping && mapping->bytes == transfer->bytes ? mapping : NULL;
    } else {
        mapping = get_placeholder(memory, transfer, site);
    }
    if (mapping && transfer->kind == EVENT_H2D)
        redundancy_record_h2d(mapping, site, get_log_position(rank, transfer));
    else if (mapping && redundancy_record_d2h(mapping, get_log_position(rank, transfer)))
        rank->has_unlogged_kernels = true;
}

static inline ALWAYS_INLINE void
track_allocation(struct rank_state *rank, const struct event *allocation, struct site_entry *site)
{
    struct device_memory *memory = select_device(rank, allocation->device);
    struct mapping *mapping = device_memory_map(memory, allocation, site, rank->launch_count);
    redundancy_record_map(mapping, get_log_position(rank, allocation));
    if (allocation->bytes == 0)
        rank_state_record_empty_map(rank, allocation);
}

/* Returns the live mapping that `free_event` removes, or NULL. It belongs to `rank->memory`. */
static inline struct mapping *
find_freed_mapping(struct rank_state *rank, const struct event *free_event, struct site_entry *site)
{
    struct mapping *mapping =
        device_memory_find_live(select_device(rank, free_event->device),
                                make_mapping_key(free_event, site->variable), site);
    return mapping ? mapping : rank_state_search_freed_mapping(rank, free_event, site);
}

static inline ALWAYS_INLINE void track_free(struct rank_state *rank, const struct event *free_event,
                                            struct site_entry *site)
{
    struct mapping *mapping = find_freed_mapping(rank, free_event, site);
    if (!mapping)
        return;
    if (mapping->bytes > MAX_SCALAR_BYTES)
        redundancy_record_unmap(mapping, site, get_log_position(rank, free_event));
    device_memory_unmap(rank->memory, mapping, site, free_event->log_line);
}

/* Applies one ordered operation at `site` to the mappings, the redundancy statistics and the launch
 * statistics of `rank`. Call it before adding the operation to `rank->totals`. */
static inline ALWAYS_INLINE void
rank_state_apply(struct rank_state *rank, const struct event *event, struct site_entry *site)
{
    if (event->kind == EVENT_LAUNCH) {
        rank_state_record_recent(rank, event, site);
        rank->launch_count++;
        if (rank->launch_stats)
            launch_stats_add_launch(rank->launch_stats, site, event->log_line);
    } else if (event->kind == EVENT_ALLOC) {
        track_allocation(rank, event, site);
    } else if (event->kind == EVENT_FREE) {
        track_free(rank, event, site);
    } else if (event->bytes > MAX_SCALAR_BYTES && event->role == ROLE_DATA) {
        track_transfer(rank, event, site);
    }
}

/* Like rank_state_apply(), for an operation that must not contribute to findings: it only keeps the
 * mappings correct. */
static inline void rank_state_update_mappings(struct rank_state *rank, const struct event *event,
                                              struct site_entry *site)
{
    if (event->kind == EVENT_ALLOC) {
        struct device_memory *memory = select_device(rank, event->device);
        device_memory_map(memory, event, site, rank->launch_count)->transfer_flags = 0;
    } else if (event->kind == EVENT_FREE) {
        struct mapping *mapping = find_freed_mapping(rank, event, site);
        if (mapping)
            device_memory_unmap(rank->memory, mapping, site, event->log_line);
    }
}
