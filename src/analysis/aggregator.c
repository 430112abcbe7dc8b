#include "analysis/aggregator.h"

#include "analysis/event_observer.h"
#include "analysis/event_tracking.h"
#include "analysis/prefetch.h"
#include "util/resource_limits.h"

enum {
    /* All ranks run the same loop, and launch statistics take memory for each kernel of each rank,
     * so only this many ranks have them, besides rank 0 and the first to print a step marker. */
    MAX_RANKS_WITH_LAUNCH_STATS = 8,
    /* The removed mappings to retain, divided among the ranks, and the minimum for each rank. */
    TOTAL_RETAINED_MAPPINGS = 8192,
    MIN_RETAINED_MAPPINGS = 128,
};

void aggregator_init(struct aggregator *aggregator, struct summary *summary,
                     const struct summary_options *options)
{
    *aggregator = (struct aggregator){
        .summary = summary,
        .is_filtered = filter_is_active(summary->filter) || options->step_ranges,
        .operation_log = options->operation_log,
        .observer = options->observer,
        .step_ranges = options->step_ranges,
    };
    site_table_init(&aggregator->sites, summary->filter);
    failure_table_init(&aggregator->failures);
}

void aggregator_release(struct aggregator *aggregator)
{
    profile_matcher_release(&aggregator->profile_matcher);
}

static void enable_launch_stats(struct aggregator *aggregator, struct rank_state *rank)
{
    if (rank->launch_stats)
        return;
    rank->launch_stats = launch_stats_new(&rank->totals, &rank->provisional_launch_count);
    aggregator->launch_stats_count++;
}

/* Creates the state of the rank with `label` in the current input. */
NOINLINE static struct rank_state *add_rank(struct aggregator *aggregator, uint64_t label)
{
    /* The count excludes the new rank, which leaves room for the unlabeled lines. */
    enforce_limit(MAX_RANKS, aggregator->ranks.states.count);
    struct rank_state *rank = xcalloc_aligned(sizeof *rank);
    rank->rank = label;
    rank->input = aggregator->summary->inputs.count - 1;
    rank->latest_site = &aggregator->sites.sentinel;
    rank->filter_result =
        filter_match_number(aggregator->summary->filter, FILTER_RANK,
                            label == UNKNOWN ? aggregator->unlabeled_rank : label);
    rank->line_range = step_line_ranges_find(aggregator->step_ranges, rank->input, label);
    rank->has_entered_line_range = !aggregator->step_ranges;
    rank->retained_mapping_count = &aggregator->retained_mapping_count;
    if (rank->filter_result == FILTER_MATCH &&
        (aggregator->launch_stats_count < MAX_RANKS_WITH_LAUNCH_STATS || label == 0))
        enable_launch_stats(aggregator, rank);

    rank_table_insert(&aggregator->ranks, label, rank);
    aggregator->has_rank_labels |= label != UNKNOWN;
    aggregator->retained_mapping_count =
        max_u64(TOTAL_RETAINED_MAPPINGS / aggregator->ranks.states.count, MIN_RETAINED_MAPPINGS);
    return rank;
}

inline struct rank_state *aggregator_get_rank(struct aggregator *aggregator, uint64_t label)
{
    struct rank_state *rank = rank_table_find(&aggregator->ranks, label);
    return rank ? rank : add_rank(aggregator, label);
}

/* Applies --rank, --device and --steps to `event`, and starts the rank's run at its first event in
 * the selected steps. */
static enum filter_result filter_match_origin(struct aggregator *aggregator,
                                              const struct event *event)
{
    struct rank_state *rank = aggregator->current_rank;
    if (!aggregator->is_filtered)
        return FILTER_MATCH;
    enum filter_result by_step = FILTER_MATCH;
    if (aggregator->step_ranges &&
        (rank->line_range.first == UNKNOWN || event->flags & EVENT_FLAG_UNORDERED))
        by_step = event->count == 0 ? FILTER_NO_MATCH : FILTER_UNKNOWN;
    else if (event->log_line < rank->line_range.first || event->log_line > rank->line_range.last)
        by_step = FILTER_NO_MATCH;
    else if (!rank->has_entered_line_range)
        rank_state_enter_line_range(rank);
    return combine_filter_results(
        combine_filter_results(by_step, rank->filter_result),
        filter_match_number(aggregator->summary->filter, FILTER_DEVICE, event->device));
}

