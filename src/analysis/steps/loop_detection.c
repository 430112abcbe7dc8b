/* Kernels with equal launch counts form a frequency group. The search starts at the group with the
 * most kernels, and moves outward to each less frequent group that looks like a loop around it.
 *
 * `for (10) a(); b();` in a loop gives the same launches as `a(); if (step % 10 == 0) b();`, so
 * is_outer_loop() is a heuristic, based on how programs are usually written. */
#include "analysis/steps/loop_detection.h"

#include <stdlib.h>

#include "util/vector.h"

enum {
    MIN_STEP_COUNT = 3,
    MAX_STAGE_COUNT = 4,   /* of a multistage integrator, such as Runge-Kutta */
    MIN_OUTPUT_PERIOD = 10 /* a kernel that runs at most once in this many steps may be output */
};

/* The kernels that may mark steps, by descending `count` and then by `first_index`. */
DEFINE_VECTOR(candidate_list, const struct kernel_stats *);

/* The adjacent candidates that have the same `count`. */
struct frequency_group {
    size_t start; /* an index into the candidates */
    size_t kernel_count;
    uint64_t launch_count; /* of each kernel */
};

/* How the kernels of an outer group are arranged around an inner loop. */
struct nest_features {
    size_t kernel_count;    /* the outer kernels that recur for as long as the inner loop does */
    bool has_kernel_before; /* one of those kernels precedes the inner loop */
    bool has_kernel_after;  /* one of those kernels follows the inner loop */
    bool trip_count_varies; /* the inner loop's length differs between outer iterations */
    bool is_first_run_complete; /* the inner loop's first run is as long as its longest */
};

/* Returns whether `kernel` recurs over at least half of the rank's `launch_count` launches, and not
 * only at the two ends of that span. */
static bool is_candidate(const struct kernel_stats *kernel, uint64_t launch_count)
{
    if (kernel->count < 2)
        return false;
    uint64_t span = kernel->last_index - kernel->first_index;
    uint64_t mean_interval = span / (kernel->count - 1);
    return 2 * (span + mean_interval) >= launch_count &&
           (kernel->count == 2 || 4 * kernel->interval.max <= 3 * span);
}

static int compare_candidates(const void *left, const void *right)
{
    const struct kernel_stats *a = *(const struct kernel_stats *const *)left;
    const struct kernel_stats *b = *(const struct kernel_stats *const *)right;
    return a->count != b->count ? compare_u64(b->count, a->count)
                                : compare_u64(a->first_index, b->first_index);
}

/* Returns the group that begins at index `start`. It is empty at the end of `candidates`. */
static struct frequency_group get_group(const struct candidate_list *candidates, size_t start)
{
    struct frequency_group group = {.start = start};
    if (start < candidates->count)
        group.launch_count = candidates->items[start]->count;
    while (start + group.kernel_count < candidates->count &&
           candidates->items[start + group.kernel_count]->count == group.launch_count)
        group.kernel_count++;
    return group;
}

static struct frequency_group get_next_group(const struct candidate_list *candidates,
                                             struct frequency_group group)
{
    return get_group(candidates, group.start + group.kernel_count);
}

/* Returns whether `count` is at most two thirds of `reference_count`. */
static bool is_less_frequent(uint64_t count, uint64_t reference_count)
{
    return 3 * count <= 2 * reference_count;
}

/* Compares the kernels of `outer` with `inner`, a kernel of the presumed inner loop. */
static struct nest_features get_nest_features(const struct candidate_list *candidates,
                                              struct frequency_group outer,
                                              const struct kernel_stats *inner)
{
    struct nest_features features = {.is_first_run_complete = true};
    uint64_t trip_count = inner->count / outer.launch_count;
    /* Output at fixed simulated times comes after n or n + 1 steps, which is no variation. */
    uint64_t trip_count_tolerance = trip_count > MAX_STAGE_COUNT ? 1 : 0;
    for (size_t i = 0; i < outer.kernel_count; i++) {
        const struct kernel_stats *kernel = candidates->items[outer.start + i];
        uint64_t max_distance =
            2 * kernel->interval.max + (inner->last_index - inner->first_index) / 4;
        if (kernel->first_index > inner->first_index + max_distance ||
            kernel->last_index + max_distance < inner->last_index)
            continue;
        features.kernel_count++;
        bool is_before =
            kernel->first_index < inner->first_index && kernel->last_index < inner->last_index;
        features.has_kernel_before |= is_before;
        features.has_kernel_after |= !is_before;

        /* The run lengths are trip counts only if the predecessor is in the inner loop. */
        const struct range *run_length = &kernel->run_length;
        if (run_length->min == UNKNOWN || kernel->predecessor->count + 1 < inner->count ||
            kernel->predecessor->count > inner->count + 1)
            continue;
        features.trip_count_varies |= run_length->max - run_length->min > trip_count_tolerance;
        features.is_first_run_complete &= is_before || kernel->first_run_length == run_length->max;
    }
    return features;
}

/* Returns whether `outer` is a loop around `inner`, rather than occasional work inside it.
 * `inner_is_nest` says that `inner` is itself known to contain a loop. */
