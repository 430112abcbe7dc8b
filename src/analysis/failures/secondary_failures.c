#include "analysis/failures/secondary_failures.h"

/* Returns whether `a` is known to precede `b`. Both must be in one array that is in log order. The
 * order of different inputs says nothing about time. */
static bool is_earlier_in_input(const struct failure *a, const struct failure *b)
{
    return a < b && a->input == b->input;
}

/* Returns whether `failure` is a rank's error exit that preceded `later`, and `later` is what a
 * launcher then does to the other ranks. */
static bool is_earlier_rank_exit(const struct failure *failure, const struct failure *later)
{
    enum failure_cause later_cause = later->first_report.cause;
    return failure->first_report.cause == CAUSE_EXIT_STATUS &&
           failure->first_report.rank != UNKNOWN && is_earlier_in_input(failure, later) &&
           (later_cause == CAUSE_KILLED || later_cause == CAUSE_CANCELLED ||
            later_cause == CAUSE_TIME_LIMIT);
}

/* Returns whether the exit report `report` is a consequence of `other`. A launcher's lines and
 * those of its ranks do not arrive in order, so order counts only where either could be the
 * cause. */
static bool is_cause_of(const struct failure *other, const struct failure *report)
{
    enum failure_cause cause = report->first_report.cause;
    enum failure_cause other_cause = other->first_report.cause;
    bool is_generic = has_cause_flag(cause, CAUSE_FLAG_GENERIC);
    if (has_cause_flag(cause, CAUSE_FLAG_EXTERNAL) || other == report)
        return false;
    if (!is_launcher_cause(other_cause))
        return is_generic || cause == CAUSE_ABORT || !is_earlier_in_input(report, other);
    if (cause == CAUSE_TERMINATED)
        return true;
    if (is_unclassified_cause(other_cause)) {
        if (cause == CAUSE_EXIT_STATUS)
            return !is_earlier_in_input(report, other);
        return (cause == CAUSE_KILLED || cause == CAUSE_ABORT) &&
               is_earlier_in_input(other, report);
    }
    if (is_generic)
        return failure_cause_infos[other_cause].specificity > failure_cause_infos[cause].specificity
                   ? !is_earlier_rank_exit(report, other)
                   : is_earlier_rank_exit(other, report);
    return other_cause == cause ||
           (other < report && !has_cause_flag(other_cause, CAUSE_FLAG_GENERIC));
}

/* Returns whether any failure in `summary` is the cause of the exit report `report`. There is one
 * exit report for each cause, so calling this for all of them takes linear time. */
static bool is_secondary_report(const struct summary *summary, const struct failure *report)
{
    for (size_t i = 0; i < summary->failures.count; i++) {
        if (is_cause_of(&summary->failures.items[i], report))
            return true;
    }
    return false;
}

void remove_secondary_failures(struct summary *summary)
{
    struct failure *failures = summary->failures.items;
    size_t count = summary->failures.count;
    bool follows_runtime_error = false;
    for (size_t i = 0; i < count; i++) {
        const struct event *error = &failures[i].first_report;
        /* A program often aborts through an assertion after its runtime has reported the cause. */
        bool is_secondary = is_exit_report(error)
                                ? is_secondary_report(summary, &failures[i])
                                : error->cause == CAUSE_ABORT && follows_runtime_error;
        if (is_secondary) /* it stays in place for now, as it may be the cause of a later one */
            failures[i].count = 0;
        follows_runtime_error |= !is_launcher_cause(error->cause);
    }
    summary->failures.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (failures[i].count > 0)
            failures[summary->failures.count++] = failures[i];
    }
}
