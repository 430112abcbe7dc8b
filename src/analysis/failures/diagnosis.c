#include "analysis/failures/diagnosis.h"

#include "model/demangle.h"

enum { MAX_COMPLETED_QUEUES = 16 };

/* A diagnosis reports the mapping whose match has the highest priority. */
static const unsigned match_priorities[] = {
    [MATCH_NONE] = 0,    [MATCH_SAME_SIZE] = 1,     [MATCH_SAME_NAME] = 2,
    [MATCH_REMOVED] = 3, [MATCH_DEVICE_MEMORY] = 4, [MATCH_OVERLAPS] = 5,
};

/* A mapping, from the logged allocations or from the runtime's dump of its table. */
struct mapping_candidate {
    const char *variable;
    uint64_t host_address;
    uint64_t device_address;
    uint64_t bytes;
    bool is_live;
};

/* Returns whether `range` overlaps the `bytes` at `start`. A `range` whose size is 0, negative or
 * unknown counts as one byte. */
static bool overlaps_range(uint64_t start, uint64_t bytes, struct memory_range range)
{
    bool has_size = range.bytes != 0 && range.bytes != NEGATIVE_SIZE && range.bytes != UNKNOWN;
    return start != UNKNOWN && range.address != UNKNOWN &&
           (range.address >= start ? range.address - start < bytes
                                   : start - range.address < (has_size ? range.bytes : 1));
}

/* Returns how `candidate` relates to an error with `details` and `cause`. `variable` is the name of
 * the requested data without its section, or NULL. */
static enum mapping_match classify_match(struct mapping_candidate candidate,
                                         const struct error_details *details, const char *variable,
                                         enum failure_cause cause)
{
    struct memory_range target =
        details->conflicting.address != UNKNOWN ? details->conflicting : details->requested;
    if (overlaps_range(candidate.host_address, candidate.bytes, target))
        return candidate.is_live ? MATCH_OVERLAPS : MATCH_REMOVED;
    if (cause == CAUSE_DEVICE_FAULT)
        return !candidate.is_live &&
                       overlaps_range(candidate.device_address, candidate.bytes, target)
                   ? MATCH_DEVICE_MEMORY
                   : MATCH_NONE;
    if (!variable || candidate.variable != variable) {
        bool has_same_size = candidate.is_live && candidate.host_address == UNKNOWN &&
                             candidate.bytes == details->conflicting.bytes;
        return has_same_size ? MATCH_SAME_SIZE : MATCH_NONE;
    }
    if (candidate.is_live)
        return MATCH_SAME_NAME;
    bool has_addresses = candidate.host_address != UNKNOWN && target.address != UNKNOWN;
    return has_addresses ? MATCH_NONE : MATCH_REMOVED;
}

/* Returns whether `mapping`, with `match`, is better than the one in `diagnosis`: its match has a
 * higher priority, or the same priority and it was created or removed more recently. */
static bool is_better_mapping(const struct diagnosis *diagnosis, const struct mapping *mapping,
                              enum mapping_match match)
{
    if (match != diagnosis->match)
        return match_priorities[match] > match_priorities[diagnosis->match];
    uint64_t log_line = mapping->is_live ? mapping->log_line : mapping->last_use_log_line;
    uint64_t best_log_line =
        diagnosis->removal.count ? diagnosis->removal.log_line : diagnosis->mapping.log_line;
    return match != MATCH_NONE && log_line >= best_log_line;
}

