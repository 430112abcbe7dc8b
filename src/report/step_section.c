/* The time-step loop of a summary: the cost of each phase, and what separates the steps. */
#include "messages/labels.h"
#include "messages/unknown_reasons.h"
#include "report/summary_sections.h"
#include "util/format_number.h"
#include "util/message.h"

/* Returns "67 launches", or "67.5 launches" if `total_count / step_count` is not an integer. */
static const char *format_mean_count(uint64_t total_count, uint64_t step_count, const char *noun)
{
    if (total_count % step_count == 0)
        return format_count_noun(total_count / step_count, noun);
    double mean = (double)total_count / (double)step_count;
    return format_message(mean < 0.95 ? "%.2g %s" : "%.1f %s", mean, format_plural(noun));
}

/* Returns the mean of `totals` over `step_count` steps for one kind of operation, as in
 * "7 allocations (4.9 KiB)". Returns NULL if its metrics are all zero or unknown. */
static const char *format_kind_cost(const struct metric_totals *totals, enum event_kind kind,
                                    uint64_t step_count, unsigned known_metrics)
{
    known_metrics &= get_kind_metrics(kind);
    enum metric count_metric = get_count_metric(kind);
    enum metric bytes_metric = get_bytes_metric(kind);
    uint64_t count = known_metrics & METRIC_BIT(count_metric) ? totals->values[count_metric] : 0;
    uint64_t bytes = known_metrics & METRIC_BIT(bytes_metric) ? totals->values[bytes_metric] : 0;
    if (count == 0 && bytes == 0)
        return NULL;
    const char *noun = event_kind_infos[kind].noun;
    const char *operations =
        count > 0 ? format_mean_count(count, step_count, noun) : format_plural(noun);
    if (bytes == 0)
        return operations;
    return format_message("%s (%s)", operations,
                          bytes < step_count ? "under 1 B" : format_bytes(bytes / step_count).text);
}

/* Returns format_kind_cost() of every kind, separated by commas, or NULL if there is none. */
static const char *format_phase_cost(const struct metric_totals *totals, uint64_t step_count,
                                     unsigned known_metrics)
{
    const char *text = NULL;
    for (enum event_kind kind = 0; kind < COUNTED_KIND_COUNT; kind++)
        text = join_messages(text, ", ", format_kind_cost(totals, kind, step_count, known_metrics));
    return text;
}

static const char *format_step_boundary(const struct summary *summary)
{
    const struct time_loop *loop = &summary->loop;
    const char *boundary = "a line of program output";
    switch (loop->marker_kind) {
    case MARKER_AUTO_KERNEL:
    case MARKER_USER_KERNEL:
        boundary = format_kernel_label(&loop->marker);
        break;
    case MARKER_START_LINE:
        boundary = "a line of program output that begins each step";
        break;
    case MARKER_END_LINE:
        boundary = "a line of program output that ends each step";
        break;
    case MARKER_SAVED_LINE:
        break;
    case MARKER_UNORDERED_LINE:
        return "program output, which is out of order with the runtime's lines. To get the cost "
               "per step, flush it after each line";
    }
    return format_message("%s, first on %s", boundary,
                          format_occurrence_log_location(summary, &loop->marker));
}

void write_step_section(struct document *document, const struct summary *summary)
{
    const struct time_loop *loop = &summary->loop;
    if (loop->step_count == UNKNOWN) {
        if (summary->step_expression)
            document_write_heading(document, STYLE_WARNING, "No time steps: %s",
                                   explain_unknown_steps(summary));
        return;
    }
    document_write_heading(
        document, STYLE_BOLD, "Time steps%s",
        summary->ranks.count > 1 ? format_rank_suffix(summary, loop->rank, loop->input) : "");
    unsigned known_metrics = loop->known_metrics & summary->known_metrics;
    const char *setup_cost = format_phase_cost(&loop->setup, 1, known_metrics);
    const char *step_cost = format_phase_cost(&loop->loop, loop->step_count, known_metrics);
    const char *teardown_cost = format_phase_cost(&loop->teardown, 1, known_metrics);
    if (setup_cost)
        document_write_paragraph(document, STYLE_PLAIN, "setup: %s", setup_cost);
    document_write_paragraph(
        document, STYLE_PLAIN, "%s%s", format_count_noun(loop->step_count, "step"),
        format_optional(loop->step_count > 1 ? ", average per step: " : ": ", step_cost));
    if (teardown_cost)
        document_write_paragraph(document, STYLE_PLAIN, "teardown: %s", teardown_cost);
    document_write_paragraph(document, STYLE_DIM, "Step boundary: %s.",
                             format_step_boundary(summary));
}
