/* Tests of the pattern language. */
#include "pattern/pattern.h"
#include "unit.h"

static struct parser parser;

static bool match_line(const char *pattern, const char *line, bool is_truncated)
{
    static struct match_state state;
    static struct span spans[MAX_SPANS];
    state = (struct match_state){.step_budget = 10000};
    parser = (struct parser){.line = view_from_cstr(line),
                             .remaining = view_from_cstr(line),
                             .is_truncated = is_truncated,
                             .state = &state,
                             .spans = spans};
    parser.record.event.bytes = parser.record.event.grid = UNKNOWN;
    return match_pattern(&parser, pattern);
}

static bool pattern_matches(const char *pattern, const char *line)
{
    return match_line(pattern, line, false);
}

TEST(a_pattern_without_an_ellipsis_must_match_the_whole_line)
{
    assert_true(pattern_matches("a b", "a \t b"));
    assert_false(pattern_matches("a b", "ab"));
    assert_false(pattern_matches("a b", "a b c"));
    assert_true(pattern_matches("a b ...", "a b"));
    assert_true(pattern_matches("a b ...", "a b  c"));
    assert_true(view_equals(parser.remaining, "c"));
}

TEST(text_captures_are_minimal_and_words_end_at_whitespace)
{
    assert_true(pattern_matches("{file}:{line}", "c:/a:1.c:25"));
    assert_true(view_equals(parser.file, "c:/a:1.c"));
    assert_int_equal(parser.source_line, 25);
    assert_false(pattern_matches("{kernel}!", "a b!"));
    assert_false(pattern_matches("~!", "!"));
}

TEST(backtracking_discards_the_captures_of_an_optional_group)
{
    assert_true(pattern_matches("{?{bytes}-}#-x", "12-x"));
    assert_int_equal(parser.record.event.bytes, UNKNOWN);
    assert_true(pattern_matches("{?{bytes}-}#-x", "12-3-x"));
    assert_int_equal(parser.record.event.bytes, 12);
}

TEST(numbers_never_overflow)
{
    assert_true(pattern_matches("{bytes}", "9999999999999999999"));
    assert_int_equal(parser.record.event.bytes, UINT64_C(9999999999999999999));
    assert_false(pattern_matches("{bytes}", "18446744073709551616"));
    assert_true(pattern_matches("{grid}x{grid}", "4294967296x4294967296"));
    assert_int_equal(parser.record.event.grid, UNKNOWN);
}

TEST(a_capture_at_the_end_of_a_truncated_line_is_discarded)
{
    assert_true(match_line("{bytes} {name}", "12 ab", true));
    assert_int_equal(parser.record.event.bytes, 12);
    assert_true(view_is_empty(parser.name));
    assert_true(match_line("{grid}x{grid}", "3x4", true));
    assert_int_equal(parser.record.event.grid, UNKNOWN);
}

TEST(backtracking_stops_when_the_step_budget_is_exhausted)
{
    char line[200] = "";
    memset(line, 'a', sizeof line - 1);
    assert_false(pattern_matches("*a*a*a*a*a*a*b", line));
    assert_int_equal(parser.state->step_budget, 0);
}

static enum partial_match get_partial_match(const char *pattern, const char *line)
{
    assert_false(pattern_matches(pattern, line));
    return parser.state->rule_partial;
}

TEST(a_line_that_ends_within_a_pattern_is_a_partial_match)
{
    assert_int_equal(get_partial_match("copy # bytes", "copy 8 by"), PARTIAL_EXACT);
    assert_int_equal(get_partial_match("copy # bytes", "copy"), PARTIAL_EXACT);
    assert_int_equal(get_partial_match("copy ~ now", "copy u"), PARTIAL_EXACT);
    assert_int_equal(get_partial_match("copy * now", "copy u later"), PARTIAL_AFTER_WILDCARD);
    assert_int_equal(get_partial_match("copy # bytes", "copy 8 words"), PARTIAL_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pattern_without_an_ellipsis_must_match_the_whole_line),
        cmocka_unit_test(text_captures_are_minimal_and_words_end_at_whitespace),
        cmocka_unit_test(backtracking_discards_the_captures_of_an_optional_group),
        cmocka_unit_test(numbers_never_overflow),
        cmocka_unit_test(a_capture_at_the_end_of_a_truncated_line_is_discarded),
        cmocka_unit_test(a_line_that_ends_within_a_pattern_is_a_partial_match),
        cmocka_unit_test(backtracking_stops_when_the_step_budget_is_exhausted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
