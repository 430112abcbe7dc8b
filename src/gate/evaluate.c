/* Checks that the inputs of a gate can support a result, runs the other checks, and derives the
 * status of the gate. */
#include "gate/check_result.h"
#include "gate/checks.h"
#include "messages/labels.h"
#include "model/reliability.h"
#include "util/message.h"

/* Returns why the summary may not cover the whole run, or NULL. */
static const char *find_input_error(const struct gate_input *input)
{
    const struct summary *summary = input->summary;
    if (input->was_interrupted)
        return "the gate was interrupted; run it again";
    if (summary->rank_error)
        return summary->rank_error;
    for (size_t i = 0; i < summary->inputs.count; i++) {
        if (summary->inputs.items[i].error_message)
            return summary->inputs.items[i].error_message;
    }
    if (!summary->is_complete)
        return "a total overflows 64 bits, or a saved summary is incomplete";
    return input->has_write_error ? "the saved log or a temporary file could not be written" : NULL;
}

/* Returns "the log" or "the baseline", whichever first satisfies `predicate`, or NULL. */
static const char *find_input_name(const struct gate_input *input,
                                   bool (*predicate)(const struct summary *))
{
    if (predicate(input->summary))
        return "the log";
    return input->baseline && predicate(input->baseline) ? "the baseline" : NULL;
}

static bool has_truncated_line(const struct summary *summary)
{
    return summary->note_flags & NOTE_TRUNCATED_LINE;
}

/* Adds an inconclusive check for a truncated line, and for unrecognized lines if a rule depends on
 * the totals: the missing operations might fail a check. */
static void check_unparsed_lines(struct gate_result *result)
{
    const struct gate_input *input = result->input;
    const char *input_name = find_input_name(input, has_truncated_line);
    if (input_name)
        add_default_check(result, CHECK_TRUNCATED_LINE, CHECK_STATUS_INCONCLUSIVE,
                          format_message("%s ends with a truncated runtime line; give the complete "
                                         "log, or --allow cut-line",
                                         input_name));

    const struct gate_config *config = input->config;
    bool depends_on_totals =
        config->thresholds.count > 0 || config->denials || config->baseline_path;
    input_name = find_input_name(input, summary_has_unrecognized_lines);
    if (input_name && depends_on_totals)
        add_default_check(result, CHECK_UNRECOGNIZED_LINES, CHECK_STATUS_INCONCLUSIVE,
                          format_message("some lines of %s were not recognized, so the totals may "
                                         "be too low; offlog summarize shows the first, and "
                                         "--allow unrecognized-lines ignores them",
                                         input_name));
}

static bool has_unmatched_filter(const struct summary *summary)
{
    return summary_find_unmatched_filters(summary) != 0;
}

static bool has_unreliable_step_filter(const struct summary *summary)
{
    return summary->filter_expressions[FILTER_STEPS] && summary_has_unreliable_steps(summary);
}

/* Adds an inconclusive check for a filter that matches nothing, and for --steps if the steps cannot
 * be separated. */
static void check_filters(struct gate_result *result)
{
    const struct gate_input *input = result->input;
    const char *input_name = find_input_name(input, has_unmatched_filter);
    if (input_name) {
        const struct summary *summary =
            has_unmatched_filter(input->summary) ? input->summary : input->baseline;
        unsigned filters = summary_find_unmatched_filters(summary);
        add_default_check(result, CHECK_UNMATCHED_FILTER, CHECK_STATUS_INCONCLUSIVE,
                          format_message("%s in %s; correct it, or give --allow unmatched-filter",
                                         format_unmatched_filters(summary, filters), input_name));
    }
    if (find_input_name(input, has_unreliable_step_filter))
        add_check_result(result, "steps", CHECK_STATUS_INCONCLUSIVE, UNRELIABLE_STEPS_MESSAGE);
}

void evaluate_gate(const struct gate_input *input, struct gate_result *result)
{
    *result = (struct gate_result){.input = input};
    const size_t *counts = result->check_counts;

    const char *input_error = find_input_error(input);
    if (input_error)
        add_check_result(result, "input", CHECK_STATUS_INCONCLUSIVE, input_error);
    check_run_status(result);
    bool has_run_failed = counts[CHECK_STATUS_FAILED] > 0;
    check_unparsed_lines(result);
    check_filters(result);
    check_thresholds(result);
    check_denied_findings(result);
    if (input->baseline)
        check_against_baseline(result);

    /* A failed run often makes other checks inconclusive, and its failure must be fixed first. */
    if (input_error || (counts[CHECK_STATUS_INCONCLUSIVE] > 0 && !has_run_failed))
        result->status = CHECK_STATUS_INCONCLUSIVE;
    else
        result->status =
            counts[CHECK_STATUS_FAILED] > 0 ? CHECK_STATUS_FAILED : CHECK_STATUS_PASSED;
    result->exit_code = check_status_infos[result->status].exit_code;
}

void gate_result_release(struct gate_result *result)
{
    VECTOR_RELEASE(&result->checks);
}
