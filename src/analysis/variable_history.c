#include "analysis/variable_history.h"

#include "analysis/site_table.h"
#include "util/ordered_map.h"
#include "util/rank_table.h"

/* With more live mappings than this in one rank, the oldest are tracked by name alone. */
enum { MAX_TRACKED_MAPPINGS = 64 };

/* A live mapping of the selected data. */
struct tracked_mapping {
    const char *variable;
    uint64_t host_address;
    uint64_t device_address;
    uint64_t bytes;
};

/* One rank of the current input. */
struct rank_history {
    enum filter_result filter_result; /* of --rank */
    struct line_range line_range;     /* the lines that --steps selects */
    bool has_match;                   /* it has had an operation on the selected data */
    bool has_allocations;
    uint64_t live_mapping_count; /* of the selected data */
    /* The construct that last referred to the selected data since the latest launch, or NULL. */
    const struct source_location *last_reference_location;
    VECTOR(struct tracked_mapping) mappings;
};

/* What is cached for each name in the log. */
struct name_info {
    const char *variable; /* the name without its array section */
    bool is_selected;     /* by --variable */
};

struct history_tracker {
    const struct filter *filter;
    uint64_t address;
    const struct step_line_ranges *step_ranges;
    struct consumer next;

    struct hash_map names;                     /* interned name -> struct name_info */
    ORDERED_MAP(struct history_entry) entries; /* by make_site_key() */
    uint64_t live_mapping_count;               /* at the end of each finished input */
    uint64_t rank_count;                       /* of ranks with `has_match` */
    bool has_data_references;
    bool has_allocations;

    /* The current input. */
    size_t input;
    uint64_t unlabeled_rank;
    struct event_sink next_sink;
    struct rank_table ranks; /* label -> struct rank_history */
};

struct history_tracker *history_tracker_new(const struct filter *filter, uint64_t address,
                                            const struct step_line_ranges *step_ranges,
                                            struct consumer next)
{
    struct history_tracker *tracker = xcalloc(1, sizeof *tracker);
    *tracker = (struct history_tracker){filter, address, step_ranges, next};
    hash_map_init(&tracker->names, sizeof(struct name_info));
    return tracker;
}

static struct name_info get_name_info(struct history_tracker *tracker, const char *name)
{
    struct hash_key key = {{(uintptr_t)name}};
    struct name_info *info = hash_map_find(&tracker->names, key);
    if (!info) {
        info = hash_map_insert(&tracker->names, key);
        info->variable = get_variable_name(name);
        info->is_selected =
            filter_get_expression(tracker->filter, FILTER_VARIABLE) &&
            filter_match_name(tracker->filter, (struct site_name){FILTER_VARIABLE, name}) ==
                FILTER_MATCH;
    }
    return *info;
}

static struct rank_history *get_rank_history(struct history_tracker *tracker, uint64_t label)
{
    struct rank_history *rank = rank_table_find(&tracker->ranks, label);
    if (rank)
        return rank;
    rank = xcalloc(1, sizeof *rank);
    rank->filter_result = filter_match_number(tracker->filter, FILTER_RANK,
                                              label == UNKNOWN ? tracker->unlabeled_rank : label);
    rank->line_range = step_line_ranges_find(tracker->step_ranges, tracker->input, label);
    return rank_table_insert(&tracker->ranks, label, rank);
}

/* Returns whether `address` is `start`, or is within `bytes` after it. Each may be UNKNOWN. */
static bool contains_address(uint64_t start, uint64_t bytes, uint64_t address)
{
    return start != UNKNOWN && address != UNKNOWN &&
           (address == start || (address > start && address - start < bytes && bytes != UNKNOWN));
}

/* Returns the tracked mapping that `event` refers to, or NULL. Addresses take precedence over the
 * name `variable`, since each procedure may have its own name for an array. */
static struct tracked_mapping *find_tracked_mapping(const struct rank_history *rank,
                                                    const struct event *event, const char *variable)
{
    for (size_t i = rank->mappings.count; i-- > 0;) {
        struct tracked_mapping *mapping = &rank->mappings.items[i];
        bool is_match = variable && variable == mapping->variable;
        if (event->host_address != UNKNOWN && mapping->host_address != UNKNOWN)
            is_match = contains_address(mapping->host_address, mapping->bytes, event->host_address);
        else if (event->device_address != UNKNOWN && mapping->device_address != UNKNOWN)
            is_match =
                contains_address(mapping->device_address, mapping->bytes, event->device_address);
        if (is_match)
            return mapping;
    }
    return NULL;
}

