/* --max and --min. If the log gives only a lower bound of a value, that bound can exceed a maximum
 * or reach a minimum; in every other case the check is inconclusive. */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/steps/step_min_max.h"
#include "gate/check_result.h"
#include "gate/checks.h"
#include "messages/labels.h"
#include "messages/unknown_reasons.h"
#include "model/reliability.h"
#include "util/alloc.h"
#include "util/message.h"

/* What a log shows of the value that a threshold limits. */
struct measurement {
    uint64_t lower_bound;            /* the exact value if `inconclusive_reason` is NULL */
    const char *inconclusive_reason; /* why the value may be higher, or NULL */
    const char *suffix;              /* follows the value in the message, such as " in step 3" */
};

static const char MISSING_NAMES_MESSAGE[] =
    "the log does not name every kernel or variable that may match; build with -g, or enable more "
    "detailed logging";

/* Returns the status of `threshold` for `measurement`. */
static enum check_status evaluate_threshold(const struct threshold *threshold,
                                            struct measurement measurement)
{
    bool is_exact = !measurement.inconclusive_reason;
    if (threshold->is_max) {
        if (measurement.lower_bound > threshold->limit)
            return CHECK_STATUS_FAILED;
        return is_exact ? CHECK_STATUS_PASSED : CHECK_STATUS_INCONCLUSIVE;
    }
    /* An entirely unknown value does not pass, even with a minimum of 0. */
    if (measurement.lower_bound >= threshold->limit && (is_exact || measurement.lower_bound > 0))
        return CHECK_STATUS_PASSED;
    return is_exact ? CHECK_STATUS_FAILED : CHECK_STATUS_INCONCLUSIVE;
}

static const char *format_comparison(const struct threshold *threshold,
                                     struct measurement measurement, bool has_passed)
{
    const char *relation = has_passed ? "not under" : "under";
    if (threshold->is_max)
        relation = has_passed ? "within" : "over";
    return format_message(
        "%s%s%s, %s the limit of %s", measurement.inconclusive_reason ? "at least " : "",
        format_exact_total(threshold->total, measurement.lower_bound), measurement.suffix, relation,
        format_exact_total(threshold->total, threshold->limit));
}

static struct check_result *add_threshold_result(struct gate_result *result,
                                                 const struct threshold *threshold,
                                                 struct measurement measurement)
{
    const char *name =
        format_message("%s %s", threshold->is_max ? "max" : "min", threshold->expression);
    enum check_status status = evaluate_threshold(threshold, measurement);
    struct check_result *check =
        add_check_result(result, name, status, measurement.inconclusive_reason);
    check->limit = threshold->limit;
    if (status != CHECK_STATUS_INCONCLUSIVE) {
        check->message = format_comparison(threshold, measurement, status == CHECK_STATUS_PASSED);
        check->value = measurement.lower_bound;
    }
    return check;
}

/* Returns why the value for `threshold` is only a lower bound, or NULL if it is exact.
 * `partial_reason` is why the caller could not count some operations, or NULL. */
static const char *find_inconclusive_reason(const struct gate_input *input,
                                            const struct threshold *threshold,
                                            const char *partial_reason)
{
    if (summary_get_total(input->summary, threshold->total) == UNKNOWN)
        return format_unknown_total(input->summary, threshold->total);
    if (partial_reason)
        return partial_reason;

    /* A pattern that matches no name is probably misspelled. A variable that is never transferred
     * to the device still matches, by its allocation or its transfer to the host. */
    enum filter_kind kind = get_name_filter_kind(threshold);
    if (!threshold->name_filter || gate_config_allows(input->config, CHECK_UNMATCHED_RULE) ||
        summary_has_matching_name(input->summary, threshold->name_filter, kind))
        return NULL;
    return format_message("no %s anywhere in the run matches '%s'; offlog summarize lists the "
                          "names, and --allow unmatched-rule counts it as 0",
                          get_filter_name(kind),
                          filter_get_expression(threshold->name_filter, kind));
}

/* Returns a lower bound on what `sites` add to `total`. */
static uint64_t sum_contributions(const struct summary *summary,
                                  const struct occurrence_list *sites, unsigned total)
{
    /* A rounded value may be above the true one. */
    if (summary->rounded_metrics & METRIC_BIT(total))
        return 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < sites->count; i++) {
        const struct occurrence *site = &sites->items[i];
        sum = add_ignoring_unknown(sum, is_byte_total(total) ? site->bytes : site->count);
    }
    return sum == UNKNOWN ? 0 : sum;
}

