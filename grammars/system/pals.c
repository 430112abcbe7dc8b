/* HPE's launchers: PALS, and its predecessor ALPS (aprun). */
#include "grammars/system/crash.h"
#include "grammars/system/signals.h"

static bool parse_signaled_rank(struct parser *parser)
{
    set_reported_rank(parser, "rank ");
    uint64_t signal = parse_number_after(get_matched_text(parser), "signal");
    return record_crash(parser, get_signal_cause(signal));
}

static bool parse_exited_rank(struct parser *parser)
{
    uint64_t status = parse_number_after(get_matched_text(parser), "code");
    if (status != 0)
        set_reported_rank(parser, "rank ");
    return record_exit_status(parser, status);
}

/* PALS starts a line with the host's name, which has a digit or a dot, and a colon. */
static bool parse_unknown_rank_report(struct parser *parser)
{
    struct string_view host = get_preceding_text(parser);
    if (!view_ends_with(host, ": "))
        return false;
    bool is_host = false;
    for (host.end -= strlen(": "); !view_is_empty(host) && !is_blank(host.end[-1]); host.end--)
        is_host |= is_digit(host.end[-1]) || host.end[-1] == '.';
    set_reported_rank(parser, "rank ");
    return is_host && record_other_failure(parser);
}

static bool parse_exit_signal(struct parser *parser)
{
    set_reported_rank(parser, "PE RANK");
    return record_crash(parser, get_described_cause(parser->remaining, CAUSE_SIGNAL));
}

static bool parse_exit_codes(struct parser *parser)
{
    return record_exit_status(parser, parse_number_after(get_matched_text(parser), "codes:"));
}

static bool parse_application_error(struct parser *parser)
{
    static const struct cause_pattern cause_patterns[] = {
        {"initiated application termination", CAUSE_EXIT_STATUS},
        {"OOM killer", CAUSE_HOST_OUT_OF_MEMORY},
        {"Caught signal", CAUSE_TERMINATED},
        {0},
    };
    return record_crash(
        parser, find_failure_cause(parser->remaining, cause_patterns, CAUSE_LAUNCHER_OTHER));
}

const struct rule pals_rules[] = {
    {"rank # died from signal #...", CRASH_WITH_LEADING_TEXT(parse_signaled_rank)},
    {"rank # exited with code #", CRASH_WITH_LEADING_TEXT(parse_exited_rank)},
    {"rank # died ...", CRASH_WITH_LEADING_TEXT(parse_unknown_rank_report)},

    {"PE RANK # exit signal ...", CRASH_WITH_LEADING_TEXT(parse_exit_signal)},
    {"Application # exit codes: ...", CRASH_ANYWHERE(parse_exit_codes)},
    {"Application # exit signals: ...", CRASH_ANYWHERE(parse_exit_signal)},
    {"Apid #: ...", CRASH_WITH_LEADING_TEXT(parse_application_error)},
    {0},
};
