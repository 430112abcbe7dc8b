#include "analysis/summarizer_internal.h"

#include "model/reliability.h"

/* Returns a filter `expression` as printable text. NULL and the empty string are unchanged. */
static const char *intern_expression(const char *expression)
{
    return expression && *expression ? intern_name(view_from_cstr(expression)) : expression;
}

/* Sets every time total of `summary` to UNKNOWN. */
static void clear_times(struct summary *summary)
{
    for (enum event_kind kind = 0; kind < COUNTED_KIND_COUNT; kind++) {
        for (enum time_kind time_kind = 0; time_kind < TIME_KIND_COUNT; time_kind++)
            summary->time_ns[kind][time_kind] = UNKNOWN;
    }
}

struct summarizer *summarizer_new(struct summary_options options)
{
    struct summarizer *summarizer = xcalloc(1, sizeof *summarizer);
    struct summary *summary = &summarizer->summary;
    summarizer->options = options;
    summary->filter = options.filter;
    summary->step_expression =
        options.step_marker ? step_marker_get_expression(options.step_marker) : NULL;
    for (enum filter_kind kind = 0; kind < FILTER_COUNT; kind++)
        summary->filter_expressions[kind] =
            intern_expression(filter_get_expression(options.filter, kind));
    /* summary_apply_step_range() replaces the empty string. */
    summary->filter_expressions[FILTER_STEPS] = options.step_ranges ? "" : NULL;
    summary->is_complete = true;
    summary->loop.step_count = UNKNOWN;
    summary->loop.no_loop_reason = options.step_marker ? NO_LOOP_NO_MARKER : NO_LOOP_NOT_DETECTED;
    clear_times(summary);
    aggregator_init(&summarizer->aggregator, summary, &options);
    return summarizer;
}

static struct event_sink begin_input(void *context, const char *name, uint64_t unlabeled_rank)
{
    struct summarizer *summarizer = context;
    *VECTOR_APPEND(&summarizer->summary.inputs) =
        (struct input_summary){.name = intern_name(view_from_cstr(name))};
    return aggregator_begin_input(&summarizer->aggregator, unlabeled_rank);
}

void summarizer_add_coverage(struct summarizer *summarizer, const struct coverage *coverage)
{
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        merge_coverage(&summarizer->summary.coverage[runtime], &coverage[runtime]);
}

void summarizer_add_unrecognized(struct summarizer *summarizer, struct unrecognized_lines lines,
                                 size_t input)
{
    struct summary *summary = &summarizer->summary;
    if (summary->unrecognized.count == 0) {
        summary->unrecognized = lines;
        summary->unrecognized_input = input;
    } else if (lines.count > 0) {
        summary->unrecognized.count += lines.count;
        summary->unrecognized.digest = add_digests(summary->unrecognized.digest, lines.digest);
    }
}

/* Adds the `metadata` of the current input. */
static void add_metadata(struct summarizer *summarizer, const struct log_metadata *metadata)
{
    struct summary *summary = &summarizer->summary;
    size_t input = summary->inputs.count - 1;
    summary->inputs.items[input].line_count = metadata->line_count;
    summary->note_flags |= metadata->note_flags;
    summary->has_arrival_times |= metadata->run.header_count > 0;
    summary_add_job(summary, metadata->run.job_rank_count);
    summarizer_add_coverage(summarizer, metadata->coverage);
    summary->overlong_line_count =
        add_or_unknown(summary->overlong_line_count, metadata->overlong_line_count);
    summarizer_add_unrecognized(summarizer, metadata->unrecognized, input);
    for (size_t i = 0; i < NOTE_COUNT; i++) {
        struct log_excerpt line = metadata->note_lines[i];
        if (!summary->note_lines[i].text && line.text)
            summary->note_lines[i] = (struct log_reference){line.text, input, line.log_line};
    }
}

/* Measures the loop of each rank of the current input that has launch statistics. Returns the
 * highest step count, or UNKNOWN if no rank has a loop. */
static uint64_t add_time_loops(struct summarizer *summarizer, bool is_interleaved)
{
    const struct rank_table *ranks = &summarizer->aggregator.ranks;
    const struct step_marker *marker = summarizer->options.step_marker;
    enum no_loop_reason *no_loop_reason = &summarizer->summary.loop.no_loop_reason;
    uint64_t max_step_count = UNKNOWN;
    for (size_t i = 0; i < ranks->states.count; i++) {
        const struct rank_state *rank = ranks->states.items[i];
        if (!rank->launch_stats || rank->filter_result != FILTER_MATCH)
            continue;
        if (!marker && (is_interleaved || rank_state_has_several_processes(rank))) {
            *no_loop_reason = NO_LOOP_INTERLEAVED;
            continue;
        }
        launch_stats_finish(rank->launch_stats);
        struct time_loop loop = measure_time_loop(rank, marker);
        if (loop.step_count != UNKNOWN)
            *VECTOR_APPEND(&summarizer->loops) = loop;
        else if (loop.no_loop_reason == NO_LOOP_UNORDERED)
            *no_loop_reason = loop.no_loop_reason;
        max_step_count = max_ignoring_unknown(max_step_count, loop.step_count);
    }
    return max_step_count;
}

