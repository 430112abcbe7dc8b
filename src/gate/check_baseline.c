/* --baseline: a run fails if it costs more than its baseline, or shows signs of doing less work. */
#include "gate/check_result.h"
#include "gate/checks.h"
#include "messages/labels.h"
#include "model/reliability.h"
#include "offlog/diff.h"
#include "util/format_number.h"
#include "util/message.h"

/* The sides of the diff that these checks read. */
static const enum side BASELINE_SIDE = GOOD;
static const enum side RUN_SIDE = BAD;

enum { PARTS_PER_MILLION = 1000000 };

/* Returns the tolerance for `baseline_value`, capped so that their sum is below UNKNOWN. */
static uint64_t compute_tolerance(const struct gate_config *config, uint64_t baseline_value)
{
    __uint128_t tolerance = (__uint128_t)baseline_value * config->tolerance_ppm / PARTS_PER_MILLION;
    uint64_t max_tolerance = UNKNOWN - 1 - baseline_value;
    return tolerance <= max_tolerance ? (uint64_t)tolerance : max_tolerance;
}

/* Returns the highest value that passes against `baseline_value`. */
static uint64_t compute_upper_limit(const struct gate_config *config, uint64_t baseline_value)
{
    return baseline_value + compute_tolerance(config, baseline_value);
}

static const char *format_baseline_comparison(const struct gate_config *config, unsigned total,
                                              uint64_t value, uint64_t baseline_value)
{
    return format_message("%s against the baseline's %s%s", format_exact_total(total, value),
                          format_exact_total(total, baseline_value),
                          config->tolerance_ppm
                              ? format_message(", with a tolerance of %s", config->tolerance_text)
                              : "");
}

static const char *format_cost_check_name(unsigned total)
{
    return format_message("baseline %s", metric_infos[total].key);
}

/* Returns the changed sites that add to `metric`, each with the count and bytes by which the run
 * `side` exceeds the other. A site has its location in the current run, unless it was removed. */
static struct occurrence_list collect_excess_sites(const struct diff *diff, enum metric metric,
                                                   enum side side)
{
    struct occurrence_list sites = {0};
    for (size_t i = 0; i < diff->changes.count; i++) {
        const struct site_pair *pair = &diff->changes.items[i];
        const struct site *site = &pair->sites[side];
        const struct site *other = &pair->sites[get_other_side(side)];
        if (!(get_kind_metrics(site->kind) & METRIC_BIT(metric)))
            continue;
        struct occurrence excess = make_site_occurrence(&pair->sites[RUN_SIDE]);
        excess.count = site->count > other->count ? site->count - other->count : 0;
        excess.bytes = site->bytes > other->bytes ? site->bytes - other->bytes : 0;
        if (pair->change == CHANGE_REMOVED)
            excess.log_line = UNKNOWN; /* it is a line of the baseline's log */
        *VECTOR_APPEND(&sites) = excess;
    }
    return sites;
}

/* Checks that `total`, which the baseline records, has not grown beyond the tolerance. If the run
 * has only a lower bound, that bound can still exceed the limit. */
static void check_cost(struct gate_result *result, const struct diff *diff, unsigned total)
{
    const struct gate_input *input = result->input;
    const char *name = format_cost_check_name(total);
    uint64_t baseline_value = diff->totals[BASELINE_SIDE][total];
    uint64_t value = diff->totals[RUN_SIDE][total];
    uint64_t limit = compute_upper_limit(input->config, baseline_value);
    uint64_t lower_bound = summary_get_lower_bound(input->summary, total);
    bool is_bound_over_limit = value == UNKNOWN && diff->has_same_units && lower_bound > limit;
    if (is_bound_over_limit) {
        value = lower_bound;
    } else if (!diff_compares_total(diff, total)) {
        add_check_result(result, name, CHECK_STATUS_INCONCLUSIVE,
                         value == UNKNOWN
                             ? format_unknown_total(input->summary, total)
                             : "the two logs count this differently; save a baseline with the same "
                               "runtime, settings and rank labels");
        return;
    }
    struct check_result *check = add_check_result(
        result, name, value > limit ? CHECK_STATUS_FAILED : CHECK_STATUS_PASSED,
        format_message("%s%s", is_bound_over_limit ? "at least " : "",
                       format_baseline_comparison(input->config, total, value, baseline_value)));
    check->limit = limit;
    check->value = value;
    if (is_summed_total(total))
        add_largest_violation_sites(check, total, collect_excess_sites(diff, total, RUN_SIDE), "+");
    else
        add_largest_violation_sites(
            check, total, collect_contributing_sites(input->summary, total, NULL, NULL), "");
}

