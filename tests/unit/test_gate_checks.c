/* The checks of a gate, through evaluate_gate() on summaries that are built in memory. */
#include "offlog/gate.h"
#include "summary_builder.h"
#include "unit.h"

static struct gate_config config;
static struct summary run;
static struct summary baseline;
static struct gate_input input;
static struct gate_result result;

/* The run starts with 100 launches, and 1,000 bytes transferred to the device. */
static int set_up(__attribute__((unused)) void **state)
{
    config = (struct gate_config){0};
    run = make_empty_summary();
    add_kernel(&run, "diffuse", 10, 100);
    add_transfer(&run, EVENT_H2D, "u", 8, 1, 1000);
    baseline = make_empty_summary();
    input = (struct gate_input){.config = &config, .summary = &run, .last_step = UNKNOWN};
    return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
    gate_result_release(&result);
    gate_config_release(&config);
    summary_release(&run);
    summary_release(&baseline);
    return 0;
}

/* Evaluates the gate into `result`, and returns its exit code. */
static enum exit_code run_gate(void)
{
    gate_result_release(&result);
    evaluate_gate(&input, &result);
    return result.exit_code;
}

/* Evaluates the gate with `argument` as its only threshold, and returns its exit code. */
static enum exit_code run_threshold(bool is_max, const char *argument)
{
    gate_config_release(&config);
    assert_true(gate_config_add_threshold_argument(&config, is_max, argument));
    return run_gate();
}

static enum exit_code run_max(const char *argument)
{
    return run_threshold(true, argument);
}

static enum exit_code run_min(const char *argument)
{
    return run_threshold(false, argument);
}

/* Returns the check `name` of `result`, and fails the test if there is none. */
static const struct check_result *get_check(const char *name)
{
    for (size_t i = 0; i < result.checks.count; i++) {
        if (strcmp(result.checks.items[i].name, name) == 0)
            return &result.checks.items[i];
    }
    fail_msg("no check is named '%s'", name);
    abort();
}

static void set_baseline(uint64_t launch_count, uint64_t h2d_bytes)
{
    add_kernel(&baseline, "diffuse", 10, launch_count);
    add_transfer(&baseline, EVENT_H2D, "u", 8, 1, h2d_bytes);
    config.baseline_path = "baseline.json";
    input.baseline = &baseline;
}

TEST(maximum_and_minimum_are_inclusive)
{
    assert_int_equal(run_max("launches=100"), EXIT_OK);
    assert_int_equal(run_max("launches=99"), EXIT_CHECK_FAILED);
    assert_int_equal(run_min("launches=100"), EXIT_OK);
    assert_int_equal(run_min("launches=101"), EXIT_CHECK_FAILED);
    assert_int_equal(get_check("min launches")->value, 100);
    assert_int_equal(get_check("min launches")->limit, 101);
}

TEST(failed_maximum_lists_the_largest_sites_and_counts_the_others)
{
    for (uint64_t line = 20; line < 32; line++)
        add_kernel(&run, "advect", line, line);
    assert_int_equal(run_max("launches=1"), EXIT_CHECK_FAILED);
    const struct check_result *check = get_check("max launches");
    assert_int_equal(check->site_count, MAX_VIOLATION_SITES);
    assert_int_equal(check->omitted_site_count, 13 - MAX_VIOLATION_SITES);
    assert_int_equal(check->sites[0].occurrence.count, 100);
    assert_int_equal(check->sites[1].occurrence.count, 31);
}

TEST(pattern_counts_only_matching_names)
{
    add_transfer(&run, EVENT_H2D, "v", 9, 1, 24);
    assert_int_equal(run_max("h2d_bytes@^v$=24"), EXIT_OK);
    assert_int_equal(run_max("h2d_bytes@^v$=23"), EXIT_CHECK_FAILED);
}

TEST(unmatched_pattern_is_inconclusive_unless_allowed)
{
    assert_int_equal(run_max("launches@misspelled=0"), EXIT_ERROR);
    assert_true(gate_config_allow(&config, "unmatched-rule"));
    assert_int_equal(run_gate(), EXIT_OK);
}

TEST(unknown_total_is_inconclusive_for_any_limit)
{
    run.known_metrics &= ~METRIC_BIT(METRIC_D2H_BYTES);
    assert_int_equal(run_max("d2h_bytes=1PiB"), EXIT_ERROR);
    assert_int_equal(run_min("d2h_bytes=1"), EXIT_ERROR);
    assert_int_equal(run_min("d2h_bytes=0"), EXIT_ERROR);
    assert_int_equal(run_max("peak_bytes=1PiB"), EXIT_ERROR);
    assert_int_equal(get_check("max peak_bytes")->status, CHECK_STATUS_INCONCLUSIVE);
    assert_int_equal(get_check("max peak_bytes")->value, UNKNOWN);
}

TEST(lower_bound_can_only_exceed_a_maximum_or_reach_a_minimum)
{
    run.known_metrics &= ~METRIC_BIT(METRIC_H2D_BYTES);
    assert_int_equal(run_max("h2d_bytes=999"), EXIT_CHECK_FAILED);
    assert_int_equal(run_max("h2d_bytes=1000"), EXIT_ERROR);
    assert_int_equal(run_min("h2d_bytes=1000"), EXIT_OK);
    assert_int_equal(run_min("h2d_bytes=1001"), EXIT_ERROR);
}

