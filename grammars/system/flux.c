/* Flux's `flux job attach`, which `flux run` calls, and its job shell. */
#include "grammars/system/crash.h"
#include "grammars/system/signals.h"

/* The shell describes the first task to fail as `... failed (Bus error) and exit-on-error is set`,
 * in a FATAL line and again in an exception. */
static enum failure_cause get_shell_failure_cause(struct string_view note)
{
    static const char *const exit_options[] = {"and exit-on-error", "and exit-timeout", NULL};
    if (!view_contains_any(note, exit_options))
        return CAUSE_LAUNCHER_OTHER;
    const char *opening = view_find(note, "ed (");
    return opening ? get_described_cause((struct string_view){opening + strlen("ed ("), note.end},
                                         CAUSE_EXIT_STATUS)
                   : CAUSE_EXIT_STATUS;
}

static bool parse_shell_failure(struct parser *parser)
{
    return record_crash(parser, get_shell_failure_cause(parser->remaining));
}

/* Only an exception of severity 0 ends the job. */
static bool parse_exception(struct parser *parser)
{
    static const struct cause_pattern types[] = {
        {"type=timeout ", CAUSE_TIME_LIMIT},
        {"type=cancel ", CAUSE_CANCELLED},
        {"type=node-failure ", CAUSE_CANCELLED},
        {0},
    };
    struct string_view text = get_matched_text(parser);
    forbid_caching(parser);
    if (parse_number_after(text, "severity=") != 0)
        return record_warning(parser);
    return record_crash(
        parser, find_failure_cause(text, types, get_shell_failure_cause(parser->remaining)));
}

static bool parse_wait_status(struct parser *parser)
{
    if (match_pattern(parser, "exited with exit code ..."))
        return parse_exit_code(parser);
    return record_crash(parser, get_described_cause(parser->remaining, CAUSE_SIGNAL));
}

/* Parses a `flux-job:` message, which is a failure unless it is known to be harmless. */
static bool parse_client_message(struct parser *parser)
{
    static const char *const informational[] = {
        "one more ctrl-...",
        "detaching...",
        "No job output found",
        "totalview_jobid=...",
        "* #:#:#", /* the status line */
        NULL,
    };
    static const char *const warnings[] = {"?arning: ...", "* stdin...", "*malformed...", NULL};
    if (match_any_pattern(parser, informational))
        return false;
    return match_any_pattern(parser, warnings) ? record_warning(parser)
                                               : record_other_failure(parser);
}

const struct rule flux_rules[] = {
    {"job.exception {?~ }type=~ severity=#...", CRASH_WITH_LEADING_TEXT(parse_exception)},
    {"flux-job: task(s) ...", CRASH_ANYWHERE(parse_wait_status)},
    {"flux-job: job shell ...", CRASH_ANYWHERE(parse_wait_status)},
    {"flux-job: job.exception {?~ }type=~ severity=#...", CRASH_ANYWHERE(parse_exception)},
    {"flux-job: ...", CRASH_ANYWHERE(parse_client_message)},

    /* The shell continues after an ERROR, but the kernel has killed a task. */
    {"flux-shell{?[#]}: ERROR: oom: Memory cgroup out of memory...",
     CRASH_WITH_LEADING_TEXT(record_host_out_of_memory)},
    {"flux-shell{?[#]}: FATAL: ...", CRASH_WITH_LEADING_TEXT(parse_shell_failure)},
    {"flux-shell{?[#]}: ERROR: ...", WARNING_WITH_LEADING_TEXT},
    {"flux-shell{?[#]}: WARN: ...", WARNING_WITH_LEADING_TEXT},
    {0},
};
