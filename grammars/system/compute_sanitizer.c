/* NVIDIA's compute-sanitizer, and its predecessor cuda-memcheck. */
#include "grammars/system/crash.h"

/* The first line of each report. ERROR SUMMARY is not a failure, because it also counts leaks and
 * the failed API calls with which libraries probe for features. */
static const struct rule headings[] = {
    {"Invalid * of size #...", CRASH(record_device_fault)},
    {"Invalid __...", CRASH(record_device_fault)},
    {"Uninitialized * of size #...", CRASH(record_device_fault)},
    {"Out-of-range Shared or Local Address...", CRASH(record_device_fault)},
    {"Misaligned Shared or Local Address...", CRASH(record_device_fault)},
    {"Illegal ?nstruction...", CRASH(record_device_fault)},
    {"Use-after-free ...", CRASH(record_device_fault)},
    {"Stack overflow...", CRASH(record_device_fault)},
    {"Hardware exception...", CRASH(record_device_fault)},
    {"Malloc/Free ?rror ...", CRASH(record_device_fault)},

    {"Error: process didn't terminate successfully", CRASH(record_failed_exit)},
    {"Target application returned an error", CRASH(record_failed_exit)},

    {"{?Error: }Target application terminated before first instrumented API call", WARNING},
    {"Program hit ...", WARNING},
    {"Leaked ...", WARNING},
    {"Potential ...", WARNING},
    {"Internal Sanitizer ...", WARNING},
    {"Malloc/Free ?arning ...", WARNING},
    {"Warning: ...", WARNING},
    {"WARNING: ...", WARNING},

    {"Error: ?...", CRASH(record_other_device_error)},
    {"ERROR: ?...", CRASH(record_other_device_error)},
    {"Fatal ...", CRASH(record_other_device_error)},
    {"* error detected. ...", CRASH(record_other_device_error)},
    {0},
};

static bool parse_error_summary(struct parser *parser)
{
    bool has_errors = consume_number(&parser->remaining) != 0;
    forbid_caching(parser);
    parser->record.type = RECORD_PROGRAM_OUTPUT;
    return !has_errors || set_record_warning(parser);
}

/* Lines start with nine `=`. The rule matches the last three, since a marker of four `=` would be
 * tried at every byte of a program's separator lines. A program's heading also ends with `=`. */
static bool parse_report_line(struct parser *parser)
{
    if (!view_ends_with(parser->leading_text, "======") ||
        view_ends_with(parser->leading_text, "=======") || view_ends_with(parser->remaining, "="))
        return false;
    if (match_pattern(parser, "ERROR SUMMARY: ..."))
        return parse_error_summary(parser);
    return match_rules(parser, headings);
}

const struct rule compute_sanitizer_rules[] = {
    {"=== ...", CRASH_WITH_LEADING_TEXT(parse_report_line)},
    {0},
};
