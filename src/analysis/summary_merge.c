/* Adds a saved summary to a summarizer, with the same result as adding its logs where possible. */
#include "analysis/summarizer_internal.h"
#include "util/message.h"

struct summary_merge {
    struct summarizer *summarizer;
    const struct summary *saved;
    size_t first_input;   /* the index that the first input of `saved` gets */
    uint64_t first_rank;  /* the number that the first unlabeled rank of `saved` gets */
    bool has_site_filter; /* a filter on names or locations is to be applied to `saved` */
};

/* Either string may be NULL. */
static bool are_strings_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Compares the filters of the saved summary with the current ones, and sets `has_site_filter`.
 * Returns NULL, or an error message if they are incompatible. */
static const char *check_filters(struct summary_merge *merge)
{
    const struct summary *summary = &merge->summarizer->summary;
    for (enum filter_kind kind = 0; kind <= FILTER_STEPS; kind++) {
        const char *saved = merge->saved->filter_expressions[kind];
        const char *current = summary->filter_expressions[kind];
        bool is_inherited = saved && !current && summary->inputs.count == 0;
        if (are_strings_equal(saved, current) || is_inherited)
            continue;
        bool is_option = kind != FILTER_STEPS && filter_get_expression(summary->filter, kind);
        if (saved || !is_option)
            return format_message("the summary and the other inputs or options differ in --%s",
                                  get_filter_name(kind));
        if (kind == FILTER_DEVICE)
            return "--device needs a log, not a summary";
        merge->has_site_filter |= kind != FILTER_RANK;
    }
    return NULL;
}

/* Returns the saved rank at `index`, with the input and rank numbers of the merged summary. */
static struct rank_totals get_renumbered_rank(const struct summary_merge *merge, size_t index)
{
    struct rank_totals rank = merge->saved->ranks.items[index];
    rank.last_operation.input += merge->first_input;
    if (rank.input == ANY_INPUT)
        return rank;
    rank.input += merge->first_input;
    rank.rank = add_or_unknown(rank.rank, merge->first_rank);
    return rank;
}

/* Applies --rank. Sites are not stored by rank, so the result is FILTER_UNKNOWN if only some of the
 * saved ranks match. */
static enum filter_result filter_match_ranks(const struct summary_merge *merge)
{
    size_t match_count = 0;
    for (size_t i = 0; i < merge->saved->ranks.count; i++)
        match_count += filter_match_number(merge->summarizer->summary.filter, FILTER_RANK,
                                           get_renumbered_rank(merge, i).rank) == FILTER_MATCH;
    if (match_count == merge->saved->ranks.count || merge->saved->filter_expressions[FILTER_RANK])
        return FILTER_MATCH;
    return match_count == 0 ? FILTER_NO_MATCH : FILTER_UNKNOWN;
}

/* Merges what no filter affects: the inputs, filters, notes, coverage and failures of the summary
 * that was read from `path`. */
static void merge_metadata(const struct summary_merge *merge, const char *path)
{
    struct summarizer *summarizer = merge->summarizer;
    struct summary *summary = &summarizer->summary;
    const struct summary *saved = merge->saved;
    for (enum filter_kind kind = 0; kind <= FILTER_STEPS; kind++) {
        if (saved->filter_expressions[kind]) {
            summarizer->has_saved_filters |= !summary->filter_expressions[kind];
            summary->filter_expressions[kind] = saved->filter_expressions[kind];
        }
    }
    for (size_t i = 0; i < saved->inputs.count; i++) {
        struct input_summary input = saved->inputs.items[i];
        input.summary_path = intern_name(view_from_cstr(path));
        *VECTOR_APPEND(&summary->inputs) = input;
    }
    summary->is_complete &= saved->is_complete;
    summary->is_only_missing_ranks |= saved->is_only_missing_ranks;
    summary_add_job(summary, saved->job_rank_count);
    summary->models |= saved->models;
    summary->note_flags |= saved->note_flags;
    for (size_t i = 0; i < NOTE_COUNT; i++) {
        if (!summary->note_lines[i].text) {
            summary->note_lines[i] = saved->note_lines[i];
            summary->note_lines[i].input += merge->first_input;
        }
    }
    summary->overlong_line_count =
        add_or_unknown(summary->overlong_line_count, saved->overlong_line_count);
    summarizer_add_coverage(summarizer, saved->coverage);
    summarizer_add_unrecognized(summarizer, saved->unrecognized,
                                merge->first_input + saved->unrecognized_input);

    for (size_t i = 0; i < saved->failures.count; i++) {
        struct failure failure = saved->failures.items[i];
        failure.input += merge->first_input;
        failure_table_add_saved(&summarizer->aggregator.failures, &failure);
    }
}

