/* Part of scanner_impl.h: consumes lines that repeat an earlier series of templates. */
#pragma once

#include "parser/cache/scanner_match.h"

/* A local copy of the state of a scan, which the compiler can keep in registers. */
struct predictor {
    const char *line;
    const char *end;
    const char *block;
    char *arena;
    struct record *record;
    uint64_t previous_key;
    uint32_t *ring;
    uint32_t head;
    uint32_t line_number_bias; /* `head` plus this is the number of lines consumed */
};

/* Consumes the next line, which matches the template at `offset`, and emits its record unless that
 * is elided. */
TARGET static inline ALWAYS_INLINE void consume_line(struct predictor *predictor, uint32_t offset)
{
    struct line_template *tmpl = get_template(predictor->arena, offset);
    tmpl->ring_position = predictor->head;
    predictor->ring[predictor->head++ % RING_LENGTH] = offset;
    uint64_t rank_bits = template_get_rank_bits(tmpl, predictor->line);
    if (predictor->previous_key != (rank_bits | tmpl->tags.elide_if_previous)) {
        predictor->previous_key = rank_bits | tmpl->tags.next_tag;
        fill_record(predictor->record++, tmpl, predictor->block,
                    (uint32_t)(predictor->line - predictor->block),
                    predictor->head + predictor->line_number_bias);
    }
    predictor->line += tmpl->length;
}

/* Returns how many leading strides of `text`, up to `max_count`, match `ranges`. */
TARGET static inline ALWAYS_INLINE size_t count_matching_strides(const struct range_block *ranges,
                                                                 size_t max_count, const char *text,
                                                                 bool may_have_hex)
{
    const struct range_block *range = ranges;
    for (; range < ranges + max_count && matches_ranges(range, text, 1, may_have_hex); range++)
        text += SCAN_STRIDE;
    return (size_t)(range - ranges);
}

/* Returns how many leading lines of `sequence` match the input, and updates its hit score. */
TARGET static inline ALWAYS_INLINE uint32_t match_sequence(const struct predictor *predictor,
                                                           struct template_sequence *sequence)
{
    size_t max_count = (size_t)(predictor->end - predictor->line) / SCAN_STRIDE;
    max_count = max_count < sequence->stride_count ? max_count : sequence->stride_count;
    size_t matching_count =
        sequence->has_variable_hex
            ? count_matching_strides(sequence->ranges, max_count, predictor->line, true)
            : count_matching_strides(sequence->ranges, max_count, predictor->line, false);
    template_sequence_update_score(sequence, predictor->arena, matching_count == max_count);
    return sequence->lines_in_strides[matching_count];
}

/* Consumes the first `count` lines of `sequence`, which match the input, and emits their
 * records. */
TARGET static inline ALWAYS_INLINE void consume_sequence(struct predictor *predictor,
                                                         const struct template_sequence *sequence,
                                                         uint32_t count)
{
    const uint32_t offset = (uint32_t)(predictor->line - predictor->block);
    const uint32_t log_line = predictor->head + predictor->line_number_bias + 1;
    const bool is_generalized = sequence->is_generalized;
    const struct record *prototype = sequence->records;
    for (const struct record *end = prototype + sequence->records_before[count]; prototype < end;
         prototype++) {
        uint32_t line = (uint32_t)prototype->event.log_line;
        struct line_template *tmpl = get_template(predictor->arena, sequence->templates[line]);
        tmpl->ring_position = predictor->head + line;
        copy_record(predictor->record, prototype, offset + prototype->line_offset, log_line + line);
        if (is_generalized)
            template_decode_numbers(tmpl, predictor->line + prototype->line_offset,
                                    predictor->record);
        predictor->record++;
    }
    memcpy(&predictor->ring[predictor->head % RING_LENGTH], sequence->templates,
           sizeof sequence->templates);
    predictor->head += count;
    const struct line_template *last =
        get_template(predictor->arena, sequence->templates[count - 1]);
    predictor->previous_key =
        template_get_rank_bits(last, predictor->line + sequence->line_starts[count - 1]) |
        last->tags.next_tag;
    predictor->line += sequence->line_starts[count];
}

/* Consumes the matching lines of the sequence that starts with the template at `offset`, or else
 * one line. Returns the number of lines. */
TARGET static inline ALWAYS_INLINE uint32_t consume_sequence_or_line(struct predictor *predictor,
                                                                     uint32_t offset)
{
    uint32_t sequence_offset = get_template(predictor->arena, offset)->sequence_offset;
    struct template_sequence *sequence = get_sequence(predictor->arena, sequence_offset);
    bool would_wrap = predictor->head % RING_LENGTH > RING_LENGTH - MAX_SEQUENCE_LINES;
    uint32_t count = sequence_offset && !would_wrap ? match_sequence(predictor, sequence) : 0;
    if (count == 0) {
        consume_line(predictor, offset);
        return 1;
    }
    consume_sequence(predictor, sequence, count);
    return count;
}

/* Implements scanner.scan_predicted. The position and template of the next line do not depend on
 * the result of the comparison. Only a well-predicted branch does, so the CPU overlaps several
 * lines. */
TARGET static void scan_predicted(struct scan *scan, struct line_template *tmpl)
{
    struct template_ring *const ring = scan->ring;
    struct record_list *const records = scan->records;
    struct predictor predictor = {
        .line = scan->remaining.start,
        .end = scan->remaining.end,
        .block = scan->block,
        .arena = scan->index->arena,
        .record = records->items + records->count,
        .previous_key = scan->previous_key,
        .ring = ring->templates,
        .head = ring->head,
        .line_number_bias = scan->line_count - ring->head,
    };
    const struct record *const last_record =
        records->items + records->capacity - MAX_SEQUENCE_LINES;
    /* Lines since `tmpl` last occurred. */
    const uint32_t period = predictor.head - tmpl->ring_position;
    uint32_t offset = (uint32_t)((char *)tmpl - predictor.arena);
    uint32_t unsequenced_line_count = 0; /* since the last sequence */
    do {
        uint32_t count = consume_sequence_or_line(&predictor, offset);
        unsequenced_line_count = count < MIN_SEQUENCE_LINES ? unsequenced_line_count + count : 0;
        if (UNLIKELY(unsequenced_line_count >= MAX_SEQUENCE_LINES) &&
            predictor.head % RING_LENGTH >= MAX_SEQUENCE_LINES) {
            template_sequence_build(
                scan->index, &predictor.ring[predictor.head % RING_LENGTH - MAX_SEQUENCE_LINES],
                predictor.line);
            unsequenced_line_count = 0;
        }
        offset = predictor.ring[(predictor.head - period) % RING_LENGTH];
        tmpl = get_template(predictor.arena, offset);
    } while (predictor.record <= last_record &&
             tmpl->length <= (size_t)(predictor.end - predictor.line) &&
             matches_template(tmpl, predictor.line));

    ring->head = predictor.head;
    ring->cursor = predictor.head - period;
    scan->remaining.start = predictor.line;
    scan->line_count = predictor.head + predictor.line_number_bias;
    scan->previous_key = predictor.previous_key;
    records->count = (size_t)(predictor.record - records->items);
}
