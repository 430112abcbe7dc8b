#include "model/site.h"

#include "model/demangle.h"

struct kernel_origin get_event_origin(const struct event *event)
{
    struct kernel_origin origin = {.line = UNKNOWN};
    if (event->kind == EVENT_LAUNCH && event->name &&
        runtime_infos[event->runtime]->decode_kernel_name)
        origin = runtime_infos[event->runtime]->decode_kernel_name(view_from_cstr(event->name));
    if (event->location && event->location->function)
        origin.function = view_from_cstr(event->location->function);
    if (event->location && event->location->line != UNKNOWN)
        origin.line = event->location->line;
    return origin;
}

struct site make_site(const struct event *event)
{
    struct kernel_origin origin = get_event_origin(event);
    return (struct site){
        .grid.min = UNKNOWN,
        .block.min = UNKNOWN,
        .time_ns = {UNKNOWN, UNKNOWN},
        .resources = make_unknown_resources(),
        .kind = event->kind,
        .role = event->role,
        .runtime = event->runtime,
        .name = event->name,
        .function = demangle_function(origin.function, origin.module),
        .file = event->location ? event->location->file : NULL,
        .line = origin.line,
        .flags = event->flags,
    };
}

static struct range merge_ranges(struct range a, struct range b)
{
    if (a.min == UNKNOWN || b.min == UNKNOWN) /* an empty range has a `max` of 0 or UNKNOWN */
        return a.min == UNKNOWN ? b : a;
    return (struct range){min_u64(a.min, b.min), max_u64(a.max, b.max)};
}

void merge_site(struct site *site, const struct site *other)
{
    if (compare_log_positions(other->input, other->log_line, site->input, site->log_line) < 0) {
        site->input = other->input;
        site->log_line = other->log_line;
    }
    site->count = add_or_unknown(site->count, other->count);
    site->bytes = add_or_unknown(site->bytes, other->bytes);
    site->grid = merge_ranges(site->grid, other->grid);
    site->block = merge_ranges(site->block, other->block);
    site->rounded |= other->rounded;
    for (enum time_kind kind = 0; kind < TIME_KIND_COUNT; kind++)
        site->time_ns[kind] = add_ignoring_unknown(site->time_ns[kind], other->time_ns[kind]);
}

uint64_t site_get_mean_bytes(const struct site *site)
{
    bool is_known = site->count > 0 && site->count != UNKNOWN && site->bytes != UNKNOWN;
    return is_known ? site->bytes / site->count : 0;
}

unsigned site_get_models(const struct site *site)
{
    return (site->flags | runtime_infos[site->runtime]->model) & PROGRAMMING_MODELS;
}

void add_site_totals(struct metric_totals *totals, const struct site *site)
{
    if (!is_listed_kind(site->kind))
        return;
    uint64_t *count = &totals->values[get_count_metric(site->kind)];
    *count = add_ignoring_unknown(*count, site->count);
    if (is_sized_kind(site->kind)) {
        uint64_t *bytes = &totals->values[get_bytes_metric(site->kind)];
        *bytes = add_ignoring_unknown(*bytes, site->bytes);
    }
}

struct occurrence make_occurrence_at_site(const struct site *site, size_t input, uint64_t log_line,
                                          uint64_t bytes)
{
    return (struct occurrence){
        .kind = site->kind,
        .name = site->name,
        .function = site->function,
        .file = site->file,
        .line = site->line,
        .input = input,
        .log_line = log_line,
        .count = 1,
        .bytes = bytes,
    };
}

struct occurrence make_site_occurrence(const struct site *site)
{
    struct occurrence occurrence =
        make_occurrence_at_site(site, site->input, site->log_line, site->bytes);
    occurrence.count = site->count;
    return occurrence;
}

struct occurrence make_event_occurrence(const struct event *event, size_t input)
{
    struct site site = make_site(event);
    return make_occurrence_at_site(&site, input, event->log_line, event->bytes);
}

struct site_name get_site_name(const struct site *site)
{
    return site->kind == EVENT_LAUNCH
               ? (struct site_name){FILTER_KERNEL, site->name, site->function}
               : (struct site_name){FILTER_VARIABLE, site->name};
}

enum filter_result filter_match_site(const struct filter *filter, const struct site *site,
                                     const char *symbol)
{
    enum filter_result by_location =
        combine_filter_results(filter_match_text(filter, FILTER_FUNCTION, site->function, symbol),
                               filter_match_text(filter, FILTER_FILE, site->file, NULL));
    if (site->kind == EVENT_WAIT || is_region_kind(site->kind)) /* no kernel or variable */
        return by_location;
    return combine_filter_results(filter_match_name(filter, get_site_name(site)), by_location);
}
