/* The memory of one rank on one device: its mappings, its peak, and its usage over time. */
#pragma once

#include "analysis/memory/mapping_table.h"
#include "model/memory_usage.h"
#include "util/vector.h"

/* A copy of the members of struct mapping that reports need. */
struct mapping_info {
    struct site_entry *site;
    uint64_t bytes;
    uint64_t log_line;
    uint64_t mapped_at_launch;
};

DEFINE_VECTOR(mapping_info_list, struct mapping_info);

/* The members up to mappings.hash_shift are those that most events use, and fit in two cache lines;
 * prefetch.h relies on that. */
struct device_memory {
    uint64_t device;
    uint64_t live_bytes;
    uint64_t column_peak_bytes; /* in the current column of the plot */
    uint64_t column_end_line;   /* the first log line after that column */
    uint64_t peak_bytes;
    uint64_t peak_log_line;
    /* The part of live_bytes that an earlier process appears to have left. It is not in the
     * peak. */
    uint64_t previous_process_bytes;
    uint64_t process_start_line;
    bool has_allocations;
    unsigned unknown_reasons; /* a set of enum memory_unknown_reason */
    struct mapping_table mappings;

    /* The first log line whose mappings count toward the peak. */
    uint64_t peak_process_start_line;
    /* The mappings that were live at the peak and have been removed since. */
    struct mapping_info_list removed_since_peak;

    struct range image_addresses; /* the mapped host addresses in the executable or its heap */
    struct range stack_addresses; /* the mapped host addresses in the main stack */

    uint64_t plot[MAX_PLOT_COLUMNS]; /* the peak bytes in each completed column */
    size_t column;                   /* the index of the current column */
    uint64_t first_log_line;         /* of column 0 */
    uint64_t lines_per_column;
};

/* `retained_count` is for mapping_table.retained_count, and must outlive the result. */
struct device_memory *device_memory_new(uint64_t device, const size_t *retained_count);

void device_memory_free(struct device_memory *memory);

/* Discards the peak and the plot, and starts both again at `log_line`. The mappings stay. */
void device_memory_reset_peak(struct device_memory *memory, uint64_t log_line);

/* Attributes the live mappings to a process that ended at `log_line`. */
void device_memory_end_process(struct device_memory *memory, uint64_t log_line);

/* Returns whether the host addresses prove that all mappings belong to one process. */
bool device_memory_has_one_process(const struct device_memory *memory);

/* Returns the live mappings created at or after the log line `first_line`. The caller releases the
 * list. */
struct mapping_info_list device_memory_list_live(const struct device_memory *memory,
                                                 uint64_t first_line);

/* Returns the mappings that were live at the peak. The caller releases the list. */
struct mapping_info_list device_memory_list_at_peak(const struct device_memory *memory);

/* Extends the plot to `last_log_line`, and copies it to `usage`. */
void device_memory_finish_plot(struct device_memory *memory, uint64_t last_log_line,
                               struct memory_usage *usage);

/* The slow paths of device_memory_map() and device_memory_unmap(). */

/* Completes the columns of the plot that end at or before `log_line`. */
COLD void device_memory_advance_plot(struct device_memory *memory, uint64_t log_line);

/* Raises the current column, and the peak if it is lower, to the usage at `log_line`. */
COLD void device_memory_update_peak(struct device_memory *memory, uint64_t log_line);

/* Records the removal of a `mapping` that predates the peak or the current process. */
COLD void device_memory_record_old_removal(struct device_memory *memory,
                                           const struct mapping *mapping);

/* Returns a new entry for `key`. `shadowed` is the live mapping with that key, or NULL. */
struct mapping *device_memory_insert(struct device_memory *memory, struct mapping_key key,
                                     const struct mapping *shadowed);

/* Returns the key of the data of `event`. `variable` is its name without the array section. */
static inline struct mapping_key make_mapping_key(const struct event *event, const char *variable)
{
    if (event->host_address != UNKNOWN)
        return (struct mapping_key){MAPPING_KEY_HOST_ADDRESS, event->host_address};
    if (variable || event->device_address == UNKNOWN)
        return (struct mapping_key){MAPPING_KEY_VARIABLE, (uintptr_t)variable, event->bytes};
    return (struct mapping_key){MAPPING_KEY_DEVICE_ADDRESS, event->device_address};
}

/* Returns whether the log gives host addresses for mappings, as its first one shows. */
static inline bool device_memory_has_host_addresses(const struct device_memory *memory)
{
    return memory->mappings.count > 0 &&
           memory->mappings.items[0].key_kind == MAPPING_KEY_HOST_ADDRESS;
}

/* Returns the bytes that the current process has mapped. */
static inline uint64_t device_memory_get_process_bytes(const struct device_memory *memory)
{
    return memory->live_bytes - memory->previous_process_bytes;
}

/* Returns what `mapping` adds to live_bytes. A mapping that a filter excludes adds nothing, but
 * stays in the table so that its free is paired. */
static inline uint64_t get_tracked_bytes(const struct mapping *mapping)
{
    return mapping->site->filter_result == FILTER_MATCH ? mapping->bytes : 0;
}

/* Creates the mapping of `allocation`, which follows `launch_count` launches, and returns it. */
static inline struct mapping *device_memory_map(struct device_memory *memory,
                                                const struct event *allocation,
                                                struct site_entry *site, uint64_t launch_count)
{
    struct mapping_key key = make_mapping_key(allocation, site->variable);
    struct mapping *mapping = mapping_table_find_hinted(&memory->mappings, key, site);
    if (!mapping || mapping->is_live)
        mapping = device_memory_insert(memory, key, mapping);
    bool is_same_data =
        mapping->bytes == allocation->bytes && mapping->log_line > memory->process_start_line;
    mapping->generation = is_same_data ? mapping->generation + 1 : 1;
    mapping->is_live = true;
    mapping->bytes = allocation->bytes;
    mapping->site = site;
    mapping->log_line = allocation->log_line;
    mapping->device_address = allocation->device_address;
    mapping->mapped_at_launch = launch_count;
    memory->mappings.live_count++;

    if (allocation->log_line >= memory->column_end_line)
        device_memory_advance_plot(memory, allocation->log_line);
    memory->live_bytes = add_or_unknown(memory->live_bytes, get_tracked_bytes(mapping));
    if (device_memory_get_process_bytes(memory) > memory->column_peak_bytes)
        device_memory_update_peak(memory, allocation->log_line);
    return mapping;
}

/* Returns the live mapping with `key`, or NULL. `site` provides the lookup hint. */
static inline struct mapping *device_memory_find_live(const struct device_memory *memory,
                                                      struct mapping_key key,
                                                      struct site_entry *site)
{
    struct mapping *mapping = mapping_table_find_hinted(&memory->mappings, key, site);
    return mapping && mapping->is_live ? mapping : NULL;
}

/* Removes the live `mapping`, for a free at `site` and `log_line`. */
static inline void device_memory_unmap(struct device_memory *memory, struct mapping *mapping,
                                       struct site_entry *site, uint64_t log_line)
{
    if (log_line >= memory->column_end_line)
        device_memory_advance_plot(memory, log_line);
    if (mapping->log_line <= memory->peak_log_line ||
        mapping->log_line < memory->process_start_line)
        device_memory_record_old_removal(memory, mapping);
    memory->live_bytes -= get_tracked_bytes(mapping);
    memory->mappings.live_count--;
    mapping->is_live = false;
    mapping->last_use_site = site;
    mapping->last_use_log_line = log_line;
    if (mapping->shadowed_link)
        mapping_table_restore_shadowed(&memory->mappings, mapping);
}
