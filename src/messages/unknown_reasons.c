/* Selects the most specific reason why a total or the time steps are unknown. */
#include "messages/unknown_reasons.h"

#include "messages/labels.h"
#include "util/message.h"

/* Explains why `runtime` did not log `metric` throughout. */
static const char *explain_coverage_gap(const struct runtime_info *runtime,
                                        const struct coverage *coverage, enum metric metric)
{
    const char *setting = runtime_get_setting(runtime, metric);
    bool is_logged = coverage->logged_metrics & METRIC_BIT(metric);
    if (coverage->undercounted_metrics & METRIC_BIT(metric) && (setting || is_logged))
        return "some lines could not be parsed; see the notes";
    if (coverage->overcounted_metrics & METRIC_BIT(metric))
        return "the lines do not show which operations happened; see the notes";
    if (!setting)
        return runtime->unsupported_message ? runtime->unsupported_message
                                            : format_message("%s cannot log this", runtime->title);
    if (is_logged)
        return format_message("part of the log is missing this; %s records it", setting);
    return format_message("set %s", setting);
}

static const char *explain_metric(const struct summary *summary, enum metric metric)
{
    if (summary->overflowed_metrics & METRIC_BIT(metric))
        return format_overflow_message(metric);
    bool has_primary_source = false;
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        has_primary_source |= summary->coverage[runtime].is_primary_source;
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        const struct coverage *coverage = &summary->coverage[runtime];
        bool is_source = has_primary_source ? coverage->is_primary_source : coverage->is_present;
        unsigned complete_metrics = coverage->logged_metrics & ~(coverage->incomplete_metrics |
                                                                 coverage->undercounted_metrics);
        if (is_source && !(complete_metrics & METRIC_BIT(metric)))
            return explain_coverage_gap(runtime_infos[runtime], coverage, metric);
    }
    if (summary->rounded_metrics & METRIC_BIT(metric))
        return "the profiler prints only three digits";
    if (summary->indeterminate_metrics & METRIC_BIT(metric))
        return "some operations are logged without the field that the filter tests";
    return "the log has no offload lines";
}

/* Explains why a memory total is unknown. Both have the same reason, since the peak is unknown
 * whenever the live bytes are. */
static const char *explain_memory_totals(const struct summary *summary)
{
    unsigned unknown_metrics = ALLOCATION_METRICS & ~summary->known_metrics;
    unsigned reasons = summary->memory.unknown_reasons;
    if (unknown_metrics)
        return explain_metric(summary, (enum metric)__builtin_ctz(unknown_metrics));
    if (!reasons)
        return "the log omits some allocations; see the notes";
    if (reasons & MEMORY_UNKNOWN_NOT_SAVED)
        return "a saved summary does not contain it";
    if (reasons & MEMORY_UNKNOWN_UNPAIRED)
        return "some frees cannot be matched to an allocation and its size";
    if (reasons & MEMORY_UNKNOWN_DEVICE)
        return "the log does not give the device of every mapping";
    return "the log may contain several processes; label the ranks";
}

const char *explain_unknown_total(const struct summary *summary, unsigned total)
{
    if (METRIC_BIT(total) & ALL_METRICS)
        return explain_metric(summary, (enum metric)total);
    return explain_memory_totals(summary);
}

const char *explain_unknown_steps(const struct summary *summary)
{
    switch (summary->loop.no_loop_reason) {
    case NO_LOOP_NO_MARKER:
        return "--step matches no kernel and no line of the program's output";
    case NO_LOOP_NOT_SAVED:
        return "the summary was saved without this --step";
    case NO_LOOP_INTERLEAVED:
        return "the log mixes threads, unlabeled ranks or runs; name a marker with --step";
    case NO_LOOP_UNORDERED:
        return "the log does not give the order of its launches";
    case NO_LOOP_NOT_DETECTED:
        break;
    }
    return summary->known_metrics & LAUNCH_METRICS
               ? "the launches show no clear loop; name a marker with --step"
               : "launches are not recorded; name a line of output with --step";
}

const char *explain_unmarked_steps(const struct summary *summary)
{
    if (summary_has_saved_input(summary))
        return "a saved summary does not contain individual steps; use the log";
    if (loop_has_step_boundaries(&summary->loop))
        return NULL;
    if (summary->loop.step_count == UNKNOWN)
        return explain_unknown_steps(summary);
    return "the lines that --step matches are out of order with the runtime's; flush the "
           "program's output after each, or name a kernel";
}
