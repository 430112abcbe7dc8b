/* Runs the stages of a diff and derives its result. */
#include "offlog/diff.h"

#include "diff/stages.h"
#include "model/reliability.h"
#include "model/runtime_info.h"

const char *const diff_allowance_keys[DIFF_ALLOWANCE_COUNT] = {
    [DIFF_ALLOW_UNMATCHED_FILTER] = "unmatched-filter",
    [DIFF_ALLOW_UNRECOGNIZED_LINES] = "unrecognized-lines",
    [DIFF_ALLOW_TRUNCATED_LINE] = "cut-line",
    [DIFF_ALLOW_DEVICE_NUMBERS] = "device-numbers",
};

const struct diff_result_info diff_result_infos[DIFF_RESULT_COUNT] = {
    [DIFF_SAME] = {"same", "SAME", EXIT_OK},
    [DIFF_DIFFERENT] = {"different", "DIFFERENT", EXIT_CHECK_FAILED},
    [DIFF_NOT_COMPARABLE] = {"not-comparable", "NOT COMPARABLE", EXIT_ERROR},
};

const struct change_class_info change_class_infos[CHANGE_CLASS_COUNT] = {
    [CHANGE_NONE] = {NULL},
    [CHANGE_MOVED] = {"moved"},
    [CHANGE_MODIFIED] = {"changed", .is_difference = true},
    [CHANGE_ADDED] = {"new", .is_difference = true, .is_one_sided = true},
    [CHANGE_REMOVED] = {"gone", .is_difference = true, .is_one_sided = true},
};

const char *find_unequal_filter(const struct summary *const summaries[SIDE_COUNT])
{
    for (enum filter_kind kind = 0; kind < COUNT_OF(summaries[GOOD]->filter_expressions); kind++) {
        const char *good = summaries[GOOD]->filter_expressions[kind];
        const char *bad = summaries[BAD]->filter_expressions[kind];
        /* An open range of steps ends where each run does, so only its start is compared. */
        size_t length = good && kind == FILTER_STEPS ? strcspn(good, ":") + 1 : PTRDIFF_MAX;
        if (good && bad ? strncmp(good, bad, length) != 0 : good != bad)
            return get_filter_name(kind);
    }
    return NULL;
}

/* Returns whether the same runtimes are the primary sources of both summaries. */
static bool have_same_runtimes(const struct summary *good, const struct summary *bad)
{
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (good->coverage[runtime].is_primary_source != bad->coverage[runtime].is_primary_source)
            return false;
    }
    return true;
}

/* Returns whether some kernel comes from a row of a timing table, which gets its function from an
 * earlier line. A saved summary has no event flags, so there the row is recognized by its time. */
static bool has_timing_table_kernels(const struct summary *summary)
{
    for (size_t i = 0; i < summary->kernels.count; i++) {
        const struct site *kernel = &summary->kernels.items[i];
        if (!kernel->name &&
            (kernel->flags & EVENT_FLAG_UNORDERED || kernel->time_ns[TIME_DEVICE] != UNKNOWN ||
             kernel->time_ns[TIME_HOST] != UNKNOWN))
            return true;
    }
    return false;
}

/* Returns whether some runtime logs grids and registers on lines that do not name the kernel. */
static bool has_separate_geometry_lines(const struct summary *summary)
{
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (summary->coverage[runtime].is_present &&
            runtime_infos[runtime]->interleaving_mixes_geometry)
            return true;
    }
    return false;
}

static bool has_unparsed_lines(const struct summary *summary)
{
    return summary_has_unrecognized_lines(summary) || summary->note_flags & NOTE_TRUNCATED_LINE;
}

/* Sets the members of `diff` that depend only on its summaries, such as `is_interleaved`. */
static void set_log_properties(struct diff *diff)
{
    const struct summary *good = diff->summaries[GOOD];
    const struct summary *bad = diff->summaries[BAD];
    diff->is_same_runtime = have_same_runtimes(good, bad);
    diff->is_interleaved = summary_is_interleaved(good) || summary_is_interleaved(bad);
    diff->has_interleaved_table =
        diff->is_interleaved && (has_timing_table_kernels(good) || has_timing_table_kernels(bad));
    /* Each compiler chooses its own geometry, and interleaving can give it to the wrong kernel. */
    diff->compares_geometry = diff->is_same_runtime && !diff->has_interleaved_table &&
                              !(diff->is_interleaved && has_separate_geometry_lines(good));
    diff->compares_steps =
        !summary_has_unreliable_order(good) && !summary_has_unreliable_order(bad);
    diff->unmatched_filters[GOOD] = summary_find_unmatched_filters(good);
    diff->unmatched_filters[BAD] = summary_find_unmatched_filters(bad);
    if (diff->is_interleaved)
        diff_add_exclusion(diff, EXCLUDE_INTERLEAVED_DETAILS);
    if (has_unparsed_lines(good) || has_unparsed_lines(bad))
        diff_add_exclusion(diff, EXCLUDE_UNPARSED_LINES);
}

