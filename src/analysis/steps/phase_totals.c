/* A step extends from its first kernel to its last. Of the data operations between two steps,
 * host-to-device transfers and allocations are the prologue of the later step, and device-to-host
 * transfers and frees are the epilogue of the earlier step, unless the operations at the two ends
 * of the loop show the opposite. */
#include "analysis/steps/phase_totals.h"

#include "analysis/steps/loop_detection.h"

/* The last step may be the longest: up to this many times the marker's longest interval. */
enum { MAX_LAST_STEP_INTERVALS = 4 };

/* The first and last kernel of a loop. Both are NULL for marker lines without kernels between. */
struct boundary_kernels {
    const struct kernel_stats *first;
    const struct kernel_stats *last;
};

/* The data operations of a step that are outside its kernels. */
struct step_margins {
    struct metric_totals prologue;
    struct metric_totals epilogue;
};

/* Returns whether `marker` matches the name or the function of `kernel`. */
static bool is_matching_kernel(const struct step_marker *marker, const struct site *kernel)
{
    return (kernel->name && step_marker_matches(marker, view_from_cstr(kernel->name))) ||
           (kernel->function && step_marker_matches(marker, view_from_cstr(kernel->function)));
}

/* Returns a loop with one step per launch of the first kernel that matches `marker`, or zeros. */
static struct detected_loop find_marker_kernel(const struct launch_stats *stats,
                                               const struct step_marker *marker)
{
    for (size_t i = 0; i < stats->kernels.count; i++) {
        const struct kernel_stats *kernel = stats->kernels.items[i];
        if (is_matching_kernel(marker, &kernel->site->site))
            return (struct detected_loop){kernel, kernel->count};
    }
    return (struct detected_loop){0};
}

/* Returns the earliest and latest of the kernels that recur while the marker of `loop` does, and
 * that are within one step of its first and last occurrence. */
static struct boundary_kernels find_boundary_kernels(const struct launch_stats *stats,
                                                     struct detected_loop loop)
{
    const struct kernel_stats *marker = loop.marker;
    bool marker_is_inner_loop = marker->count > loop.step_count;
    uint64_t max_distance =
        loop.step_count > 1 && !marker_is_inner_loop ? marker->interval.max : stats->launch_count;
    struct boundary_kernels boundary = {0};
    for (size_t i = 0; i < stats->kernels.count; i++) {
        const struct kernel_stats *kernel = stats->kernels.items[i];
        bool recurs = kernel->count > 1 && kernel->first_index < marker->last_index &&
                      kernel->last_index > marker->first_index;
        if (!recurs && loop.step_count > 1)
            continue;
        bool runs_every_step = kernel->count >= loop.step_count;
        if (!boundary.first && runs_every_step &&
            kernel->first_index + max_distance >= marker->first_index)
            boundary.first = kernel;
        uint64_t end_index =
            marker->last_index + (runs_every_step ? MAX_LAST_STEP_INTERVALS : 1) * max_distance;
        if (boundary.first && kernel->last_index < end_index &&
            (!boundary.last || kernel->last_index > boundary.last->last_index))
            boundary.last = kernel;
    }
    return boundary;
}

/* Like find_boundary_kernels(), for a marker that is a kernel. Neither result is NULL. */
static struct boundary_kernels find_boundary_around_kernel(const struct launch_stats *stats,
                                                           struct detected_loop loop)
{
    struct boundary_kernels boundary = find_boundary_kernels(stats, loop);
    const struct kernel_stats *marker = loop.marker;
    if (!boundary.last)
        return (struct boundary_kernels){marker, marker};
    /* If a whole step follows the marker, a kernel before its first launch belongs to the setup. */
    if (boundary.last->last_index + 1 - marker->last_index >= marker->interval.min &&
        marker->count == loop.step_count)
        boundary.first = marker;
    return boundary;
}

/* Sets the count and bytes of `kind` in `margin` to those in `between_steps`, but to at most those
 * in `available`. If it takes every available operation, it takes all of their bytes too. */
