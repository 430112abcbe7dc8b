#include "offlog/summary.h"

#include <inttypes.h>

#include "util/message.h"

uint64_t summary_get_total(const struct summary *summary, unsigned total)
{
    if (total < METRIC_COUNT)
        return get_known_total(summary, summary->totals, total);
    if (summary->note_flags & NOTE_UNLOGGED_ALLOCATIONS)
        return UNKNOWN;
    return total == TOTAL_PEAK_BYTES ? summary->memory.totals.peak_bytes
                                     : summary->memory.totals.live_bytes;
}

unsigned summary_get_logged_metrics(const struct summary *summary)
{
    bool has_primary_source = false;
    unsigned logged_metrics = ALL_METRICS;
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        const struct coverage *coverage = &summary->coverage[runtime];
        has_primary_source |= coverage->is_primary_source;
        logged_metrics &= coverage->is_primary_source
                              ? coverage->logged_metrics &
                                    ~(coverage->incomplete_metrics | coverage->undercounted_metrics)
                              : ALL_METRICS;
    }
    return has_primary_source ? logged_metrics : 0;
}

struct metric_totals sum_listed_sites(const struct summary *summary)
{
    const struct site_list *lists[] = {&summary->kernels, &summary->transfers,
                                       &summary->allocations};
    struct metric_totals totals = {{0}};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t j = 0; j < lists[i]->count; j++)
            add_site_totals(&totals, &lists[i]->items[j]);
    }
    return totals;
}

void clear_unreliable_location(struct site *site, const struct summary *summary)
{
    if (summary->coverage[site->runtime].tables_interleaved) {
        site->time_ns[TIME_DEVICE] = site->time_ns[TIME_HOST] = UNKNOWN;
        if (site->flags & EVENT_FLAG_UNORDERED) { /* only the source line is on the row itself */
            site->file = site->function = NULL;
            site->grid = site->block = (struct range){UNKNOWN, 0};
        }
    }
    if (!summary->coverage[site->runtime].locations_unreliable)
        return;
    if (site->kind == EVENT_LAUNCH) { /* the host time is on a later line, without a name */
        site->time_ns[TIME_HOST] = UNKNOWN;
        return;
    }
    site->file = site->function = NULL;
    site->line = UNKNOWN;
}

bool summary_has_runtime(const struct summary *summary)
{
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (summary->coverage[runtime].is_present)
            return true;
    }
    return false;
}

bool summary_has_saved_input(const struct summary *summary)
{
    for (size_t i = 0; i < summary->inputs.count; i++) {
        if (summary->inputs.items[i].summary_path)
            return true;
    }
    return false;
}

bool summary_is_filtered(const struct summary *summary)
{
    for (enum filter_kind kind = 0; kind <= FILTER_STEPS; kind++) {
        if (summary->filter_expressions[kind])
            return true;
    }
    return false;
}

void summary_add_job(struct summary *summary, uint64_t job_rank_count)
{
    summary->has_several_jobs |=
        job_rank_count && summary->job_rank_count && job_rank_count != summary->job_rank_count;
    if (job_rank_count > summary->job_rank_count)
        summary->job_rank_count = job_rank_count;
}

void summary_check_ranks(struct summary *summary, bool expects_all_ranks)
{
    uint64_t present_count = 0;
    uint64_t first_missing_rank = 0;
    for (size_t i = 0; i < summary->rank_count; i++) {
        const struct rank_totals *rank = &summary->ranks.items[i];
        present_count += rank->input == ANY_INPUT && rank->rank < summary->job_rank_count;
        first_missing_rank += rank->input == ANY_INPUT && rank->rank == first_missing_rank;
    }
    expects_all_ranks |= summary->is_only_missing_ranks; /* an input is itself a merge */
    summary->is_only_missing_ranks = false;
    if (summary->has_several_jobs) {
        summary->rank_error = "the inputs are from jobs of different sizes; remove the older ones";
    } else if (expects_all_ranks && present_count < summary->job_rank_count &&
               !summary->filter_expressions[FILTER_RANK]) {
        summary->rank_error = format_message("the inputs lack %" PRIu64 " of the job's %" PRIu64
                                             " ranks, of which the first is rank %" PRIu64,
                                             summary->job_rank_count - present_count,
                                             summary->job_rank_count, first_missing_rank);
    } else {
        return;
    }
    summary->is_only_missing_ranks = summary->is_complete && !summary->has_several_jobs;
    summary->is_complete = false;
}

void summary_inherit_input_errors(struct summary *summary, const struct summary *first_pass)
{
    summary->is_complete &= first_pass->is_complete;
    for (size_t i = 0; i < first_pass->inputs.count && i < summary->inputs.count; i++) {
        if (first_pass->inputs.items[i].error_message)
            summary->inputs.items[i].error_message = first_pass->inputs.items[i].error_message;
    }
}

void summary_apply_step_range(struct summary *summary, struct summary *full_summary,
                              struct step_range range)
{
    __typeof__(summary->failures) filtered_failures = summary->failures;
    summary->failures = full_summary->failures;
    full_summary->failures = filtered_failures;

    summary->filter_expressions[FILTER_STEPS] =
        format_message("%" PRIu64 ":%" PRIu64, range.first, range.last);

    struct time_loop *loop = &summary->loop;
    *loop = full_summary->loop;
    loop->first_step = range.first;
    loop->step_count = range.last - range.first + 1;
    loop->setup = loop->loop = loop->teardown = (struct metric_totals){{0}};
    for (size_t i = 0; i < summary->ranks.count; i++) {
        const struct rank_totals *rank = &summary->ranks.items[i];
        if (loop->rank == UNKNOWN ? rank->input == loop->input
                                  : rank->input == ANY_INPUT && rank->rank == loop->rank)
            memcpy(loop->loop.values, rank->totals, sizeof rank->totals);
    }
    summary_release(full_summary);
}

void summary_release(struct summary *summary)
{
    for (size_t i = 0; i < summary->failures.count; i++)
        diagnosis_free(summary->failures.items[i].diagnosis);
    VECTOR_RELEASE(&summary->inputs);
    VECTOR_RELEASE(&summary->kernels);
    VECTOR_RELEASE(&summary->transfers);
    VECTOR_RELEASE(&summary->allocations);
    VECTOR_RELEASE(&summary->runtime_kernels);
    VECTOR_RELEASE(&summary->ranks);
    VECTOR_RELEASE(&summary->call_tree);
    VECTOR_RELEASE(&summary->failures);
    VECTOR_RELEASE(&summary->memory.at_peak);
    VECTOR_RELEASE(&summary->memory.at_end);
    VECTOR_RELEASE(&summary->findings);
}
