/* Compares the template cache with the uncached line parser, for every scanner that this CPU can
 * run. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../tools/generate/random.h"
#include "parser/cache/template_cache.h"
#include "parser/unescape.h"
#include "unit.h"
#include "util/alloc.h"
#include "util/string_buffer.h"

static void for_each_scanner(void (*check)(const struct scanner *))
{
    static const char *const names[] = {"portable", "sse2", "avx2", "neon"};
    assert_non_null(scanner_find("portable"));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (scanner_find(names[i]))
            check(scanner_find(names[i]));
    }
}

TEST(decoded_numbers_equal_those_of_strtoull)
{
    uint64_t random_state = 1;
    for (int iteration = 0; iteration < 20000; iteration++) {
        struct number_slot slot = {.digit_count = (1U + (unsigned)iteration % 16) & 0x7fU,
                                   .is_hex = iteration / 16 % 2};
        char text[32];
        memset(text, ',', sizeof text - 1);
        text[sizeof text - 1] = '\0';
        for (size_t i = 0; i < slot.digit_count; i++)
            text[i] = "0123456789abcdef"[get_random_below(&random_state, slot.is_hex ? 16 : 10)];
        assert_int_equal(decode_number(text, &slot), strtoull(text, NULL, slot.is_hex ? 16 : 10));
    }
}

static void check_layout_hash(const struct scanner *scanner)
{
    enum { MAX_LENGTH = 300 };
    uint64_t random_state = 1;
    char line[MAX_LENGTH + SCAN_STRIDE];
    for (size_t length = 2; length <= MAX_LENGTH; length++) {
        for (size_t i = 0; i < sizeof line; i++)
            line[i] = "0189af x-("[get_random_below(&random_state, 10)];
        line[length - 1] = '\n';
        uint32_t hash = scanner->compute_layout_hash(line, length);
        for (size_t i = 0; i < sizeof line; i++) {
            char original = line[i];
            line[i] = is_hex_digit(original) ? 'c' : 'z';
            bool is_same_layout = i >= length || is_hex_digit(original);
            assert_int_equal(scanner->compute_layout_hash(line, length) == hash, is_same_layout);
            line[i] = original;
        }
    }
}

TEST(the_layout_hash_depends_on_every_byte_except_digits)
{
    for_each_scanner(check_layout_hash);
}

/* Tries every byte value at every offset of a line with constant text, and decimal and hexadecimal
 * numbers. */
static void check_matching(const struct scanner *scanner)
{
    char line[3 * SCAN_STRIDE] =
        "ACC:  internal copy host to acc (host 7ffe00 to acc 14aa00200000) size = 12\n";
    const char *classes =
        "                                      ffffff        ffffffffffff         99 ";
    struct parsed_line parsed;
    struct template_source source = {view_from_cstr(line), view_from_cstr(line), NULL, &parsed};
    source.unescaped.end--;
    parse_line(source.unescaped, 0, &parsed);
    size_t length = strlen(line);
    struct line_template *tmpl =
        check_allocation(aligned_alloc(SCAN_STRIDE, get_template_size(length)));
    template_build(tmpl, &source, 0);

    for (size_t i = 0; i < pad_to_stride(length); i++) {
        char original = line[i];
        for (int byte = 0; byte < 256; byte++) {
            line[i] = (char)byte;
            bool should_match = i >= length || line[i] == original ||
                                (classes[i] == '9' && is_digit(line[i])) ||
                                (classes[i] == 'f' && is_hex_digit(line[i]));
            assert_int_equal(scanner->matches_template(tmpl, line), should_match);
        }
        line[i] = original;
    }
    free(tmpl);
}

TEST(a_template_matches_other_bytes_only_at_its_variable_digits)
{
    for_each_scanner(check_matching);
}

/* Appends `line` to `log`. With `should_mutate`, randomly changes some digits, which a template
 * should match, and fewer other bytes, and sometimes adds leading text. */
static void append_line(struct string_buffer *log, struct string_view line, bool should_mutate,
                        uint64_t *random_state)
{
    size_t start = log->length;
    if (should_mutate && get_random_below(random_state, 8) == 0)
        buffer_append(log, view_from_cstr(get_random_below(random_state, 2) ? "app-1 | "
                                                                            : "3: 12.5 at 0x1f "));
    buffer_append(log, line);
    if (!view_ends_with(line, "\n"))
        buffer_append(log, view_from_cstr("\n"));
    for (char *c = log->bytes + start; should_mutate && *c != '\n'; c++) {
        if (is_digit(*c) && get_random_below(random_state, 12) == 0)
            *c = (char)('0' + get_random_below(random_state, 10));
        else if (get_random_below(random_state, 200) == 0)
            *c = "0159afx: [\033.,e-]#Z+"[get_random_below(random_state, 19)];
    }
}

/* Concatenates the sample logs, each repeated to at least BYTES_PER_SAMPLE so that all take about
 * the same time. One line in `mutation_period` is mutated. */
static struct string_buffer build_mutated_log(uint64_t mutation_period)
{
    enum { BYTES_PER_SAMPLE = 64 * 1024 };
    glob_t paths;
    assert_int_equal(glob("testdata/*/*.log", 0, NULL, &paths), 0);
    struct string_buffer log = {0};
    uint64_t random_state = 1;
    char *line = NULL;
    size_t capacity = 0;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        FILE *file = check_allocation(fopen(paths.gl_pathv[i], "re"));
        for (size_t target_length = log.length + BYTES_PER_SAMPLE; log.length < target_length;
             rewind(file)) {
            size_t previous_length = log.length;
            ssize_t length;
            while ((length = getline(&line, &capacity, file)) > 0)
                append_line(&log, (struct string_view){line, line + length},
                            get_random_below(&random_state, mutation_period) == 0, &random_state);
            assert_true(log.length > previous_length);
        }
        fclose(file);
    }
    free(line);
    globfree(&paths);
    return log;
}

