/* Each process has one monotonic clock, which every operation advances, so operations do not
 * overlap unless the log gives both their timestamps and their durations. Steps, data regions and
 * collapsed ranges are written when they end, since a slice needs its duration. */
#include "export/chrome_process.h"

#include <inttypes.h>
#include <stdlib.h>

#include "messages/labels.h"
#include "util/alloc.h"
#include "util/format_number.h"
#include "util/json.h"

enum {
    /* A slot is the time that an operation of unknown duration takes on the axis. */
    DEFAULT_SLOT_NS = 1000,
    TIMESTAMP_SLOT_NS = 100, /* short, so that the clock does not run ahead of the timestamps */
    COLLAPSED_RANGE_SLOTS = 30,
    FAILURE_SLOTS = 3,

    MAX_REGION_DEPTH = 32,
    MAX_FAILURES = 20,     /* for each process, in a trace of limited size */
    MAX_TRACKS = 64,       /* further devices and queues share one track of each kind */
    TRACK_ID_STRIDE = 100, /* between the `first_id` of two kinds */

    /* A corrupt log can have any value. These limits keep the clock from overflowing. */
    MAX_TIMESTAMP_BITS = 62,
    MAX_DURATION_BITS = 52,
};

enum track_kind {
    TRACK_KERNELS,
    TRACK_H2D,
    TRACK_D2H,
    TRACK_ALLOCATIONS, /* and frees */
    TRACK_WAITS,
    TRACK_TIMED_CALLS, /* durations of operations that another event has counted */
    TRACK_FAILURES,
    TRACK_STEPS,
    TRACK_REGIONS,
    TRACK_KIND_COUNT,
};

static_assert(MAX_TRACKS + TRACK_KIND_COUNT <= TRACK_ID_STRIDE, "track IDs are unique");

static const struct track_kind_info {
    const char *name;
    unsigned first_id;   /* speedscope opens the lowest ID, which should be a track of kernels */
    unsigned sort_index; /* Perfetto lists the lowest first */
} track_kind_infos[TRACK_KIND_COUNT] = {
    [TRACK_FAILURES] = {"Failures", 7 * TRACK_ID_STRIDE + 1, 0},
    [TRACK_STEPS] = {"Time steps", 8 * TRACK_ID_STRIDE + 1, 1},
    [TRACK_REGIONS] = {"Data regions", 9 * TRACK_ID_STRIDE + 1, 2},
    [TRACK_KERNELS] = {"Kernels", 1, 3},
    [TRACK_H2D] = {"Uploads", TRACK_ID_STRIDE + 1, 4},
    [TRACK_D2H] = {"Downloads", 2 * TRACK_ID_STRIDE + 1, 5},
    [TRACK_ALLOCATIONS] = {"Allocations", 3 * TRACK_ID_STRIDE + 1, 6},
    [TRACK_WAITS] = {"Waits", 5 * TRACK_ID_STRIDE + 1, 8},
    [TRACK_TIMED_CALLS] = {"Timed calls", 6 * TRACK_ID_STRIDE + 1, 9},
};

static const enum track_kind track_kinds_by_event[EVENT_KIND_COUNT] = {
    [EVENT_LAUNCH] = TRACK_KERNELS,    [EVENT_H2D] = TRACK_H2D,          [EVENT_D2H] = TRACK_D2H,
    [EVENT_ALLOC] = TRACK_ALLOCATIONS, [EVENT_FREE] = TRACK_ALLOCATIONS, [EVENT_WAIT] = TRACK_WAITS,
};

struct chrome_track {
    enum track_kind kind;
    uint64_t device;
    uint64_t queue;
    uint64_t id;
    uint64_t end_ns; /* the earliest start of its next slice */
};

/* A data region that has begun. */
struct open_region {
    struct string_view prefix;
    uint64_t start_ns;
    const struct collapsed_range *collapsed_range; /* in which it began, or NULL */
};

/* An operation on AXIS_TIMESTAMPS that has no duration, and so lasts until the next event. */
struct open_operation {
    struct string_view prefix; /* zeroed if there is none */
    struct event event;
    struct slice_bounds bounds;
};