/* Returns whether `event`, at the site of `entry`, passes every filter. */
static bool is_selected_event(struct aggregator *aggregator, const struct event *event,
                              const struct site_entry *entry)
{
    return filter_match_origin(aggregator, event) == FILTER_MATCH &&
           entry->filter_result == FILTER_MATCH;
}

/* Appends `event` to the operation log, in the stream of the current rank and the event's
 * thread. */
static inline void log_event(struct aggregator *aggregator, const struct event *event,
                             struct site_entry *entry)
{
    struct operation_log *log = aggregator->operation_log;
    struct rank_state *rank = aggregator->current_rank;
    uint64_t thread = log->by_thread ? event->thread : UNKNOWN;
    if (!rank->oplog_stream || (rank->oplog_stream->thread != thread && thread != UNKNOWN))
        rank->oplog_stream = oplog_get_stream(log, rank->input, rank->rank, thread);
    oplog_append(log, rank->oplog_stream, event, entry);
}

NOINLINE static void notify_observer(const struct aggregator *aggregator, const struct event *event,
                                     const struct site *site, size_t site_index)
{
    const struct rank_state *rank = aggregator->current_rank;
    bool changes_mappings =
        (event->kind == EVENT_ALLOC || event->kind == EVENT_FREE) && event->count == 1;
    bool is_unlabeled_input = event->rank == UNKNOWN && !aggregator->has_rank_labels;
    struct observed_event observed = {
        .event = event,
        .site = site,
        .site_index = site_index,
        .input = rank->input,
        .input_name = aggregator->summary->inputs.items[rank->input].name,
        .rank = is_unlabeled_input ? aggregator->unlabeled_rank : event->rank,
        .mapped_bytes = changes_mappings && rank->memory
                            ? device_memory_get_process_bytes(rank->memory)
                            : UNKNOWN,
    };
    aggregator->observer->on_event(aggregator->observer->context, &observed);
}

/* Adds `amount` to `*site_total` and to `metric` of `rank`. An UNKNOWN amount makes the metric
 * incomplete, and leaves the known part in the rank's total. */
static inline void add_to_metric(struct aggregator *aggregator, struct rank_state *rank,
                                 const struct event *event, enum metric metric, uint64_t amount,
                                 uint64_t *site_total)
{
    uint64_t *rank_total = &rank->totals.values[metric];
    *site_total = add_or_unknown(*site_total, amount);
    if (amount != UNKNOWN)
        *rank_total = add_or_unknown(*rank_total, amount);
    else
        aggregator->summary->coverage[event->runtime].incomplete_metrics |= METRIC_BIT(metric);
}

/* Adds the count, bytes and launch geometry of `event` to `site` and to the totals of `rank`. */
static inline void add_to_totals(struct aggregator *aggregator, struct rank_state *rank,
                                 const struct event *event, struct site *site)
{
    if (event->kind == EVENT_LAUNCH) {
        add_to_metric(aggregator, rank, event, METRIC_LAUNCHES, event->count, &site->count);
        widen_range(&site->grid, event->grid);
        widen_range(&site->block, event->block);
    } else {
        enum metric bytes_metric = get_bytes_metric(event->kind);
        add_to_metric(aggregator, rank, event, get_count_metric(event->kind), event->count,
                      &site->count);
        if (bytes_metric != METRIC_NONE)
            add_to_metric(aggregator, rank, event, bytes_metric, event->bytes, &site->bytes);
    }
}

/* Adds the duration and the rounding of `event` to `site` and to the summary. */
NOINLINE static void add_profile_data(struct aggregator *aggregator, const struct event *event,
                                      struct site *site)
{
    struct summary *summary = aggregator->summary;
    if (aggregator->operation_log && event->duration_ns != UNKNOWN)
        oplog_record_timed_event(aggregator->operation_log, event);
    uint64_t *total_ns = &summary->time_ns[event->kind][event->time_kind];
    *total_ns = add_ignoring_unknown(*total_ns, event->duration_ns);
    site->time_ns[event->time_kind] =
        add_ignoring_unknown(site->time_ns[event->time_kind], event->duration_ns);

