/* CMake's test driver. With -V it labels a test's lines with the test's number. */
#include "grammars/system/crash.h"

/* ctest's own `Start` line is indented, and has no label. */
static bool is_indented(struct parser *parser)
{
    return parser->record.event.rank == UNKNOWN && parser->body - parser->line.start >= 2 &&
           is_blank(parser->body[-1]) && is_blank(parser->body[-2]);
}

/* Uses the line's label as the test number, for the lines with which -V starts a test. */
static bool parse_labeled_test(struct parser *parser)
{
    record_set_test_number(&parser->record, parser->record.event.rank);
    forbid_caching(parser);
    return parser->record.event.rank != UNKNOWN;
}

/* Every result but `Passed` has `***` before it. */
static bool parse_test_result(struct parser *parser)
{
    static const char *const skipped_results[] = {"***Skipped", "***Not Run (Disabled)", NULL};
    static const struct cause_pattern results[] = {
        {"***Timeout", CAUSE_TIME_LIMIT},
        {"***Failed", CAUSE_EXIT_STATUS},
        {"***Exception: SegFault", CAUSE_SEGMENTATION_FAULT},
        {" aborted***Exception", CAUSE_ABORT},
        {" killed***Exception", CAUSE_KILLED},
        {" terminated***Exception", CAUSE_TERMINATED},
        {"***Exception", CAUSE_SIGNAL},
        {0},
    };
    if (!view_find(parser->remaining, "***") ||
        view_contains_any(parser->remaining, skipped_results))
        return true;
    return record_crash(parser,
                        find_failure_cause(parser->remaining, results, CAUSE_LAUNCHER_OTHER));
}

const struct rule ctest_rules[] = {
    {"#/# Test \\#{test_number}: ...", RECORD_TEST_END, .on_match = parse_test_result},
    {"Start {test_number}: ~", RECORD_TEST_START, .on_match = is_indented},
    {"Test command: *", RECORD_TEST_START, .on_match = parse_labeled_test},
    {"Test timeout computed to be: *", RECORD_TEST_START, .on_match = parse_labeled_test},
    {0},
};