/* Adds the times in `time_ns`, an array indexed by enum time_kind, to the totals for `kind`. */
static void add_times(struct summary *summary, enum event_kind kind, const uint64_t *time_ns)
{
    for (enum time_kind time_kind = 0; time_kind < TIME_KIND_COUNT; time_kind++)
        summary->time_ns[kind][time_kind] =
            add_ignoring_unknown(summary->time_ns[kind][time_kind], time_ns[time_kind]);
}

/* Merges the saved `sites` that pass the filters. With a site filter, also adds their times to the
 * summary and their counts and bytes to `totals`. */
static void merge_site_list(const struct summary_merge *merge, const struct site_list *sites,
                            struct metric_totals *totals)
{
    struct summary *summary = &merge->summarizer->summary;
    for (size_t i = 0; i < sites->count; i++) {
        struct site site = sites->items[i];
        site.input = merge->first_input;
        if (merge->has_site_filter) {
            enum filter_result result = filter_match_site(summary->filter, &site, NULL);
            if (result == FILTER_UNKNOWN)
                summary->indeterminate_metrics |= get_kind_metrics(site.kind);
            if (result != FILTER_MATCH) {
                summary->has_filtered_launches |= site.kind == EVENT_LAUNCH && site.count > 0;
                continue;
            }
            add_site_totals(totals, &site);
            add_times(summary, site.kind, site.time_ns);
        }
        site_table_add_saved(&merge->summarizer->aggregator.sites, &site);
    }
}

/* Returns whether a filter is to be applied that may exclude frees, which have no site list. */
static bool has_data_filter(const struct summary_merge *merge)
{
    const struct filter *filter = merge->summarizer->summary.filter;
    return merge->has_site_filter && (filter_get_expression(filter, FILTER_VARIABLE) ||
                                      filter_get_expression(filter, FILTER_FILE) ||
                                      filter_get_expression(filter, FILTER_FUNCTION));
}

/* Merges the saved sites and times that pass the filters, and returns their totals. */
static struct metric_totals merge_sites(const struct summary_merge *merge)
{
    const struct summary *saved = merge->saved;
    struct metric_totals totals = {{0}};
    merge_site_list(merge, &saved->kernels, &totals);
    merge_site_list(merge, &saved->transfers, &totals);
    merge_site_list(merge, &saved->allocations, &totals);
    if (merge->has_site_filter) {
        if (!has_data_filter(merge))
            totals.values[METRIC_FREE_COUNT] = saved->totals[METRIC_FREE_COUNT];
        return totals;
    }
    merge_site_list(merge, &saved->runtime_kernels, &totals);
    for (enum event_kind kind = 0; kind < COUNTED_KIND_COUNT; kind++)
        add_times(&merge->summarizer->summary, kind, saved->time_ns[kind]);
    memcpy(totals.values, saved->totals, sizeof totals.values);
    return totals;
}

/* Adds `totals`, the result of merge_sites(), and merges the sets of metrics that are not known. */
static void merge_totals(const struct summary_merge *merge, const struct metric_totals *totals)
{
    struct summary *summary = &merge->summarizer->summary;
    const struct summary *saved = merge->saved;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        summary->totals[metric] = add_or_unknown(summary->totals[metric], totals->values[metric]);
    summary->rounded_metrics |= saved->rounded_metrics;
    summary->indeterminate_metrics |=
        summary_get_logged_metrics(saved) & ~saved->known_metrics & ~saved->rounded_metrics;
    /* Frees have no site list, so a summary can give neither a known part nor a filtered part of
     * their count. */
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        summary->indeterminate_metrics |=
            saved->coverage[runtime].undercounted_metrics & METRIC_BIT(METRIC_FREE_COUNT);
    if (has_data_filter(merge))
        summary->indeterminate_metrics |= METRIC_BIT(METRIC_FREE_COUNT);
}