/* Checks a `threshold` on the whole run. */
static void check_run_threshold(struct gate_result *result, const struct threshold *threshold)
{
    const struct summary *summary = result->input->summary;
    unsigned total = threshold->total;
    bool has_unnamed_sites = false;
    struct occurrence_list sites =
        collect_contributing_sites(summary, total, threshold->name_filter, &has_unnamed_sites);
    struct measurement measurement = {
        .lower_bound = threshold->name_filter ? sum_contributions(summary, &sites, total)
                                              : summary_get_lower_bound(summary, total),
        .inconclusive_reason = find_inconclusive_reason(
            result->input, threshold, has_unnamed_sites ? MISSING_NAMES_MESSAGE : NULL),
        .suffix = threshold->name_filter && sites.count == 0 ? " (no operation matches)" : "",
    };
    add_largest_violation_sites(add_threshold_result(result, threshold, measurement), total, sites,
                                "");
}

/* Checks a per-step `threshold` on the step that is closest to violating it. `step_error` is why
 * the steps could not be measured on every rank, or NULL. */
static void check_step_threshold(struct gate_result *result, const struct threshold *threshold,
                                 const struct step_min_max *min_max, const char *step_error)
{
    const struct gate_input *input = result->input;
    const struct step_value *worst = threshold->is_max ? &min_max->max : &min_max->min;
    struct measurement measurement = {
        /* For a minimum, a rank without steps may be the one that is below it. */
        .lower_bound = step_error && !threshold->is_max ? 0 : worst->value,
        .suffix = format_message(" in step %" PRIu64 "%s", worst->step,
                                 format_rank_suffix(input->summary, worst->rank, worst->input)),
    };
    if (step_error || worst->step == 0) {
        measurement.inconclusive_reason = step_error ? step_error : "no step was found";
    } else {
        const char *partial_reason = threshold->name_filter
                                         ? MISSING_NAMES_MESSAGE
                                         : "the log does not give the order of all operations";
        measurement.inconclusive_reason =
            find_inconclusive_reason(input, threshold, min_max->is_partial ? partial_reason : NULL);
    }
    struct check_result *check = add_threshold_result(result, threshold, measurement);
    if (check->status == CHECK_STATUS_FAILED)
        add_largest_violation_sites(check, threshold->total,
                                    collect_step_sites(input->operation_log, min_max, worst), "");
}

/* Fills one item of `min_maxes` for each per-step threshold, in one pass over the operation log.
 * Returns why the steps could not be measured on every rank, or NULL. */
static const char *measure_steps(const struct gate_input *input, struct step_min_max *min_maxes)
{
    size_t count = 0;
    for (size_t i = 0; i < input->config->thresholds.count; i++) {
        const struct threshold *threshold = &input->config->thresholds.items[i];
        if (threshold->is_per_step)
            min_maxes[count++] = (struct step_min_max){threshold->total, threshold->name_filter};
    }
    if (count == 0)
        return NULL;
    const char *unmarked_reason = explain_unmarked_steps(input->summary);
    if (unmarked_reason)
        return unmarked_reason;
    if (summary_has_unreliable_steps(input->summary))
        return UNRELIABLE_STEPS_MESSAGE;
    struct step_value rank_without_steps;
    if (compute_step_min_max(input->operation_log, input->summary, input->last_step, min_maxes,
                             count, &rank_without_steps))
        return NULL;
    return format_message(
        "--step marks no step%s; name a kernel that every rank runs, or select ranks with --rank",
        format_rank_suffix(input->summary, rank_without_steps.rank, rank_without_steps.input));
}

void check_thresholds(struct gate_result *result)
{
    const struct gate_config *config = result->input->config;
    struct step_min_max *min_maxes = xcalloc(config->thresholds.count, sizeof *min_maxes);
    const char *step_error = measure_steps(result->input, min_maxes);
    const struct step_min_max *next_min_max = min_maxes;
    for (size_t i = 0; i < config->thresholds.count; i++) {
        const struct threshold *threshold = &config->thresholds.items[i];
        if (threshold->is_per_step)
            check_step_threshold(result, threshold, next_min_max++, step_error);
        else
            check_run_threshold(result, threshold);
    }
    free(min_maxes);
}
