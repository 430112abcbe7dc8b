/* The device memory of a summary, at its peak and at the end of the run. */
#include <inttypes.h>

#include "messages/labels.h"
#include "report/summary_sections.h"
#include "util/format_number.h"
#include "util/message.h"

/* Writes the first rows of `mappings`, which is sorted by bytes, and the sum of the other rows. */
static void write_mapping_table(struct document *document, const struct occurrence_list *mappings,
                                const char *bytes_title)
{
    const struct column columns[] = {{bytes_title, COLUMN_NUMBER, BAR_PRIMARY},
                                     {"Mappings", COLUMN_NUMBER},
                                     {"Variable", COLUMN_NAME},
                                     {"Mapped at", COLUMN_PATH},
                                     {0}};
    struct table table = {columns};
    size_t shown_count = document_limit_rows(document, mappings->count);
    for (size_t i = 0; i < shown_count; i++) {
        const struct occurrence *mapping = &mappings->items[i];
        table_add_bytes(&table, mapping->bytes);
        table_add_count(&table, mapping->count);
        table_add_cell(&table, mapping->name);
        table_add_cell(&table, format_occurrence_location(mapping));
    }
    document_write_table(document, &table);

    uint64_t omitted_count = 0;
    uint64_t omitted_bytes = 0;
    for (size_t i = shown_count; i < mappings->count; i++) {
        omitted_count += mappings->items[i].count;
        omitted_bytes = add_or_unknown(omitted_bytes, mappings->items[i].bytes);
    }
    if (omitted_count > 0)
        document_write_paragraph(document, STYLE_DIM, "and %s in %s",
                                 format_bytes(omitted_bytes).text,
                                 format_count_noun(omitted_count, "smaller mapping"));
}

static void write_peak(struct document *document, const struct summary *summary)
{
    const struct memory_usage *memory = &summary->memory;
    bool is_default_device = memory->device == UNKNOWN || memory->device == 0;
    document_write_paragraph(
        document, STYLE_PLAIN, "peak: %s%s%s%s, on %s",
        summary->note_flags & NOTE_UNLOGGED_ALLOCATIONS ? "at least " : "",
        format_bytes(memory->totals.peak_bytes).text,
        summary->ranks.count > 1 ? format_rank_suffix(summary, memory->rank, memory->input) : "",
        is_default_device ? "" : format_message(" on device %" PRIu64, memory->device),
        format_log_location(summary, memory->input, memory->peak_log_line));
}

void write_memory_section(struct document *document, const struct summary *summary)
{
    const struct memory_usage *memory = &summary->memory;
    bool has_peak = memory->column_count > 0;
    if (!has_peak && memory->at_end.count == 0)
        return;
    document_write_heading(document, STYLE_BOLD, "Device memory");
    if (has_peak)
        write_peak(document, summary);
    document_write_paragraph(document, STYLE_PLAIN, "still mapped at the end: %s%s",
                             format_bytes(memory->totals.live_bytes).text,
                             summary->ranks.count > 1 ? " on all ranks" : "");
    if (has_peak) {
        document_write_memory_plot(document, memory);
        write_mapping_table(document, &memory->at_peak, "At the peak");
    }
    if (memory->at_end.count > 0)
        write_mapping_table(document, &memory->at_end, "At the end");
}