/* Merges the saved ranks. Where filters have changed one of `totals`, its division among several
 * ranks is unknown. */
static void merge_ranks(const struct summary_merge *merge, const struct metric_totals *totals)
{
    const struct summary *saved = merge->saved;
    for (size_t i = 0; i < saved->ranks.count; i++) {
        struct rank_totals rank = get_renumbered_rank(merge, i);
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
            if (saved->ranks.count == 1)
                rank.totals[metric] = totals->values[metric];
            else if (totals->values[metric] != saved->totals[metric])
                rank.totals[metric] = UNKNOWN;
        }
        if (saved->totals[METRIC_ALLOC_COUNT] == 0)
            rank.memory = (struct memory_totals){0};
        summarizer_add_rank(merge->summarizer, &rank);
    }
}

/* Adds the saved loop, unless --step asks for another marker than the one that it was saved
 * with. */
static void merge_loop(const struct summary_merge *merge)
{
    struct summarizer *summarizer = merge->summarizer;
    const struct summary *saved = merge->saved;
    const char *expression = summarizer->summary.step_expression;
    if (saved->loop.step_count != UNKNOWN &&
        (!expression || are_strings_equal(expression, saved->step_expression))) {
        struct time_loop loop = saved->loop;
        loop.input += merge->first_input;
        loop.marker.input += merge->first_input;
        loop.known_metrics = merge->has_site_filter ? 0 : loop.known_metrics;
        loop.pattern = saved->step_expression;
        *VECTOR_APPEND(&summarizer->loops) = loop;
    } else if (expression) {
        summarizer->summary.loop.no_loop_reason = NO_LOOP_NOT_SAVED;
    }
}

/* Merges the saved findings, except those that a filter excludes or that are detected again. */
static void merge_findings(const struct summary_merge *merge)
{
    struct summarizer *summarizer = merge->summarizer;
    const struct summary *saved = merge->saved;
    if (summary_has_runtime(saved))
        summarizer->saved_findings.unchecked_findings |= ~saved->checked_findings;
    for (size_t i = 0; i < saved->findings.count; i++) {
        struct finding finding = saved->findings.items[i];
        if (has_finding_flag(finding.id, FINDING_FLAG_RECOMPUTED))
            continue;
        finding.occurrence.input += merge->first_input;
        struct site site = {
            .kind = has_finding_flag(finding.id, FINDING_FLAG_KERNEL) ? EVENT_LAUNCH : EVENT_ALLOC,
            .name = finding.occurrence.name,
            .function = finding.occurrence.function,
            .file = finding.occurrence.file,
        };
        if (finding.stored_message.text) /* the kind is one of the parameters that it lacks */
            finding.occurrence.kind = site.kind;
        if (!merge->has_site_filter ||
            filter_match_site(summarizer->summary.filter, &site, NULL) != FILTER_NO_MATCH)
            merge_finding(&summarizer->saved_findings.findings, &finding);
    }
}

const char *summarizer_add_saved(void *context, const struct summary *saved, const char *path,
                                 uint64_t first_rank)
{
    struct summarizer *summarizer = context;
    struct summary_merge merge = {summarizer, saved, summarizer->summary.inputs.count, first_rank};
    const char *error_message = check_filters(&merge);
    if (error_message)
        return error_message;
    enum filter_result by_rank = filter_match_ranks(&merge);
    if (by_rank == FILTER_UNKNOWN)
        return "--rank needs a log to select only some of the ranks of a summary";

    merge_metadata(&merge, path);
    site_table_add_saved_names(&summarizer->aggregator.sites, saved);
    if (by_rank == FILTER_NO_MATCH) {
        summarizer->summary.has_filtered_launches |= saved->totals[METRIC_LAUNCHES] > 0;
        return NULL;
    }
    struct metric_totals totals = merge_sites(&merge);
    merge_totals(&merge, &totals);
    merge_ranks(&merge, &totals);
    memory_accumulator_add_saved(&summarizer->memory, saved, merge.first_input);
    merge_loop(&merge);
    merge_findings(&merge);
    return NULL;
}