/* Stores the logged mapping of `memory` that best matches the error in `diagnosis`. */
static void search_device(struct diagnosis *diagnosis, const struct device_memory *memory,
                          size_t input, const char *variable, enum failure_cause cause)
{
    diagnosis->has_history |= memory->has_allocations;
    diagnosis->is_history_complete |= device_memory_has_host_addresses(memory) &&
                                      !(memory->unknown_reasons & MEMORY_UNKNOWN_UNPAIRED) &&
                                      diagnosis->details.requested.address != UNKNOWN;
    diagnosis->has_evicted_mappings |= memory->mappings.has_evicted;
    for (size_t i = 0; i < memory->mappings.count; i++) {
        const struct mapping *mapping = &memory->mappings.items[i];
        if (mapping->key_kind == MAPPING_KEY_PLACEHOLDER ||
            mapping->log_line < memory->process_start_line ||
            (!mapping->is_live && cause == CAUSE_PARTLY_PRESENT))
            continue;
        struct mapping_candidate candidate = {
            mapping->site->variable, mapping_get_host_address(mapping), mapping->device_address,
            mapping->bytes, mapping->is_live};
        enum mapping_match match = classify_match(candidate, &diagnosis->details, variable, cause);
        if (!is_better_mapping(diagnosis, mapping, match))
            continue;
        diagnosis->match = match;
        diagnosis->mapping =
            make_occurrence_at_site(&mapping->site->site, input, mapping->log_line, mapping->bytes);
        diagnosis->mapping_address = candidate.host_address;
        diagnosis->mapping_device = memory->device;
        diagnosis->removal =
            mapping->is_live ? (struct occurrence){0}
                             : make_occurrence_at_site(&mapping->last_use_site->site, input,
                                                       mapping->last_use_log_line, mapping->bytes);
    }
}

/* Stores a row of the runtime's dump in `diagnosis`, if it matches better than the logged
 * mappings. */
static void search_table_rows(struct diagnosis *diagnosis, const struct rank_state *rank,
                              const char *variable, enum failure_cause cause)
{
    diagnosis->table_row_count = rank->table_rows.count;
    for (size_t i = 0; i < rank->table_rows.count; i++) {
        const struct event *row = &rank->table_rows.items[i];
        struct mapping_candidate candidate = {get_variable_name(row->name), row->host_address,
                                              UNKNOWN, row->bytes, .is_live = true};
        enum mapping_match match = classify_match(candidate, &diagnosis->details, variable, cause);
        if (match_priorities[match] <= match_priorities[diagnosis->match])
            continue;
        diagnosis->match = match;
        diagnosis->is_from_table = true;
        diagnosis->mapping = make_event_occurrence(row, rank->input);
        diagnosis->mapping_address = row->host_address;
        diagnosis->mapping_device = row->device;
        diagnosis->removal = (struct occurrence){0};
    }
}

/* Returns the live mappings of `rank` by site, largest first. */
static struct occurrence_list list_largest_mappings(const struct rank_state *rank)
{
    struct occurrence_map mappings = {0};
    for (size_t i = 0; i < rank->table_rows.count; i++) {
        const struct event *row = &rank->table_rows.items[i];
        if (row->bytes != UNKNOWN)
            occurrence_map_add(&mappings, make_event_occurrence(row, rank->input));
    }
    /* NVIDIA's dump has names that its logged allocations lack. LLVM's dump lacks the directives,
     * so logged allocations with host addresses are preferred to it. */
    const struct device_memory *memory = rank->memory;
    if (memory && memory->has_allocations &&
        (mappings.count == 0 || device_memory_has_host_addresses(memory))) {
        ORDERED_MAP_RELEASE(&mappings);
        struct mapping_info_list live = device_memory_list_live(memory, memory->process_start_line);
        for (size_t i = 0; i < live.count; i++) {
            const struct mapping_info *mapping = &live.items[i];
            occurrence_map_add(&mappings,
                               make_occurrence_at_site(&mapping->site->site, rank->input,
                                                       mapping->log_line, mapping->bytes));
        }
        VECTOR_RELEASE(&live);
    }
    struct occurrence_list list = occurrence_map_finish(&mappings);
    sort_occurrences(&list);
    return list;
}

/* Which earlier launches are known to have completed, in a scan backward from the failure. */
struct completed_launches {
    bool includes_synchronous;
    bool includes_all;
    uint64_t queues[MAX_COMPLETED_QUEUES];
    size_t queue_count;
};

