/* Builds and generalizes template sequences. */
#include "parser/cache/template_sequence.h"

enum { INITIAL_HIT_SCORE = 2 };

/* Sets the records and per-line tables of `sequence` from its templates and its `text`. */
static void init_lines(struct template_sequence *sequence, char *arena, const char *text)
{
    struct record *record = sequence->records;
    uint64_t previous_key = TAG_NONE;
    for (size_t line = 0; line < sequence->line_count; line++) {
        const struct line_template *tmpl = get_template(arena, sequence->templates[line]);
        uint32_t start = sequence->line_starts[line];
        if (previous_key != (tmpl->rank_bits | tmpl->tags.elide_if_previous)) {
            *record = tmpl->record;
            template_decode_numbers(tmpl, text + start, record);
            record->event.log_line = line;
            record->line_offset = start;
            record++;
        }
        previous_key = tmpl->rank_bits | tmpl->tags.next_tag;

        size_t stride_count = pad_to_stride(start + tmpl->length) / SCAN_STRIDE;
        memset(sequence->lines_in_strides + stride_count, (int)line + 1,
               MAX_SEQUENCE_STRIDES + 1 - stride_count);
        sequence->line_starts[line + 1] = (uint16_t)(start + tmpl->length);
        sequence->records_before[line + 1] = (uint8_t)(record - sequence->records);
    }
}

/* Record elision depends on the ranks, so a sequence, whose records are prebuilt, needs constant
 * ones. */
static bool has_constant_rank(const struct line_template *tmpl)
{
    return tmpl->variable_rank.digit_count == 0;
}

void template_sequence_build(struct template_index *index, const uint32_t *templates,
                             const char *end)
{
    size_t first = 0;
    while (first < MAX_SEQUENCE_LINES &&
           get_template(index->arena, templates[first])->sequence_offset)
        first++;
    const char *text = end;
    for (size_t i = first; i < MAX_SEQUENCE_LINES; i++)
        text -= get_template(index->arena, templates[i])->length;

    size_t count = 0;
    size_t length = 0;
    for (; first + count < MAX_SEQUENCE_LINES; count++) {
        const struct line_template *tmpl = get_template(index->arena, templates[first + count]);
        if (!has_constant_rank(tmpl) ||
            length + tmpl->length > (size_t)MAX_SEQUENCE_STRIDES * SCAN_STRIDE)
            break;
        length += tmpl->length;
    }
    size_t size = sizeof(struct template_sequence) + 2 * pad_to_stride(length);
    size_t records_size = count * sizeof(struct record);
    /* Templates are more valuable, so half of the arena is reserved for them. */
    if (count < MIN_SEQUENCE_LINES ||
        index->arena_used + size + records_size > index->arena_size / 2)
        return;

    uint32_t offset = template_index_allocate(index, size + records_size);
    struct template_sequence *sequence = get_sequence(index->arena, offset);
    *sequence = (struct template_sequence){
        .line_count = (uint8_t)count,
        .stride_count = (uint8_t)(pad_to_stride(length) / SCAN_STRIDE),
        .hit_score = INITIAL_HIT_SCORE,
        .records = (struct record *)(index->arena + offset + size),
    };
    memcpy(sequence->templates, templates + first, count * sizeof *templates);
    init_literal_ranges(sequence->ranges, (struct string_view){text, text + length});
    init_lines(sequence, index->arena, text);
    get_template(index->arena, templates[first])->sequence_offset = offset;
}

void template_sequence_generalize(struct template_sequence *sequence, char *arena)
{
    sequence->is_generalized = true;
    for (size_t line = 0; line < sequence->line_count; line++) {
        const struct line_template *tmpl = get_template(arena, sequence->templates[line]);
        if (!has_constant_rank(tmpl))
            continue;
        for (size_t template_index = 0, sequence_index = sequence->line_starts[line];
             template_index < tmpl->length; template_index++, sequence_index++) {
            RANGE_LOW(sequence, sequence_index) = RANGE_LOW(tmpl, template_index);
            RANGE_WIDTH(sequence, sequence_index) = RANGE_WIDTH(tmpl, template_index);
        }
        sequence->has_variable_hex |= tmpl->has_variable_hex;
    }
}