TEST(rounded_total_is_no_lower_bound)
{
    run.known_metrics &= ~METRIC_BIT(METRIC_H2D_BYTES);
    run.rounded_metrics = METRIC_BIT(METRIC_H2D_BYTES);
    assert_int_equal(run_max("h2d_bytes=999"), EXIT_ERROR);
    assert_int_equal(run_max("h2d_bytes@u=999"), EXIT_ERROR);
}

TEST(inconclusive_check_takes_precedence_unless_the_run_failed)
{
    assert_true(gate_config_add_threshold(&config, true, "launches", "0"));
    assert_true(gate_config_add_threshold(&config, true, "peak_bytes", "1PiB"));
    assert_int_equal(run_gate(), EXIT_ERROR);
    run.note_flags |= NOTE_NONFATAL_ERROR;
    assert_int_equal(run_gate(), EXIT_CHECK_FAILED);
}

TEST(incomplete_input_is_inconclusive_even_if_the_run_failed)
{
    run.note_flags |= NOTE_NONFATAL_ERROR;
    input.was_interrupted = true;
    assert_int_equal(run_gate(), EXIT_ERROR);
}

TEST(tolerance_raises_the_limit_of_a_cost)
{
    set_baseline(100, 800);
    assert_true(gate_config_set_tolerance(&config, "24.9%"));
    assert_int_equal(run_gate(), EXIT_CHECK_FAILED);
    assert_int_equal(get_check("baseline h2d_bytes")->limit, 999);
    assert_true(gate_config_set_tolerance(&config, "25%"));
    assert_int_equal(run_gate(), EXIT_OK);
}

TEST(tolerance_lowers_the_minimum_launch_count)
{
    set_baseline(125, 1000);
    assert_true(gate_config_set_tolerance(&config, "19.9%"));
    assert_int_equal(run_gate(), EXIT_CHECK_FAILED);
    assert_int_equal(get_check("fewer-launches")->limit, 101);
    assert_true(gate_config_set_tolerance(&config, "20%"));
    assert_int_equal(run_gate(), EXIT_OK);
}

TEST(cost_that_only_the_baseline_records_is_inconclusive)
{
    set_baseline(100, 1000);
    run.known_metrics &= ~METRIC_BIT(METRIC_H2D_BYTES);
    assert_int_equal(run_gate(), EXIT_ERROR);
    assert_int_equal(get_check("baseline h2d_bytes")->status, CHECK_STATUS_INCONCLUSIVE);
}

TEST(total_that_falls_to_zero_fails_unless_allowed)
{
    set_baseline(100, 1000);
    add_transfer(&baseline, EVENT_D2H, "u", 30, 1, 1000);
    assert_int_equal(run_gate(), EXIT_CHECK_FAILED);
    assert_int_equal(get_check("zero-total")->status, CHECK_STATUS_FAILED);
    assert_true(gate_config_allow(&config, "zero-total"));
    assert_int_equal(run_gate(), EXIT_OK);
}

TEST(denied_finding_passes_only_if_the_log_could_show_it)
{
    assert_true(gate_config_deny(&config, "round-trip"));
    assert_int_equal(run_gate(), EXIT_ERROR);
    run.checked_findings = FINDING_BIT(FINDING_ROUND_TRIP);
    assert_int_equal(run_gate(), EXIT_OK);
}

TEST(deny_warnings_ignores_informational_findings)
{
    run.checked_findings = FINDING_BIT(FINDING_REPEATED_TRANSFER);
    struct finding *finding = VECTOR_APPEND(&run.findings);
    *finding = (struct finding){.id = FINDING_ROUND_TRIP,
                                .occurrence = make_site_occurrence(&run.transfers.items[0])};
    assert_true(gate_config_deny(&config, "warnings"));
    assert_int_equal(run_gate(), EXIT_OK);
    finding->is_warning = true;
    assert_int_equal(run_gate(), EXIT_CHECK_FAILED);
    assert_int_equal(get_check("deny warnings")->site_count, 1);
}

TEST(allow_disables_only_the_named_check)
{
    run.note_flags |= NOTE_HOST_FALLBACK | NOTE_NONFATAL_ERROR;
    assert_true(gate_config_allow(&config, "host-fallback"));
    assert_int_equal(run_gate(), EXIT_CHECK_FAILED);
    assert_int_equal(get_check("host-fallback")->status, CHECK_STATUS_PASSED);
    assert_int_equal(get_check("runtime-error")->status, CHECK_STATUS_FAILED);
}

#define GATE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        GATE_TEST(maximum_and_minimum_are_inclusive),
        GATE_TEST(failed_maximum_lists_the_largest_sites_and_counts_the_others),
        GATE_TEST(pattern_counts_only_matching_names),
        GATE_TEST(unmatched_pattern_is_inconclusive_unless_allowed),
        GATE_TEST(unknown_total_is_inconclusive_for_any_limit),
        GATE_TEST(lower_bound_can_only_exceed_a_maximum_or_reach_a_minimum),
        GATE_TEST(rounded_total_is_no_lower_bound),
        GATE_TEST(inconclusive_check_takes_precedence_unless_the_run_failed),
        GATE_TEST(incomplete_input_is_inconclusive_even_if_the_run_failed),
        GATE_TEST(tolerance_raises_the_limit_of_a_cost),
        GATE_TEST(tolerance_lowers_the_minimum_launch_count),
        GATE_TEST(cost_that_only_the_baseline_records_is_inconclusive),
        GATE_TEST(total_that_falls_to_zero_fails_unless_allowed),
        GATE_TEST(denied_finding_passes_only_if_the_log_could_show_it),
        GATE_TEST(deny_warnings_ignores_informational_findings),
        GATE_TEST(allow_disables_only_the_named_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