/* The operations since the start of the current collapsed range. */
struct collapsed_operations {
    uint64_t start_ns;
    uint64_t count;
    struct metric_totals totals;
    uint64_t peak_bytes;  /* mapped on `device`; UNKNOWN before an allocation or a free */
    uint64_t final_bytes; /* mapped on `device`; valid if `peak_bytes` is known */
    uint64_t device;      /* of the latest allocation or free; valid if `peak_bytes` is known */
};

struct chrome_process {
    struct trace_state *trace;
    struct rank_collapse_plan *plan;
    uint64_t id;
    uint64_t written_bytes;
    uint64_t clock_ns;
    uint64_t slot_ns;
    /* Separates consecutive slices, which speedscope would merge if they had the same name. */
    uint64_t gap_ns;
    size_t failure_count;

    struct chrome_track tracks[MAX_TRACKS + TRACK_KIND_COUNT];
    size_t track_count;
    struct chrome_track *latest_tracks[TRACK_KIND_COUNT]; /* NULL before the first of a kind */

    struct plan_position position;
    uint64_t step_start_ns;
    struct open_operation open_operation;
    struct collapsed_operations collapsed;

    struct open_region regions[MAX_REGION_DEPTH];
    size_t region_depth;   /* may exceed MAX_REGION_DEPTH; deeper regions are not drawn */
    bool is_region_ending; /* the innermost region's EVENT_REGION_END has been seen */
    const struct source_location *region_end_location;
};

struct chrome_process *chrome_process_new(struct trace_state *trace,
                                          struct rank_collapse_plan *plan, uint64_t process_id)
{
    struct chrome_process *process = xcalloc(1, sizeof *process);
    process->trace = trace;
    process->plan = plan;
    process->id = process_id;
    process->slot_ns = trace->axis == AXIS_TIMESTAMPS ? TIMESTAMP_SLOT_NS : DEFAULT_SLOT_NS;
    process->gap_ns = process->slot_ns / 10;
    process->collapsed.peak_bytes = UNKNOWN;
    return process;
}

static inline bool is_over_size_limit(const struct chrome_process *process)
{
    return process->written_bytes >= process->trace->max_process_bytes;
}

static bool is_matching_track(const struct chrome_track *track, enum track_kind kind,
                              uint64_t device, uint64_t queue)
{
    return track->kind == kind && track->device == device && track->queue == queue;
}

static void write_track_name(const struct chrome_process *process, const struct chrome_track *track)
{
    const struct track_kind_info *info = &track_kind_infos[track->kind];
    struct string_buffer name = {0};
    buffer_append(&name, view_from_cstr(info->name));
    if (track->device != UNKNOWN)
        buffer_printf(&name, ", device %" PRIu64, track->device);
    if (track->queue != UNKNOWN)
        buffer_printf(&name, ", queue %" PRIu64, track->queue);
    chrome_write_track_name(&process->trace->output, process->id, track->id, buffer_get_cstr(&name),
                            info->sort_index);
    buffer_release(&name);
}

NOINLINE static struct chrome_track *find_or_add_track(struct chrome_process *process,
                                                       enum track_kind kind, uint64_t device,
                                                       uint64_t queue)
{
    for (size_t i = 0; i < process->track_count; i++) {
        if (is_matching_track(&process->tracks[i], kind, device, queue))
            return &process->tracks[i];
    }
    if (process->track_count >= MAX_TRACKS && (device != UNKNOWN || queue != UNKNOWN))
        return find_or_add_track(process, kind, UNKNOWN, UNKNOWN);
    size_t index = process->track_count++;
    struct chrome_track *track = &process->tracks[index];
    *track = (struct chrome_track){kind, device, queue, track_kind_infos[kind].first_id + index};
    write_track_name(process, track);
    return track;
}

/* Like find_or_add_track(), but first tries the latest track of `kind`. */
static inline struct chrome_track *get_track(struct chrome_process *process, enum track_kind kind,
                                             uint64_t device, uint64_t queue)
{
    struct chrome_track **latest = &process->latest_tracks[kind];
    if (!*latest || !is_matching_track(*latest, kind, device, queue))
        *latest = find_or_add_track(process, kind, device, queue);
    return *latest;
}

/* Returns the bounds of a slice from `start_ns` to the present, on the track of `kind`. First
 * advances the clock if the slice would be shorter than `min_slots`. */
