/* libgfortran, the runtime of GNU Fortran. */
#include "grammars/system/crash.h"
#include "grammars/system/signals.h"

/* `Program received signal SIGSEGV: DESCRIPTION`, from the backtrace handler. */
static bool parse_signal_name(struct parser *parser)
{
    static const struct cause_pattern names[] = {
        {"SIGSEGV", CAUSE_SEGMENTATION_FAULT},
        {"SIGABRT", CAUSE_ABORT},
        {"SIGXCPU", CAUSE_TIME_LIMIT},
        {0},
    };
    return record_crash(parser, find_failure_cause(get_matched_text(parser), names, CAUSE_SIGNAL));
}

static bool parse_signal_number(struct parser *parser)
{
    return record_crash(parser,
                        get_signal_cause(parse_number_after(get_matched_text(parser), "signal")));
}

static bool parse_runtime_error(struct parser *parser)
{
    static const struct cause_pattern cause_patterns[] = {
        {"Cannot allocate memory", CAUSE_HOST_OUT_OF_MEMORY},
        {"Allocation would exceed memory limit", CAUSE_HOST_OUT_OF_MEMORY},
        {0},
    };
    return record_crash(
        parser, find_failure_cause(parser->remaining, cause_patterns, CAUSE_LAUNCHER_OTHER));
}

static bool parse_error_at_line_start(struct parser *parser)
{
    return is_after_line_prefix(parser) && parse_runtime_error(parser);
}

const struct rule gfortran_rules[] = {
    {"Program received signal SIG~: ...", CRASH_ANYWHERE(parse_signal_name)},
    {"Program received signal #.", CRASH_ANYWHERE(parse_signal_number)},
    {"Program aborted. Backtrace:", CRASH_ANYWHERE(record_abort)},
    {"Fortran runtime error: ...", CRASH_ANYWHERE(parse_runtime_error)},
    {"In file '*', around line #: ...", CRASH_ANYWHERE(parse_runtime_error)},
    {"Operating system error: ...", CRASH_ANYWHERE(parse_error_at_line_start)},
    {"ERROR STOP ...", CRASH_ANYWHERE(parse_error_at_line_start)},
    /* Follows every fatal message, including those without a distinctive marker. */
    {"Error termination. Backtrace:", CRASH_ANYWHERE(record_failed_exit)},

    {"Fortran runtime warning: ...", WARNING_ANYWHERE},
    {"Note: The following floating-point exceptions are signalling:...", WARNING_ANYWHERE},
    {0},
};
