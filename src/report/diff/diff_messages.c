/* Selects the most important difference between two runs for the verdict, and formats it. */
#include "report/diff/diff_messages.h"

#include <inttypes.h>
#include <math.h>

#include "messages/labels.h"
#include "model/reliability.h"
#include "report/diff/exclusion_messages.h"
#include "util/format_number.h"
#include "util/message.h"

const char *const side_keys[SIDE_COUNT] = {[GOOD] = "good", [BAD] = "bad"};

static const char *format_queue(const struct diff_operation *operation)
{
    if (operation->queue != UNKNOWN)
        return format_message("queue %" PRIu64, operation->queue);
    return operation->is_async ? "the automatic queue" : "no queue";
}

const char *format_diff_operation(const struct diff_operation *operation, enum divergence_kind kind)
{
    const struct occurrence *occurrence = &operation->occurrence;
    const char *details = NULL;
    if (operation->grid != UNKNOWN && operation->block != UNKNOWN)
        details =
            format_message("grid %" PRIu64 ", block %" PRIu64, operation->grid, operation->block);
    else if (occurrence->bytes != UNKNOWN && occurrence->kind != EVENT_FREE)
        details = format_count_noun(occurrence->bytes, "byte");
    if (operation->queue != UNKNOWN || kind == DIVERGENCE_QUEUE)
        details = join_messages(details, ", ", format_queue(operation));
    if (operation->device != UNKNOWN && kind == DIVERGENCE_DEVICE)
        details =
            join_messages(details, ", ", format_message("device %" PRIu64, operation->device));
    const char *label = format_operation_label(occurrence);
    return details ? format_message("%s (%s)", label, details) : label;
}

double compute_average_per_step(const struct summary *summary, enum metric metric)
{
    const struct time_loop *loop = &summary->loop;
    bool is_known = loop->step_count != UNKNOWN &&
                    loop->known_metrics & summary->known_metrics & METRIC_BIT(metric);
    return is_known ? (double)loop->loop.values[metric] / (double)loop->step_count : NAN;
}

bool diff_has_unequal_step_counts(const struct diff *diff)
{
    uint64_t good = diff->summaries[GOOD]->loop.step_count;
    uint64_t bad = diff->summaries[BAD]->loop.step_count;
    return diff->compares_steps && good != bad && good != UNKNOWN && bad != UNKNOWN;
}

/* Returns the text that follows "SAME: ". */
static const char *format_equal_runs(const struct diff *diff)
{
    const char *text =
        diff->compares_order ? "the same operations in the same order" : "the same operations";
    if (diff->changes.count > 0)
        text = format_message("%s; %s moved", text, format_count_noun(diff->changes.count, "site"));
    if (diff->summaries[BAD]->failures.count > 0)
        text = format_message("%s; both runs failed", text);
    struct exclusion_message_list exclusions = collect_exclusion_messages(diff);
    for (size_t i = 0; i < exclusions.count; i++)
        text = join_messages(text, i == 0 ? "; not compared: " : ", ",
                             format_exclusion_label(&exclusions.items[i]));
    VECTOR_RELEASE(&exclusions);
    return text;
}

/* Describes the most important failure, runtime error or finding that only one run has. Returns
 * NULL if there is none that makes the runs different. */
static const char *format_unmatched_item(const struct diff *diff)
{
    static const enum side sides[SIDE_COUNT] = {BAD, GOOD};
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        const struct index_list *indices = &diff->unmatched_failures[sides[i]];
        if (indices->count == 0)
            continue;
        const struct failure *failure =
            &diff->summaries[sides[i]]->failures.items[indices->items[0]];
        return format_message("only the %s run failed with %s", side_keys[sides[i]],
                              get_cause_key(failure->first_report.cause));
    }
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        unsigned other_notes = diff->summaries[get_other_side(sides[i])]->note_flags;
        if (diff->summaries[sides[i]]->note_flags & ~other_notes & NOTE_NONFATAL_ERROR)
            return format_message("only the %s run has a nonfatal runtime error",
                                  side_keys[sides[i]]);
    }
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        const struct finding *finding = diff_find_decisive_finding(diff, sides[i]);
        if (finding)
            return format_message("only the %s run has %s", side_keys[sides[i]],
                                  finding_infos[finding->id].key);
    }
    return NULL;
}