static struct slice_bounds end_slice_now(struct chrome_process *process, enum track_kind kind,
                                         uint64_t start_ns, uint64_t min_slots)
{
    process->clock_ns = max_u64(process->clock_ns, start_ns + min_slots * process->slot_ns);
    return (struct slice_bounds){process->id, get_track(process, kind, UNKNOWN, UNKNOWN)->id,
                                 start_ns, process->clock_ns - process->gap_ns};
}

/* Writes the open operation, which must exist, with its end at the present. */
static void close_operation(struct chrome_process *process)
{
    struct open_operation *operation = &process->open_operation;
    operation->bounds.end_ns = process->clock_ns - process->gap_ns;
    chrome_write_operation(&process->trace->output, operation->prefix, &operation->event,
                           operation->bounds);
    operation->prefix.start = NULL;
}

/* Returns the timestamp of `event` on the axis, or 0 if it has no usable one. */
static inline uint64_t get_axis_time(const struct trace_state *trace, const struct event *event)
{
    uint64_t time_ns = event->time_ns - trace->origin_ns;
    bool is_usable = trace->axis == AXIS_TIMESTAMPS && event->time_ns != UNKNOWN &&
                     time_ns >> MAX_TIMESTAMP_BITS == 0;
    return is_usable ? time_ns : 0;
}

static void begin_region(struct chrome_process *process, struct string_view prefix)
{
    const struct collapsed_range *range = process->position.collapsed_range;
    if (process->region_depth < MAX_REGION_DEPTH)
        process->regions[process->region_depth] =
            (struct open_region){prefix, process->clock_ns, range};
    process->region_depth++;
    /* Distinct start times let viewers tell an outer region from an inner one. */
    if (!range)
        process->clock_ns += process->slot_ns;
}

/* Ends the innermost data region, and writes it unless it lies within one collapsed range. */
static void close_region(struct chrome_process *process)
{
    process->is_region_ending = false;
    if (process->region_depth == 0 || --process->region_depth >= MAX_REGION_DEPTH)
        return;
    const struct open_region *region = &process->regions[process->region_depth];
    bool is_collapsed =
        region->collapsed_range && region->collapsed_range == process->position.collapsed_range;
    if (!is_collapsed && !is_over_size_limit(process))
        chrome_write_slice(&process->trace->output, region->prefix,
                           end_slice_now(process, TRACK_REGIONS, region->start_ns, 1));
}

/* Returns the number of whole steps in `range`, which may be NULL. */
static uint64_t count_collapsed_steps(const struct collapsed_range *range)
{
    return range && range->steps.first ? range->steps.last - range->steps.first + 1 : 0;
}

/* Appends the slice name of the current collapsed range, such as "36 steps folded (4-39)". */
static void append_collapsed_name(struct string_buffer *name, const struct chrome_process *process)
{
    const struct collapsed_range *range = process->position.collapsed_range;
    uint64_t step_count = count_collapsed_steps(range);
    uint64_t count = step_count > 0 ? step_count : process->collapsed.count;
    buffer_printf(name, "%s %s%s folded", format_count(count).text,
                  step_count > 0 ? "step" : "operation", get_plural_suffix(count));
    if (step_count == 1)
        buffer_printf(name, " (%" PRIu64 ")", range->steps.first);
    else if (step_count > 1)
        buffer_printf(name, " (%" PRIu64 "-%" PRIu64 ")", range->steps.first, range->steps.last);
}

/* Returns a JSON object with the nonzero values of `totals`. */
static cJSON *make_totals_object(const struct metric_totals *totals)
{
    cJSON *object = check_allocation(cJSON_CreateObject());
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (totals->values[metric] > 0)
            json_add_number(object, metric_infos[metric].key, totals->values[metric]);
    }
    return object;
}

