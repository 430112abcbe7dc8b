#include "analysis/memory/memory_summary.h"

#include "analysis/memory/leak_detection.h"

/* Adds `mappings`, from the input with the index `input`, to `occurrences`. */
static void add_mappings(struct occurrence_map *occurrences,
                         const struct mapping_info_list *mappings, size_t input,
                         const struct summary *summary)
{
    for (size_t i = 0; i < mappings->count; i++) {
        const struct mapping_info *mapping = &mappings->items[i];
        struct site site = mapping->site->site;
        clear_unreliable_location(&site, summary);
        occurrence_map_add(
            occurrences, make_occurrence_at_site(&site, input, mapping->log_line, mapping->bytes));
    }
}

/* Returns whether the peak of `memory` replaces that of `usage`. The lowest rank wins a tie. */
static bool is_new_peak(const struct memory_usage *usage, const struct rank_state *rank,
                        const struct device_memory *memory)
{
    if (memory->peak_bytes != usage->totals.peak_bytes || memory->peak_bytes == 0)
        return memory->peak_bytes > usage->totals.peak_bytes;
    return rank->rank < usage->rank;
}

/* Stores the peak of `memory` in `usage`, with its plot and its mappings `at_peak`. */
static void store_peak(struct memory_usage *usage, const struct rank_state *rank,
                       struct device_memory *memory, const struct mapping_info_list *at_peak,
                       const struct memory_context *context)
{
    usage->totals.peak_bytes = memory->peak_bytes;
    usage->rank = rank->rank;
    usage->device = memory->device;
    usage->input = rank->input;
    usage->peak_log_line = memory->peak_log_line;
    device_memory_finish_plot(memory, min_u64(rank->line_range.last, context->line_count), usage);

    struct occurrence_map occurrences = {0};
    add_mappings(&occurrences, at_peak, rank->input, context->summary);
    VECTOR_RELEASE(&usage->at_peak);
    usage->at_peak = occurrence_map_finish(&occurrences);
}

/* Adds the final mappings and the peak of `memory`, a device of `rank`, and records its leaks. */
static void add_device(struct memory_accumulator *accumulator, const struct rank_state *rank,
                       struct device_memory *memory, const struct memory_context *context)
{
    struct mapping_info_list at_end = device_memory_list_live(memory, 0);
    struct mapping_info_list at_peak = device_memory_list_at_peak(memory);
    add_mappings(&accumulator->at_end, &at_end, rank->input, context->summary);
    if (is_new_peak(&accumulator->usage, rank, memory))
        store_peak(&accumulator->usage, rank, memory, &at_peak, context);
    record_leaks(rank, context->step_count, &at_end, &at_peak);
    VECTOR_RELEASE(&at_end);
    VECTOR_RELEASE(&at_peak);
}

struct memory_totals memory_accumulator_add_rank(struct memory_accumulator *accumulator,
                                                 struct rank_state *rank,
                                                 const struct memory_context *context)
{
    struct memory_usage *usage = &accumulator->usage;
    struct memory_totals totals = {0};
    for (size_t i = 0; i < rank->devices.count && rank->has_entered_line_range; i++) {
        struct device_memory *memory = rank->devices.items[i];
        if (filter_match_number(context->summary->filter, FILTER_DEVICE, memory->device) !=
            FILTER_MATCH)
            continue;
        usage->unknown_reasons |= memory->unknown_reasons;
        if (!memory->has_allocations)
            continue;
        if (context->is_interleaved && rank->rank == UNKNOWN &&
            !device_memory_has_one_process(memory))
            usage->unknown_reasons |= MEMORY_UNKNOWN_MIXED;
        if (memory->device == UNKNOWN && rank->devices.count > 1)
            usage->unknown_reasons |= MEMORY_UNKNOWN_DEVICE;
        add_device(accumulator, rank, memory, context);
        totals.live_bytes = add_or_unknown(totals.live_bytes, memory->live_bytes);
        totals.peak_bytes = max_u64(totals.peak_bytes, memory->peak_bytes);
    }
    usage->totals.live_bytes = add_or_unknown(usage->totals.live_bytes, totals.live_bytes);
    return totals;
}

/* Replaces the peak of `usage` with that of `saved`, whose inputs start at `first_input`. */
static void store_saved_peak(struct memory_usage *usage, const struct memory_usage *saved,
                             size_t first_input)
{
    struct memory_usage merged = *saved;
    merged.unknown_reasons = usage->unknown_reasons;
    merged.totals.live_bytes = usage->totals.live_bytes;
    merged.input += first_input;
    merged.at_peak = usage->at_peak;
    merged.at_peak.count = 0;
    for (size_t i = 0; i < saved->at_peak.count; i++) {
        struct occurrence mapping = saved->at_peak.items[i];
        mapping.input += first_input;
        *VECTOR_APPEND(&merged.at_peak) = mapping;
    }
    *usage = merged;
}

void memory_accumulator_add_saved(struct memory_accumulator *accumulator,
                                  const struct summary *saved, size_t first_input)
{
    if (saved->totals[METRIC_ALLOC_COUNT] == 0 && saved->totals[METRIC_FREE_COUNT] == 0)
        return;
    struct memory_usage *usage = &accumulator->usage;
    struct memory_totals totals = saved->memory.totals;
    if (totals.live_bytes == UNKNOWN)
        usage->unknown_reasons |= MEMORY_UNKNOWN_END_NOT_SAVED;
    if (totals.peak_bytes == UNKNOWN)
        usage->unknown_reasons |= MEMORY_UNKNOWN_PEAK_NOT_SAVED;
    usage->totals.live_bytes = add_or_unknown(usage->totals.live_bytes, totals.live_bytes);
    for (size_t i = 0; i < saved->memory.at_end.count; i++) {
        struct occurrence mapping = saved->memory.at_end.items[i];
        mapping.input += first_input;
        occurrence_map_add(&accumulator->at_end, mapping);
    }
    if (totals.peak_bytes > usage->totals.peak_bytes)
        store_saved_peak(usage, &saved->memory, first_input);
}

static void clear_unknown_totals(struct memory_totals *totals, bool has_live_bytes, bool has_peak)
{
    if (!has_live_bytes)
        totals->live_bytes = UNKNOWN;
    if (!has_peak)
        totals->peak_bytes = UNKNOWN;
}

void memory_accumulator_finish(struct memory_accumulator *accumulator, struct summary *summary)
{
    struct memory_usage *usage = &summary->memory;
    *usage = accumulator->usage;
    usage->at_end = occurrence_map_finish(&accumulator->at_end);
    bool has_live_bytes =
        summary_has_known_metrics(summary, ALLOCATION_METRICS) &&
        !(usage->unknown_reasons & (MEMORY_UNKNOWN_UNPAIRED | MEMORY_UNKNOWN_END_NOT_SAVED));
    bool has_peak = has_live_bytes && !usage->unknown_reasons;
    clear_unknown_totals(&usage->totals, has_live_bytes, has_peak);
    for (size_t i = 0; i < summary->ranks.count; i++)
        clear_unknown_totals(&summary->ranks.items[i].memory, has_live_bytes, has_peak);
    if (!has_live_bytes)
        usage->at_end.count = 0;
    if (!has_peak)
        usage->at_peak.count = usage->column_count = 0;
    sort_occurrences(&usage->at_end);
    sort_occurrences(&usage->at_peak);
}
