/* Totals and digests of unrecognized lines. */
#include "parser/unrecognized_lines.h"

#include "util/hash_map.h"

/* Cray prints addresses without 0x. */
enum { MIN_BARE_ADDRESS_DIGITS = 12 };

/* Hashes the last `length` bytes of `line`, except addresses, which differ from run to run. */
static uint64_t hash_body(struct string_view line, size_t length)
{
    while (!view_is_empty(line) && (is_blank(line.end[-1]) || line.end[-1] == '\r'))
        line.end--;
    if (length < view_length(line))
        line.start = line.end - length;

    uint64_t hash = 0;
    size_t digit_count = 0; /* consecutive hexadecimal digits; updated without a branch */
    for (const char *c = line.start; c < line.end; c++) {
        bool is_after_0x = (*c == 'x') & (digit_count == 1);
        digit_count = (digit_count + 1) * (((unsigned)*c - '0' < 10) | ((unsigned)*c - 'a' < 6));
        if (UNLIKELY(is_after_0x ? c[-1] == '0' : digit_count == MIN_BARE_ADDRESS_DIGITS)) {
            const char *start = is_after_0x ? c - 1 : c + 1 - digit_count;
            hash = XXH3_64bits_withSeed(line.start, (size_t)(start - line.start), hash);
            line.start = c + 1;
            c += view_length(view_consume_while(&line, is_hex_digit));
            digit_count = 0;
        }
    }
    return XXH3_64bits_withSeed(line.start, view_length(line), hash) >> 1; /* never UNKNOWN */
}

struct unrecognized_lines *unrecognized_tracker_add(struct unrecognized_tracker *tracker,
                                                    struct log_metadata *metadata,
                                                    struct record *record, struct string_view line)
{
    struct unrecognized_effect *effect = &tracker->effects[record->event.runtime];
    effect->metrics |= record->logged_metrics;
    effect->note_flags |= record_get_damage(record) == DAMAGE_SPLIT     ? NOTE_SPLIT_LINE
                          : record_get_damage(record) == DAMAGE_WRAPPED ? NOTE_WRAPPED_LINE
                                                                        : 0;
    record->logged_metrics = 0;
    record_set_damage(record, DAMAGE_NONE);

    struct unrecognized_lines *total = record->flags & RECORD_AMBIGUOUS
                                           ? &tracker->ambiguous[record->event.runtime]
                                           : &metadata->unrecognized;
    total->digest = add_digests(total->digest, hash_body(line, record_pop_body_length(record)));
    if (total->count++ > 0)
        return NULL;
    total->first_log_line = record->event.log_line;
    return total;
}

/* Adds `part` to `total`, which keeps the earlier of their first lines. */
static void merge_totals(struct unrecognized_lines *total, struct unrecognized_lines part)
{
    uint64_t count = total->count + part.count;
    uint64_t digest = add_digests(total->count ? total->digest : 0, part.digest);
    if (part.count > 0 && (total->count == 0 || part.first_log_line < total->first_log_line))
        *total = part;
    total->count = count;
    total->digest = digest;
}

void unrecognized_tracker_finish(const struct unrecognized_tracker *tracker,
                                 struct log_metadata *metadata)
{
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (metadata->coverage[runtime].is_present)
            merge_totals(&metadata->unrecognized, tracker->ambiguous[runtime]);
    }
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        struct coverage *coverage = &metadata->coverage[runtime];
        if (!coverage->is_present)
            continue;
        /* A count of 0 means that later lines have explained or completed each one. */
        if (metadata->unrecognized.count > 0) {
            coverage->undercounted_metrics |= tracker->effects[runtime].metrics;
            metadata->note_flags |= tracker->effects[runtime].note_flags;
        }
        if (metadata->note_flags & (NOTE_WRAPPED_LINE | NOTE_UNIQ_COUNTS)) {
            /* Any line may be lost, so no --allow can make these metrics complete. */
            coverage->incomplete_metrics = coverage->undercounted_metrics = ALL_METRICS;
            /* The allocations may have been logged, on the lost lines. */
            metadata->note_flags &= ~(unsigned)NOTE_UNLOGGED_ALLOCATIONS;
        }
    }
}