/* Writes the slices and memory samples for `process->collapsed`, and resets it. */
static void close_collapsed_range(struct chrome_process *process)
{
    struct trace_state *trace = process->trace;
    struct collapsed_operations *collapsed = &process->collapsed;
    struct string_buffer name = {0};
    append_collapsed_name(&name, process);
    struct slice_bounds bounds =
        end_slice_now(process, TRACK_STEPS, collapsed->start_ns, COLLAPSED_RANGE_SLOTS);
    chrome_write_named_slice(&trace->output, buffer_get_cstr(&name), "fold",
                             make_totals_object(&collapsed->totals), bounds);
    /* speedscope shows one track at a time, so the gap among the kernels needs its own slice. */
    struct chrome_track *kernel_track = process->latest_tracks[TRACK_KERNELS];
    if (kernel_track) {
        bounds.track_id = kernel_track->id;
        chrome_write_named_slice(&trace->output, buffer_get_cstr(&name), "gap", NULL, bounds);
        kernel_track->end_ns = process->clock_ns;
    }
    buffer_release(&name);
    if (collapsed->peak_bytes != UNKNOWN) {
        chrome_write_memory_counter(&trace->output, process->id, collapsed->device,
                                    collapsed->start_ns, collapsed->peak_bytes);
        chrome_write_memory_counter(&trace->output, process->id, collapsed->device,
                                    process->clock_ns - 1, collapsed->final_bytes);
    }
    trace->collapsed_step_count += count_collapsed_steps(process->position.collapsed_range);
    trace->collapsed_operation_count += collapsed->count;
    *collapsed = (struct collapsed_operations){.peak_bytes = UNKNOWN};
}

/* Closes the collapsed range and the step that `position` is not in, and makes it current. */
NOINLINE static void move_to_position(struct chrome_process *process, struct plan_position position)
{
    /* Past the size limit, all remaining operations form one collapsed range. */
    if (is_over_size_limit(process))
        position = (struct plan_position){.last_line = UNKNOWN};
    if (process->collapsed.count > 0)
        close_collapsed_range(process);
    if (position.step != process->position.step) {
        if (process->position.step > 0)
            chrome_write_step(&process->trace->output, process->position.step,
                              end_slice_now(process, TRACK_STEPS, process->step_start_ns, 1));
        process->step_start_ns = process->clock_ns;
        /* A collapsed range must start after its step, so that viewers nest it in the step. */
        process->clock_ns += position.collapsed_range != NULL;
    }
    process->position = position;
}

/* Adds an operation to the current collapsed range instead of drawing it. */
static inline void collapse_operation(struct chrome_process *process,
                                      const struct observed_event *observed)
{
    const struct event *event = observed->event;
    struct collapsed_operations *collapsed = &process->collapsed;
    if (collapsed->count++ == 0)
        collapsed->start_ns = process->clock_ns;
    if (!is_counted_kind(event->kind))
        return;
    uint64_t *totals = collapsed->totals.values;
    enum metric count_metric = get_count_metric(event->kind);
    enum metric bytes_metric = get_bytes_metric(event->kind);
    totals[count_metric] = add_or_unknown(totals[count_metric], event->count);
    if (bytes_metric != METRIC_NONE)
        totals[bytes_metric] = add_or_unknown(totals[bytes_metric], event->bytes);

    if (observed->mapped_bytes == UNKNOWN || !process->trace->has_memory_totals)
        return;
    if (collapsed->peak_bytes == UNKNOWN || observed->mapped_bytes > collapsed->peak_bytes ||
        event->device != collapsed->device)
        collapsed->peak_bytes = observed->mapped_bytes;
    collapsed->device = event->device;
    collapsed->final_bytes = observed->mapped_bytes;
}

/* Draws an operation whose duration the log gives. With a timestamp it may start before the clock,
 * but never before the previous slice on `track` ends. */
NOINLINE static void draw_timed_operation(struct chrome_process *process, const struct event *event,
                                          struct string_view prefix, struct chrome_track *track)
{
    struct trace_state *trace = process->trace;
    struct slice_bounds bounds = {process->id, track->id, process->clock_ns};
    if (trace->axis == AXIS_TIMESTAMPS && event->time_ns != UNKNOWN)
        bounds.start_ns = max_u64(get_axis_time(trace, event), track->end_ns);
    bounds.end_ns =
        bounds.start_ns + (event->duration_ns ? event->duration_ns : process->slot_ns / 2);
    track->end_ns = bounds.end_ns + process->gap_ns;
    process->clock_ns = max_u64(process->clock_ns, track->end_ns);
    chrome_write_operation(&trace->output, prefix, event, bounds);
}