/* Returns whether the run `side` is a prefix of the other: it has ended at every divergence. */
static bool is_prefix_run(const struct diff *diff, enum side side)
{
    for (size_t i = 0; i < diff->divergences.count; i++) {
        if (!is_end_of_sequence(&diff->divergences.items[i].operations[side]))
            return false;
    }
    return diff->divergences.count > 0;
}

/* Returns "10 against 12 steps", and whether that explains every change. */
static const char *format_step_counts(const struct diff *diff)
{
    bool is_all_proportional = true;
    for (size_t i = 0; i < diff->changes.count; i++) {
        const struct site_pair *pair = &diff->changes.items[i];
        is_all_proportional &= pair->is_proportional || pair->change == CHANGE_MOVED;
    }
    return format_message("%s against %s%s",
                          format_count(diff->summaries[GOOD]->loop.step_count).text,
                          format_count_noun(diff->summaries[BAD]->loop.step_count, "step"),
                          is_all_proportional ? ", which are otherwise alike" : "");
}

/* Describes the largest site difference that the step counts do not explain, or returns NULL. */
static const char *format_largest_change(const struct diff *diff)
{
    size_t change_count = 0;
    const struct site_pair *largest = NULL;
    for (size_t i = 0; i < diff->changes.count; i++) {
        const struct site_pair *pair = &diff->changes.items[i];
        if (change_class_infos[pair->change].is_difference && !pair->is_proportional &&
            change_count++ == 0)
            largest = pair;
    }
    if (!largest)
        return NULL;

    const struct change_class_info *change = &change_class_infos[largest->change];
    const char *predicate =
        change->is_one_sided ? format_message("is %s", change->key) : change->key;
    struct occurrence site = make_site_occurrence(&largest->sites[BAD]);
    if (largest->changed_sections[GOOD]) {
        site.name = largest->changed_sections[GOOD];
        predicate = format_message("changed to %s", largest->changed_sections[BAD]);
    }
    const char *text = format_message("the %s %s", format_operation_label(&site), predicate);
    if (change_count == 1)
        return text;
    return format_message("%s, the largest of %s", text, format_count_noun(change_count, "change"));
}

static const char *format_unequal_total(const struct diff *diff, unsigned total)
{
    return format_message("%s is %s against %s", metric_infos[total].key,
                          format_count(diff->totals[GOOD][total]).text,
                          format_count(diff->totals[BAD][total]).text);
}

/* Returns whether the runs have the same operations, and differ in their order, devices or queues.
 * The peak and the detected steps may differ too, because they follow from the order. */
static bool has_only_sequence_difference(const struct diff *diff)
{
    for (unsigned total = 0; total < TOTAL_COUNT; total++) {
        if (total != TOTAL_PEAK_BYTES && diff_has_unequal_total(diff, total))
            return false;
    }
    return diff->divergences.count > 0 && diff->unequal_rank_count == 0 &&
           !diff_has_site_difference(diff);
}

/* Describes the first divergence of a diff for which has_only_sequence_difference() is true. */
static const char *format_sequence_difference(const struct diff *diff)
{
    const struct divergence *divergence = &diff->divergences.items[0];
    const struct diff_operation *good = &divergence->operations[GOOD];
    const struct diff_operation *bad = &divergence->operations[BAD];
    if (divergence->kind == DIVERGENCE_QUEUE)
        return format_message("the %s uses %s instead of %s",
                              format_operation_label(&bad->occurrence), format_queue(bad),
                              format_queue(good));
    const char *text = "the same totals, but another order of operations";
    if (divergence->kind == DIVERGENCE_DEVICE)
        text = format_message("the %s uses device %" PRIu64 " instead of device %" PRIu64,
                              format_operation_label(&bad->occurrence), bad->device, good->device);
    else if (diff_has_unequal_total(diff, TOTAL_PEAK_BYTES))
        text = format_message("the same operations in another order, so %s",
                              format_unequal_total(diff, TOTAL_PEAK_BYTES));
    if (summary_has_unlabeled_rank(diff->summaries[GOOD]) ||
        summary_has_unlabeled_rank(diff->summaries[BAD]))
        return format_message("%s; unlabeled ranks are a possible cause", text);
    return text;
}

