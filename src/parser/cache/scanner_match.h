/* Part of scanner_impl.h: matches and hashes one line, and builds its record. */
#pragma once

#include <assert.h>

#include "parser/cache/scanner.h"
#include "util/alloc.h"

/* Returns by how much each byte is outside the range from `low` to `low + width`: 0 if it is
 * inside. */
TARGET static inline byte_vector compute_range_excess(byte_vector bytes, byte_vector low,
                                                      byte_vector width)
{
    return vec_sub_saturate(vec_sub(bytes, low), width);
}

TARGET static inline byte_vector compute_digit_excess(byte_vector bytes)
{
    return compute_range_excess(bytes, vec_splat('0'), vec_splat('9' - '0'));
}

/* Returns whether `length` bytes of `line`, rounded up to whole strides, match the blocks from
 * `range` on. One pass checks the constant text, the digits and the newline. There is no early
 * exit, since a prediction is nearly always right. */
TARGET static inline ALWAYS_INLINE bool
matches_ranges(const struct range_block *range, const char *line, size_t length, bool may_have_hex)
{
    byte_vector mismatches = vec_splat(0);
    const char *end = line + length;
    do {
        for (size_t i = 0; i < SCAN_STRIDE; i += sizeof(byte_vector)) {
            byte_vector bytes = vec_load(line + i);
            byte_vector width = vec_load(range->width + i);
            byte_vector mismatch = compute_range_excess(bytes, vec_load(range->low + i), width);
            if (may_have_hex)
                mismatch = vec_min(
                    mismatch, vec_or(compute_digit_excess(bytes), vec_cmpeq(width, vec_splat(0))));
            mismatches = vec_or(mismatches, mismatch);
        }
        range++;
    } while ((line += SCAN_STRIDE) < end);
    return vec_is_zero(mismatches);
}

TARGET static inline bool matches_template(const struct line_template *tmpl, const char *line)
{
    return tmpl->has_variable_hex ? matches_ranges(tmpl->ranges, line, tmpl->length, true)
                                  : matches_ranges(tmpl->ranges, line, tmpl->length, false);
}

/* A line is mixed into a state of this size, which is then reduced to its hash. */
enum { HASH_STATE_BYTES = 32, HASH_STATE_VECTORS = HASH_STATE_BYTES / sizeof(byte_vector) };

/* Mixes one stride of `line` into `state`, ignoring the bytes that are 0xff in the optional `mask`.
 * With `ignores_digits`, all bytes from '0' to 'f' are equivalent. That range has more than the
 * digits, but its test needs only two operations. */
TARGET static inline ALWAYS_INLINE void hash_stride(byte_vector *state, const char *line,
                                                    const char *mask, bool ignores_digits)
{
    for (size_t i = 0; i < SCAN_STRIDE; i += sizeof(byte_vector)) {
        byte_vector bytes = vec_load(line + i);
        bytes = ignores_digits ? compute_range_excess(bytes, vec_splat('0'), vec_splat('f' - '0'))
                               : bytes;
        byte_vector *sum = &state[i / sizeof(byte_vector) % HASH_STATE_VECTORS];
        *sum = vec_hash_mix(*sum, mask ? vec_or(bytes, vec_load(mask + i)) : bytes);
    }
}

/* Reduces `state` to 32 bits. A general-purpose hash needs twice the instructions, and a collision
 * here costs only time. */
TARGET static inline ALWAYS_INLINE uint32_t finalize_hash(const byte_vector *state)
{
    uint64_t words[HASH_STATE_BYTES / sizeof(uint64_t)];
    memcpy(words, state, sizeof words);
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        sum = (sum + words[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(sum >> 32);
}

/* compute_layout_hash() with `padded_length`, which is pad_to_stride(length), as a parameter so
 * that a caller can make it a constant. */
TARGET static inline ALWAYS_INLINE uint32_t hash_layout(const char *line, size_t length,
                                                        size_t padded_length)
{
    /* A stride that starts N bytes into this array masks its last N bytes. */
    static const int64_t tail_mask[2][SCAN_STRIDE / sizeof(int64_t)] = {
        {0}, {-1, -1, -1, -1, -1, -1, -1, -1}};
    byte_vector state[HASH_STATE_VECTORS] = {0};
    size_t last_start = padded_length - SCAN_STRIDE;
    for (size_t start = 0; start < last_start; start += SCAN_STRIDE)
        hash_stride(state, line + start, NULL, true);
    hash_stride(state, line + last_start, (const char *)tail_mask + (padded_length - length), true);
    return finalize_hash(state);
}

TARGET static inline ALWAYS_INLINE uint32_t hash_masked(const char *line, size_t padded_length,
                                                        const char *digit_mask)
{
    byte_vector state[HASH_STATE_VECTORS] = {0};
    for (size_t start = 0; start < padded_length; start += SCAN_STRIDE)
        hash_stride(state, line + start, digit_mask + start, false);
    return finalize_hash(state);
}

TARGET static uint32_t compute_layout_hash(const char *line, size_t length)
{
    return hash_layout(line, length, pad_to_stride(length));
}

TARGET static uint32_t compute_masked_hash(const char *line, size_t length, const char *digit_mask)
{
    return hash_masked(line, pad_to_stride(length), digit_mask);
}

/* Copies `prototype` to `record`, and sets the position of its line. */
TARGET static inline void copy_record(struct record *record, const struct record *prototype,
                                      uint32_t line_offset, uint32_t log_line)
{
    static_assert(sizeof *record % sizeof(byte_vector) == 0,
                  "a record is a whole number of vectors");
    for (size_t i = 0; i < sizeof *record; i += sizeof(byte_vector))
        vec_store((char *)record + i, vec_load((const char *)prototype + i));
    record->event.log_line = log_line;
    record->line_offset = line_offset;
}

/* Builds the `record` for the line at `line_offset` in `block`, which matches `tmpl`. */
TARGET static inline void fill_record(struct record *record, const struct line_template *tmpl,
                                      const char *block, uint32_t line_offset, uint32_t log_line)
{
    copy_record(record, &tmpl->record, line_offset, log_line);
    template_decode_numbers(tmpl, block + line_offset, record);
}