static bool is_outer_loop(const struct candidate_list *candidates, struct frequency_group outer,
                          struct frequency_group inner, bool inner_is_nest)
{
    size_t inner_kernel_count = inner.start + inner.kernel_count; /* with deeper loops */
    bool is_innermost = !is_less_frequent(inner.launch_count, candidates->items[0]->count);
    struct nest_features features =
        get_nest_features(candidates, outer, candidates->items[inner.start]);
    uint64_t trip_count = inner.launch_count / outer.launch_count;
    if (features.kernel_count == 0 || !is_less_frequent(outer.launch_count, inner.launch_count))
        return false;
    if (outer.launch_count < MIN_STEP_COUNT)
        return features.has_kernel_before && features.has_kernel_after &&
               trip_count < MIN_OUTPUT_PERIOD;
    if (features.has_kernel_before)
        return features.has_kernel_after || features.trip_count_varies ||
               trip_count < MIN_OUTPUT_PERIOD || 4 * features.kernel_count >= inner_kernel_count;
    if (features.kernel_count > inner_kernel_count)
        return true;
    bool is_multistage =
        is_innermost && trip_count <= MAX_STAGE_COUNT && features.is_first_run_complete;
    return !inner_is_nest && (features.trip_count_varies || is_multistage);
}

/* A step that consists only of inner loops has no kernel that runs once in it, but each inner loop
 * after the first is entered once. Returns the loop that those entries show, or else `inner`. */
static struct detected_loop find_loop_of_inner_loops(const struct candidate_list *candidates,
                                                     struct detected_loop inner)
{
    struct detected_loop outer = {0};
    for (size_t i = 0; i < candidates->count; i++) {
        uint64_t entry_count = candidates->items[i]->loop_entry_count;
        if (entry_count >= MIN_STEP_COUNT && is_less_frequent(entry_count, inner.step_count) &&
            entry_count > outer.step_count)
            outer = (struct detected_loop){candidates->items[i], entry_count};
    }
    return outer.marker ? outer : inner;
}

/* Returns whether `loop` is regular: its marker is an inner loop that divides evenly among the
 * steps, the order of kernels is mostly predictable, or the steps have similar lengths. */
static bool is_periodic(const struct launch_stats *stats, struct detected_loop loop)
{
    const struct kernel_stats *marker = loop.marker;
    bool has_equal_inner_loops =
        marker->count > loop.step_count && marker->count % loop.step_count == 0;
    return has_equal_inner_loops || 5 * stats->successor_change_count <= 2 * stats->launch_count ||
           marker->interval.max <= 2 * marker->interval.min;
}

/* Returns the group with the most kernels. A tie goes to the less frequent group, if it has at
 * least MIN_STEP_COUNT launches. */
static struct frequency_group find_largest_group(const struct candidate_list *candidates)
{
    struct frequency_group largest = get_group(candidates, 0);
    for (struct frequency_group group = largest; group.kernel_count > 0;
         group = get_next_group(candidates, group)) {
        if (group.kernel_count > largest.kernel_count ||
            (group.kernel_count == largest.kernel_count && group.launch_count >= MIN_STEP_COUNT))
            largest = group;
    }
    return largest;
}

/* Returns the outermost loop that the nonempty `candidates` show, or zeros. */
static struct detected_loop select_loop(const struct launch_stats *stats,
                                        const struct candidate_list *candidates)
{
    struct frequency_group selected = find_largest_group(candidates);
    if (selected.launch_count < MIN_STEP_COUNT && selected.start == 0)
        return (struct detected_loop){0};

    bool is_nest = false;
    bool has_less_frequent_group = false;
    for (struct frequency_group group = get_next_group(candidates, selected);
         group.kernel_count > 0; group = get_next_group(candidates, group)) {
        has_less_frequent_group |= is_less_frequent(group.launch_count, selected.launch_count) &&
                                   group.launch_count >= MIN_STEP_COUNT;
        if (is_outer_loop(candidates, group, selected, is_nest)) {
            selected = group;
            is_nest = true;
        }
    }
    struct detected_loop loop = {candidates->items[selected.start], selected.launch_count};
    if (!has_less_frequent_group && !is_nest)
        loop = find_loop_of_inner_loops(candidates, loop);
    bool is_evident = (loop.step_count >= MIN_STEP_COUNT || is_nest) && is_periodic(stats, loop);
    return is_evident ? loop : (struct detected_loop){0};
}

struct detected_loop detect_time_loop(const struct launch_stats *stats)
{
    struct candidate_list candidates = {0};
    for (size_t i = 0; i < stats->kernels.count; i++) {
        if (is_candidate(stats->kernels.items[i], stats->launch_count))
            *VECTOR_APPEND(&candidates) = stats->kernels.items[i];
    }
    VECTOR_SORT(&candidates, compare_candidates);
    struct detected_loop loop =
        candidates.count > 0 ? select_loop(stats, &candidates) : (struct detected_loop){0};
    VECTOR_RELEASE(&candidates);
    return loop;
}
