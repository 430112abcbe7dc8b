/* Software prefetching for logs with many ranks. Each event would otherwise miss the cache three
 * times in sequence: for its rank's state, its device memory and its mapping. So each of them is
 * prefetched one stage ahead of the next. A wrong prediction costs only time. */
#pragma once

#include "analysis/rank_state.h"
#include "util/rank_table.h"

/* From this many ranks on, their states no longer fit in a core's cache. */
enum { PREFETCH_MIN_RANKS = 128 };

/* Prefetches `size` bytes at `start`, which may be NULL. GCC removes a call to a function that only
 * prefetches, unless it is inlined. */
static inline ALWAYS_INLINE void prefetch_range(const void *start, size_t size)
{
    for (size_t offset = 0; start && offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const char *)start + offset);
}

/* Distances in events. */
enum { PREFETCH_STAGE_DISTANCE = 8, PREFETCH_DISTANCE = 3 * PREFETCH_STAGE_DISTANCE };

/* Prefetches for the events after `event`, of which there must be PREFETCH_DISTANCE. `ranks` must
 * not be empty. Returns the predicted site of the nearest of those events; the next call takes it
 * as `predicted_site`. */
static inline ALWAYS_INLINE const struct site_entry *
prefetch_rank_states(const struct rank_table *ranks, const struct event *event,
                     const struct site_entry *predicted_site)
{
    const struct event *near = event + PREFETCH_STAGE_DISTANCE;
    const struct event *middle = near + PREFETCH_STAGE_DISTANCE;
    const struct event *far = middle + PREFETCH_STAGE_DISTANCE;
    prefetch_range(rank_table_probe(ranks, far->rank)->state,
                   offsetof(struct rank_state, oplog_stream));

    const struct rank_state *rank = rank_table_probe(ranks, middle->rank)->state;
    if (rank) {
        prefetch_range(rank->memory, offsetof(struct device_memory, mappings.hash_shift));
        prefetch_range(rank->latest_site->successor, offsetof(struct site_entry, site.time_ns));
        prefetch_range(&rank->recent_operations[rank->recent_count % RECENT_OPERATION_CAPACITY],
                       CACHE_LINE);
    }

    rank = rank_table_probe(ranks, near->rank)->state;
    if (!rank || !rank->memory)
        return predicted_site;
    const struct site_entry *site =
        near->rank == near[-1].rank ? predicted_site : rank->latest_site;
    site = is_counted_kind(near->kind) ? site->successor : site;
    const struct mapping *mapping = mapping_table_get_hint(&rank->memory->mappings, site);
    if (is_data_kind(near->kind))
        prefetch_range(mapping, sizeof *mapping);
    return site;
}