static void update_execution_info(struct execution_info *execution, const struct rank_state *rank,
                                  bool is_interleaved)
{
    /* The last process counts only if it has launched a kernel. */
    if (rank->finished_process_count > 0)
        execution->extra_process_count +=
            rank->finished_process_count - (rank->launch_count == rank->run_start_launch_count);
    execution->has_unlogged_kernels |= rank->has_unlogged_kernels;
    execution->is_out_of_order |=
        is_interleaved || rank->unordered_metrics & (LAUNCH_METRICS | TRANSFER_METRICS);
    for (size_t i = 0; i < rank->devices.count; i++) {
        const struct device_memory *memory = rank->devices.items[i];
        execution->has_mixed_processes |= memory->unknown_reasons & MEMORY_UNKNOWN_MIXED ||
                                          (is_interleaved && memory->has_allocations &&
                                           !device_memory_has_host_addresses(memory));
    }
}

void summarizer_add_rank(struct summarizer *summarizer, const struct rank_totals *rank)
{
    /* The last word gives each unlabeled rank a key of its own. */
    struct hash_key key = {
        {rank->rank, rank->input, rank->input == ANY_INPUT ? 0 : summarizer->ranks.count}};
    bool is_new;
    struct rank_totals *sum = ORDERED_MAP_FIND_OR_APPEND(&summarizer->ranks, key, &is_new);
    if (is_new) {
        *sum = *rank;
        summarizer->summary.rank_count += rank->rank != UNKNOWN;
        return;
    }
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        sum->totals[metric] = add_or_unknown(sum->totals[metric], rank->totals[metric]);
    sum->memory.live_bytes = add_or_unknown(sum->memory.live_bytes, rank->memory.live_bytes);
    sum->memory.peak_bytes = max_u64(sum->memory.peak_bytes, rank->memory.peak_bytes);
    if (rank->last_operation.count > 0)
        sum->last_operation = rank->last_operation;
}

/* Adds the final state of a `rank` of the current input to the summary. */
static void add_rank_state(struct summarizer *summarizer, struct rank_state *rank,
                           const struct log_metadata *metadata,
                           const struct memory_context *context)
{
    struct summary *summary = &summarizer->summary;
    bool is_unlabeled_input = is_one_unlabeled_rank(metadata);
    if (rank->rank == UNKNOWN && !is_unlabeled_input) { /* unlabeled lines among labeled ones */
        if (!rank->has_operations && rank->latest_log_line == 0)
            return;
        if (filter_get_expression(summary->filter, FILTER_RANK))
            summary->indeterminate_metrics = ALL_METRICS;
    }
    bool adds_only_times = profile_matcher_is_duplicate(&summarizer->aggregator.profile_matcher) &&
                           rank->totals.values[METRIC_LAUNCHES] == 0 && rank->latest_log_line == 0;
    if (rank->filter_result != FILTER_MATCH || adds_only_times)
        return;

    struct rank_totals totals = {
        .rank = is_unlabeled_input ? summarizer->aggregator.unlabeled_rank : rank->rank,
        .input = rank->rank == UNKNOWN ? rank->input : ANY_INPUT,
        .memory = memory_accumulator_add_rank(&summarizer->memory, rank, context),
        .last_operation = rank_state_get_last_operation(rank),
    };
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        totals.totals[metric] = rank->totals.values[metric];
        summary->totals[metric] = add_or_unknown(summary->totals[metric], totals.totals[metric]);
    }
    summarizer_add_rank(summarizer, &totals);
    update_execution_info(&summarizer->execution, rank, context->is_interleaved);
}

static void end_input(void *context, const struct log_metadata *metadata, const char *error_message)
{
    struct summarizer *summarizer = context;
    struct summary *summary = &summarizer->summary;
    struct aggregator *aggregator = &summarizer->aggregator;
    size_t input = summary->inputs.count - 1;
    add_metadata(summarizer, metadata);
    if (!error_message && summarizer->has_saved_filters)
        error_message = "a log cannot be added to a summary that was saved with other filters";
    if (error_message) {
        summary->inputs.items[input].error_message = intern_name(view_from_cstr(error_message));
        summary->is_complete = false;
    }

    bool is_interleaved = metadata->note_flags & NOTE_INTERLEAVED;
    struct memory_context memory_context = {
        .summary = summary,
        .line_count = metadata->line_count,
        .step_count = add_time_loops(summarizer, is_interleaved),
        .is_interleaved = is_interleaved,
    };
    /* The ranks are those of the metadata, not of the aggregator: a rank may have had no events,
     * and a launcher's error may name a rank that has no lines. */
    for (size_t i = 0; i < metadata->ranks.count; i++)
        add_rank_state(summarizer, aggregator_get_rank(aggregator, metadata->ranks.items[i]),
                       metadata, &memory_context);
    if (aggregator->operation_log && is_one_unlabeled_rank(metadata))
        oplog_end_input(aggregator->operation_log, input, aggregator->unlabeled_rank);
    aggregator_end_input(aggregator);
}

