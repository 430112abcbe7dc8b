/* Decides which totals of two runs are comparable, and compares them rank by rank. */
#include "diff/stages.h"
#include "model/reliability.h"
#include "model/runtime_info.h"

enum {
    ALL_TOTALS = METRIC_BIT(TOTAL_COUNT) - 1,
    MEMORY_TOTALS = METRIC_BIT(TOTAL_PEAK_BYTES) | METRIC_BIT(TOTAL_LIVE_BYTES),
};

/* The ways in which a log counts something other than the operations that the program requested. */
struct counting_units {
    bool counts_chunks;       /* its transfer counts are of staging chunks */
    bool counts_driver_calls; /* its transfers and allocations are merged and padded */
};

static struct counting_units get_counting_units(const struct summary *summary)
{
    struct counting_units units = {0};
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (!summary->coverage[runtime].is_primary_source)
            continue;
        units.counts_chunks |= runtime_infos[runtime]->table_counts_chunks &&
                               !(summary->known_metrics & TRANSFER_BYTE_METRICS);
        units.counts_driver_calls |= runtime_infos[runtime]->logs_driver_calls;
    }
    return units;
}

/* Sets `diff->totals`, and sets `diff->compared_totals` to the totals that both runs record. */
static void copy_totals(struct diff *diff)
{
    diff->compared_totals = ALL_TOTALS;
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        for (unsigned total = 0; total < TOTAL_COUNT; total++) {
            diff->totals[side][total] = summary_get_total(diff->summaries[side], total);
            if (diff->totals[side][total] == UNKNOWN)
                diff->compared_totals &= ~METRIC_BIT(total);
        }
    }
}

/* Excludes the totals that the two logs count in different units. */
static void exclude_unequal_units(struct diff *diff)
{
    struct counting_units good = get_counting_units(diff->summaries[GOOD]);
    struct counting_units bad = get_counting_units(diff->summaries[BAD]);
    bool chunks_differ = good.counts_chunks != bad.counts_chunks;
    bool driver_calls_differ = good.counts_driver_calls != bad.counts_driver_calls;
    diff->has_same_units = diff->is_same_runtime && !chunks_differ && !driver_calls_differ;
    if (chunks_differ && diff->compared_totals & TRANSFER_COUNT_METRICS) {
        diff_add_exclusion(diff, EXCLUDE_CHUNK_COUNTS);
        diff->compared_totals &= ~(unsigned)TRANSFER_COUNT_METRICS;
    }
    if (driver_calls_differ && diff->compared_totals & ~(unsigned)LAUNCH_METRICS) {
        diff_add_exclusion(diff, EXCLUDE_DRIVER_CALLS);
        diff->compared_totals &= LAUNCH_METRICS;
    }
}

static struct metric_totals sum_internal_transfers(const struct summary *summary)
{
    struct metric_totals sums = {{0}};
    for (size_t i = 0; i < summary->transfers.count; i++) {
        if (summary->transfers.items[i].role != ROLE_DATA)
            add_site_totals(&sums, &summary->transfers.items[i]);
    }
    return sums;
}

/* Subtracts the transfers of descriptors and pointers, which each runtime makes differently. */
static void exclude_internal_transfers(struct diff *diff)
{
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        struct metric_totals internal = sum_internal_transfers(diff->summaries[side]);
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
            if (internal.values[metric] > 0 && diff_compares_total(diff, metric)) {
                diff_add_exclusion(diff, EXCLUDE_INTERNAL_TRANSFERS);
                diff->totals[side][metric] -= internal.values[metric];
            }
        }
    }
    /* Descriptors are allocated too, and not every log distinguishes their allocations. */
    if (diff_has_exclusion(diff, EXCLUDE_INTERNAL_TRANSFERS))
        diff->compared_totals &= ~(unsigned)(ALLOCATION_METRICS | MEMORY_TOTALS);
}

static bool is_single_unlabeled_log(const struct summary *summary)
{
    return summary->ranks.count == 1 && summary->ranks.items[0].input != ANY_INPUT;
}

static bool have_unequal_rank_totals(const struct diff *diff, const struct rank_totals *good,
                                     const struct rank_totals *bad)
{
    unsigned metrics = diff->compared_totals;
    /* The totals of a rank include its internal transfers. */
    if (diff_has_exclusion(diff, EXCLUDE_INTERNAL_TRANSFERS))
        metrics &= LAUNCH_METRICS;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (metrics & METRIC_BIT(metric) && good->totals[metric] != bad->totals[metric] &&
            good->totals[metric] != UNKNOWN && bad->totals[metric] != UNKNOWN)
            return true;
    }
    return false;
}

/* Counts the ranks that have unequal totals or are in one run only, by merging the sorted lists. */
static void compare_ranks(struct diff *diff)
{
    const struct summary *good = diff->summaries[GOOD];
    const struct summary *bad = diff->summaries[BAD];
    if ((is_single_unlabeled_log(good) && bad->rank_count > 1) ||
        (is_single_unlabeled_log(bad) && good->rank_count > 1)) {
        diff_add_exclusion(diff, EXCLUDE_RANKS);
        diff->compared_totals &= ~METRIC_BIT(TOTAL_PEAK_BYTES);
        return;
    }
    for (size_t i = 0, j = 0; i < good->rank_count || j < bad->rank_count;) {
        uint64_t good_rank = i < good->rank_count ? good->ranks.items[i].rank : UNKNOWN;
        uint64_t bad_rank = j < bad->rank_count ? bad->ranks.items[j].rank : UNKNOWN;
        bool is_unequal =
            good_rank != bad_rank ||
            have_unequal_rank_totals(diff, &good->ranks.items[i], &bad->ranks.items[j]);
        if (is_unequal && diff->unequal_rank_count++ == 0)
            diff->first_unequal_rank = min_u64(good_rank, bad_rank);
        i += good_rank <= bad_rank;
        j += bad_rank <= good_rank;
    }
}

/* Returns the metrics that a run records only in part, where the lower bounds show a difference. */
static unsigned find_unequal_lower_bounds(const struct diff *diff)
{
    unsigned metrics = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        uint64_t good = summary_get_lower_bound(diff->summaries[GOOD], metric);
        uint64_t bad = summary_get_lower_bound(diff->summaries[BAD], metric);
        enum side lower_side = good < bad ? GOOD : BAD;
        bool is_lower_exact = diff->totals[lower_side][metric] != UNKNOWN;
        bool is_higher_exact = diff->totals[get_other_side(lower_side)][metric] != UNKNOWN;
        /* Two lower bounds are comparable only if both are nonzero and neither depends on the
         * interleaving. */
        if (good != bad && !is_higher_exact &&
            (is_lower_exact || (good > 0 && bad > 0 && !diff->is_interleaved)))
            metrics |= METRIC_BIT(metric);
    }
    return metrics;
}

void diff_compare_totals(struct diff *diff)
{
    copy_totals(diff);
    exclude_unequal_units(diff);
    /* With threads, the peak depends on their timing. */
    if (diff->is_interleaved)
        diff->compared_totals &= ~METRIC_BIT(TOTAL_PEAK_BYTES);
    if (!diff->is_same_runtime)
        exclude_internal_transfers(diff);
    if (diff->compared_totals)
        compare_ranks(diff);
    if (diff->has_same_units)
        diff->unequal_lower_bounds = find_unequal_lower_bounds(diff);
}