    site->rounded |= event->rounded;
    if (event->rounded & ROUNDED_COUNT)
        summary->rounded_metrics |= METRIC_BIT(get_count_metric(event->kind));
    if (event->rounded & ROUNDED_BYTES && is_sized_kind(event->kind))
        summary->rounded_metrics |= METRIC_BIT(get_bytes_metric(event->kind));
}

/* Marks `entry` as used, and records `log_line` of `rank` if this is its first use. */
static void mark_site_used(struct site_entry *entry, const struct rank_state *rank,
                           uint64_t log_line)
{
    if (entry->is_used)
        return;
    entry->is_used = true;
    entry->site.input = rank->input;
    entry->site.log_line = log_line;
}

/* Returns whether the operation `event` adds to a metric, rather than only time or geometry. */
static bool changes_totals(const struct event *event)
{
    return event->count > 0 || (event->kind != EVENT_LAUNCH && event->bytes > 0);
}

/* Records the position of an operation in the operation log and in the state of its rank.
 * `matches_origin` is whether filter_match_origin() has accepted it. */
static void track_operation(struct aggregator *aggregator, const struct event *event,
                            struct site_entry *entry, bool matches_origin)
{
    struct operation_log *log = aggregator->operation_log;
    struct rank_state *rank = aggregator->current_rank;
    bool is_unordered = event->flags & EVENT_FLAG_UNORDERED;
    bool is_confirmation = event->flags & EVENT_FLAG_CONFIRMS_LAUNCH;
    if (log && matches_origin && !is_confirmation) {
        if (is_unordered)
            log->unordered_metrics |= event->count ? get_kind_metrics(event->kind) : 0;
        else if (changes_totals(event))
            log_event(aggregator, event, entry);
    }
    if (is_confirmation && rank->oplog_stream)
        rank->oplog_stream->confirmed_launches += entry->filter_result == FILTER_MATCH;

    if (event->count == 0 || event->log_line > rank->line_range.last)
        return;
    if (is_unordered)
        rank->unordered_metrics |= get_kind_metrics(event->kind);
    else if (!is_confirmation)
        rank_state_record_latest(rank, event, entry);

    if (event->count != 1 || is_confirmation)
        return;
    if (matches_origin && !is_unordered)
        rank_state_apply(rank, event, entry);
    else
        rank_state_update_mappings(rank, event, entry);
}

/* Records a `launch` that a filter excludes. The profile matcher needs the count of all launches,
 * and the findings those of the selected ranks, devices and steps. */
static void count_filtered_launch(struct aggregator *aggregator, const struct event *launch,
                                  struct site_entry *entry, bool matches_origin)
{
    aggregator->summary->has_filtered_launches |= launch->count > 0;
    entry->filtered_launch_count =
        add_ignoring_unknown(entry->filtered_launch_count, launch->count);
    if (matches_origin) {
        entry->site_filtered_launch_count =
            add_or_unknown(entry->site_filtered_launch_count, launch->count);
        widen_range(&entry->site.block, launch->block);
    }
}

/* Handles any event of a counted kind. handle_predicted_operation() is its fast path. */
NOINLINE static void handle_operation(struct aggregator *aggregator, const struct event *event)
{
    struct rank_state *rank = aggregator->current_rank;
    if (!is_predicted_site(rank->latest_site, event))
        rank->latest_site->successor = site_table_find_or_insert(&aggregator->sites, event);
    struct site_entry *entry = rank->latest_site->successor;
    rank->has_operations = true;

    enum filter_result by_origin = filter_match_origin(aggregator, event);
    track_operation(aggregator, event, entry, by_origin == FILTER_MATCH);
    enum filter_result result = combine_filter_results(by_origin, entry->filter_result);
    if (result != FILTER_MATCH) {
        if (result == FILTER_UNKNOWN && changes_totals(event))
            aggregator->summary->indeterminate_metrics |= get_kind_metrics(event->kind);
        if (event->kind == EVENT_LAUNCH)
            count_filtered_launch(aggregator, event, entry, by_origin == FILTER_MATCH);
        return;
    }

    mark_site_used(entry, rank, event->log_line);
    add_to_totals(aggregator, rank, event, &entry->site);
    if (event->flags & EVENT_FLAG_CONFIRMS_LAUNCH && rank->provisional_launch_count > 0)
        rank->provisional_launch_count--;
    if (event->duration_ns != UNKNOWN || event->rounded)
        add_profile_data(aggregator, event, &entry->site);
    if (aggregator->observer)
        notify_observer(aggregator, event, &entry->site, entry->index);
}

