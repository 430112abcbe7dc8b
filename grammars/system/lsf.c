/* The report that IBM Spectrum LSF appends to a job's output. */
#include "grammars/system/crash.h"
#include "grammars/system/signals.h"

static bool parse_termination_reason(struct parser *parser)
{
    static const struct cause_pattern reasons[] = {
        {"TERM_RUNLIMIT:", CAUSE_TIME_LIMIT},
        {"TERM_CPULIMIT:", CAUSE_TIME_LIMIT},
        {"TERM_DEADLINE:", CAUSE_TIME_LIMIT},
        {"TERM_WINDOW:", CAUSE_TIME_LIMIT},
        {"TERM_MEMLIMIT:", CAUSE_HOST_OUT_OF_MEMORY},
        {"TERM_SWAP:", CAUSE_HOST_OUT_OF_MEMORY},
        {"OWNER:", CAUSE_CANCELLED},
        {"ADMIN:", CAUSE_CANCELLED},
        {"TERM_BUCKET_KILL:", CAUSE_CANCELLED},
        {"TERM_PREEMPT:", CAUSE_CANCELLED},
        {0},
    };
    /* Every reason's text has one of these, unlike `TERM_PROGRAM: xterm` in a list of variables. */
    static const char *const subjects[] = {"job ", "Job ", "execution host", NULL};
    bool is_within_name = view_ends_with(get_preceding_text(parser), "_");
    return !is_within_name && view_contains_any(parser->remaining, subjects) &&
           record_crash(
               parser, find_failure_cause(get_matched_text(parser), reasons, CAUSE_LAUNCHER_OTHER));
}

static bool parse_signal_termination(struct parser *parser)
{
    uint64_t signal = parse_number_after(get_matched_text(parser), "termination:");
    return record_crash(parser, get_signal_cause(signal));
}

static bool parse_job_exit_code(struct parser *parser)
{
    return is_after_line_prefix(parser) && parse_exit_code(parser);
}

const struct rule lsf_rules[] = {
    {"TERM_~: ...", CRASH_ANYWHERE(parse_termination_reason)},
    {"Exited with exit code #.", CRASH_ANYWHERE(parse_job_exit_code)},
    {"Exited with signal termination: ...", CRASH_ANYWHERE(parse_signal_termination)},
    {0},
};