/* Draws an operation on its track, and samples the memory counter if the operation changes it. */
static inline void draw_operation(struct chrome_process *process,
                                  const struct observed_event *observed, struct string_view prefix)
{
    struct trace_state *trace = process->trace;
    const struct event *event = observed->event;
    enum track_kind kind = event->count == 0 && event->duration_ns != UNKNOWN
                               ? TRACK_TIMED_CALLS
                               : track_kinds_by_event[event->kind];
    struct chrome_track *track =
        get_track(process, kind, event->device, kind == TRACK_ALLOCATIONS ? UNKNOWN : event->queue);
    if (observed->mapped_bytes != UNKNOWN && trace->has_memory_totals)
        chrome_write_memory_counter(&trace->output, process->id, event->device, process->clock_ns,
                                    observed->mapped_bytes);
    if (trace->axis != AXIS_ORDER && event->duration_ns >> MAX_DURATION_BITS == 0) {
        draw_timed_operation(process, event, prefix, track);
        return;
    }
    struct slice_bounds bounds = {process->id, track->id, process->clock_ns};
    process->clock_ns += process->slot_ns;
    bounds.end_ns = process->clock_ns - process->gap_ns;
    track->end_ns = process->clock_ns;
    if (trace->axis == AXIS_TIMESTAMPS) {
        process->open_operation.prefix = prefix;
        process->open_operation.event = *event;
        process->open_operation.bounds = bounds;
    } else {
        chrome_write_operation(&trace->output, prefix, event, bounds);
    }
}

static void draw_failure(struct chrome_process *process, const struct event *error)
{
    if (process->failure_count++ >= MAX_FAILURES && process->trace->max_process_bytes != UNKNOWN)
        return;
    chrome_write_failure(&process->trace->output, error,
                         end_slice_now(process, TRACK_FAILURES, process->clock_ns, FAILURE_SLOTS));
}

/* Advances the clock to `event`, and closes the operation, region, collapsed range and step that
 * end before it. */
static inline void advance_to_event(struct chrome_process *process, const struct event *event)
{
    process->clock_ns = max_u64(process->clock_ns, get_axis_time(process->trace, event));
    if (process->open_operation.prefix.start)
        close_operation(process);
    /* Some runtimes log the end of a region before the transfers and frees that belong to it. */
    if (process->is_region_ending && ((event->kind != EVENT_D2H && event->kind != EVENT_FREE) ||
                                      event->location != process->region_end_location))
        close_region(process);
    if (is_over_size_limit(process) && process->position.step > 0)
        move_to_position(process, process->position);
    else if (event->log_line > process->position.last_line &&
             !(event->flags & EVENT_FLAG_UNORDERED))
        move_to_position(process, rank_collapse_plan_seek(process->plan, event->log_line));
}

/* Adds a provisional launch as a launch, if a later event confirms it. */
NOINLINE static void add_provisional_launch(struct chrome_process *process,
                                            struct observed_event observed,
                                            struct string_view prefix)
{
    struct event launch = *observed.event;
    launch.kind = EVENT_LAUNCH;
    observed.event = &launch;
    if (rank_collapse_plan_confirm_launch(process->plan))
        chrome_process_add_event(process, &observed, prefix);
}

void chrome_process_add_event(struct chrome_process *process, const struct observed_event *observed,
                              struct string_view prefix)
{
    const struct event *event = observed->event;
    if (event->kind == EVENT_PROVISIONAL_LAUNCH) {
        add_provisional_launch(process, *observed, prefix);
        return;
    }
    uint64_t previous_size = output_buffer_get_size(&process->trace->output);
    advance_to_event(process, event);
    if (event->kind == EVENT_ERROR) {
        draw_failure(process, event);
    } else if (event->kind == EVENT_REGION_BEGIN) {
        begin_region(process, prefix);
    } else if (event->kind == EVENT_REGION_END) {
        process->is_region_ending = true;
        process->region_end_location = event->location;
    } else if (process->position.collapsed_range || is_over_size_limit(process)) {
        collapse_operation(process, observed);
    } else {
        draw_operation(process, observed, prefix);
    }
    process->written_bytes += output_buffer_get_size(&process->trace->output) - previous_size;
}

void chrome_process_finish(struct chrome_process *process)
{
    if (process->open_operation.prefix.start)
        close_operation(process);
    move_to_position(process, (struct plan_position){0});
    while (process->region_depth > 0)
        close_region(process);
    rank_collapse_plan_free(process->plan);
    free(process);
}
