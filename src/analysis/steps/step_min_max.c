/* Sums metrics step by step in one scan of the operation log. */
#include "analysis/steps/step_min_max.h"

#include <stdlib.h>

#include "analysis/steps/step_iterator.h"
#include "util/alloc.h"
#include "util/vector.h"

/* What one operation at a site adds to the metric of an item. */
enum contribution {
    CONTRIBUTES_NOTHING,
    CONTRIBUTES_ONE,
    CONTRIBUTES_BYTES,
    CONTRIBUTES_UNKNOWN, /* the site lacks the name that the item's filter needs */
    CONTRIBUTION_COUNT,
};

static_assert(CONTRIBUTION_COUNT - 1 <= UINT8_MAX, "`contributions` holds every contribution");

struct step_scan {
    struct step_source source;
    struct step_range steps;
    struct step_min_max *items;
    size_t item_count;
    uint8_t *contributions; /* enum contribution, at site ID * item_count + item index */
    uint64_t *step_totals;  /* of the current step, by item index */
};

static enum contribution get_contribution(const struct step_min_max *item,
                                          const struct oplog_site *site)
{
    bool is_bytes = is_byte_total(item->metric);
    if (!(get_kind_metrics(site->site.kind) & METRIC_BIT(item->metric)) || !site->matches_filter ||
        (!is_bytes && site->prototype.count == 0))
        return CONTRIBUTES_NOTHING;
    enum filter_result result =
        item->name_filter ? filter_match_site(item->name_filter, &site->site, NULL) : FILTER_MATCH;
    if (result != FILTER_MATCH)
        return result == FILTER_NO_MATCH ? CONTRIBUTES_NOTHING : CONTRIBUTES_UNKNOWN;
    return is_bytes ? CONTRIBUTES_BYTES : CONTRIBUTES_ONE;
}

/* Returns the bytes of `entry`, which must be a data operation. */
static uint64_t get_entry_bytes(const struct operation_log *log, const struct oplog_entry *entry)
{
    return entry->has_default_payload ? log->sites.items[entry->site].prototype.bytes
                                      : entry->payload;
}

static void add_to_step_totals(struct step_scan *scan, const struct oplog_entry *entry)
{
    const uint8_t *contributions = scan->contributions + entry->site * scan->item_count;
    for (size_t i = 0; i < scan->item_count; i++) {
        if (contributions[i] == CONTRIBUTES_NOTHING)
            continue;
        uint64_t amount =
            contributions[i] == CONTRIBUTES_ONE ? 1 : get_entry_bytes(scan->source.log, entry);
        if (contributions[i] == CONTRIBUTES_UNKNOWN || amount == UNKNOWN)
            scan->items[i].is_partial = true;
        else
            scan->step_totals[i] = add_or_unknown(scan->step_totals[i], amount);
    }
}

/* Updates each item's `min` and `max` with the totals of `segment`, and resets those totals. */
static void finish_step(struct step_scan *scan, const struct oplog_stream *stream,
                        struct step_segment segment)
{
    for (size_t i = 0; i < scan->item_count; i++) {
        struct step_min_max *item = &scan->items[i];
        struct step_value step = {scan->step_totals[i], segment.step, stream->label, stream->input,
                                  segment.lines};
        scan->step_totals[i] = 0;
        if (item->min.step == 0 || step.value < item->min.value)
            item->min = step;
        if (item->max.step == 0 || step.value > item->max.value)
            item->max = step;
    }
}

/* Returns whether `stream` has an entry other than waits and marker lines. */
static bool has_counted_operation(const struct operation_log *log,
                                  const struct oplog_stream *stream)
{
    struct oplog_cursor cursor;
    oplog_cursor_init(&cursor, log, stream);
    for (struct oplog_entry entry; oplog_cursor_next(&cursor, &entry);) {
        if (is_counted_kind(log->sites.items[entry.site].prototype.kind))
            return true;
    }
    return false;
}

