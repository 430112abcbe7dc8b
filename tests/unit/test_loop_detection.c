/* Tests loop detection and the step iterator on scripts of operations. Each character of a script
 * is one log line, numbered from 1:
 *
 *   a to z   a launch of that kernel
 *   H, D     a host-to-device or device-to-host transfer
 *   |        a line of program output that matches --step
 *   .        a line of another rank */
#include "analysis/operation_log_writer.h"
#include "analysis/steps/loop_detection.h"
#include "analysis/steps/phase_totals.h"
#include "analysis/steps/step_iterator.h"
#include "unit.h"

enum { TRANSFER_BYTES = 64 };

struct test_run {
    struct site_entry sites[CHAR_MAX + 1]; /* by script character */
    struct rank_state rank;                /* rank 0, in which the loop is detected */
    uint64_t provisional_launch_count;
    struct operation_log *log;
    struct step_source source;
};

static struct test_run run;

static int set_up_run(void **state)
{
    (void)state;
    memset(&run, 0, sizeof run);
    run.rank.launch_stats = launch_stats_new(&run.rank.totals, &run.provisional_launch_count);
    run.log = oplog_new(false);
    return 0;
}

static int tear_down_run(void **state)
{
    (void)state;
    step_source_release(&run.source);
    oplog_free(run.log);
    launch_stats_free(run.rank.launch_stats);
    return 0;
}

static struct event make_script_event(char symbol, uint64_t log_line)
{
    enum event_kind kind = symbol == 'H'   ? EVENT_H2D
                           : symbol == 'D' ? EVENT_D2H
                           : symbol == '|' ? EVENT_STEP_MARKER
                                           : EVENT_LAUNCH;
    return (struct event){.kind = (uint8_t)kind,
                          .log_line = log_line,
                          .name = intern_bytes(&symbol, 1),
                          .count = 1,
                          .bytes = TRANSFER_BYTES};
}

/* Adds `event` to the launch statistics and totals of rank 0, as the aggregator does. */
static void update_rank_state(const struct event *event, const struct site_entry *site)
{
    if (event->kind == EVENT_STEP_MARKER) {
        launch_stats_add_marker_line(run.rank.launch_stats, event->log_line);
        return;
    }
    if (event->kind == EVENT_LAUNCH)
        launch_stats_add_launch(run.rank.launch_stats, site, event->log_line);
    else
        run.rank.totals.values[get_bytes_metric(event->kind)] += event->bytes;
    run.rank.totals.values[get_count_metric(event->kind)]++;
}

static void add_rank_script(uint64_t label, const char *script)
{
    struct oplog_stream *stream = oplog_get_stream(run.log, 0, label, UNKNOWN);
    for (size_t i = 0; script[i]; i++) {
        if (script[i] == '.')
            continue;
        struct event event = make_script_event(script[i], i + 1);
        struct site_entry *site = &run.sites[(unsigned char)script[i]];
        site->key = make_site_key(&event);
        site->site = make_site(&event);
        oplog_append(run.log, stream, &event, site);
        if (label == 0)
            update_rank_state(&event, site);
    }
}

/* Makes `script` rank 0, and returns its loop. Other ranks must have been added before. */
static const struct time_loop *measure_script(const char *script)
{
    add_rank_script(0, script);
    launch_stats_finish(run.rank.launch_stats);
    struct time_loop loop = measure_time_loop(&run.rank, NULL);
    step_source_init(&run.source, run.log, &loop);
    return &run.source.loop;
}

/* Checks the entries of each segment of a rank, written as "STEP:ENTRIES" and joined by blanks. */
static void assert_segments(uint64_t label, const char *expected)
{
    struct string_buffer actual = {0};
    struct step_iterator iterator;
    step_iterator_init(&iterator, &run.source, 0, label);
    while (step_iterator_next_segment(&iterator)) {
        buffer_printf(&actual, "%s%d:", actual.length ? " " : "", (int)iterator.segment.step);
        for (struct oplog_entry entry; step_iterator_next_entry(&iterator, &entry);)
            buffer_printf(&actual, "%s", run.log->sites.items[entry.site].prototype.name);
    }
    assert_string_equal(buffer_get_cstr(&actual), expected);
    buffer_release(&actual);
}

static void assert_step_lines(uint64_t label, struct step_range steps, struct line_range expected)
{
    struct step_iterator iterator;
    step_iterator_init(&iterator, &run.source, 0, label);
    struct line_range actual = step_iterator_find_lines(&iterator, steps);
    assert_int_equal(actual.first, expected.first);
    assert_int_equal(actual.last, expected.last);
}

TEST(plain_loop_has_one_step_per_iteration)
{
    const struct time_loop *loop = measure_script("abcabcabcabc");
    assert_int_equal(loop->step_count, 4);
    assert_int_equal(loop->marker_kind, MARKER_AUTO_KERNEL);
    assert_string_equal(loop->marker.name, "a");
    assert_segments(0, "0: 1:abc 2:abc 3:abc 4:abc 0:");
}