const struct finding *diff_find_decisive_finding(const struct diff *diff, enum side side)
{
    const struct index_list *indices = &diff->unmatched_findings[side];
    for (size_t i = 0; i < indices->count; i++) {
        const struct finding *finding = &diff->summaries[side]->findings.items[indices->items[i]];
        if (has_finding_flag(finding->id, FINDING_FLAG_CHANGES_RESULT))
            return finding;
    }
    return NULL;
}

bool diff_has_site_difference(const struct diff *diff)
{
    for (size_t i = 0; i < diff->changes.count; i++) {
        if (change_class_infos[diff->changes.items[i].change].is_difference)
            return true;
    }
    return false;
}

/* Returns whether any stage has found something that makes the runs different. */
static bool has_difference(const struct diff *diff)
{
    for (unsigned total = 0; total < TOTAL_COUNT; total++) {
        if (diff_has_unequal_total(diff, total))
            return true;
    }
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        if (diff->unmatched_failures[side].count > 0 || diff_find_decisive_finding(diff, side))
            return true;
    }
    unsigned unequal_notes = diff->summaries[GOOD]->note_flags ^ diff->summaries[BAD]->note_flags;
    return unequal_notes & NOTE_NONFATAL_ERROR || diff_has_site_difference(diff) ||
           diff->unequal_rank_count > 0 || diff->divergences.count > 0;
}

/* Returns why `diff->differs` cannot be trusted as the result, or INCOMPARABLE_NONE. */
static enum incomparable_reason find_incomparable_reason(const struct diff *diff)
{
    const struct summary *good = diff->summaries[GOOD];
    const struct summary *bad = diff->summaries[BAD];
    const unsigned *unmatched = diff->unmatched_filters;
    /* If the runs differ, a filter that matches in one run only may be showing that difference. */
    if (!has_allowance(diff->allowances, DIFF_ALLOW_UNMATCHED_FILTER) &&
        (diff->differs ? unmatched[GOOD] & unmatched[BAD] : unmatched[GOOD] | unmatched[BAD]))
        return INCOMPARABLE_UNMATCHED_FILTER;
    if (good->filter_expressions[FILTER_STEPS] &&
        (summary_has_unreliable_steps(good) || summary_has_unreliable_steps(bad)))
        return INCOMPARABLE_UNRELIABLE_STEPS;

    /* The remaining reasons can hide a difference, but cannot cause one. */
    if (diff->differs)
        return INCOMPARABLE_NONE;
    if (!has_allowance(diff->allowances, DIFF_ALLOW_UNRECOGNIZED_LINES) &&
        !summaries_have_equal_unrecognized_lines(good, bad))
        return INCOMPARABLE_UNRECOGNIZED_LINES;
    if (!has_allowance(diff->allowances, DIFF_ALLOW_TRUNCATED_LINE) &&
        (good->note_flags | bad->note_flags) & NOTE_TRUNCATED_LINE)
        return INCOMPARABLE_TRUNCATED_LINE;
    if (diff->unequal_lower_bounds)
        return INCOMPARABLE_UNEQUAL_LOWER_BOUNDS;
    return diff->compared_totals ? INCOMPARABLE_NONE : INCOMPARABLE_NO_COMMON_METRICS;
}

struct diff compute_diff(const struct summary *const summaries[SIDE_COUNT],
                         const struct operation_log *const operation_logs[SIDE_COUNT],
                         unsigned allowances)
{
    struct diff diff = {.summaries = {summaries[GOOD], summaries[BAD]}, .allowances = allowances};
    set_log_properties(&diff);
    diff_compare_totals(&diff);

    struct site_matcher matcher;
    site_matcher_init(&matcher, &diff);
    if (operation_logs && diff.compared_totals)
        diff_find_divergences(&diff, &matcher, operation_logs);
    diff_collect_changes(&diff, &matcher.pairs);
    site_matcher_release(&matcher);
    if (!diff.compares_devices)
        diff_add_exclusion(&diff, EXCLUDE_DEVICES);
    if (!diff.compares_queues)
        diff_add_exclusion(&diff, EXCLUDE_QUEUES);

    diff_find_unmatched_items(&diff);
    diff.differs = has_difference(&diff);
    diff.incomparable_reason = find_incomparable_reason(&diff);
    if (diff.incomparable_reason != INCOMPARABLE_NONE)
        diff.result = DIFF_NOT_COMPARABLE;
    else
        diff.result = diff.differs ? DIFF_DIFFERENT : DIFF_SAME;
    return diff;
}

void diff_release(struct diff *diff)
{
    for (size_t i = 0; i < diff->divergences.count; i++)
        VECTOR_RELEASE(&diff->divergences.items[i].ranks);
    VECTOR_RELEASE(&diff->divergences);
    VECTOR_RELEASE(&diff->changes);
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        VECTOR_RELEASE(&diff->unmatched_failures[side]);
        VECTOR_RELEASE(&diff->unmatched_findings[side]);
    }
}