/* The event_sink for the output of the profile matcher. */
static void consume_matched_operations(void *aggregator, const struct event *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        handle_operation(aggregator, &events[i]);
}

/* Handles an operation that cannot take the fast path. */
static void handle_unpredicted_operation(struct aggregator *aggregator, const struct event *event)
{
    if (event->flags & EVENT_FLAG_PROFILED)
        profile_matcher_deduplicate(&aggregator->profile_matcher, *event,
                                    (struct event_sink){consume_matched_operations, aggregator});
    else
        handle_operation(aggregator, event);
}

/* Tracks the position of a launch now. The event that confirms it later adds it to the totals. */
static void handle_provisional_launch(struct aggregator *aggregator, const struct event *event)
{
    struct event launch = *event;
    launch.kind = EVENT_LAUNCH;
    struct site_entry *entry = site_table_find_or_insert(&aggregator->sites, &launch);
    bool matches_origin = filter_match_origin(aggregator, &launch) == FILTER_MATCH;
    track_operation(aggregator, &launch, entry, matches_origin);
    if (!matches_origin || entry->filter_result != FILTER_MATCH)
        return;
    aggregator->current_rank->provisional_launch_count++;
    if (aggregator->observer)
        notify_observer(aggregator, event, &entry->site, entry->index);
}

/* Passes a wait, or the entry to or exit from a data region, to the observer. */
static void observe_uncounted_event(struct aggregator *aggregator, const struct event *event)
{
    if (!aggregator->observer)
        return;
    struct site_entry *entry = site_table_find_or_insert(&aggregator->sites, event);
    if (is_selected_event(aggregator, event, entry))
        notify_observer(aggregator, event, &entry->site, entry->index);
}

static void handle_wait(struct aggregator *aggregator, const struct event *wait)
{
    rank_state_record_wait(aggregator->current_rank, wait);
    if (aggregator->operation_log && !(wait->flags & EVENT_FLAG_UNORDERED) &&
        filter_match_origin(aggregator, wait) == FILTER_MATCH)
        log_event(aggregator, wait, site_table_find_or_insert(&aggregator->sites, wait));
    observe_uncounted_event(aggregator, wait);
}

/* Counts an `event` that adds to no metric at its site. Any filter excludes the runtime's own
 * kernels. */
static void count_site_event(struct aggregator *aggregator, const struct event *event)
{
    struct site_entry *entry = site_table_find_or_insert(&aggregator->sites, event);
    bool is_selected = event->kind == EVENT_RUNTIME_LAUNCH
                           ? !aggregator->is_filtered
                           : is_selected_event(aggregator, event, entry);
    if (!is_selected)
        return;
    mark_site_used(entry, aggregator->current_rank, event->log_line);
    entry->site.count++;
    entry->site.bytes = add_ignoring_unknown(entry->site.bytes, event->bytes);
}

/* Adds a step marker line of `marker_rank` to the ranks that print none, unless they already share
 * the lines of another rank. */
static void share_step_marker(struct aggregator *aggregator, const struct rank_state *marker_rank,
                              uint64_t log_line)
{
    for (size_t i = 0; i < aggregator->ranks.states.count && i <= MAX_RANKS_WITH_LAUNCH_STATS;
         i++) {
        struct rank_state *rank = aggregator->ranks.states.items[i];
        if (rank != marker_rank && rank->launch_stats && !rank->prints_markers &&
            (!rank->marker_rank || rank->marker_rank == marker_rank)) {
            rank->marker_rank = marker_rank;
            launch_stats_add_marker_line(rank->launch_stats, log_line);
        }
    }
}

