#include "analysis/rank_state.h"

enum {
    MAX_EMPTY_MAPS = 16,       /* to keep between two launches */
    MAX_DEVICES_SEARCHED = 64, /* for the mapping of one free */
};

void rank_state_free(struct rank_state *rank)
{
    for (size_t i = 0; i < rank->devices.count; i++)
        device_memory_free(rank->devices.items[i]);
    VECTOR_RELEASE(&rank->devices);
    hash_map_release(&rank->memory_by_device);
    launch_stats_free(rank->launch_stats);
    VECTOR_RELEASE(&rank->empty_maps);
    VECTOR_RELEASE(&rank->table_rows);
    free(rank);
}

static struct device_memory **get_memory_slot(struct rank_state *rank, uint64_t device)
{
    return hash_map_find_or_insert(&rank->memory_by_device, (struct hash_key){{device}});
}

void rank_state_switch_device(struct rank_state *rank, uint64_t device)
{
    /* Most ranks use one device, and there may be a million ranks, so the map is created late. */
    if (rank->memory && !rank->memory_by_device.slots) {
        hash_map_init(&rank->memory_by_device, sizeof(struct device_memory *));
        *get_memory_slot(rank, rank->memory->device) = rank->memory;
    }
    struct device_memory **slot = rank->memory ? get_memory_slot(rank, device) : &rank->memory;
    if (!*slot) {
        *slot = device_memory_new(device, rank->retained_mapping_count);
        if (rank->has_entered_line_range)
            device_memory_reset_peak(*slot, rank->line_range.first);
        *VECTOR_APPEND(&rank->devices) = *slot;
    }
    rank->memory = *slot;
}

struct mapping *rank_state_search_freed_mapping(struct rank_state *rank,
                                                const struct event *free_event,
                                                struct site_entry *site)
{
    struct device_memory *memory = rank->memory;
    /* NVIDIA's pool logs an allocation without an address, and its free with one. */
    struct mapping_key name_key = {MAPPING_KEY_VARIABLE, (uintptr_t)site->variable,
                                   free_event->bytes};
    struct mapping *mapping = device_memory_find_live(memory, name_key, site);
    if (mapping)
        return mapping;

    /* A line that is interleaved with another thread's may have no device, or the wrong one. */
    struct mapping_key key = make_mapping_key(free_event, site->variable);
    for (size_t i = 0; i < rank->devices.count && i < MAX_DEVICES_SEARCHED; i++) {
        mapping = device_memory_find_live(rank->devices.items[i], key, site);
        if (mapping) {
            memory->unknown_reasons |= MEMORY_UNKNOWN_DEVICE;
            rank->memory = rank->devices.items[i];
            return mapping;
        }
    }

    if (!(memory->unknown_reasons & MEMORY_UNKNOWN_UNPAIRED))
        mapping = mapping_table_find_best_match(&memory->mappings, free_event, site->variable);
    if (!mapping && free_event->bytes != 0)
        memory->unknown_reasons |= MEMORY_UNKNOWN_UNPAIRED;
    return mapping;
}

void rank_state_enter_line_range(struct rank_state *rank)
{
    rank->has_entered_line_range = true;
    rank->run_start_launch_count = rank->launch_count;
    rank->run_start_line = rank->line_range.first;
    for (size_t i = 0; i < rank->devices.count; i++)
        device_memory_reset_peak(rank->devices.items[i], rank->line_range.first);
}

void rank_state_end_process(struct rank_state *rank, uint64_t log_line)
{
    for (size_t i = 0; i < rank->devices.count; i++)
        device_memory_end_process(rank->devices.items[i], log_line);
    if (rank->first_process_launch_count == 0)
        rank->first_process_launch_count = rank->launch_count;
    rank->process_end_line = log_line;
    rank->table_rows.count = rank->empty_maps.count = 0;
}

void rank_state_start_process(struct rank_state *rank, uint64_t log_line)
{
    rank_state_end_process(rank, log_line);
    rank->finished_process_count += rank->launch_count > rank->run_start_launch_count;
    rank->run_start_launch_count = rank->launch_count;
    rank->run_start_line = log_line;
}

void rank_state_record_empty_map(struct rank_state *rank, const struct event *event)
{
    if (rank->empty_maps_at_launch != rank->launch_count)
        rank->empty_maps.count = 0;
    rank->empty_maps_at_launch = rank->launch_count;
    if (rank->empty_maps.count < MAX_EMPTY_MAPS)
        *VECTOR_APPEND(&rank->empty_maps) = make_event_occurrence(event, rank->input);
}

void rank_state_add_table_row(struct rank_state *rank, const struct event *row)
{
    /* A program may request a dump in every step. A new dump follows an operation, or else repeats
     * the first row of the previous one. */
    const struct event *first_row = rank->table_rows.items;
    if (rank->table_rows.count > 0 &&
        (first_row->log_line < rank->latest_log_line ||
         (first_row->host_address == row->host_address && first_row->device == row->device)))
        rank->table_rows.count = 0;
    *VECTOR_APPEND(&rank->table_rows) = *row;
}

bool rank_state_has_several_processes(const struct rank_state *rank)
{
    for (size_t i = 0; i < rank->devices.count; i++) {
        if (rank->devices.items[i]->unknown_reasons & MEMORY_UNKNOWN_MIXED)
            return true;
    }
    return rank->first_process_launch_count > 0 &&
           rank->launch_count > rank->first_process_launch_count;
}

struct occurrence rank_state_get_last_operation(const struct rank_state *rank)
{
    const struct recent_operation *recent = rank_state_get_recent(rank, 0);
    if (recent->log_line > rank->latest_log_line) {
        if (recent->site)
            return make_occurrence_at_site(&recent->site->site, rank->input, recent->log_line,
                                           UNKNOWN);
        struct event wait = {.kind = EVENT_WAIT,
                             .location = rank->wait_location,
                             .log_line = recent->log_line,
                             .bytes = UNKNOWN};
        return make_event_occurrence(&wait, rank->input);
    }
    if (rank->latest_log_line == 0)
        return (struct occurrence){0};
    return make_occurrence_at_site(&rank->latest_site->site, rank->input, rank->latest_log_line,
                                   UNKNOWN);
}