static void add_tracked_mapping(struct rank_history *rank, const struct event *allocation,
                                const char *variable)
{
    if (rank->mappings.count == MAX_TRACKED_MAPPINGS)
        memmove(rank->mappings.items, rank->mappings.items + 1,
                --rank->mappings.count * sizeof *rank->mappings.items);
    *VECTOR_APPEND(&rank->mappings) = (struct tracked_mapping){
        variable, allocation->host_address, allocation->device_address, allocation->bytes};
    rank->live_mapping_count++;
}

/* Adds `event` to the history entry for its site, unless it precedes the selected steps. */
static void record_event(struct history_tracker *tracker, const struct rank_history *rank,
                         const struct event *event, bool is_kernel_argument)
{
    if (event->log_line < rank->line_range.first)
        return;
    bool is_new;
    struct history_entry *entry =
        ORDERED_MAP_FIND_OR_APPEND(&tracker->entries, make_site_key(event), &is_new);
    if (is_new) {
        *entry = (struct history_entry){make_event_occurrence(event, tracker->input),
                                        .reference_count = UNKNOWN};
    } else {
        entry->first_occurrence.count++;
        entry->first_occurrence.bytes = add_or_unknown(entry->first_occurrence.bytes, event->bytes);
    }
    entry->last_log_line = event->log_line;
    entry->last_input = tracker->input;
    entry->is_kernel_argument |= is_kernel_argument;
    if (event->kind == EVENT_DATA_REFERENCE)
        entry->reference_count =
            max_ignoring_unknown(entry->reference_count, event->reference_count);
}

/* Records a launch, provisional or not, if it names the selected data or that may be mapped. */
static void handle_launch(struct history_tracker *tracker, struct rank_history *rank,
                          struct event launch)
{
    launch.kind = EVENT_LAUNCH;
    bool is_kernel_argument = launch.location && launch.location == rank->last_reference_location;
    bool may_be_mapped =
        rank->live_mapping_count > 0 || (rank->has_match && !rank->has_allocations);
    if (is_kernel_argument || may_be_mapped)
        record_event(tracker, rank, &launch, is_kernel_argument);
    rank->last_reference_location = NULL;
}

/* Records `event` if it refers to the selected data by name, by address or through a mapping. */
static void handle_data_event(struct history_tracker *tracker, struct rank_history *rank,
                              const struct event *event)
{
    struct name_info name = get_name_info(tracker, event->name);
    struct tracked_mapping *mapping =
        event->kind == EVENT_ALLOC ? NULL : find_tracked_mapping(rank, event, name.variable);
    tracker->has_data_references |= event->kind == EVENT_DATA_REFERENCE;
    tracker->has_allocations |= event->kind == EVENT_ALLOC;
    rank->has_allocations |= event->kind == EVENT_ALLOC;
    if (!name.is_selected && !mapping &&
        !contains_address(event->host_address, event->bytes, tracker->address) &&
        !contains_address(event->device_address, event->bytes, tracker->address))
        return;

    tracker->rank_count += !rank->has_match;
    rank->has_match = true;
    rank->last_reference_location = event->location;
    record_event(tracker, rank, event, false);
    if (event->kind == EVENT_ALLOC) {
        add_tracked_mapping(rank, event, name.variable);
    } else if (event->kind == EVENT_FREE) {
        rank->live_mapping_count -= rank->live_mapping_count > 0;
        if (mapping)
            *mapping = rank->mappings.items[--rank->mappings.count];
    }
}

/* Returns whether an event of `kind` has the name or address of a variable. */
static bool refers_to_data(enum event_kind kind)
{
    return is_data_kind(kind) || kind == EVENT_EMPTY_MAP || kind == EVENT_EMPTY_UPDATE ||
           kind == EVENT_TABLE_ROW || kind == EVENT_DATA_REFERENCE;
}

static void handle_event(struct history_tracker *tracker, const struct event *event)
{
    if (event->count == 0 || event->flags & EVENT_FLAG_CONFIRMS_LAUNCH ||
        filter_match_number(tracker->filter, FILTER_DEVICE, event->device) == FILTER_NO_MATCH)
        return;
    struct rank_history *rank = get_rank_history(tracker, event->rank);
    if (rank->filter_result == FILTER_NO_MATCH || event->log_line > rank->line_range.last)
        return;
    if (event->kind == EVENT_LAUNCH || event->kind == EVENT_PROVISIONAL_LAUNCH) {
        if (!(event->flags & EVENT_FLAG_UNORDERED))
            handle_launch(tracker, rank, *event);
    } else if (refers_to_data(event->kind)) {
        handle_data_event(tracker, rank, event);
    }
}