struct consumer summarizer_get_consumer(struct summarizer *summarizer)
{
    return (struct consumer){begin_input, end_input, summarizer, summarizer_add_saved};
}

struct metric_totals summarizer_get_progress(const struct summarizer *summarizer,
                                             struct occurrence *last_operation)
{
    const struct rank_table *ranks = &summarizer->aggregator.ranks;
    struct metric_totals sum = {{0}};
    const struct rank_state *latest_rank = NULL;
    for (size_t i = 0; i < ranks->states.count; i++) {
        const struct rank_state *rank = ranks->states.items[i];
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            sum.values[metric] = add_or_unknown(sum.values[metric], rank->totals.values[metric]);
        sum.values[METRIC_LAUNCHES] += rank->provisional_launch_count;
        if (!latest_rank || rank->latest_log_line > latest_rank->latest_log_line)
            latest_rank = rank;
    }
    *last_operation =
        latest_rank ? rank_state_get_last_operation(latest_rank) : (struct occurrence){0};
    return sum;
}

/* Returns whether `options` allow every unrecognized or truncated line that `summary` has. */
static bool are_unparsed_lines_allowed(const struct summary *summary,
                                       const struct summary_options *options)
{
    return (options->allows_unrecognized_lines || !summary_has_unrecognized_lines(summary)) &&
           (options->allows_truncated_line || !(summary->note_flags & NOTE_TRUNCATED_LINE));
}

/* Completes the coverage of a primary `runtime`, and applies it to the metric sets of `summary`.
 * The ranks of a job share their logging settings, so coverage is by runtime and not by rank. */
static void apply_coverage(struct summary *summary, enum runtime runtime,
                           const struct summary_options *options)
{
    struct coverage *coverage = &summary->coverage[runtime];
    if (are_unparsed_lines_allowed(summary, options))
        coverage->undercounted_metrics &= coverage->incomplete_metrics;
    /* The line that reports a failed launch may be among the unparsed ones. */
    if (summary->failures.count > 0)
        coverage->overcounted_metrics |= coverage->undercounted_metrics & LAUNCH_METRICS;
    summary->overcounted_metrics |= coverage->overcounted_metrics;
    coverage->logged_metrics |=
        options->declared_metrics & runtime_get_recordable_metrics(runtime_infos[runtime]);

    bool has_location_filter =
        summary->filter_expressions[FILTER_FILE] || summary->filter_expressions[FILTER_FUNCTION];
    if (coverage->locations_unreliable && has_location_filter)
        summary->indeterminate_metrics |= TRANSFER_METRICS | ALLOCATION_METRICS;
    if (coverage->tables_interleaved) {
        summary->indeterminate_metrics |= has_location_filter ? ALL_METRICS : 0;
        clear_times(summary);
    }
}

static void compute_known_metrics(struct summary *summary, const struct summary_options *options)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (summary->totals[metric] == UNKNOWN) {
            summary->overflowed_metrics |= METRIC_BIT(metric);
            summary->is_complete = false;
        }
    }
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (summary->coverage[runtime].is_primary_source)
            apply_coverage(summary, runtime, options);
    }
    summary->known_metrics =
        summary_get_logged_metrics(summary) &
        ~(summary->indeterminate_metrics | summary->overflowed_metrics | summary->rounded_metrics);
}

static int compare_ranks(const void *left, const void *right)
{
    const struct rank_totals *a = left;
    const struct rank_totals *b = right;
    return a->rank != b->rank ? compare_u64(a->rank, b->rank) : compare_u64(a->input, b->input);
}

struct summary summarizer_finish(struct summarizer *summarizer)
{
    struct summary summary = summarizer->summary;
    struct site_table *sites = &summarizer->aggregator.sites;
    for (size_t i = 0; i < summarizer->ranks.count; i++)
        *VECTOR_APPEND(&summary.ranks) = summarizer->ranks.items[i];
    VECTOR_SORT(&summary.ranks, compare_ranks);

    /* Each of these reads what the previous ones have set. */
    failure_table_finish(&summarizer->aggregator.failures, &summary);
    compute_known_metrics(&summary, &summarizer->options);
    memory_accumulator_finish(&summarizer->memory, &summary);
    if (summarizer->loops.count > 0)
        summary.loop = select_median_loop(&summarizer->loops);
    summary.models |= site_table_get_models(sites);
    detect_findings(&summary, sites, &summarizer->execution, &summarizer->saved_findings);
    site_table_finish(sites, &summary);

    aggregator_release(&summarizer->aggregator);
    ORDERED_MAP_RELEASE(&summarizer->saved_findings.findings);
    ORDERED_MAP_RELEASE(&summarizer->ranks);
    VECTOR_RELEASE(&summarizer->loops);
    free(summarizer);
    return summary;
}
