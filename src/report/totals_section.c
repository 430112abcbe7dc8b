/* The table of totals: one row for each counted kind of operation. */
#include "messages/labels.h"
#include "messages/unknown_reasons.h"
#include "report/summary_sections.h"
#include "util/format_number.h"
#include "util/message.h"

/* Returns the total of `metric`, qualified by how much of it the log proves. */
static const char *format_qualified_total(const struct summary *summary, enum metric metric)
{
    uint64_t value = summary->totals[metric];
    if (summary->known_metrics & METRIC_BIT(metric))
        return format_total(metric, value);
    if (summary->rounded_metrics & METRIC_BIT(metric) && value != UNKNOWN)
        return format_message("about %s", format_total(metric, value));
    if (summary->overcounted_metrics & METRIC_BIT(metric))
        return "unknown";
    if (value == UNKNOWN)
        return "too large";
    return value > 0 ? format_message("at least %s", format_total(metric, value)) : "not recorded";
}

/* Returns "" if `kind` has no bytes, or if its count is "not recorded" and bytes add nothing. */
static const char *format_total_bytes(const struct summary *summary, enum event_kind kind)
{
    if (!is_sized_kind(kind))
        return "";
    bool is_unrecorded = !(summary->known_metrics & get_kind_metrics(kind)) &&
                         summary->totals[get_count_metric(kind)] == 0 &&
                         summary->totals[get_bytes_metric(kind)] == 0;
    return is_unrecorded ? "" : format_qualified_total(summary, get_bytes_metric(kind));
}

static const char *format_total_time(uint64_t time_ns, const char *processor)
{
    return time_ns == UNKNOWN
               ? ""
               : format_message("%s on the %s", format_duration(time_ns).text, processor);
}

/* Writes one line for each group of metrics that has an unknown member. */
static void write_unknown_reasons(struct document *document, const struct summary *summary)
{
    static const struct {
        const char *noun;
        unsigned metrics;
    } groups[] = {{"launches", LAUNCH_METRICS},
                  {"transfers", TRANSFER_METRICS},
                  {"allocations", ALLOCATION_METRICS}};

    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        unsigned unknown_metrics = groups[i].metrics & ~summary->known_metrics;
        if (unknown_metrics)
            document_write_paragraph(
                document, STYLE_DIM, "For %s: %s.", groups[i].noun,
                explain_unknown_total(summary, (unsigned)__builtin_ctz(unknown_metrics)));
    }
    if (summary_has_known_metrics(summary, ALLOCATION_METRICS) &&
        summary->memory.totals.peak_bytes == UNKNOWN)
        document_write_paragraph(document, STYLE_DIM, "Peak device memory is unknown: %s.",
                                 explain_unknown_total(summary, TOTAL_PEAK_BYTES));
}

void write_totals_section(struct document *document, const struct summary *summary)
{
    static const struct column columns[] = {{"", COLUMN_WORD},   {"", COLUMN_NUMBER},
                                            {"", COLUMN_NUMBER}, {"", COLUMN_NUMBER},
                                            {"", COLUMN_NUMBER}, {0}};
    if (!summary_has_runtime(summary))
        return;
    if (!summary_is_filtered(summary) && summary->is_complete &&
        summary_get_total(summary, METRIC_LAUNCHES) == 0)
        document_write_heading(document, STYLE_WARNING, NO_LAUNCH_MESSAGE);
    document_write_heading(document, STYLE_BOLD, "Totals");

    struct table table = {columns};
    for (enum event_kind kind = 0; kind < COUNTED_KIND_COUNT; kind++) {
        table_add_cell(&table, metric_infos[get_count_metric(kind)].title);
        table_add_cell(&table, format_qualified_total(summary, get_count_metric(kind)));
        table_add_cell(&table, format_total_bytes(summary, kind));
        table_add_cell(&table, format_total_time(summary->time_ns[kind][TIME_DEVICE], "device"));
        table_add_cell(&table, format_total_time(summary->time_ns[kind][TIME_HOST], "host"));
    }
    document_write_table(document, &table);
    write_unknown_reasons(document, summary);
}