/* Describes the most general difference in the operations of the runs, or returns NULL. */
static const char *format_operation_difference(const struct diff *diff)
{
    uint64_t good_rank_count = diff->summaries[GOOD]->rank_count;
    uint64_t bad_rank_count = diff->summaries[BAD]->rank_count;
    if (diff->unequal_rank_count > 0 && good_rank_count != bad_rank_count)
        return format_message("%s against %s", format_count(good_rank_count).text,
                              format_count_noun(bad_rank_count, "rank"));
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        if (is_prefix_run(diff, side))
            return format_message("the %s run is a prefix of the %s one", side_keys[side],
                                  side_keys[get_other_side(side)]);
    }
    if (has_only_sequence_difference(diff))
        return format_sequence_difference(diff);
    const char *largest_change = format_largest_change(diff);
    if (diff_has_unequal_step_counts(diff))
        return join_messages(format_step_counts(diff), "; ", largest_change);
    if (largest_change)
        return largest_change;
    for (unsigned total = 0; total < TOTAL_COUNT; total++) {
        if (diff_has_unequal_total(diff, total))
            return format_unequal_total(diff, total);
    }
    return diff->unequal_rank_count > 0 ? "the same totals, distributed differently among the ranks"
                                        : NULL;
}

/* Names the filters that match nothing in either run, or else those of one run. */
static const char *format_unmatched_filter_reason(const struct diff *diff)
{
    const unsigned *unmatched = diff->unmatched_filters;
    unsigned unmatched_in_both = unmatched[GOOD] & unmatched[BAD];
    enum side side = unmatched[GOOD] ? GOOD : BAD;
    unsigned filters = unmatched_in_both ? unmatched_in_both : unmatched[side];
    return format_message("%s in %s run; correct it, or give --allow unmatched-filter",
                          format_unmatched_filters(diff->summaries[side], filters),
                          unmatched_in_both ? "either" : format_message("the %s", side_keys[side]));
}

/* Describes the first metric in `diff->unequal_lower_bounds`. */
static const char *format_unequal_lower_bounds(const struct diff *diff)
{
    unsigned metric = (unsigned)__builtin_ctz(diff->unequal_lower_bounds);
    const char *values[SIDE_COUNT];
    for (enum side side = GOOD; side < SIDE_COUNT; side++)
        values[side] = format_message(
            "%s%s", diff->totals[side][metric] == UNKNOWN ? "at least " : "",
            format_count(summary_get_lower_bound(diff->summaries[side], metric)).text);
    return format_message("%s is recorded only in part, and is %s against %s",
                          metric_infos[metric].key, values[GOOD], values[BAD]);
}

/* Returns the text that follows "NOT COMPARABLE: ", or NULL if the runs are comparable. */
static const char *format_incomparable_reason(const struct diff *diff)
{
    switch (diff->incomparable_reason) {
    case INCOMPARABLE_NONE:
        break;
    case INCOMPARABLE_UNMATCHED_FILTER:
        return format_unmatched_filter_reason(diff);
    case INCOMPARABLE_UNRELIABLE_STEPS:
        return UNRELIABLE_STEPS_MESSAGE;
    case INCOMPARABLE_UNRECOGNIZED_LINES:
        return "unrecognized or overlong lines may differ between the runs; offlog summarize shows "
               "them, and --allow unrecognized-lines ignores them";
    case INCOMPARABLE_TRUNCATED_LINE:
        return "a log ends with a truncated line; give the complete log, or --allow cut-line";
    case INCOMPARABLE_UNEQUAL_LOWER_BOUNDS:
        return format_unequal_lower_bounds(diff);
    case INCOMPARABLE_NO_COMMON_METRICS:
        return "the two logs record nothing in common";
    }
    return NULL;
}

const char *format_diff_verdict(const struct diff *diff)
{
    const char *explanation;
    if (diff->result == DIFF_SAME)
        explanation = format_equal_runs(diff);
    else if (diff->result == DIFF_DIFFERENT)
        explanation =
            join_messages(format_unmatched_item(diff), "; ", format_operation_difference(diff));
    else
        explanation = format_incomparable_reason(diff);
    return format_message("%s: %s", diff_result_infos[diff->result].verdict,
                          explanation ? explanation : "");
}
