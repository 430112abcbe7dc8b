#include "grammars/system/crash.h"

#include "grammars/common/error_details.h"
#include "grammars/system/signals.h"

bool is_after_line_prefix(const struct parser *parser)
{
    struct string_view before = get_preceding_text(parser);
    while (view_ends_with(before, " "))
        before.end--;
    return parser->body == parser->prefix_end || view_ends_with(before, "|") ||
           view_ends_with(before, "]") || view_ends_with(before, "]:");
}

bool record_crash(struct parser *parser, enum failure_cause cause)
{
    const char *start =
        view_is_empty(parser->leading_text) ? parser->body : parser->leading_text.start;
    set_record_error(parser, (struct string_view){start, parser->line.end}, cause);
    parser->body = parser->remaining.start - 1; /* the search resumes one byte after `body` */
    return true;
}

bool record_exit_status(struct parser *parser, uint64_t status)
{
    if (status != 0)
        return record_crash(parser, get_exit_status_cause(status));
    forbid_caching(parser);
    parser->record.type = RECORD_PROGRAM_OUTPUT;
    return true;
}

bool record_warning(struct parser *parser)
{
    parser->body = parser->remaining.start - 1;
    return set_record_warning(parser);
}

void set_reported_rank(struct parser *parser, const char *key)
{
    uint64_t rank =
        parse_number_after((struct string_view){parser->prefix_end, parser->line.end}, key);
    if (rank == UNKNOWN)
        return;
    parser->record.event.rank = rank;
    parser->record.outer_label = OUTER_LABEL_EXPLICIT_RANK;
}

bool record_abort(struct parser *parser)
{
    return record_crash(parser, CAUSE_ABORT);
}

bool record_cleanup(struct parser *parser)
{
    return record_crash(parser, CAUSE_TERMINATED);
}

bool record_device_fault(struct parser *parser)
{
    static const struct error_detail_rule addresses[] = {
        {"* on address {host_address}. ..."},
        {"*Addr: {host_address} ..."},
        {"*faulting addr: {host_address}..."},
        {"* from GPU at {host_address}, ..."},
        {0},
    };
    record_crash(parser, CAUSE_DEVICE_FAULT);
    parse_error_details(parser, parser->name, addresses);
    return true;
}

bool parse_exit_code(struct parser *parser)
{
    return record_exit_status(parser, parse_number_after(get_matched_text(parser), "code"));
}

bool record_failed_exit(struct parser *parser)
{
    return record_crash(parser, CAUSE_EXIT_STATUS);
}

bool record_host_out_of_memory(struct parser *parser)
{
    return record_crash(parser, CAUSE_HOST_OUT_OF_MEMORY);
}

bool record_other_device_error(struct parser *parser)
{
    return record_crash(parser, CAUSE_OTHER);
}

bool record_other_failure(struct parser *parser)
{
    return record_crash(parser, CAUSE_LAUNCHER_OTHER);
}

bool record_time_limit(struct parser *parser)
{
    return record_crash(parser, CAUSE_TIME_LIMIT);
}
