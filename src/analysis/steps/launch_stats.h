/* Recurrence statistics for each kernel of one rank, from which loop detection later infers the
 * loop nest. They take constant memory for each kernel. A launch index counts the rank's earlier
 * launches of all kernels, and an interval is the difference of two launch indices. */
#pragma once

#include "analysis/site_table.h"
#include "model/time_loop.h"
#include "util/ordered_map.h"

/* The statistics of one kernel, or of the rank's step marker lines. */
struct kernel_stats {
    const struct site_entry *site;
    struct kernel_stats *successor; /* the kernel that followed this one last time */
    uint64_t count;
    uint64_t last_index;
    struct range interval; /* between consecutive launches of this kernel */

    /* The members below change only when the order of kernels or `interval` changes, and in
     * launch_stats_finish(), so that a steady loop touches one cache line for each launch. */
    uint64_t first_index;
    uint64_t first_log_line;
    uint64_t count_at_successor_change; /* 0 once flush_successor_counts() has accounted for it */
    uint64_t loop_entry_count; /* launches directly after a kernel with a lower `first_index` */

    /* A run length is the number of launches of `predecessor` between two of this kernel: the trip
     * count of an inner loop, or the period of an occasional kernel. */
    const struct kernel_stats *predecessor;
    uint64_t predecessor_count; /* `predecessor->count` when it last preceded this kernel */
    struct range run_length;
    uint64_t first_run_length; /* the predecessor's launches before this kernel's first */

    /* The rank's totals just before this kernel's first launch. */
    struct metric_totals totals_at_first;
    /* The rank's totals just after this kernel's last launch. Valid if a loop ended with it. */
    struct metric_totals totals_at_last;
    /* The data operations between this kernel's first launch and the launch before it. */
    struct metric_totals data_before_first;
    /* The data operations between this kernel and the launch before, at a likely step boundary. */
    struct metric_totals data_before;
    /* The data operations between this kernel and the next launch, at a likely step boundary. */
    struct metric_totals data_after;
};

struct launch_stats {
    struct metric_totals totals_before_latest; /* `*totals` just before the latest launch */
    struct kernel_stats *latest;
    uint64_t launch_count;
    const struct metric_totals *totals;
    const uint64_t *provisional_launch_count;

    uint64_t successor_change_count;            /* launches that `successor` did not predict */
    ORDERED_MAP(struct kernel_stats *) kernels; /* by site, in order of first launch */
    struct kernel_stats sentinel;               /* the predecessor of the first launch */
    struct kernel_stats marker_lines;
    uint64_t empty_step_count; /* marker lines with no launch since the previous one */
};

/* `totals` are the rank's running totals, and `provisional_launch_count` is the number of its
 * launches that are not yet in them. Both must outlive the result. */
struct launch_stats *launch_stats_new(const struct metric_totals *totals,
                                      const uint64_t *provisional_launch_count);

/* `stats` may be NULL. */
void launch_stats_free(struct launch_stats *stats);

/* Applies the deferred updates. Call it after the last launch, before reading the statistics. */
void launch_stats_finish(struct launch_stats *stats);

/* Records a line of program output that matches --step. */
void launch_stats_add_marker_line(struct launch_stats *stats, uint64_t log_line);

/* Discards the marker lines so far, for a rank that turns out to print its own. */
void launch_stats_clear_marker_lines(struct launch_stats *stats);

/* Returns `minuend - subtrahend` for each metric, or 0 where that would be negative. */
struct metric_totals subtract_metric_totals(struct metric_totals minuend,
                                            const struct metric_totals *subtrahend);

/* A slow path of launch_stats_add_launch(): finds or adds the kernel at `site`, makes it the
 * successor of the latest kernel, and returns it. */
struct kernel_stats *launch_stats_change_successor(struct launch_stats *stats,
                                                   const struct site_entry *site,
                                                   uint64_t log_line);

/* A slow path of launch_stats_add_launch(): extends `kernel->interval` to include `interval`. */
void launch_stats_extend_interval(struct launch_stats *stats, struct kernel_stats *kernel,
                                  uint64_t interval);

/* Records a launch at `site`. Call it before the launch is added to the rank's totals. */
static inline void launch_stats_add_launch(struct launch_stats *stats,
                                           const struct site_entry *site, uint64_t log_line)
{
    struct kernel_stats *kernel = stats->latest->successor;
    if (kernel->site != site)
        kernel = launch_stats_change_successor(stats, site, log_line);
    __builtin_prefetch(kernel->successor);
    uint64_t interval = stats->launch_count - kernel->last_index;
    if (interval > kernel->interval.max || interval < kernel->interval.min)
        launch_stats_extend_interval(stats, kernel, interval);
    kernel->count++;
    kernel->last_index = stats->launch_count++;
    stats->latest = kernel;
    stats->totals_before_latest = *stats->totals;
}