/* Adds a step marker line to the operation log and to the launch statistics that it applies to. */
static void handle_step_marker(struct aggregator *aggregator, const struct event *marker)
{
    struct rank_state *rank = aggregator->current_rank;
    if (!aggregator->has_step_markers)
        enable_launch_stats(aggregator, rank);
    aggregator->has_step_markers = true;
    if (aggregator->operation_log && !aggregator->operation_log->by_thread) {
        struct event logged = *marker;
        logged.runtime = 0; /* a site needs a valid runtime, and any will do */
        log_event(aggregator, &logged, site_table_find_or_insert(&aggregator->sites, &logged));
    }
    /* Often only one rank prints, and its output may have no label or be excluded by --rank. */
    if (rank->rank == UNKNOWN || rank->filter_result != FILTER_MATCH)
        share_step_marker(aggregator, rank, marker->log_line);
    if (rank->launch_stats) {
        if (rank->marker_rank)
            launch_stats_clear_marker_lines(rank->launch_stats);
        launch_stats_add_marker_line(rank->launch_stats, marker->log_line);
    }
    rank->marker_rank = NULL;
    rank->prints_markers = true;
}

/* Returns whether the process of its rank has logged everything before `error`. */
static bool is_process_end(const struct event *error)
{
    /* A launcher's lines can overtake those of its ranks. A shell's, which have no label,
     * cannot. */
    if (is_launcher_cause(error->cause))
        return error->rank == UNKNOWN && has_cause_flag(error->cause, CAUSE_FLAG_SIGNAL);
    /* A debug tool's dump precedes the driver's line, whose address is matched with the
     * mappings. */
    bool precedes_address = error->cause == CAUSE_DEVICE_FAULT && error->runtime == RUNTIME_NONE &&
                            (!error->details || error->details->requested.address == UNKNOWN);
    return !precedes_address;
}

static void handle_error(struct aggregator *aggregator, const struct event *error)
{
    struct rank_state *rank = aggregator->current_rank;
    failure_table_add(&aggregator->failures, error, rank);
    if (aggregator->observer) {
        struct site site = make_site(error);
        notify_observer(aggregator, error, &site, SIZE_MAX);
    }
    if (is_process_end(error) && error->log_line <= rank->line_range.last)
        rank_state_end_process(rank, error->log_line);
}

static void add_call_path(struct summary *summary, const struct event *row)
{
    if (summary->call_tree.count < MAX_CALL_PATHS)
        *VECTOR_APPEND(&summary->call_tree) =
            (struct call_path){row->name, row->rank, row->depth, row->count, row->duration_ns};
}

/* Handles any event that is not of a counted kind. */
NOINLINE static void handle_uncounted_event(struct aggregator *aggregator,
                                            const struct event *event)
{
    struct rank_state *rank = aggregator->current_rank;
    switch (event->kind) {
    case EVENT_WAIT:
        handle_wait(aggregator, event);
        break;
    case EVENT_REGION_BEGIN:
    case EVENT_REGION_END:
        observe_uncounted_event(aggregator, event);
        break;
    case EVENT_CALL_PATH:
        if (rank->filter_result == FILTER_MATCH)
            add_call_path(aggregator->summary, event);
        break;
    case EVENT_ERROR:
        handle_error(aggregator, event);
        break;
    case EVENT_RESOURCES:
        site_table_add_resources(&aggregator->sites, event->name, event->resources);
        break;
    case EVENT_PROVISIONAL_LAUNCH:
        handle_provisional_launch(aggregator, event);
        break;
    case EVENT_EMPTY_MAP:
        rank_state_record_empty_map(rank, event);
        count_site_event(aggregator, event);
        break;
    case EVENT_RUNTIME_LAUNCH:
    case EVENT_EMPTY_UPDATE:
        count_site_event(aggregator, event);
        break;
    case EVENT_TABLE_ROW:
        rank_state_add_table_row(rank, event);
        break;
    case EVENT_STEP_MARKER:
        handle_step_marker(aggregator, event);
        break;
    case EVENT_PROFILE_START:
        profile_matcher_begin(&aggregator->profile_matcher, &aggregator->sites, event->runtime);
        break;
    case EVENT_PROCESS_START:
        if (event->log_line <= rank->line_range.last)
            rank_state_start_process(rank, event->log_line);
        break;
    default:
        break;
    }
}