/* Returns the number of allocations without a free. */
static uint64_t count_live_mappings(const struct summary *summary)
{
    uint64_t allocation_count = summary->totals[METRIC_ALLOC_COUNT];
    uint64_t free_count = summary->totals[METRIC_FREE_COUNT];
    return allocation_count > free_count ? allocation_count - free_count : 0;
}

/* Checks that count_live_mappings() has not grown beyond the tolerance. This replaces the check of
 * live_bytes if interleaving prevents matching each free to its allocation. */
static void check_live_mappings(struct gate_result *result)
{
    const struct gate_input *input = result->input;
    uint64_t baseline_count = count_live_mappings(input->baseline);
    uint64_t count = count_live_mappings(input->summary);
    bool has_failed = count > compute_upper_limit(input->config, baseline_count);
    add_check_result(
        result, format_cost_check_name(TOTAL_LIVE_BYTES),
        has_failed ? CHECK_STATUS_FAILED : CHECK_STATUS_PASSED,
        format_message(
            "compared as allocations without a free, because lines interleave: %s",
            format_baseline_comparison(input->config, METRIC_ALLOC_COUNT, count, baseline_count)));
}

/* Returns whether the baseline has a nonzero lower bound on `total`, and the run is above it by
 * more than the tolerance. */
static bool is_over_baseline_bound(const struct gate_input *input, unsigned total)
{
    uint64_t bound = is_summed_total(total) ? summary_get_lower_bound(input->baseline, total) : 0;
    return bound > 0 && summary_get_lower_bound(input->summary, total) >
                            compute_upper_limit(input->config, bound);
}

/* Checks each total that is a cost, and lists those that the baseline does not record. */
static void check_costs(struct gate_result *result, const struct diff *diff)
{
    const struct gate_input *input = result->input;
    bool compares_live_mappings =
        diff->is_interleaved &&
        (diff->compared_totals & ALLOCATION_METRICS) == ALLOCATION_METRICS &&
        !diff_compares_total(diff, TOTAL_LIVE_BYTES);
    const char *unrecorded_keys = NULL;
    for (unsigned total = 0; total < TOTAL_COUNT; total++) {
        /* Frees are not a cost, and the peak of an interleaved log depends on timing. */
        if (total == METRIC_FREE_COUNT || (total == TOTAL_PEAK_BYTES && diff->is_interleaved))
            continue;
        if (total == TOTAL_LIVE_BYTES && compares_live_mappings)
            check_live_mappings(result);
        else if (diff->totals[BASELINE_SIDE][total] != UNKNOWN)
            check_cost(result, diff, total);
        else if (is_over_baseline_bound(input, total))
            add_check_result(
                result, format_cost_check_name(total), CHECK_STATUS_INCONCLUSIVE,
                format_message("the run exceeds the baseline's lower bound; in the baseline, %s",
                               format_unknown_total(input->baseline, total)));
        else
            unrecorded_keys = join_messages(unrecorded_keys, ", ", metric_infos[total].key);
    }
    if (unrecorded_keys)
        add_check_result(result, "baseline",
                         input->baseline->known_metrics ? CHECK_STATUS_PASSED
                                                        : CHECK_STATUS_INCONCLUSIVE,
                         format_message("not compared, as the baseline does not record them: %s",
                                        unrecorded_keys));
    if (diff->is_interleaved)
        add_check_result(result, format_cost_check_name(TOTAL_PEAK_BYTES), CHECK_STATUS_PASSED,
                         "not compared, as threads or unlabeled ranks interleave");
}

