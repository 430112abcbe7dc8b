#include "grammars/common/error_details.h"

static uint64_t get_first_known(uint64_t a, uint64_t b)
{
    return a != UNKNOWN ? a : b;
}

static struct memory_range merge_memory_ranges(struct memory_range a, struct memory_range b)
{
    return (struct memory_range){a.name ? a.name : b.name, get_first_known(a.address, b.address),
                                 get_first_known(a.bytes, b.bytes)};
}

void merge_error_details(struct event *error, const struct error_details *additional)
{
    if (!additional)
        return;
    const struct error_details *existing = error->details ? error->details : additional;
    struct error_details merged = {
        .requested = merge_memory_ranges(existing->requested, additional->requested),
        .conflicting = merge_memory_ranges(existing->conflicting, additional->conflicting),
        .total_bytes = get_first_known(existing->total_bytes, additional->total_bytes),
        .free_bytes = get_first_known(existing->free_bytes, additional->free_bytes),
        .kernel = existing->kernel ? existing->kernel : additional->kernel,
        .unlogged_launch =
            existing->unlogged_launch ? existing->unlogged_launch : additional->unlogged_launch,
    };
    error->details = intern_bytes(&merged, sizeof merged);
}

/* Converts the captures of `matched` to the details that `rule` is for. */
static struct error_details make_error_details(const struct parser *matched,
                                               const struct error_detail_rule *rule)
{
    const struct event *fields = &matched->record.event;
    struct memory_range range = {intern_name(matched->name), fields->host_address, fields->bytes};
    if (strstr(rule->pattern, "{host_end}"))
        range.bytes = draft_get_host_range_bytes(fields);

    struct error_details details = make_empty_error_details();
    if (rule->subject == DETAIL_REQUESTED) {
        details.requested = range;
    } else if (rule->subject == DETAIL_CONFLICTING) {
        details.conflicting = range;
    } else if (rule->subject == DETAIL_KERNEL) {
        details.kernel = range.name;
    } else {
        details.total_bytes = fields->count;
        details.free_bytes = fields->bytes;
    }
    return details;
}

void parse_error_details(struct parser *parser, struct string_view message,
                         const struct error_detail_rule *rules)
{
    forbid_caching(parser);
    parser->record.event.details = NULL;
    for (const struct error_detail_rule *rule = rules; rule->pattern; rule++) {
        struct parser candidate = *parser;
        candidate.remaining = message;
        candidate.name = (struct string_view){0};
        if (!match_pattern(&candidate, rule->pattern))
            continue;
        struct error_details found = make_error_details(&candidate, rule);
        merge_error_details(&parser->record.event, &found);
    }
}
