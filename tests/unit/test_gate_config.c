/* The parsing and validation of a gate configuration. */
#include "offlog/error.h"
#include "offlog/gate_config.h"
#include "unit.h"
#include "util/message.h"

static const char *last_error;

static void record_error(const char *message)
{
    last_error = format_message("%s", message);
}

/* Returns the limit of the threshold `argument`, or UNKNOWN if it is rejected. */
static uint64_t parse_limit(bool is_max, const char *argument)
{
    struct gate_config config = {0};
    bool is_valid = gate_config_add_threshold_argument(&config, is_max, argument);
    assert_int_equal(config.thresholds.count, is_valid);
    uint64_t limit = is_valid ? config.thresholds.items[0].limit : UNKNOWN;
    gate_config_release(&config);
    return limit;
}

/* Checks that --max rejects `argument` with an error that contains `expected_text`. */
static void assert_rejected(const char *argument, const char *expected_text)
{
    last_error = "";
    assert_int_equal(parse_limit(true, argument), UNKNOWN);
    if (!strstr(last_error, expected_text))
        fail_msg("%s: expected '%s' in '%s'", argument, expected_text, last_error);
}

/* Returns the tolerance `percentage` in parts per million, or UNKNOWN if it is rejected. */
static uint64_t parse_tolerance(const char *percentage)
{
    struct gate_config config = {0};
    return gate_config_set_tolerance(&config, percentage) ? config.tolerance_ppm : UNKNOWN;
}

TEST(size_accepts_decimal_and_binary_units)
{
    assert_int_equal(parse_limit(true, "h2d_bytes=4096"), 4096);
    assert_int_equal(parse_limit(true, "h2d_bytes=7B"), 7);
    assert_int_equal(parse_limit(true, "h2d_bytes=2kB"), 2000);
    assert_int_equal(parse_limit(true, "h2d_bytes=2 KiB"), 2048);
    assert_int_equal(parse_limit(true, "h2d_bytes=20MB"), 20000000);
    assert_int_equal(parse_limit(true, "peak_bytes=1.5GiB"), UINT64_C(3) << 29);
}

TEST(size_is_exact_beyond_double_precision)
{
    assert_int_equal(parse_limit(true, "h2d_bytes=9007199254740993"), (UINT64_C(1) << 53) + 1);
}

TEST(fraction_of_a_byte_rounds_to_the_stricter_limit)
{
    assert_int_equal(parse_limit(true, "h2d_bytes=0.1KiB"), 102);
    assert_int_equal(parse_limit(false, "h2d_bytes=0.1KiB"), 103);
}

TEST(invalid_limit_is_rejected_and_quoted)
{
    assert_rejected("h2d_bytes=1KB", "'1KB'");
    assert_rejected("h2d_bytes=1.2.3", "'1.2.3'");
    assert_rejected("h2d_bytes=20000PiB", "'20000PiB'");
    assert_rejected("h2d_bytes=", "''");
    assert_rejected("launches=-1", "'-1'");
    assert_rejected("launches=1.5", "'1.5'");
    assert_rejected("launches=1KiB", "'1KiB'");
    assert_rejected("launches=18446744073709551616", "'18446744073709551616'");
}

TEST(invalid_expression_is_rejected)
{
    assert_rejected("launches", "METRIC=LIMIT");
    assert_rejected("lanches=1", "unknown metric");
    assert_rejected("launches@=1", "needs a pattern");
    assert_rejected("h2d_bytes@(=1", "--max");
    assert_rejected("peak_bytes/step=1", "per step");
    assert_rejected("free_count@u=1", "by name");
}

TEST(expression_has_a_metric_a_step_suffix_and_a_pattern)
{
    struct gate_config config = {0};
    assert_true(gate_config_add_threshold_argument(&config, true, "d2h_count/step@^(?=u)=3"));
    const struct threshold *threshold = &config.thresholds.items[0];
    assert_int_equal(threshold->total, METRIC_D2H_COUNT);
    assert_true(threshold->is_per_step);
    assert_string_equal(filter_get_expression(threshold->name_filter, FILTER_VARIABLE), "^(?=u)");
    assert_int_equal(threshold->limit, 3);
    gate_config_release(&config);
}

