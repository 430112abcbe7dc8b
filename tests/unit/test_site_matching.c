/* Site matching, through compute_diff() on summaries that are built in memory. */
#include "offlog/diff.h"
#include "summary_builder.h"
#include "unit.h"

static struct summary summaries[SIDE_COUNT];
static struct summary *const good = &summaries[GOOD];
static struct summary *const bad = &summaries[BAD];
static struct diff diff;

static int set_up(__attribute__((unused)) void **state)
{
    *good = make_empty_summary();
    *bad = make_empty_summary();
    return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
    diff_release(&diff);
    summary_release(good);
    summary_release(bad);
    return 0;
}

/* Computes `diff`, and checks its result and its number of changes. */
static void assert_diff(enum diff_result expected_result, size_t expected_change_count)
{
    diff = compute_diff((const struct summary *[]){good, bad}, NULL, 0);
    assert_int_equal(diff.result, expected_result);
    assert_int_equal(diff.changes.count, expected_change_count);
}

/* Checks the class and the two source lines of the change at `index`. */
static void assert_change(size_t index, enum change_class expected_class, uint64_t good_line,
                          uint64_t bad_line)
{
    const struct site_pair *pair = &diff.changes.items[index];
    assert_int_equal(pair->change, expected_class);
    assert_int_equal(pair->sites[GOOD].line, good_line);
    assert_int_equal(pair->sites[BAD].line, bad_line);
}

TEST(equal_sites_have_no_change)
{
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        add_kernel(&summaries[side], "diffuse", 10, 5);
        add_transfer(&summaries[side], EVENT_H2D, "u(:)", 8, 1, 800);
    }
    assert_diff(DIFF_SAME, 0);
}

TEST(another_build_directory_is_no_change)
{
    add_kernel(good, "diffuse", 10, 5)->file = intern_text("/build/a/heat.c");
    add_kernel(bad, "diffuse", 10, 5)->file = intern_text("/build/b/heat.c");
    assert_diff(DIFF_SAME, 0);
}

TEST(shifted_kernel_is_moved_and_no_difference)
{
    add_kernel(good, "diffuse", 10, 5);
    add_kernel(bad, "diffuse", 14, 5);
    assert_diff(DIFF_SAME, 1);
    assert_change(0, CHANGE_MOVED, 10, 14);
}

TEST(kernel_with_another_count_is_modified)
{
    add_kernel(good, "diffuse", 10, 5);
    add_kernel(bad, "diffuse", 10, 6);
    assert_diff(DIFF_DIFFERENT, 1);
    assert_change(0, CHANGE_MODIFIED, 10, 10);
    assert_false(diff.changes.items[0].has_moved);
}

TEST(kernel_with_another_grid_is_modified)
{
    add_kernel(good, "diffuse", 10, 5)->grid = (struct range){64, 64};
    add_kernel(bad, "diffuse", 10, 5)->grid = (struct range){1, 1};
    assert_diff(DIFF_DIFFERENT, 1);
    assert_change(0, CHANGE_MODIFIED, 10, 10);
}

TEST(inserted_kernel_is_added_although_it_has_the_line_of_a_shifted_one)
{
    add_kernel(good, "solve", 10, 5);
    add_kernel(good, "solve", 20, 7);
    add_kernel(bad, "solve", 10, 5);
    add_kernel(bad, "solve", 20, 3);
    add_kernel(bad, "solve", 30, 7);
    assert_diff(DIFF_DIFFERENT, 2);
    assert_change(0, CHANGE_ADDED, 20, 20);
    assert_int_equal(diff.changes.items[0].sites[GOOD].count, 0);
    assert_int_equal(diff.changes.items[0].sites[BAD].count, 3);
    assert_change(1, CHANGE_MOVED, 20, 30);
}

TEST(missing_transfer_is_removed)
{
    add_transfer(good, EVENT_H2D, "u", 8, 1, 800);
    add_transfer(good, EVENT_D2H, "u", 30, 1, 800);
    add_transfer(bad, EVENT_H2D, "u", 8, 1, 800);
    assert_diff(DIFF_DIFFERENT, 1);
    assert_change(0, CHANGE_REMOVED, 30, 30);
    assert_int_equal(diff.changes.items[0].sites[GOOD].bytes, 800);
    assert_int_equal(diff.changes.items[0].sites[BAD].bytes, 0);
}

TEST(kernels_of_different_functions_do_not_match)
{
    add_kernel(good, "diffuse", 10, 9);
    add_kernel(bad, "advect", 10, 5);
    assert_diff(DIFF_DIFFERENT, 2);
    assert_change(0, CHANGE_REMOVED, 10, 10);
    assert_change(1, CHANGE_ADDED, 10, 10);
}