TEST(inner_loop_is_part_of_its_step)
{
    assert_int_equal(measure_script("abcbcbcdabcbcdabcbcbcbcd")->step_count, 3);
    assert_segments(0, "0: 1:abcbcbcd 2:abcbcd 3:abcbcbcbcd 0:");
}

TEST(step_of_inner_loops_only_is_counted_by_loop_entries)
{
    assert_int_equal(measure_script("aaabbbaaabbbaaabbbaaabbb")->step_count, 4);
    assert_segments(0, "0: 1:aaabbb 2:aaabbb 3:aaabbb 4:aaabbb 0:");
}

TEST(occasional_kernel_is_not_an_outer_loop)
{
    assert_int_equal(measure_script("abababababzabababababzabababababz")->step_count, 15);
}

TEST(setup_and_teardown_kernels_are_outside_the_loop)
{
    const struct time_loop *loop = measure_script("ijababababz");
    assert_int_equal(loop->setup.values[METRIC_LAUNCHES], 2);
    assert_int_equal(loop->loop.values[METRIC_LAUNCHES], 8);
    assert_int_equal(loop->teardown.values[METRIC_LAUNCHES], 1);
    assert_segments(0, "0:ij 1:ab 2:ab 3:ab 4:ab 0:z");
}

TEST(distinct_kernels_have_no_loop)
{
    const struct time_loop *loop = measure_script("abcdef");
    assert_int_equal(loop->step_count, UNKNOWN);
    assert_int_equal(loop->no_loop_reason, NO_LOOP_NOT_DETECTED);
    assert_segments(0, "0:abcdef");
}

TEST(two_iterations_are_no_loop)
{
    measure_script("abab");
    assert_null(detect_time_loop(run.rank.launch_stats).marker);
}

TEST(transfers_between_steps_are_prologue_and_epilogue)
{
    const struct time_loop *loop = measure_script("HHHabDHabDHabDD");
    assert_int_equal(loop->setup.values[METRIC_H2D_BYTES], 2 * TRANSFER_BYTES);
    assert_int_equal(loop->teardown.values[METRIC_D2H_COUNT], 1);
    assert_segments(0, "0:HH 1:HabD 2:HabD 3:HabD 0:D");
    assert_step_lines(0, (struct step_range){1, 1}, (struct line_range){3, 6});
    assert_step_lines(0, (struct step_range){2, 3}, (struct line_range){7, 14});
}

TEST(start_marker_line_precedes_its_step)
{
    assert_int_equal(measure_script("H|ab|ab|abD")->marker_kind, MARKER_START_LINE);
    assert_segments(0, "0:H| 1:ab| 2:ab| 3:ab 0:D");
}

TEST(end_marker_line_follows_its_step)
{
    assert_int_equal(measure_script("Hab|ab|ab|D")->marker_kind, MARKER_END_LINE);
    assert_segments(0, "0:H 1:ab| 2:ab| 3:ab| 0:D");
}

TEST(rank_without_start_lines_uses_those_of_another)
{
    add_rank_script(1, "H....ab...ab...abD");
    measure_script(".H|ab..|ab..|ab...");
    assert_segments(1, "0:H 1:ab 2:ab 3:ab 0:D");
    assert_step_lines(1, (struct step_range){2, 3}, (struct line_range){9, 17});
}

TEST(rank_without_end_lines_begins_at_its_own_kernel)
{
    add_rank_script(1, "..Hab...ab...ab.D");
    measure_script("ab...|ab..|ab..|.");
    assert_segments(1, "0:H 1:ab 2:ab 3:ab 0:D");
    assert_step_lines(1, (struct step_range){1, 1}, (struct line_range){4, 6});
}

TEST(rank_with_too_few_steps_has_empty_line_range)
{
    add_rank_script(1, "........abab");
    add_rank_script(2, "............z");
    measure_script("abababab");
    assert_step_lines(1, (struct step_range){2, 4}, (struct line_range){11, 12});
    assert_step_lines(1, (struct step_range){3, 4}, (struct line_range){UNKNOWN - 1, 0});
    assert_step_lines(2, (struct step_range){1, 4}, (struct line_range){UNKNOWN, 0});
}

#define RUN_TEST(function) cmocka_unit_test_setup_teardown(function, set_up_run, tear_down_run)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_TEST(plain_loop_has_one_step_per_iteration),
        RUN_TEST(inner_loop_is_part_of_its_step),
        RUN_TEST(step_of_inner_loops_only_is_counted_by_loop_entries),
        RUN_TEST(occasional_kernel_is_not_an_outer_loop),
        RUN_TEST(setup_and_teardown_kernels_are_outside_the_loop),
        RUN_TEST(distinct_kernels_have_no_loop),
        RUN_TEST(two_iterations_are_no_loop),
        RUN_TEST(transfers_between_steps_are_prologue_and_epilogue),
        RUN_TEST(start_marker_line_precedes_its_step),
        RUN_TEST(end_marker_line_follows_its_step),
        RUN_TEST(rank_without_start_lines_uses_those_of_another),
        RUN_TEST(rank_without_end_lines_begins_at_its_own_kernel),
        RUN_TEST(rank_with_too_few_steps_has_empty_line_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