static void check_removed_kernels(struct gate_result *result, const struct diff *diff)
{
    struct occurrence_list kernels = {0};
    for (size_t i = 0; i < diff->changes.count; i++) {
        const struct site_pair *pair = &diff->changes.items[i];
        if (pair->change != CHANGE_REMOVED || pair->sites[BASELINE_SIDE].kind != EVENT_LAUNCH)
            continue;
        struct occurrence kernel = make_site_occurrence(&pair->sites[BASELINE_SIDE]);
        kernel.log_line = UNKNOWN; /* it is a line of the baseline's log */
        *VECTOR_APPEND(&kernels) = kernel;
    }
    const char *violation = NULL;
    if (kernels.count > 0)
        violation = format_message("%s of the baseline did not run",
                                   format_count_noun(kernels.count, "kernel"));
    struct check_result *check =
        add_default_check(result, CHECK_KERNEL_REMOVED, CHECK_STATUS_FAILED, violation);
    add_largest_violation_sites(check, METRIC_LAUNCHES, kernels, "-");
}

/* Checks that the launch count has not fallen below the baseline's by more than the tolerance. */
static void check_launch_count(struct gate_result *result, const struct diff *diff)
{
    const struct gate_config *config = result->input->config;
    uint64_t baseline_count = summary_get_lower_bound(result->input->baseline, METRIC_LAUNCHES);
    uint64_t count = diff->totals[RUN_SIDE][METRIC_LAUNCHES];
    uint64_t tolerance = compute_tolerance(config, baseline_count);
    uint64_t limit = baseline_count > tolerance ? baseline_count - tolerance : 0;
    struct check_result *check = add_default_check(
        result, CHECK_FEWER_LAUNCHES, CHECK_STATUS_FAILED,
        count < limit ? format_baseline_comparison(config, METRIC_LAUNCHES, count, baseline_count)
                      : NULL);
    check->limit = limit;
    check->value = count;
    add_largest_violation_sites(check, METRIC_LAUNCHES,
                                collect_excess_sites(diff, METRIC_LAUNCHES, BASELINE_SIDE), "-");
}

/* Checks that each rank launches a kernel, unless it launched none in the baseline either. */
static void check_idle_ranks(struct gate_result *result)
{
    const struct summary *summary = result->input->summary;
    const struct summary *baseline = result->input->baseline;
    VECTOR(uint64_t) idle_ranks = {0};
    for (size_t i = 0, j = 0; i < summary->rank_count; i++) {
        const struct rank_totals *rank = &summary->ranks.items[i];
        while (j < baseline->rank_count && baseline->ranks.items[j].rank < rank->rank)
            j++;
        bool was_idle = j < baseline->rank_count && baseline->ranks.items[j].rank == rank->rank &&
                        baseline->ranks.items[j].totals[METRIC_LAUNCHES] == 0;
        if (rank->totals[METRIC_LAUNCHES] == 0 && !was_idle)
            *VECTOR_APPEND(&idle_ranks) = rank->rank;
    }
    const char *violation = NULL;
    if (idle_ranks.count > 0)
        violation = format_message("no launches on rank%s %s", get_plural_suffix(idle_ranks.count),
                                   format_rank_list(idle_ranks.items, idle_ranks.count));
    add_default_check(result, CHECK_IDLE_RANK, CHECK_STATUS_FAILED, violation);
    VECTOR_RELEASE(&idle_ranks);
}

/* Checks that the run has at least as many ranks as the baseline. */
static void check_rank_count(struct gate_result *result, const struct diff *diff)
{
    uint64_t baseline_count = result->input->baseline->rank_count;
    uint64_t count = result->input->summary->rank_count;
    bool is_unlabeled = diff_has_exclusion(diff, EXCLUDE_RANKS);
    const char *violation = NULL;
    if (count < baseline_count && is_unlabeled)
        violation = "the baseline has rank labels and this log has none; label the ranks";
    else if (count < baseline_count)
        violation = format_message("%s against the baseline's %s", format_count_noun(count, "rank"),
                                   format_count(baseline_count).text);
    struct check_result *check = add_default_check(
        result, CHECK_FEWER_RANKS, is_unlabeled ? CHECK_STATUS_INCONCLUSIVE : CHECK_STATUS_FAILED,
        violation);
    check->limit = baseline_count;
    check->value = count;
}