/* Updates the items with the selected steps of `stream`. Returns whether it has a step marker. */
static bool scan_stream(struct step_scan *scan, const struct oplog_stream *stream)
{
    struct step_iterator iterator;
    step_iterator_init(&iterator, &scan->source, stream->input, stream->label);
    while (step_iterator_next_segment(&iterator)) {
        bool is_selected = step_range_contains(scan->steps, iterator.segment.step);
        for (struct oplog_entry entry; step_iterator_next_entry(&iterator, &entry);) {
            if (is_selected)
                add_to_step_totals(scan, &entry);
        }
        if (is_selected)
            finish_step(scan, stream, iterator.segment);
    }
    return step_iterator_has_seen_marker(&iterator);
}

bool compute_step_min_max(const struct operation_log *log, const struct summary *summary,
                          uint64_t last_step, struct step_min_max *items, size_t count,
                          struct step_value *rank_without_steps)
{
    struct step_scan scan = {
        .steps = {summary->loop.first_step, last_step},
        .items = items,
        .item_count = count,
        .contributions = xcalloc(log->sites.count, count),
        .step_totals = xcalloc(count, sizeof *scan.step_totals),
    };
    step_source_init(&scan.source, log, &summary->loop);
    for (size_t i = 0; i < count; i++) {
        items[i].is_partial = log->unordered_metrics & METRIC_BIT(items[i].metric);
        for (size_t site = 1; site < log->sites.count; site++)
            scan.contributions[site * count + i] =
                (uint8_t)get_contribution(&items[i], &log->sites.items[site]);
    }

    bool all_ranks_have_steps = true;
    for (size_t i = 0; i < log->streams.count; i++) {
        const struct oplog_stream *stream = log->streams.items[i];
        if (!has_counted_operation(log, stream))
            continue;
        bool has_steps = scan_stream(&scan, stream);
        if (!has_steps && all_ranks_have_steps) {
            *rank_without_steps =
                (struct step_value){.rank = stream->label, .input = stream->input};
            all_ranks_have_steps = false;
        }
    }
    step_source_release(&scan.source);
    free(scan.contributions);
    free(scan.step_totals);
    return all_ranks_have_steps;
}

/* Returns the `count`, `bytes` and first `log_line` of the entries in `step`, indexed by site ID.
 * The caller frees the array. */
static struct occurrence *sum_step_by_site(const struct operation_log *log,
                                           const struct step_value *step)
{
    struct occurrence *sums = xcalloc(log->sites.count, sizeof *sums);
    struct oplog_cursor cursor;
    oplog_cursor_init(&cursor, log, oplog_find_stream(log, step->input, step->rank));
    for (struct oplog_entry entry = {0};
         oplog_cursor_next(&cursor, &entry) && entry.log_line <= step->lines.last;) {
        if (entry.log_line < step->lines.first)
            continue;
        struct occurrence *sum = &sums[entry.site];
        if (sum->count++ == 0)
            sum->log_line = entry.log_line;
        if (log->sites.items[entry.site].site.kind != EVENT_LAUNCH)
            sum->bytes = add_ignoring_unknown(sum->bytes, get_entry_bytes(log, &entry));
    }
    return sums;
}

struct occurrence_list collect_step_sites(const struct operation_log *log,
                                          const struct step_min_max *item,
                                          const struct step_value *step)
{
    struct occurrence *sums = sum_step_by_site(log, step);
    struct occurrence_list occurrences = {0};
    for (size_t i = 1; i < log->sites.count; i++) {
        const struct oplog_site *site = &log->sites.items[i];
        enum contribution contribution =
            sums[i].count ? get_contribution(item, site) : CONTRIBUTES_NOTHING;
        if (contribution == CONTRIBUTES_NOTHING || contribution == CONTRIBUTES_UNKNOWN)
            continue;
        struct occurrence *occurrence = VECTOR_APPEND(&occurrences);
        *occurrence =
            make_occurrence_at_site(&site->site, step->input, sums[i].log_line, sums[i].bytes);
        occurrence->count = sums[i].count;
    }
    free(sums);
    return occurrences;
}
