/* The GitHub Actions runner. */
#include "grammars/system/crash.h"

#define EXIT_CODE_MESSAGE "Process completed with exit code #."

static bool parse_error_annotation(struct parser *parser)
{
    static const struct cause_pattern cause_patterns[] = {
        {"has timed out", CAUSE_TIME_LIMIT},
        {"exceeded the maximum execution time", CAUSE_TIME_LIMIT},
        {"The operation was canceled", CAUSE_CANCELLED},
        {"received a shutdown signal", CAUSE_CANCELLED},
        {0},
    };
    /* Nothing is left if the annotation is another producer's line, which is a record of its
     * own. */
    if (view_is_empty(parser->remaining))
        return false;
    if (match_pattern(parser, EXIT_CODE_MESSAGE))
        return parse_exit_code(parser);
    return record_crash(
        parser, find_failure_cause(parser->remaining, cause_patterns, CAUSE_LAUNCHER_OTHER));
}

/* The web page shows `Error: ` in place of the marker. */
static bool parse_unmarked_exit_code(struct parser *parser)
{
    return (is_after_line_prefix(parser) ||
            view_ends_with(get_preceding_text(parser), "Error: ")) &&
           parse_exit_code(parser);
}

const struct rule github_rules[] = {
    {"\\#\\#[error]...", CRASH_ANYWHERE(parse_error_annotation)},
    {"\\#\\#[warning]...", WARNING_ANYWHERE},
    {EXIT_CODE_MESSAGE, CRASH_WITH_LEADING_TEXT(parse_unmarked_exit_code)},
    {0},
};
