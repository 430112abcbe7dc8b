/* Runs a pipeline: decides how many passes a request needs, and which analyses each pass feeds. */
#include <inttypes.h>

#include "analysis/summarizer.h"
#include "analysis/variable_history.h"
#include "messages/labels.h"
#include "messages/unknown_reasons.h"
#include "offlog/error.h"
#include "pipeline/duplicate_inputs.h"
#include "pipeline/input_pass.h"

static struct summary_options make_summary_options(const struct pipeline *pipeline,
                                                   const struct pipeline_request *request)
{
    return (struct summary_options){
        .filter = pipeline->filter,
        .declared_metrics = pipeline->options.declared_metrics,
        .allows_unrecognized_lines = request->allows_unrecognized_lines,
        .allows_truncated_line = request->allows_truncated_line,
        .step_marker = pipeline->step_marker,
    };
}

/* Returns the summary of all steps, and records them in `operation_log` unless that is NULL. */
static struct summary run_first_pass(struct input_reader *reader,
                                     const struct pipeline_request *request,
                                     struct operation_log *operation_log)
{
    struct summary_options options = make_summary_options(reader->pipeline, request);
    options.operation_log = operation_log;
    struct summarizer *summarizer = summarizer_new(options);
    input_reader_run_pass(reader, summarizer_get_consumer(summarizer), summarizer);
    return summarizer_finish(summarizer);
}

/* Sets `result->summary` and `result->history` from the lines in `step_ranges`, or from all lines
 * if that is NULL. `first_pass` is NULL if this is the only pass. */
static void run_last_pass(struct input_reader *reader, const struct pipeline_request *request,
                          const struct pipeline_result *first_pass,
                          const struct step_line_ranges *step_ranges,
                          struct pipeline_result *result)
{
    struct summary_options options = make_summary_options(reader->pipeline, request);
    options.step_ranges = step_ranges;
    if (!first_pass || request->operation_log == OPERATION_LOG_SELECTED_STEPS)
        options.operation_log = result->operation_log;
    struct event_observer observer;
    if (request->create_observer) {
        observer = request->create_observer(request->observer_context, first_pass);
        options.observer = &observer;
    }

    struct summarizer *summarizer = summarizer_new(options);
    struct consumer consumer = summarizer_get_consumer(summarizer);
    if (request->tracks_history) {
        struct history_tracker *tracker =
            history_tracker_new(options.filter, request->history_address, step_ranges, consumer);
        input_reader_run_pass(reader, history_tracker_get_consumer(tracker), summarizer);
        result->summary = summarizer_finish(summarizer);
        result->history = history_tracker_finish(tracker);
    } else {
        input_reader_run_pass(reader, consumer, summarizer);
        result->summary = summarizer_finish(summarizer);
    }
    if (first_pass)
        summary_inherit_input_errors(&result->summary, &first_pass->summary);
}

/* Limits `steps->last` to the step count of `full_summary`. Reports an error and returns false if
 * the run has no step boundaries, or fewer than `steps->first` steps. */
static bool clamp_step_range(struct step_range *steps, const struct summary *full_summary)
{
    const char *reason = explain_unmarked_steps(full_summary);
    uint64_t step_count = full_summary->loop.step_count;
    if (reason) {
        report_error("cannot apply --steps: %s", reason);
        return false;
    }
    if (steps->first > step_count) {
        report_error("cannot apply --steps: step %" PRIu64
                     " is selected, but the run has only %" PRIu64,
                     steps->first, step_count);
        return false;
    }
    steps->last = min_u64(steps->last, step_count);
    return true;
}

/* After the first pass: replaces `result->summary` with the summary of `result->steps`, whose log
 * lines `operation_log` gives. Returns false if those steps cannot be found. */
