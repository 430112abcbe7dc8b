/* rank-outlier: a rank does much more or much less than the median rank. */
#include "analysis/findings/detector.h"

/* Several outliers are reported only if at most one rank in this many is one. */
enum { MIN_RANKS_PER_OUTLIER = 4 };

/* A quantity by which ranks are compared. */
struct outlier_measure {
    enum event_kind kind;    /* for the finding's occurrence */
    unsigned metrics;        /* the set of metrics to sum */
    uint64_t min_difference; /* from the median */
};

/* In order of preference: only the first that has outliers is reported. */
static const struct outlier_measure measures[] = {
    {EVENT_LAUNCH, LAUNCH_METRICS, 8},
    {EVENT_H2D, TRANSFER_BYTE_METRICS, 4096},
};

/* Returns the sum of the totals of `rank` that `measure` selects. */
static uint64_t measure_rank(const struct rank_totals *rank, const struct outlier_measure *measure)
{
    uint64_t sum = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (measure->metrics & METRIC_BIT(metric))
            sum = add_or_unknown(sum, rank->totals[metric]);
    }
    return sum;
}

/* Returns the upper median, so that of two ranks the idle one is the outlier. */
static uint64_t compute_median(const struct summary *summary, const struct outlier_measure *measure)
{
    uint64_t *values = xcalloc(summary->rank_count, sizeof *values);
    for (size_t i = 0; i < summary->rank_count; i++)
        values[i] = measure_rank(&summary->ranks.items[i], measure);
    sort_numbers(values, summary->rank_count);
    uint64_t median = values[summary->rank_count / 2];
    free(values);
    return median;
}

static struct finding make_outlier_finding(const struct outlier_measure *measure, uint64_t rank,
                                           uint64_t value, uint64_t median, uint64_t difference)
{
    bool is_launches = measure->kind == EVENT_LAUNCH;
    /* Rank 0 often transfers more because it writes the output. */
    bool is_expected = !is_launches && rank == 0 && value > median;
    return (struct finding){
        .id = FINDING_RANK_OUTLIER,
        .is_warning = !is_expected,
        .occurrence = {.kind = measure->kind,
                       .line = UNKNOWN,
                       .log_line = UNKNOWN,
                       .count = is_launches ? difference : 0,
                       .bytes = is_launches ? 0 : difference},
        .outlier = {rank, value, median},
    };
}

/* Sets `*finding` to the rank that is farthest from the median by `measure`. Returns whether there
 * are outliers, and few enough to report. */
static bool find_outlier(const struct summary *summary, const struct outlier_measure *measure,
                         struct finding *finding)
{
    uint64_t median = compute_median(summary, measure);
    uint64_t max_difference = 0;
    uint64_t outlier_count = 0;
    for (size_t i = 0; i < summary->rank_count; i++) {
        const struct rank_totals *rank = &summary->ranks.items[i];
        uint64_t value = measure_rank(rank, measure);
        uint64_t difference = max_u64(value, median) - min_u64(value, median);
        bool is_idle = value == 0 && median > 0 && measure->kind == EVENT_LAUNCH;
        bool differs_twofold = summary->rank_count > 2 && difference >= measure->min_difference &&
                               difference > min_u64(value, median);
        if (!is_idle && !differs_twofold)
            continue;
        outlier_count++;
        if (difference > max_difference) {
            max_difference = difference;
            *finding = make_outlier_finding(measure, rank->rank, value, median, difference);
        }
    }
    finding->outlier_rank_count = outlier_count;
    return outlier_count == 1 ||
           (outlier_count > 1 && MIN_RANKS_PER_OUTLIER * outlier_count <= summary->rank_count);
}

bool can_detect_rank_outlier(const struct finding_context *context)
{
    return has_launch_total(context) && has_run_succeeded(context);
}

void detect_rank_outlier(struct finding_context *context)
{
    const struct summary *summary = context->summary;
    if (!has_run_succeeded(context) || summary->rank_count < 2)
        return;
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        struct finding finding = {0};
        if (summary_has_known_metrics(summary, measures[i].metrics) &&
            find_outlier(summary, &measures[i], &finding)) {
            add_run_finding(context, finding);
            return;
        }
    }
}