/* Returns whether the operation `event` is ordered and at the predicted site, as nearly every
 * operation in a time-step loop is. */
static inline bool is_predicted_operation(const struct rank_state *rank, const struct event *event)
{
    return event->count > 0 &&
           !(event->flags & (EVENT_FLAG_UNORDERED | EVENT_FLAG_CONFIRMS_LAUNCH)) &&
           is_predicted_site(rank->latest_site, event);
}

/* The fast path of handle_operation(), for a predicted operation in an unfiltered summary. */
static inline void handle_predicted_operation(struct aggregator *aggregator,
                                              struct rank_state *rank, const struct event *event)
{
    struct site_entry *entry = rank->latest_site->successor;
    rank_state_record_latest(rank, event, entry);
    if (event->count == 1)
        rank_state_apply(rank, event, entry);
    add_to_totals(aggregator, rank, event, &entry->site);
}

/* Passes a predicted operation to the operation log and to the observer, where they exist. */
NOINLINE static void publish_operation(struct aggregator *aggregator, const struct event *event,
                                       struct site_entry *entry)
{
    if (aggregator->operation_log)
        log_event(aggregator, event, entry);
    if (aggregator->observer)
        notify_observer(aggregator, event, &entry->site, entry->index);
}

static void consume_events(void *context, const struct event *restrict events, size_t count)
{
    struct aggregator *aggregator = context;
    const bool is_filtered = aggregator->is_filtered;
    const bool has_subscribers = aggregator->operation_log || aggregator->observer;
    const size_t prefetch_end = aggregator->ranks.states.count >= PREFETCH_MIN_RANKS ? count : 0;
    const struct site_entry *predicted_site = &aggregator->sites.sentinel;
    struct rank_state *rank = NULL; /* aggregator->current_rank, in a register */
    for (size_t i = 0; i < count; i++) {
        const struct event *event = &events[i];
        if (i + PREFETCH_DISTANCE < prefetch_end)
            predicted_site = prefetch_rank_states(&aggregator->ranks, event, predicted_site);
        if (is_region_kind(event->kind) && !aggregator->observer)
            continue;
        if (!rank || rank->rank != event->rank)
            aggregator->current_rank = rank = aggregator_get_rank(aggregator, event->rank);
        if (!is_counted_kind(event->kind)) {
            if (event->kind == EVENT_WAIT && !has_subscribers)
                rank_state_record_wait(rank, event);
            else
                handle_uncounted_event(aggregator, event);
        } else if (UNLIKELY(is_filtered || !is_predicted_operation(rank, event))) {
            handle_unpredicted_operation(aggregator, event);
        } else {
            handle_predicted_operation(aggregator, rank, event);
            if (has_subscribers)
                publish_operation(aggregator, event, rank->latest_site);
        }
    }
}

struct event_sink aggregator_begin_input(struct aggregator *aggregator, uint64_t unlabeled_rank)
{
    aggregator->current_rank = NULL;
    aggregator->unlabeled_rank = unlabeled_rank;
    aggregator->has_rank_labels = aggregator->has_step_markers = false;
    aggregator->launch_stats_count = 0;
    return (struct event_sink){consume_events, aggregator};
}

void aggregator_end_input(struct aggregator *aggregator)
{
    profile_matcher_end_input(&aggregator->profile_matcher, aggregator->summary);
    if (aggregator->observer && aggregator->observer->end_input)
        aggregator->observer->end_input(aggregator->observer->context);
    for (size_t i = 0; i < aggregator->ranks.states.count; i++)
        rank_state_free(aggregator->ranks.states.items[i]);
    rank_table_release(&aggregator->ranks);
}