static bool summarize_selected_steps(struct input_reader *reader,
                                     const struct pipeline_request *request,
                                     const struct operation_log *operation_log,
                                     struct pipeline_result *result)
{
    if (!clamp_step_range(&result->steps, &result->summary))
        return false;
    struct pipeline_result first_pass = *result;
    struct step_line_ranges *step_ranges =
        step_line_ranges_new(operation_log, &first_pass.summary.loop, result->steps);
    run_last_pass(reader, request, &first_pass, step_ranges, result);
    step_line_ranges_free(step_ranges);
    summary_apply_step_range(&result->summary, &first_pass.summary, result->steps);
    return true;
}

/* Summarizes all steps, and then runs the last pass. Returns false, after an error has been
 * reported, if the inputs cannot be read again, the operation log is incomplete, or the selected
 * steps do not exist. */
static bool run_two_passes(struct input_reader *reader, const struct pipeline_request *request,
                           struct pipeline_result *result)
{
    /* Selecting steps needs an operation log of all steps, even if the request has none. */
    bool selects_steps = result->steps.first > 0;
    bool has_full_log = request->operation_log == OPERATION_LOG_ALL_STEPS;
    struct operation_log *temporary_log = selects_steps && !has_full_log ? oplog_new(false) : NULL;
    struct operation_log *full_log = has_full_log ? result->operation_log : temporary_log;
    result->summary = run_first_pass(reader, request, full_log);

    bool succeeded = input_reader_can_repeat(reader) && (!full_log || oplog_is_complete(full_log));
    if (succeeded && selects_steps) {
        succeeded = summarize_selected_steps(reader, request, full_log, result);
    } else if (succeeded) {
        struct pipeline_result first_pass = *result;
        run_last_pass(reader, request, &first_pass, NULL, result);
        summary_release(&first_pass.summary);
    }
    oplog_free(temporary_log);
    return succeeded;
}

/* Reports missing ranks and overflowed totals, either of which makes `summary` incomplete. */
static void check_completeness(const struct pipeline *pipeline, enum missing_rank_policy policy,
                               struct summary *summary)
{
    bool allows_missing_ranks =
        policy == MISSING_RANKS_ALLOWED ||
        (policy == MISSING_RANKS_ALLOWED_IN_ONE_FILE && pipeline->is_one_named_file);
    summary_check_ranks(summary, !allows_missing_ranks);
    if (summary->rank_error)
        report_error("%s", summary->rank_error);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (summary->overflowed_metrics & METRIC_BIT(metric))
            report_error("%s", format_overflow_message(metric));
    }
}

bool pipeline_run(struct pipeline *pipeline, const struct pipeline_request *request,
                  const struct pipeline_io *io, struct pipeline_result *result)
{
    *result = (struct pipeline_result){.steps = pipeline->options.steps};
    if (request->operation_log != OPERATION_LOG_NONE)
        result->operation_log = oplog_new(request->operation_log == OPERATION_LOG_SELECTED_STEPS);

    bool has_two_passes = result->steps.first > 0 || request->needs_first_pass;
    struct input_reader reader;
    input_reader_init(&reader, pipeline, request, io, has_two_passes);
    bool has_summary = true;
    if (has_two_passes)
        has_summary = run_two_passes(&reader, request, result);
    else
        run_last_pass(&reader, request, NULL, NULL, result);

    has_summary = has_summary && check_duplicate_inputs(&result->summary);
    if (has_summary) {
        input_reader_add_notes(&reader, &result->summary);
        check_completeness(pipeline, request->missing_ranks, &result->summary);
    }
    input_reader_release(&reader);
    return has_summary;
}

struct metric_totals pipeline_get_running_totals(const struct pipeline_progress *progress,
                                                 struct occurrence *last_operation)
{
    return summarizer_get_progress(progress->summarizer, last_operation);
}

bool pipeline_result_is_complete(const struct pipeline_result *result)
{
    return result->summary.is_complete &&
           (!result->operation_log || oplog_is_complete(result->operation_log));
}

void pipeline_result_release(struct pipeline_result *result)
{
    summary_release(&result->summary);
    oplog_free(result->operation_log);
    free(result->history.items);
}
