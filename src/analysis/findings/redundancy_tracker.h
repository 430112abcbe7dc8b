/* Tracks the transfers of each mapped array between kernels, and charges the redundant operations
 * to their sites. Time is measured in launches by the rank, so two equal times mean that no kernel
 * ran in between. The functions are inline because they run for most events. */
#pragma once

#include "analysis/memory/device_memory.h"

/* The bits of mapping.transfer_flags. Only a transfer of the whole array sets them. */
enum transfer_flag {
    TRANSFER_FLAG_H2D = 1 << 0,          /* mapping.h2d_at_launch is valid */
    TRANSFER_FLAG_D2H = 1 << 1,          /* mapping.d2h_at_launch is valid */
    TRANSFER_FLAG_H2D_ON_ENTRY = 1 << 2, /* before the first launch of this mapping */
    TRANSFER_FLAG_EARLIER_H2D = 1 << 3,  /* on entry to an earlier mapping of the same data */
    TRANSFER_FLAG_EARLIER_D2H = 1 << 4,  /* on exit from an earlier mapping of the same data */

    MAX_TRANSFER_FLAG = TRANSFER_FLAG_EARLIER_D2H,
    EARLIER_TRANSFER_FLAGS = TRANSFER_FLAG_EARLIER_H2D | TRANSFER_FLAG_EARLIER_D2H,
};

static_assert(MAX_TRANSFER_FLAG <= UINT8_MAX, "mapping.transfer_flags holds every flag");

/* When an operation happened. */
struct log_position {
    uint64_t launch_count; /* of the rank, before the operation */
    size_t input;
    uint64_t log_line;
};

/* Adds one operation of `bytes` to `operations`. */
static inline void add_redundant_operation(struct redundant_operations *operations, uint64_t bytes,
                                           size_t input, uint64_t log_line)
{
    if (operations->count++ == 0) {
        operations->input = input;
        operations->log_line = log_line;
    }
    operations->bytes = add_or_unknown(operations->bytes, bytes);
}

/* Returns whether no kernel has run since a host-to-device transfer of `mapping`. */
static inline bool has_h2d_since_launch(const struct mapping *mapping, struct log_position now)
{
    return mapping->transfer_flags & TRANSFER_FLAG_H2D &&
           mapping->h2d_at_launch == now.launch_count;
}

/* Returns whether no kernel has run since a device-to-host transfer of `mapping`. */
static inline bool has_d2h_since_launch(const struct mapping *mapping, struct log_position now)
{
    return mapping->transfer_flags & TRANSFER_FLAG_D2H &&
           mapping->d2h_at_launch == now.launch_count;
}

/* Returns whether `entry` has a name but no file, as when interleaving has cleared its location.
 * The launches around its operations may then be those of another thread. */
static inline bool may_be_interleaved(const struct site_entry *entry)
{
    return !entry->site.file && entry->site.name;
}

/* Charges the latest host-to-device transfer of `mapping` to its site, as unused. */
static inline void record_unused_h2d(const struct mapping *mapping, struct log_position now)
{
    add_redundant_operation(&mapping->last_use_site->redundancy.unused, mapping->bytes, now.input,
                            mapping->last_use_log_line);
}

/* Charges the transfers on entry to and exit from `mapping` as repeats, except for the first in
 * each direction, which a data region would need too. */
static inline void record_repeated_transfers(struct mapping *mapping,
                                             const struct site_entry *free_site,
                                             struct log_position now)
{
    struct redundant_operations *repeats = &mapping->site->redundancy.repeated_transfers;
    if (mapping->transfer_flags & TRANSFER_FLAG_H2D_ON_ENTRY) {
        if (mapping->transfer_flags & TRANSFER_FLAG_EARLIER_H2D)
            add_redundant_operation(repeats, mapping->bytes, now.input, mapping->log_line);
        mapping->transfer_flags |= TRANSFER_FLAG_EARLIER_H2D;
    }
    if (mapping->transfer_flags & TRANSFER_FLAG_D2H &&
        (mapping->d2h_at_launch == now.launch_count || may_be_interleaved(free_site))) {
        if ((mapping->transfer_flags & EARLIER_TRANSFER_FLAGS) == EARLIER_TRANSFER_FLAGS)
            add_redundant_operation(repeats, mapping->bytes, now.input, mapping->log_line);
        mapping->transfer_flags |= TRANSFER_FLAG_EARLIER_D2H;
    }
}

/* Records that `mapping` has just been created. */
static inline void redundancy_record_map(struct mapping *mapping, struct log_position now)
{
    mapping->transfer_flags &= mapping->generation > 1 ? EARLIER_TRANSFER_FLAGS : 0;
    if (mapping->bytes == 0)
        add_redundant_operation(&mapping->site->redundancy.empty_mappings, 0, now.input,
                                now.log_line);
}

/* Records a host-to-device transfer of all of `mapping`, at `site`. */
static inline void redundancy_record_h2d(struct mapping *mapping, struct site_entry *site,
                                         struct log_position now)
{
    if (has_h2d_since_launch(mapping, now))
        record_unused_h2d(mapping, now);
    else if (has_d2h_since_launch(mapping, now))
        add_redundant_operation(&site->redundancy.round_trips, mapping->bytes, now.input,
                                now.log_line);
    bool is_on_entry = mapping->mapped_at_launch == now.launch_count || may_be_interleaved(site);
    mapping->transfer_flags |=
        is_on_entry ? TRANSFER_FLAG_H2D | TRANSFER_FLAG_H2D_ON_ENTRY : TRANSFER_FLAG_H2D;
    mapping->h2d_at_launch = now.launch_count;
    mapping->last_use_site = site;
    mapping->last_use_log_line = now.log_line;
}

/* Records a device-to-host transfer of all of `mapping`. Returns true if no logged kernel can have
 * written the data, which implies an unlogged one. */
static inline bool redundancy_record_d2h(struct mapping *mapping, struct log_position now)
{
    mapping->transfer_flags |= TRANSFER_FLAG_D2H;
    mapping->d2h_at_launch = now.launch_count;
    return mapping->mapped_at_launch == now.launch_count || has_h2d_since_launch(mapping, now);
}

/* Records that `mapping` is about to be removed, at `free_site`. */
static inline void redundancy_record_unmap(struct mapping *mapping,
                                           const struct site_entry *free_site,
                                           struct log_position now)
{
    struct redundancy_stats *stats = &mapping->site->redundancy;
    uint64_t lifetime = now.launch_count - mapping->mapped_at_launch;
    if (mapping->generation > stats->max_generation)
        stats->max_generation = mapping->generation;
    stats->short_lived_count += lifetime < mapping->mapped_at_launch;

    if (has_h2d_since_launch(mapping, now))
        record_unused_h2d(mapping, now);
    else if (lifetime == 0 && !(mapping->transfer_flags & TRANSFER_FLAG_D2H))
        add_redundant_operation(&stats->unused, mapping->bytes, now.input, mapping->log_line);
    if (lifetime > 0 || now.launch_count == 0) /* launches may not be logged */
        record_repeated_transfers(mapping, free_site, now);
}