TEST(repeated_threshold_keeps_the_stricter_limit)
{
    static const char *const limits[] = {"5", "3", "9", "4"};
    struct gate_config config = {0};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        assert_true(gate_config_add_threshold(&config, true, "launches", limits[i]));
        assert_true(gate_config_add_threshold(&config, false, "launches", limits[i]));
    }
    assert_int_equal(config.thresholds.count, 2);
    assert_int_equal(config.thresholds.items[0].limit, 3);
    assert_int_equal(config.thresholds.items[1].limit, 9);
    gate_config_release(&config);
}

TEST(nonzero_tolerance_requires_a_percent_sign)
{
    assert_int_equal(parse_tolerance("5%"), 50000);
    assert_int_equal(parse_tolerance("0.25%"), 2500);
    assert_int_equal(parse_tolerance("0"), 0);
    assert_int_equal(parse_tolerance("0.5"), UNKNOWN);
    assert_int_equal(parse_tolerance("%"), UNKNOWN);
}

TEST(deny_and_allow_accept_only_their_own_names)
{
    struct gate_config config = {0};
    assert_true(gate_config_deny(&config, "round-trip,warnings"));
    assert_int_equal(config.denials, 1U << FINDING_ROUND_TRIP | 1U << DENY_WARNINGS);
    assert_true(gate_config_allow(&config, "cut-line,kernel-gone"));
    assert_int_equal(config.allowed_checks,
                     1U << CHECK_TRUNCATED_LINE | 1U << CHECK_KERNEL_REMOVED);
    assert_false(gate_config_deny(&config, "crash"));
    assert_false(gate_config_allow(&config, "warnings"));
    assert_false(gate_config_allow(&config, "crash,"));
}

TEST(validation_requires_a_step_marker_and_a_baseline)
{
    struct gate_config config = {0};
    assert_true(gate_config_add_threshold(&config, true, "launches/step", "1"));
    assert_false(gate_config_validate(&config));
    config.step_expression = "diffuse";
    assert_true(gate_config_validate(&config));
    assert_true(gate_config_set_tolerance(&config, "1%"));
    assert_false(gate_config_validate(&config));
    config.baseline_path = "baseline.json";
    assert_true(gate_config_validate(&config));
    gate_config_release(&config);
}

TEST(path_mapping_replaces_whole_directories)
{
    struct gate_config config = {0};
    assert_true(gate_config_add_path_mapping(&config, "/build/app=src"));
    assert_string_equal(map_repository_path(&config, "/build/app/heat.c"), "src/heat.c");
    assert_string_equal(map_repository_path(&config, "/build/apps/heat.c"), "/build/apps/heat.c");
    assert_string_equal(map_repository_path(&config, "./heat.c"), "heat.c");
    assert_null(map_repository_path(&config, NULL));
    gate_config_release(&config);
}

int main(void)
{
    set_error_handlers((struct error_handlers){.on_error = record_error});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(size_accepts_decimal_and_binary_units),
        cmocka_unit_test(size_is_exact_beyond_double_precision),
        cmocka_unit_test(fraction_of_a_byte_rounds_to_the_stricter_limit),
        cmocka_unit_test(invalid_limit_is_rejected_and_quoted),
        cmocka_unit_test(invalid_expression_is_rejected),
        cmocka_unit_test(expression_has_a_metric_a_step_suffix_and_a_pattern),
        cmocka_unit_test(repeated_threshold_keeps_the_stricter_limit),
        cmocka_unit_test(nonzero_tolerance_requires_a_percent_sign),
        cmocka_unit_test(deny_and_allow_accept_only_their_own_names),
        cmocka_unit_test(validation_requires_a_step_marker_and_a_baseline),
        cmocka_unit_test(path_mapping_replaces_whole_directories),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