/* Returns whether only scalars and descriptors remain of the operations of `kind`: for example, a
 * reduction variable is still transferred to the host, but the result array no longer is. */
static bool has_lost_all_arrays(const struct diff *diff, enum event_kind kind)
{
    enum metric metric = get_count_metric(kind);
    return diff_compares_count(diff, kind) && diff_compares_bytes(diff, kind) &&
           diff->totals[RUN_SIDE][metric] < diff->totals[BASELINE_SIDE][metric] &&
           summary_has_array_operations(diff->summaries[BASELINE_SIDE], kind) &&
           !summary_has_array_operations(diff->summaries[RUN_SIDE], kind);
}

/* Returns the names of the metrics of `kind` that fell to 0, or NULL if there are none. */
static const char *format_zeroed_metrics(const struct diff *diff, enum event_kind kind)
{
    const char *names = NULL;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (get_kind_metrics(kind) & METRIC_BIT(metric) &&
            summary_get_total(diff->summaries[RUN_SIDE], metric) == 0 &&
            summary_get_lower_bound(diff->summaries[BASELINE_SIDE], metric) > 0)
            names = join_messages(names, ", ", metric_infos[metric].key);
    }
    if (!names && has_lost_all_arrays(diff, kind))
        return format_message("%s of arrays", metric_infos[get_count_metric(kind)].key);
    return names;
}

/* Checks that no kind of data operation has disappeared. Launches have their own checks, and a
 * live_bytes of 0 is a fixed leak. */
static void check_zero_totals(struct gate_result *result, const struct diff *diff)
{
    const char *names = NULL;
    enum metric first_metric = METRIC_NONE;
    for (enum event_kind kind = 0; kind < COUNTED_KIND_COUNT; kind++) {
        const char *kind_names = is_data_kind(kind) ? format_zeroed_metrics(diff, kind) : NULL;
        if (!kind_names)
            continue;
        if (!names)
            first_metric = get_count_metric(kind);
        names = join_messages(names, ", ", kind_names);
    }
    if (!names) {
        add_default_check(result, CHECK_ZERO_TOTAL, CHECK_STATUS_FAILED, NULL);
        return;
    }
    struct check_result *check = add_default_check(
        result, CHECK_ZERO_TOTAL, CHECK_STATUS_FAILED,
        format_message(
            "%s fell to 0; if that is intended, give --allow zero-total or save a new baseline",
            names));
    add_largest_violation_sites(check, first_metric,
                                collect_excess_sites(diff, first_metric, BASELINE_SIDE), "-");
}

/* Runs the default checks that detect a run that is cheaper only because it does less work. */
static void check_missing_work(struct gate_result *result, const struct diff *diff)
{
    const struct gate_input *input = result->input;
    if (diff_compares_total(diff, METRIC_LAUNCHES)) {
        check_removed_kernels(result, diff);
        check_launch_count(result, diff);
        check_idle_ranks(result);
    } else if (input->summary->known_metrics & LAUNCH_METRICS &&
               input->baseline->totals[METRIC_LAUNCHES] > 0) {
        check_launch_count(result, diff); /* against the baseline's lower bound */
    }
    check_rank_count(result, diff);
    check_zero_totals(result, diff);
}

void check_against_baseline(struct gate_result *result)
{
    const struct summary *summaries[SIDE_COUNT];
    summaries[BASELINE_SIDE] = result->input->baseline;
    summaries[RUN_SIDE] = result->input->summary;
    const char *unequal_filter = find_unequal_filter(summaries);
    if (unequal_filter) {
        add_check_result(result, "baseline", CHECK_STATUS_INCONCLUSIVE,
                         format_message("the baseline was saved with another --%s; give the same "
                                        "value, or save it again",
                                        unequal_filter));
        return;
    }
    struct diff diff = compute_diff(summaries, NULL, 0);
    check_costs(result, &diff);
    check_missing_work(result, &diff);
    diff_release(&diff);
}