static void record_completed_wait(struct completed_launches *completed,
                                  const struct recent_operation *wait)
{
    completed->includes_synchronous = true;
    if (wait->queue == UNKNOWN)
        completed->includes_all |= (wait->flags & EVENT_FLAG_ASYNC) != 0;
    else if (completed->queue_count < MAX_COMPLETED_QUEUES)
        completed->queues[completed->queue_count++] = wait->queue;
}

static bool is_completed_launch(const struct completed_launches *completed,
                                const struct recent_operation *launch)
{
    for (size_t i = 0; i < completed->queue_count; i++) {
        if (completed->queues[i] == launch->queue)
            return true;
    }
    return completed->includes_all ||
           (completed->includes_synchronous && !(launch->flags & EVENT_FLAG_ASYNC));
}

/* Stores the kernels of `rank` that may have been running in `diagnosis`. */
static void find_in_flight_kernels(struct diagnosis *diagnosis, const struct rank_state *rank)
{
    struct occurrence_map in_flight = {0};
    struct completed_launches completed = {0};
    struct occurrence last_launch = {0};
    bool is_oldest_in_flight = false;
    uint64_t age = 0;
    for (; age < rank->recent_count && age < RECENT_OPERATION_CAPACITY; age++) {
        const struct recent_operation *recent = rank_state_get_recent(rank, age);
        if (recent->log_line < rank->process_end_line)
            break;
        if (!recent->site) {
            /* A wait is logged before it blocks, so it has completed only if something follows. */
            if (age > 0 || rank->latest_log_line > recent->log_line)
                record_completed_wait(&completed, recent);
            continue;
        }
        struct occurrence launch =
            make_occurrence_at_site(&recent->site->site, rank->input, recent->log_line, UNKNOWN);
        if (last_launch.count == 0)
            last_launch = launch;
        is_oldest_in_flight = !is_completed_launch(&completed, recent);
        if (is_oldest_in_flight) {
            occurrence_map_add(&in_flight, launch);
            diagnosis->has_async_in_flight |= (recent->flags & EVENT_FLAG_ASYNC) != 0;
        }
        completed.includes_synchronous = true;
    }
    diagnosis->has_more_in_flight =
        is_oldest_in_flight && age == RECENT_OPERATION_CAPACITY && rank->recent_count > age;
    diagnosis->all_synchronized = in_flight.count == 0 && last_launch.count > 0;
    if (diagnosis->all_synchronized)
        occurrence_map_add(&in_flight, last_launch);
    diagnosis->in_flight_kernels = occurrence_map_finish(&in_flight);
}

/* Copies the zero-byte maps of `rank` to `diagnosis`, if only in-flight kernels have followed
 * them. */
static void find_recent_empty_maps(struct diagnosis *diagnosis, const struct rank_state *rank)
{
    uint64_t later_launch_count = rank->launch_count - rank->empty_maps_at_launch;
    if (later_launch_count > max_u64(diagnosis->in_flight_kernels.count, 1))
        return;
    for (size_t i = 0; i < rank->empty_maps.count; i++)
        *VECTOR_APPEND(&diagnosis->empty_maps) = rank->empty_maps.items[i];
}

struct diagnosis *diagnose_error(const struct event *error, const struct rank_state *rank)
{
    struct diagnosis *diagnosis = xcalloc(1, sizeof *diagnosis);
    diagnosis->details = error->details ? *error->details : make_empty_error_details();
    diagnosis->launch_count = rank_state_get_launch_total(rank);
    diagnosis->last_operation = rank_state_get_last_operation(rank);
    const char *variable = get_variable_name(diagnosis->details.requested.name);
    for (size_t i = 0; i < rank->devices.count; i++)
        search_device(diagnosis, rank->devices.items[i], rank->input, variable, error->cause);
    search_table_rows(diagnosis, rank, variable, error->cause);
    if (error->cause == CAUSE_OUT_OF_MEMORY)
        diagnosis->largest_mappings = list_largest_mappings(rank);
    if (error->cause == CAUSE_DEVICE_FAULT) {
        find_in_flight_kernels(diagnosis, rank);
        find_recent_empty_maps(diagnosis, rank);
    }
    return diagnosis;
}