static void assign_margin(struct metric_totals *margin, enum event_kind kind,
                          const struct metric_totals *between_steps,
                          const struct metric_totals *available)
{
    enum metric count_metric = get_count_metric(kind);
    enum metric bytes_metric = get_bytes_metric(kind);
    uint64_t count = between_steps->values[count_metric];
    margin->values[count_metric] = min_u64(count, available->values[count_metric]);
    if (bytes_metric == METRIC_NONE)
        return;
    bool takes_all = count > 0 && count != UNKNOWN && available->values[count_metric] <= count;
    uint64_t available_bytes = available->values[bytes_metric];
    margin->values[bytes_metric] =
        takes_all ? available_bytes : min_u64(between_steps->values[bytes_metric], available_bytes);
}

/* Assigns each kind of data operation between steps to the prologue or the epilogue. Returns the
 * first step's prologue and the last step's epilogue, given the rank's final `totals`. */
static struct step_margins find_step_margins(struct boundary_kernels boundary,
                                             const struct metric_totals *totals)
{
    struct step_margins margins = {0};
    const struct metric_totals *before_loop = &boundary.first->data_before_first;
    struct metric_totals after_loop =
        subtract_metric_totals(*totals, &boundary.last->totals_at_last);
    for (enum event_kind kind = 0; kind < COUNTED_KIND_COUNT; kind++) {
        if (!is_data_kind(kind))
            continue;
        enum metric metric = get_count_metric(kind);
        bool is_to_device = kind == EVENT_H2D || kind == EVENT_ALLOC;
        /* The default is reversed if the same operations also occur at the loop's other end. */
        const struct metric_totals *other_end = is_to_device ? &after_loop : before_loop;
        const struct metric_totals *between_steps =
            is_to_device ? &boundary.last->data_after : &boundary.first->data_before;
        bool is_reversed = between_steps->values[metric] > 0 &&
                           other_end->values[metric] >= between_steps->values[metric];
        if (is_to_device != is_reversed)
            assign_margin(&margins.prologue, kind, &boundary.first->data_before, before_loop);
        else
            assign_margin(&margins.epilogue, kind, &boundary.last->data_after, &after_loop);
    }
    return margins;
}

/* Sets the members of `loop` that the step splitter uses to find step boundaries. */
static void set_step_boundaries(struct time_loop *loop, struct boundary_kernels boundary,
                                const struct step_margins *margins)
{
    loop->first_kernel_key = boundary.first->site->key;
    loop->last_kernel_key = boundary.last->site->key;
    for (enum event_kind kind = 0; kind < COUNTED_KIND_COUNT; kind++) {
        loop->prologue_counts[kind] = margins->prologue.values[get_count_metric(kind)];
        loop->epilogue_counts[kind] = margins->epilogue.values[get_count_metric(kind)];
    }
}

/* Sets the phase totals and step boundaries of `loop`. A marker line gives the end of the loop at
 * which it is printed, and the kernels in `boundary` give the other ends. */
static void split_phases(struct time_loop *loop, const struct rank_state *rank,
                         struct boundary_kernels boundary)
{
    const struct kernel_stats *lines = &rank->launch_stats->marker_lines;
    struct metric_totals at_loop_end = lines->totals_at_last;
    loop->setup = lines->totals_at_first;
    if (boundary.last) {
        struct step_margins margins = find_step_margins(boundary, &rank->totals);
        set_step_boundaries(loop, boundary, &margins);
        if (loop->marker_kind != MARKER_START_LINE)
            loop->setup =
                subtract_metric_totals(boundary.first->totals_at_first, &margins.prologue);
        if (loop->marker_kind != MARKER_END_LINE) {
            for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
                at_loop_end.values[metric] = add_or_unknown(
                    boundary.last->totals_at_last.values[metric], margins.epilogue.values[metric]);
        }
    }
    loop->loop = subtract_metric_totals(at_loop_end, &loop->setup);
    loop->teardown = subtract_metric_totals(rank->totals, &at_loop_end);
}