TEST(transfer_with_another_line_and_size_does_not_match)
{
    add_transfer(good, EVENT_H2D, "u", 8, 1, 800);
    add_transfer(bad, EVENT_H2D, "u", 12, 1, 400);
    assert_diff(DIFF_DIFFERENT, 2);
    assert_change(0, CHANGE_REMOVED, 8, 8);
    assert_change(1, CHANGE_ADDED, 12, 12);
}

TEST(transfer_with_another_size_matches_if_it_shifted_with_a_kernel)
{
    add_kernel(good, "diffuse", 5, 1);
    add_transfer(good, EVENT_H2D, "u", 8, 1, 800);
    add_kernel(bad, "diffuse", 9, 1);
    add_transfer(bad, EVENT_H2D, "u", 12, 1, 400);
    assert_diff(DIFF_DIFFERENT, 2);
    assert_change(0, CHANGE_MODIFIED, 8, 12);
    assert_true(diff.changes.items[0].has_moved);
    assert_change(1, CHANGE_MOVED, 5, 9);
}

TEST(section_with_a_renamed_bound_is_no_change)
{
    add_transfer(good, EVENT_H2D, "u[0:n]", 8, 1, 800);
    add_transfer(bad, EVENT_H2D, "u[0:size]", 8, 1, 800);
    assert_diff(DIFF_SAME, 0);
}

TEST(section_with_other_literal_bounds_is_modified)
{
    add_transfer(good, EVENT_H2D, "u(1:2)", 8, 1, 16);
    add_transfer(bad, EVENT_H2D, "u(3:4)", 8, 1, 16);
    assert_diff(DIFF_DIFFERENT, 1);
    assert_change(0, CHANGE_MODIFIED, 8, 8);
    assert_string_equal(diff.changes.items[0].changed_sections[GOOD], "u(1:2)");
    assert_string_equal(diff.changes.items[0].changed_sections[BAD], "u(3:4)");
}

TEST(sections_at_one_location_match_in_any_order)
{
    add_transfer(good, EVENT_H2D, "u(1:2)", 8, 1, 16);
    add_transfer(good, EVENT_H2D, "u(3:4)", 8, 1, 16);
    add_transfer(bad, EVENT_H2D, "u(3:4)", 8, 1, 16);
    add_transfer(bad, EVENT_H2D, "u(1:2)", 8, 1, 16);
    assert_diff(DIFF_SAME, 0);
}

TEST(sections_at_one_location_are_summed_into_one_pair)
{
    add_transfer(good, EVENT_H2D, "u(1:2)", 8, 1, 16);
    add_transfer(good, EVENT_H2D, "u(3:4)", 8, 1, 16);
    add_transfer(bad, EVENT_H2D, "u(1:2)", 8, 1, 16);
    assert_diff(DIFF_DIFFERENT, 1);
    assert_change(0, CHANGE_MODIFIED, 8, 8);
    const struct site *merged = &diff.changes.items[0].sites[GOOD];
    assert_string_equal(merged->name, "u");
    assert_int_equal(merged->count, 2);
    assert_int_equal(merged->bytes, 32);
}

TEST(variable_names_in_one_log_only_are_excluded)
{
    add_transfer(good, EVENT_H2D, "u", 8, 1, 800);
    add_transfer(bad, EVENT_H2D, "u", 8, 1, 800)->name = NULL;
    assert_diff(DIFF_SAME, 0);
    assert_true(diff_has_exclusion(&diff, EXCLUDE_VARIABLE_NAMES));
}

#define MATCHING_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        MATCHING_TEST(equal_sites_have_no_change),
        MATCHING_TEST(another_build_directory_is_no_change),
        MATCHING_TEST(shifted_kernel_is_moved_and_no_difference),
        MATCHING_TEST(kernel_with_another_count_is_modified),
        MATCHING_TEST(kernel_with_another_grid_is_modified),
        MATCHING_TEST(inserted_kernel_is_added_although_it_has_the_line_of_a_shifted_one),
        MATCHING_TEST(missing_transfer_is_removed),
        MATCHING_TEST(kernels_of_different_functions_do_not_match),
        MATCHING_TEST(transfer_with_another_line_and_size_does_not_match),
        MATCHING_TEST(transfer_with_another_size_matches_if_it_shifted_with_a_kernel),
        MATCHING_TEST(section_with_a_renamed_bound_is_no_change),
        MATCHING_TEST(section_with_other_literal_bounds_is_modified),
        MATCHING_TEST(sections_at_one_location_match_in_any_order),
        MATCHING_TEST(sections_at_one_location_are_summed_into_one_pair),
        MATCHING_TEST(variable_names_in_one_log_only_are_excluded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
