#include "analysis/memory/leak_detection.h"

enum {
    /* A site leaks if it adds mappings in each of this many equal intervals of the run. A pool
     * stops growing early. */
    INTERVAL_COUNT = 3,
    ALL_INTERVALS = (1 << INTERVAL_COUNT) - 1,
    /* A site must also add one mapping for every two steps, or at least this many. */
    SUFFICIENT_LEAK_COUNT = 8,
};

/* The live mappings of one site. */
struct leak_candidate {
    struct site_entry *site;
    unsigned interval_mask;      /* one bit for each interval in which it created one */
    uint64_t after_launch_count; /* those created after the first launch */
    struct redundant_operations mappings;
};

/* Adds the sites that leak according to `mappings` to `leaks`, a map from site keys to struct
 * leak_candidate. A site that is already there keeps the candidate with more bytes. */
static void find_leaks(const struct rank_state *rank, uint64_t step_count,
                       const struct mapping_info_list *mappings, struct hash_map *leaks)
{
    uint64_t launch_count = rank->launch_count - rank->run_start_launch_count;
    if (launch_count == 0)
        return;
    struct hash_map candidates;
    hash_map_init(&candidates, sizeof(struct leak_candidate));
    for (size_t i = 0; i < mappings->count; i++) {
        const struct mapping_info *mapping = &mappings->items[i];
        if (mapping->log_line < rank->run_start_line)
            continue;
        struct leak_candidate *candidate = hash_map_find_or_insert(&candidates, mapping->site->key);
        uint64_t launches_before = mapping->mapped_at_launch - rank->run_start_launch_count;
        uint64_t interval = launches_before < launch_count
                                ? INTERVAL_COUNT * launches_before / launch_count
                                : INTERVAL_COUNT - 1;
        candidate->site = mapping->site;
        candidate->interval_mask |= 1U << interval;
        candidate->after_launch_count += launches_before > 0;
        add_redundant_operation(&candidate->mappings, mapping->bytes, rank->input,
                                mapping->log_line);
        candidate->mappings.log_line = min_u64(candidate->mappings.log_line, mapping->log_line);
    }

    uint64_t min_count = min_u64(step_count / 2, SUFFICIENT_LEAK_COUNT);
    HASH_MAP_FOR_EACH (struct leak_candidate, candidate, &candidates) {
        /* The 1 is the mapping of the first step, which may precede every launch. */
        if (candidate->interval_mask != ALL_INTERVALS ||
            candidate->after_launch_count + 1 < min_count)
            continue;
        struct leak_candidate *largest = hash_map_find_or_insert(leaks, candidate->site->key);
        if (candidate->mappings.bytes > largest->mappings.bytes)
            *largest = *candidate;
    }
    hash_map_release(&candidates);
}

void record_leaks(const struct rank_state *rank, uint64_t step_count,
                  const struct mapping_info_list *at_end, const struct mapping_info_list *at_peak)
{
    if (step_count == UNKNOWN)
        return;
    struct hash_map leaks;
    hash_map_init(&leaks, sizeof(struct leak_candidate));
    find_leaks(rank, step_count, at_end, &leaks);
    find_leaks(rank, step_count, at_peak, &leaks);
    HASH_MAP_FOR_EACH (struct leak_candidate, leak, &leaks) {
        struct redundant_operations *total = &leak->site->redundancy.leaks;
        add_redundant_operation(total, leak->mappings.bytes, leak->mappings.input,
                                leak->mappings.log_line);
        total->count += leak->mappings.count - 1;
    }
    hash_map_release(&leaks);
}
