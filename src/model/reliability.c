#include "model/reliability.h"

#include "util/alloc.h"

bool summary_is_interleaved(const struct summary *summary)
{
    /* A saved summary shows MEMORY_UNKNOWN_MIXED only by giving live_bytes without peak_bytes. */
    unsigned reasons = summary->memory.unknown_reasons;
    return summary->note_flags & NOTE_INTERLEAVED || reasons & MEMORY_UNKNOWN_MIXED ||
           (reasons & MEMORY_UNKNOWN_NOT_SAVED) == MEMORY_UNKNOWN_PEAK_NOT_SAVED;
}

bool summary_has_unlabeled_rank(const struct summary *summary)
{
    for (size_t i = 0; i < summary->ranks.count; i++) {
        if (summary->ranks.items[i].input != ANY_INPUT)
            return true;
    }
    return false;
}

bool summary_has_unreliable_order(const struct summary *summary)
{
    return summary_is_interleaved(summary) ||
           (summary->loop.step_count == UNKNOWN &&
            summary->loop.no_loop_reason == NO_LOOP_INTERLEAVED &&
            summary_has_unlabeled_rank(summary));
}

bool summary_has_unreliable_steps(const struct summary *summary)
{
    if (!summary_is_interleaved(summary))
        return false;
    /* A line of output separates the steps of one process, whatever its threads do. The peak of
     * an interleaved log is known only if its host addresses are those of one process. */
    uint64_t peak_bytes = summary->memory.totals.peak_bytes;
    bool has_one_process_per_rank =
        !summary_has_unlabeled_rank(summary) || (peak_bytes != UNKNOWN && peak_bytes > 0);
    return is_kernel_marker(summary->loop.marker_kind) || !has_one_process_per_rank;
}

/* Returns a lower bound on the largest data operation of `kind`: the highest mean of any site. */
static uint64_t get_max_mean_bytes(const struct summary *summary, enum event_kind kind)
{
    const struct site_list *sites =
        kind == EVENT_ALLOC ? &summary->allocations : &summary->transfers;
    uint64_t max_mean = 0;
    for (size_t i = 0; i < sites->count; i++) {
        const struct site *site = &sites->items[i];
        if (site->kind == kind && site->role == ROLE_DATA)
            max_mean = max_u64(max_mean, site_get_mean_bytes(site));
    }
    return max_mean;
}

bool summary_has_array_operations(const struct summary *summary, enum event_kind kind)
{
    return get_max_mean_bytes(summary, kind) > MAX_SCALAR_BYTES;
}

uint64_t summary_get_lower_bound(const struct summary *summary, unsigned total)
{
    if (summary_get_total(summary, total) != UNKNOWN)
        return summary_get_total(summary, total);
    struct memory_totals mapped = summary->memory.totals;
    uint64_t mapped_bytes = total == TOTAL_PEAK_BYTES ? mapped.peak_bytes : mapped.live_bytes;
    if (total >= METRIC_COUNT && mapped_bytes != UNKNOWN)
        return mapped_bytes;
    if (total == TOTAL_PEAK_BYTES && !(summary->rounded_metrics & ALLOCATION_METRICS))
        return get_max_mean_bytes(summary, EVENT_ALLOC); /* each allocation was live once */
    /* A rounded value may be above the true one. */
    bool has_bound =
        total < METRIC_COUNT && summary->totals[total] != UNKNOWN &&
        !((summary->rounded_metrics | summary->overcounted_metrics) & METRIC_BIT(total));
    return has_bound ? summary->totals[total] : 0;
}

static bool is_matching_name(const struct filter *filter, enum filter_kind kind,
                             struct site_name name)
{
    return name.filter_kind == kind && filter_match_name(filter, name) == FILTER_MATCH;
}

bool summary_has_matching_name(const struct summary *summary, const struct filter *filter,
                               enum filter_kind kind)
{
    const struct site_list *lists[] = {&summary->kernels, &summary->transfers,
                                       &summary->allocations};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t j = 0; j < lists[i]->count; j++) {
            if (is_matching_name(filter, kind, get_site_name(&lists[i]->items[j])))
                return true;
        }
    }
    for (size_t i = 0; i < summary->unlisted_name_count; i++) {
        if (is_matching_name(filter, kind, summary->unlisted_names[i]))
            return true;
    }
    return false;
}

static bool has_operations(const struct summary *summary)
{
    return summary->kernels.count > 0 || summary->transfers.count > 0 ||
           summary->allocations.count > 0 || summary->totals[METRIC_FREE_COUNT] > 0;
}

unsigned summary_find_unmatched_filters(const struct summary *summary)
{
    unsigned active_filters = 0;
    unsigned unmatched_filters = 0;
    for (enum filter_kind kind = 0; kind <= FILTER_STEPS; kind++) {
        if (!summary->filter_expressions[kind])
            continue;
        active_filters |= 1U << kind;
        /* --kernel and --variable keep all operations of other kinds, so a nonempty summary does
         * not prove a match. A pattern that was applied before saving is not in `filter`, and all
         * saved names match it. */
        if ((kind == FILTER_KERNEL || kind == FILTER_VARIABLE) &&
            !summary_has_matching_name(summary, summary->filter, kind))
            unmatched_filters |= 1U << kind;
    }
    return unmatched_filters || has_operations(summary) ? unmatched_filters : active_filters;
}

bool summary_has_unrecognized_lines(const struct summary *summary)
{
    return summary->unrecognized.count > 0 || summary->note_flags & NOTE_OVERLONG_LINE;
}

bool summaries_have_equal_unrecognized_lines(const struct summary *first,
                                             const struct summary *second)
{
    const struct unrecognized_lines *lines = &first->unrecognized;
    if ((first->note_flags | second->note_flags) & NOTE_OVERLONG_LINE ||
        lines->count != second->unrecognized.count)
        return false;
    return lines->count == 0 ||
           (lines->digest != UNKNOWN && lines->digest == second->unrecognized.digest);
}