/* Returns where in a step the program prints its marker line. A line at the start leaves most of a
 * step after its last occurrence, and a line at the end leaves most of one before its first. If
 * most steps have no launch, the lines are out of order with the runtime's. */
static enum step_marker_kind classify_marker_lines(const struct launch_stats *stats,
                                                   struct boundary_kernels boundary)
{
    const struct kernel_stats *lines = &stats->marker_lines;
    if (!boundary.last || 2 * stats->empty_step_count > lines->count - 1)
        return MARKER_UNORDERED_LINE;
    uint64_t launches_before =
        lines->first_index - min_u64(boundary.first->first_index, lines->first_index);
    uint64_t launches_after =
        max_u64(boundary.last->last_index + 1, lines->last_index) - lines->last_index;
    return launches_after > launches_before ? MARKER_START_LINE : MARKER_END_LINE;
}

static struct time_loop make_absent_loop(enum no_loop_reason reason)
{
    return (struct time_loop){.step_count = UNKNOWN, .no_loop_reason = reason};
}

struct time_loop measure_time_loop(const struct rank_state *rank, const struct step_marker *marker)
{
    const struct launch_stats *stats = rank->launch_stats;
    struct detected_loop detected =
        marker ? find_marker_kernel(stats, marker) : detect_time_loop(stats);
    /* A single matching line does not override a matching kernel. */
    bool uses_lines = stats->marker_lines.count > (detected.marker ? 1 : 0);
    if (uses_lines)
        detected = (struct detected_loop){&stats->marker_lines, stats->marker_lines.count};
    else if (rank->unordered_metrics & LAUNCH_METRICS)
        return make_absent_loop(NO_LOOP_UNORDERED);
    struct time_loop loop = make_absent_loop(marker ? NO_LOOP_NO_MARKER : NO_LOOP_NOT_DETECTED);
    if (!detected.marker)
        return loop;

    loop.step_count = detected.step_count;
    loop.first_step = 1;
    loop.pattern = marker ? step_marker_get_expression(marker) : NULL;
    loop.rank = rank->rank;
    loop.input = rank->input;
    uint64_t log_line = detected.marker->first_log_line;
    struct boundary_kernels boundary;
    if (uses_lines) {
        boundary = find_boundary_kernels(stats, detected);
        loop.marker_kind = classify_marker_lines(stats, boundary);
        loop.marker = (struct occurrence){EVENT_STEP_MARKER, .line = UNKNOWN, .input = loop.input,
                                          .log_line = log_line, .count = 1};
    } else {
        const struct site_entry *site = detected.marker->site;
        boundary = find_boundary_around_kernel(stats, detected);
        loop.marker_kind = marker ? MARKER_USER_KERNEL : MARKER_AUTO_KERNEL;
        loop.marker_key = site->key;
        loop.marker = make_occurrence_at_site(&site->site, loop.input, log_line, UNKNOWN);
    }
    loop.known_metrics =
        loop.marker_kind == MARKER_UNORDERED_LINE ? 0 : ALL_METRICS & ~rank->unordered_metrics;
    split_phases(&loop, rank, boundary);
    return loop;
}

/* Orders by step count. Among equals, loops with known metrics come first, since a rank that only
 * prints the marker has steps with nothing in them. */
static int compare_loops(const void *left, const void *right)
{
    const struct time_loop *a = left;
    const struct time_loop *b = right;
    if (a->step_count != b->step_count)
        return compare_u64(a->step_count, b->step_count);
    if (a->known_metrics != b->known_metrics)
        return compare_u64(b->known_metrics, a->known_metrics);
    return a->rank != b->rank ? compare_u64(a->rank, b->rank) : compare_u64(a->input, b->input);
}

struct time_loop select_median_loop(struct time_loop_list *loops)
{
    VECTOR_SORT(loops, compare_loops);
    const struct time_loop *loop = &loops->items[loops->count / 2];
    while (loop > loops->items && loop[-1].step_count == loop->step_count)
        loop--;
    return *loop;
}
