/* Part of scanner_impl.h: looks up and consumes lines in batches. */
#pragma once

#include "parser/cache/scanner_match.h"

/* Returns a bit for each newline in the stride at `bytes`, with the first byte's lowest. */
TARGET static inline uint64_t get_newline_mask(const char *bytes)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < SCAN_STRIDE; i += sizeof(byte_vector))
        bits |= vec_movemask(vec_cmpeq(vec_load(bytes + i), vec_splat('\n'))) << i;
    return bits;
}

/* Sets `batch->count` and `batch->line_starts`. Few strides have more than two newlines, so two
 * entries are always written, and any that is invalid is overwritten or ignored. */
TARGET static inline void find_lines(const struct scan *scan, struct line_batch *batch)
{
    const uint64_t guard = UINT64_C(1) << 63; /* __builtin_ctzll(0) is undefined */
    const uint32_t end = (uint32_t)(scan->remaining.end - scan->block);
    uint32_t offset = batch->line_starts[0] = (uint32_t)(scan->remaining.start - scan->block);
    uint32_t *next = batch->line_starts + 1;
    for (; offset < end && next <= batch->line_starts + MAX_BATCH_LINES; offset += SCAN_STRIDE) {
        uint64_t newlines = get_newline_mask(scan->block + offset);
        uint32_t *output = next;
        next += __builtin_popcountll(newlines);
        do {
            for (size_t i = 0; i < 2; i++, newlines &= newlines - 1)
                *output++ = offset + 1 + (uint32_t)__builtin_ctzll(newlines | guard);
        } while (newlines);
    }
    size_t count = (size_t)(next - batch->line_starts) - 1;
    while (count > MAX_BATCH_LINES || batch->line_starts[count] > end)
        count--;
    batch->count = count;
    batch->consumed_count = 0;
}

/* A line of a batch during the lookup. */
struct batch_line {
    uint32_t start;
    uint16_t length;
    uint16_t index; /* in the batch */
};

static_assert(MAX_TEMPLATE_LENGTH <= UINT16_MAX && MAX_BATCH_LINES <= UINT16_MAX,
              "a length and an index fit in struct batch_line");

/* For each of the `count` `lines`, stores its template in `templates`. `padded_length` is their
 * common length rounded up to whole strides, or 0 if that differs between them. */
TARGET static inline ALWAYS_INLINE void lookup_group(const char *block, struct template_index index,
                                                     const struct batch_line *lines, size_t count,
                                                     size_t padded_length, uint32_t *templates)
{
    /* For each line in turn: its layout hash, digit mask, masked hash and template. */
    uint32_t found[MAX_BATCH_LINES];
    for (size_t i = 0; i < count; i++)
        found[i] = hash_layout(block + lines[i].start, lines[i].length,
                               padded_length ? padded_length : pad_to_stride(lines[i].length));
    for (size_t i = 0; i < count; i++)
        found[i] = index_table_find(index.digit_masks, found[i])->offset;
    for (size_t i = 0; i < count; i++) {
        if (found[i] != NO_TEMPLATE)
            found[i] = hash_masked(block + lines[i].start,
                                   padded_length ? padded_length : pad_to_stride(lines[i].length),
                                   index.arena + found[i]);
    }
    for (size_t i = 0; i < count; i++)
        found[i] = index_table_find(index.templates, found[i])->offset;
    for (size_t i = 0; i < count; i++) {
        const struct line_template *tmpl = get_template(index.arena, found[i]);
        bool is_match = tmpl->length == lines[i].length &&
                        matches_ranges(tmpl->ranges, block + lines[i].start,
                                       padded_length ? padded_length : lines[i].length, true);
        templates[lines[i].index] = is_match ? found[i] : NO_TEMPLATE;
    }
}

/* Implements scanner.lookup_batch. Lines are grouped by their number of strides, so that the loops
 * over strides unroll. The last group has all longer lines. */
TARGET static void lookup_batch(const struct scan *scan, struct line_batch *batch)
{
    enum { GROUP_COUNT = 5 };
    struct batch_line groups[GROUP_COUNT][MAX_BATCH_LINES];
    struct batch_line *group_ends[GROUP_COUNT];
    for (size_t group = 0; group < GROUP_COUNT; group++)
        group_ends[group] = groups[group];
    find_lines(scan, batch);
    for (size_t i = 0, count = batch->count; i < count; i++) {
        uint32_t start = batch->line_starts[i];
        uint32_t length = batch->line_starts[i + 1] - start;
        size_t group = (length - 1) / SCAN_STRIDE;
        if (UNLIKELY(group >= GROUP_COUNT)) {
            batch->templates[i] = NO_TEMPLATE;
            if (length > MAX_TEMPLATE_LENGTH)
                continue;
            group = GROUP_COUNT - 1;
        }
        *group_ends[group]++ = (struct batch_line){start, (uint16_t)length, (uint16_t)i};
    }
#pragma GCC unroll 5
    for (size_t group = 0; group < GROUP_COUNT; group++)
        lookup_group(scan->block, *scan->index, groups[group],
                     (size_t)(group_ends[group] - groups[group]),
                     group < GROUP_COUNT - 1 ? (group + 1) * SCAN_STRIDE : 0, batch->templates);
}

/* Implements scanner.consume_batch. The first loop selects the lines that need a record, without a
 * branch, and the second builds those records. */
TARGET static void consume_batch(struct scan *scan, struct line_batch *batch)
{
    const char *const block = scan->block;
    char *const arena = scan->index->arena;
    struct template_ring *const ring = scan->ring;
    const size_t first = batch->consumed_count;
    const size_t count = batch->count;
    uint64_t previous_key = scan->previous_key;
    uint32_t head = ring->head;
    uint32_t emitted[MAX_BATCH_LINES];
    size_t emitted_count = 0;
    size_t next = first;
    for (; next < count && batch->templates[next] != NO_TEMPLATE; next++) {
        struct line_template *tmpl = get_template(arena, batch->templates[next]);
        tmpl->ring_position = head;
        ring->templates[head++ % RING_LENGTH] = batch->templates[next];
        uint64_t rank_bits = template_get_rank_bits(tmpl, block + batch->line_starts[next]);
        emitted[emitted_count] = (uint32_t)next;
        emitted_count += previous_key != (rank_bits | tmpl->tags.elide_if_previous);
        previous_key = rank_bits | tmpl->tags.next_tag;
    }

    struct record *record = scan->records->items + scan->records->count;
    const uint32_t line_number_base = scan->line_count - (uint32_t)first;
    for (size_t i = 0; i < emitted_count; i++, record++) {
        fill_record(record, get_template(arena, batch->templates[emitted[i]]), block,
                    batch->line_starts[emitted[i]], line_number_base + emitted[i] + 1);
    }

    ring->head = head;
    batch->consumed_count = next;
    scan->remaining.start = block + batch->line_starts[next];
    scan->line_count += (uint32_t)(next - first);
    scan->previous_key = previous_key;
    scan->records->count += emitted_count;
}