static void consume_events(void *context, const struct event *events, size_t count)
{
    struct history_tracker *tracker = context;
    tracker->next_sink.consume(tracker->next_sink.context, events, count);
    for (size_t i = 0; i < count; i++)
        handle_event(tracker, &events[i]);
}

static struct event_sink begin_input(void *context, const char *name, uint64_t unlabeled_rank)
{
    struct history_tracker *tracker = context;
    tracker->unlabeled_rank = unlabeled_rank;
    tracker->next_sink = tracker->next.begin_input(tracker->next.context, name, unlabeled_rank);
    return (struct event_sink){consume_events, tracker};
}

static void end_input(void *context, const struct log_metadata *metadata, const char *error_message)
{
    struct history_tracker *tracker = context;
    tracker->next.end_input(tracker->next.context, metadata, error_message);
    for (size_t i = 0; i < tracker->ranks.states.count; i++) {
        struct rank_history *rank = tracker->ranks.states.items[i];
        tracker->live_mapping_count += rank->live_mapping_count;
        VECTOR_RELEASE(&rank->mappings);
        free(rank);
    }
    rank_table_release(&tracker->ranks);
    tracker->input++;
}

static const char *reject_saved(void *context, const struct summary *saved, const char *path,
                                uint64_t first_rank)
{
    (void)context;
    (void)saved;
    (void)path;
    (void)first_rank;
    return "--variable and --address need a log, not a summary";
}

struct consumer history_tracker_get_consumer(struct history_tracker *tracker)
{
    return (struct consumer){begin_input, end_input, tracker, reject_saved};
}

/* Drops the launches that do not name the data, by setting their counts to 0. Returns how many
 * launches that was. */
static uint64_t drop_other_launches(struct history_tracker *tracker)
{
    uint64_t launch_count = 0;
    for (size_t i = 0; i < tracker->entries.count; i++) {
        struct history_entry *entry = &tracker->entries.items[i];
        if (entry->first_occurrence.kind == EVENT_LAUNCH && !entry->is_kernel_argument) {
            launch_count += entry->first_occurrence.count;
            entry->first_occurrence.count = 0;
        }
    }
    return launch_count;
}

/* Returns the first entry that was passed with the location of `entry`, which may be `entry`.
 * `first_entries` maps locations to those entries. */
static struct history_entry *get_first_at_location(struct hash_map *first_entries,
                                                   struct history_entry *entry)
{
    struct history_entry **first =
        hash_map_find_or_insert(first_entries, make_location_key(entry->first_occurrence.file,
                                                                 entry->first_occurrence.line));
    if (!*first)
        *first = entry;
    return *first;
}

/* A data reference adds nothing to another entry at its location, except its reference count. Moves
 * that count to the other entry, and drops the reference by setting its count to 0. */
static void merge_data_references(struct history_tracker *tracker)
{
    struct hash_map first_entries;
    hash_map_init(&first_entries, sizeof(struct history_entry *));
    for (size_t i = 0; i < tracker->entries.count; i++) {
        struct history_entry *entry = &tracker->entries.items[i];
        if (entry->first_occurrence.kind != EVENT_DATA_REFERENCE &&
            entry->first_occurrence.count > 0)
            get_first_at_location(&first_entries, entry);
    }
    for (size_t i = 0; i < tracker->entries.count; i++) {
        struct history_entry *entry = &tracker->entries.items[i];
        if (entry->first_occurrence.kind != EVENT_DATA_REFERENCE)
            continue;
        struct history_entry *first = get_first_at_location(&first_entries, entry);
        if (first != entry) {
            first->reference_count =
                max_ignoring_unknown(first->reference_count, entry->reference_count);
            entry->first_occurrence.count = 0;
        }
    }
    hash_map_release(&first_entries);
}

struct variable_history history_tracker_finish(struct history_tracker *tracker)
{
    struct variable_history history = {
        .live_mapping_count = tracker->has_allocations ? tracker->live_mapping_count : UNKNOWN,
        .rank_count = tracker->rank_count,
    };
    /* Only a log in which constructs name their data shows which kernels do not use it. */
    if (tracker->has_data_references) {
        history.other_launch_count = drop_other_launches(tracker);
        merge_data_references(tracker);
    }
    for (size_t i = 0; i < tracker->entries.count; i++) {
        if (tracker->entries.items[i].first_occurrence.count > 0)
            *VECTOR_APPEND(&history) = tracker->entries.items[i];
    }
    hash_map_release(&tracker->names);
    ORDERED_MAP_RELEASE(&tracker->entries);
    free(tracker);
    return history;
}
