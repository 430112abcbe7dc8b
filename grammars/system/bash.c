/* What bash and dash print when a signal ends a command. */
#include "grammars/system/crash.h"
#include "grammars/system/signals.h"

/* bash pads a job's status with blanks to at least this width. */
enum { STATUS_WIDTH = 24 };

static bool is_upper_case(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* True if `text` starts with a padded status, other than those of a job that no signal ended. */
static bool starts_with_unknown_status(struct string_view text)
{
    static const char *const nonfatal_statuses[] = {"Done",    "Exit ",       "Running",
                                                    "Stopped", "Broken pipe", NULL};
    const char *padding = view_find(text, "  ");
    if (!padding || padding - text.start >= STATUS_WIDTH)
        return false;
    struct string_view command = {padding, text.end};
    view_consume_while(&command, is_blank);
    return command.start - text.start >= STATUS_WIDTH &&
           !view_contains_any((struct string_view){text.start, padding + 1}, nonfatal_statuses);
}

/* Parses a signal's description and its padding, which the longest descriptions do not have. */
static bool consume_job_status(struct string_view *text, enum failure_cause *cause)
{
    const char *start = text->start;
    return !view_is_empty(*text) && is_upper_case(*start) &&
           consume_signal_description(text, cause) &&
           (!view_is_empty(view_consume_while(text, is_blank)) || view_is_empty(*text) ||
            text->start - start >= STATUS_WIDTH);
}

/* `SCRIPT: line 3: PID STATUS COMMAND`, or `[1]+  STATUS COMMAND` for a background job. */
static bool parse_job_status(struct parser *parser)
{
    struct string_view status = parser->remaining;
    enum failure_cause cause = CAUSE_LAUNCHER_OTHER;
    bool is_fatal = consume_job_status(&parser->remaining, &cause);
    if (!is_fatal && !view_is_empty(status) && is_upper_case(*status.start)) {
        cause = CAUSE_LAUNCHER_OTHER;
        is_fatal = starts_with_unknown_status(status) || view_find(status, "(core dumped)");
    }
    return is_fatal && record_crash(parser, cause);
}

/* `PID STATUS | COMMAND`, for each command of a pipeline after the first. */
static bool parse_pipeline_status(struct parser *parser)
{
    enum failure_cause cause;
    return consume_job_status(&parser->remaining, &cause) &&
           match_pattern(parser, "{?(core dumped) }| ...") && record_crash(parser, cause);
}

/* Parses a signal description alone on its line, from dash or an interactive shell. */
static bool parse_bare_description(struct parser *parser)
{
    enum failure_cause cause;
    parser->remaining = get_matched_text(parser);
    if (!consume_signal_description(&parser->remaining, &cause))
        return false;
    /* A program's `status | Killed` looks like a description after an unknown prefix. */
    bool is_distinctive = !view_is_empty(parser->remaining) || cause == CAUSE_SEGMENTATION_FAULT;
    return (is_distinctive ? is_after_line_prefix(parser) : parser->body == parser->prefix_end) &&
           match_pattern(parser, "{? (core dumped)}") && record_crash(parser, cause);
}

const struct rule bash_rules[] = {
    {": line #: # ...", CRASH_WITH_LEADING_TEXT(parse_job_status)},
    {"]+\\  ...", CRASH_WITH_LEADING_TEXT(parse_job_status)},
    {"]-\\  ...", CRASH_WITH_LEADING_TEXT(parse_job_status)},
    {"# ...", CRASH(parse_pipeline_status)},

    {"Segmentation fault...", CRASH_ANYWHERE(parse_bare_description)},
    {"Aborted...", CRASH_ANYWHERE(parse_bare_description)},
    {"Bus error...", CRASH_ANYWHERE(parse_bare_description)},
    {"Floating point exception...", CRASH_ANYWHERE(parse_bare_description)},
    {"Illegal instruction...", CRASH_ANYWHERE(parse_bare_description)},
    {"IOT instruction...", CRASH(parse_bare_description)},
    {"Killed", CRASH(parse_bare_description)},
    {"Terminated", CRASH(parse_bare_description)},
    {"Alarm clock", CRASH(parse_bare_description)},
    {"Bad system call...", CRASH(parse_bare_description)},
    {"CPU time limit exceeded...", CRASH(parse_bare_description)},
    {"File size limit exceeded...", CRASH(parse_bare_description)},
    {"Hangup", CRASH(parse_bare_description)},
    {"Profiling timer expired", CRASH(parse_bare_description)},
    {"Quit (core dumped)", CRASH(parse_bare_description)},
    {"Real-time signal #", CRASH(parse_bare_description)},
    {"Trace/breakpoint trap...", CRASH(parse_bare_description)},
    {"User defined signal #", CRASH(parse_bare_description)},
    {"Virtual timer expired", CRASH(parse_bare_description)},
    {0},
};
