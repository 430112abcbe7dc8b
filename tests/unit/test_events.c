/* Tests of the members and the order of events, which a summary does not show. */
#include <stdio.h>
#include <stdlib.h>

#include "parser/reader.h"
#include "unit.h"
#include "util/alloc.h"

/* The symbols of the kinds that these tests expect. */
static const char kind_symbols[EVENT_KIND_COUNT] = {
    [EVENT_LAUNCH] = 'L',        [EVENT_H2D] = '>',        [EVENT_D2H] = '<',
    [EVENT_ALLOC] = 'A',         [EVENT_FREE] = 'F',       [EVENT_WAIT] = 'W',
    [EVENT_REGION_BEGIN] = '(',  [EVENT_REGION_END] = ')', [EVENT_ERROR] = '!',
    [EVENT_PROCESS_START] = 'P',
};

static struct event events[64];
static size_t event_count;

static void collect_events(void *context, const struct event *new_events, size_t count)
{
    (void)context;
    assert_true(event_count + count <= COUNT_OF(events));
    for (size_t i = 0; i < count; i++)
        events[event_count++] = new_events[i];
}

/* Reads the log at `path` into `events`. Returns the symbol of each event's kind, or '?' if it has
 * none. */
static const char *read_events(const char *path)
{
    event_count = 0;
    struct reader *reader = reader_new((struct reader_options){scanner_find(NULL), 1});
    struct source *source = source_open(path, (struct tee_targets){0});
    struct log_metadata metadata =
        reader_read(reader, source, (struct event_sink){collect_events}, false);
    char *error_message = source_close(source, true);
    assert_null(error_message);
    free(error_message);
    log_metadata_release(&metadata);
    reader_free(reader);

    static char kinds[COUNT_OF(events) + 1];
    for (size_t i = 0; i < event_count; i++)
        kinds[i] = (char)(kind_symbols[events[i].kind] ? kind_symbols[events[i].kind] : '?');
    kinds[event_count] = '\0';
    return kinds;
}

TEST(nvhpc_emits_regions_waits_queues_and_addresses)
{
    assert_string_equal(read_events("testdata/synthetic/nvhpc-notify31.log"), "(>A>ALW<<FFW)");
    assert_int_equal(events[2].log_line, 2);
    assert_int_equal(events[2].device_address, 0x7f1000200000);
    assert_int_equal(events[5].queue, 2);
    assert_int_equal(events[5].thread, 1);
    assert_int_equal(events[11].queue, UNKNOWN);
    assert_string_equal(events[12].location->function, "rod");
    assert_int_equal(events[12].location->line, 20);
}

TEST(cray_emits_the_same_events_at_levels_2_and_3)
{
    assert_string_equal(read_events("testdata/synthetic/cray-level2.log"), "PA>ALW<<FF");
    assert_string_equal(read_events("testdata/synthetic/cray-level3.log"), "PA>ALW<<FF");
    assert_int_equal(events[4].device, 1);
    assert_int_equal(events[6].host_address, 0x61a000);
    assert_int_equal(events[6].device_address, 0x14aa00200000);
}

TEST(llvm_and_gcc_emit_data_regions)
{
    assert_string_equal(read_events("testdata/recorded/llvm19-struct.log"), "(A>A>>>L)<FF");
    assert_string_equal(read_events("testdata/recorded/gcc12-absent.log"), "(LLLLLLLLL)!");
}

/* The second line of each pair differs only in its digits, so its record comes from the cache. */
TEST(events_have_the_time_of_their_innermost_timestamp)
{
    static const struct {
        const char *prefix;
        uint64_t time_ns;
    } cases[] = {
        {"", UNKNOWN},
        {"2591277.8371 ", UINT64_C(2591277837100000)},
        {"2591278.0002 ", UINT64_C(2591278000200000)},
        {"2027-01-04T17:58:17.3350410Z ", UINT64_C(1799085497335041000)},
        {"2027-01-04T18:58:18.0000001Z ", UINT64_C(1799089098000000100)},
        {"\033[2m[2027-01-04T17:58:17.475Z]\033[0m 3: ", UINT64_C(1799085497475000000)},
        {"\033[2m[2027-01-04T17:58:19.001Z]\033[0m 4: ", UINT64_C(1799085499001000000)},
        {"Mon Jan  4 17:58:17 2027[1,3]<stderr>:", UINT64_C(1799085497000000000)},
        {"Mon Jan  4 17:58:18 2027[1,3]<stderr>:", UINT64_C(1799085498000000000)},
        {"2027-01-04T17:58:17Z 00:01:07 ", UINT64_C(67000000000)},
        {"2027-01-04T17:58:17Z 00:02:00 ", UINT64_C(120000000000)},
        {"Jan 02 00:00:01 working...", UINT64_C(86401000000000)},
    };
    char path[] = P_tmpdir "/offlog-test-XXXXXX";
    FILE *log = check_allocation(fdopen(mkstemp(path), "w"));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        fprintf(log, "%sACC: Execute kernel k from a.c:1\n", cases[i].prefix);
    fclose(log);
    assert_int_equal(strlen(read_events(path)), COUNT_OF(cases));
    remove(path);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(events[i].time_ns, cases[i].time_ns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nvhpc_emits_regions_waits_queues_and_addresses),
        cmocka_unit_test(cray_emits_the_same_events_at_levels_2_and_3),
        cmocka_unit_test(events_have_the_time_of_their_innermost_timestamp),
        cmocka_unit_test(llvm_and_gcc_emit_data_regions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