static bool is_same_record(const struct record *cached, const struct record *parsed)
{
    return cached->type == parsed->type && cached->logged_metrics == parsed->logged_metrics &&
           cached->flags == parsed->flags && cached->label_style == parsed->label_style &&
           cached->outer_label == parsed->outer_label &&
           cached->leading_text_length == parsed->leading_text_length &&
           cached->event.kind == parsed->event.kind &&
           memcmp(&cached->event.rank, &parsed->event.rank,
                  sizeof(struct event) - offsetof(struct event, rank)) == 0;
}

/* Checks that each line's record from the cache equals that from parse_line(), or is validly
 * elided. Frees `log`. */
static void check_log(const struct scanner *scanner, size_t cache_size, struct string_buffer log)
{
    log.bytes = grow_array(log.bytes, &log.capacity, log.length + SCAN_STRIDE, 1);
    memset(log.bytes + log.length, 0, SCAN_STRIDE);
    struct template_cache *cache = template_cache_new(scanner, cache_size);
    template_cache_set_flags(cache, SCAN_EMIT_PROGRAM_OUTPUT | SCAN_EMIT_DATA_REFERENCES |
                                        SCAN_PARSE_TIMESTAMPS);
    struct record_list records = {0};
    uint64_t line_count = template_cache_scan(cache, log.bytes, buffer_get_view(&log), &records);

    struct string_buffer scratch = {0};
    struct string_view remaining = buffer_get_view(&log);
    const struct record *record = records.items;
    for (uint64_t log_line = 1; log_line <= line_count; log_line++) {
        struct string_view line = {remaining.start, view_find(remaining, "\n")};
        remaining.start = line.end + 1;
        struct parsed_line parsed;
        struct string_view unescaped = unescape_line(line, &scratch, NULL);
        parse_line(unescaped, 0, &parsed);
        parse_after_leading_text(unescaped, &parsed);
        if (needs_reassembly(&parsed))
            parsed.record.type = RECORD_FRAGMENTED;
        if (record < records.items + records.count && record->event.log_line == log_line) {
            assert_ptr_equal(log.bytes + record->line_offset, line.start);
            if (!is_same_record(record++, &parsed.record))
                fail_msg("%.*s", (int)view_length(line), line.start);
        } else {
            assert_int_equal(parsed.record.type, RECORD_IGNORED);
            assert_int_equal(parsed.record.event.rank, record[-1].event.rank);
            assert_int_equal(parsed.record.event.runtime, record[-1].event.runtime);
        }
    }
    assert_true(view_is_empty(remaining));
    free(records.items);
    template_cache_free(cache);
    buffer_release(&scratch);
    buffer_release(&log);
}

static void check_cache(const struct scanner *scanner)
{
    check_log(scanner, TEMPLATE_CACHE_BYTES, build_mutated_log(1));
}

TEST(cached_records_equal_parsed_records)
{
    for_each_scanner(check_cache);
}

TEST(cached_records_equal_parsed_records_after_evictions)
{
    check_log(scanner_find(NULL), MIN_TEMPLATE_CACHE_BYTES, build_mutated_log(1));
    check_log(scanner_find(NULL), 8 * (size_t)MIN_TEMPLATE_CACHE_BYTES, build_mutated_log(1));
}

/* The cache is large enough for the template sequences of every sample. */
static void check_sequences(const struct scanner *scanner)
{
    check_log(scanner, 16 * (size_t)TEMPLATE_CACHE_BYTES, build_mutated_log(50));
}

TEST(cached_records_equal_parsed_records_in_template_sequences)
{
    for_each_scanner(check_sequences);
    check_log(scanner_find(NULL), 8 * (size_t)MIN_TEMPLATE_CACHE_BYTES, build_mutated_log(50));
}

/* Builds a loop of lines that need a record only where the rank changes. After UNMUTATED_STEP_COUNT
 * steps, the rank also changes at random lines. */
static struct string_buffer build_rank_loop_log(uint64_t seed)
{
    enum { LOOP_LINES = 100, UNMUTATED_STEP_COUNT = 4, STEP_COUNT = 300 };
    struct string_buffer log = {0};
    for (unsigned i = 0; i < STEP_COUNT * LOOP_LINES; i++) {
        unsigned line_index = i % LOOP_LINES;
        bool has_other_rank =
            i >= UNMUTATED_STEP_COUNT * LOOP_LINES && get_random_below(&seed, 40) == 0;
        char *line =
            xasprintf("%u: gomp_attach_pointer: %c%c\n", 10 + (line_index / 7 + has_other_rank) % 2,
                      'g' + line_index / 10, 'g' + line_index % 10);
        buffer_append(&log, view_from_cstr(line));
        free(line);
    }
    return log;
}

TEST(a_recurring_line_gets_a_record_when_its_rank_changes)
{
    for (uint64_t seed = 1; seed <= 10; seed++)
        check_log(scanner_find(NULL), TEMPLATE_CACHE_BYTES, build_rank_loop_log(seed));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decoded_numbers_equal_those_of_strtoull),
        cmocka_unit_test(the_layout_hash_depends_on_every_byte_except_digits),
        cmocka_unit_test(a_template_matches_other_bytes_only_at_its_variable_digits),
        cmocka_unit_test(cached_records_equal_parsed_records),
        cmocka_unit_test(cached_records_equal_parsed_records_after_evictions),
        cmocka_unit_test(cached_records_equal_parsed_records_in_template_sequences),
        cmocka_unit_test(a_recurring_line_gets_a_record_when_its_rank_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
