/* The slow paths of the launch statistics. While the kernels repeat in the same order, nothing here
 * runs; the updates that this skips are made in bulk when the order changes. */
#include "analysis/steps/launch_stats.h"

#include <stdlib.h>

#include "util/alloc.h"

struct launch_stats *launch_stats_new(const struct metric_totals *totals,
                                      const uint64_t *provisional_launch_count)
{
    struct launch_stats *stats = xcalloc(1, sizeof *stats);
    stats->totals = totals;
    stats->provisional_launch_count = provisional_launch_count;
    stats->latest = stats->sentinel.successor = &stats->sentinel;
    launch_stats_clear_marker_lines(stats);
    return stats;
}

void launch_stats_free(struct launch_stats *stats)
{
    if (!stats)
        return;
    for (size_t i = 0; i < stats->kernels.count; i++)
        free(stats->kernels.items[i]);
    ORDERED_MAP_RELEASE(&stats->kernels);
    free(stats);
}

struct metric_totals subtract_metric_totals(struct metric_totals minuend,
                                            const struct metric_totals *subtrahend)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        minuend.values[metric] -= min_u64(subtrahend->values[metric], minuend.values[metric]);
    return minuend;
}

/* Returns the rank's totals, including its provisional launches. */
static struct metric_totals get_current_totals(const struct launch_stats *stats)
{
    struct metric_totals totals = *stats->totals;
    totals.values[METRIC_LAUNCHES] += *stats->provisional_launch_count;
    return totals;
}

/* Returns the totals of the data operations since the latest launch. */
static struct metric_totals get_data_since_launch(const struct launch_stats *stats)
{
    struct metric_totals data =
        subtract_metric_totals(*stats->totals, &stats->totals_before_latest);
    data.values[METRIC_LAUNCHES] = 0;
    return data;
}

/* Records the first launch of `kernel`, or the first marker line, at `log_line`. */
static void record_first_occurrence(const struct launch_stats *stats, struct kernel_stats *kernel,
                                    uint64_t log_line)
{
    kernel->first_index = kernel->last_index = stats->launch_count;
    kernel->first_log_line = log_line;
    kernel->totals_at_first = get_current_totals(stats);
}

/* Records that `kernel` is launched directly after `predecessor`. */
static void record_run_length(struct kernel_stats *kernel, const struct kernel_stats *predecessor)
{
    if (predecessor == kernel->predecessor)
        widen_range(&kernel->run_length, predecessor->count - kernel->predecessor_count);
    kernel->predecessor = predecessor;
    kernel->predecessor_count = predecessor->count;
}

/* Updates the successor of `kernel` for every time that it has followed `kernel` since it became
 * the successor. */
static void flush_successor_counts(const struct launch_stats *stats, struct kernel_stats *kernel)
{
    uint64_t followed_count = kernel->count - (kernel == stats->latest);
    uint64_t count_at_change = kernel->count_at_successor_change;
    if (count_at_change == 0 || followed_count < count_at_change)
        return;
    struct kernel_stats *successor = kernel->successor;
    if (kernel->first_index < successor->first_index)
        successor->loop_entry_count += followed_count - count_at_change + 1;
    if (followed_count > count_at_change && successor->predecessor == kernel) {
        widen_range(&successor->run_length, 1);
        successor->predecessor_count = followed_count;
    }
    kernel->count_at_successor_change = 0;
}

/* Sets `totals_at_last` of the latest kernel. */
static void record_totals_at_last(struct launch_stats *stats)
{
    struct metric_totals *totals = &stats->latest->totals_at_last;
    *totals = stats->totals_before_latest;
    totals->values[METRIC_LAUNCHES] = get_current_totals(stats).values[METRIC_LAUNCHES];
}

static struct kernel_stats *find_or_add_kernel(struct launch_stats *stats,
                                               const struct site_entry *site, uint64_t log_line)
{
    bool is_new;
    struct hash_key key = {{(uintptr_t)site}};
    struct kernel_stats **kernel = ORDERED_MAP_FIND_OR_APPEND(&stats->kernels, key, &is_new);
    if (is_new) {
        *kernel = xcalloc_aligned(sizeof **kernel);
        **kernel = (struct kernel_stats){.site = site,
                                         .successor = &stats->sentinel,
                                         .interval.min = UNKNOWN,
                                         .run_length.min = UNKNOWN,
                                         .first_run_length = stats->latest->count,
                                         .data_before_first = get_data_since_launch(stats)};
        record_first_occurrence(stats, *kernel, log_line);
    }
    return *kernel;
}

struct kernel_stats *launch_stats_change_successor(struct launch_stats *stats,
                                                   const struct site_entry *site, uint64_t log_line)
{
    struct kernel_stats *previous = stats->latest;
    struct kernel_stats *kernel = find_or_add_kernel(stats, site, log_line);
    if (previous->count == 1)
        previous->data_after = get_data_since_launch(stats);
    record_totals_at_last(stats);
    flush_successor_counts(stats, previous);
    record_run_length(kernel, previous);
    previous->count_at_successor_change = previous->count;
    previous->successor = kernel;
    stats->successor_change_count++;
    return kernel;
}

void launch_stats_extend_interval(struct launch_stats *stats, struct kernel_stats *kernel,
                                  uint64_t interval)
{
    /* A kernel's longest interval is the one most likely to contain a step boundary. */
    if (interval > kernel->interval.max)
        kernel->data_before = stats->latest->data_after = get_data_since_launch(stats);
    if (interval > 0)
        widen_range(&kernel->interval, interval);
}

void launch_stats_finish(struct launch_stats *stats)
{
    record_totals_at_last(stats);
    for (size_t i = 0; i < stats->kernels.count; i++)
        flush_successor_counts(stats, stats->kernels.items[i]);
}

void launch_stats_add_marker_line(struct launch_stats *stats, uint64_t log_line)
{
    struct kernel_stats *lines = &stats->marker_lines;
    if (lines->count++ == 0) {
        record_first_occurrence(stats, lines, log_line);
    } else {
        widen_range(&lines->interval, stats->launch_count - lines->last_index);
        stats->empty_step_count += stats->launch_count == lines->last_index;
    }
    lines->last_index = stats->launch_count;
    lines->totals_at_last = get_current_totals(stats);
}

void launch_stats_clear_marker_lines(struct launch_stats *stats)
{
    stats->marker_lines = (struct kernel_stats){.interval.min = UNKNOWN};
    stats->empty_step_count = 0;
}
