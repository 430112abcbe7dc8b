/* A template sequence: consecutive lines that are matched as one text, with prebuilt records. The
 * template of its first line refers to it. */
#pragma once

#include "parser/cache/template_index.h"

enum { MAX_SEQUENCE_LINES = 32, MIN_SEQUENCE_LINES = 8, MAX_SEQUENCE_STRIDES = 64 };

struct template_sequence {
    uint32_t templates[MAX_SEQUENCE_LINES];
    uint16_t line_starts[MAX_SEQUENCE_LINES + 1];       /* offsets from the sequence's start */
    uint8_t records_before[MAX_SEQUENCE_LINES + 1];     /* [n]: the records of the first n lines */
    uint8_t lines_in_strides[MAX_SEQUENCE_STRIDES + 1]; /* [n]: the complete lines in n strides */
    uint8_t line_count;
    uint8_t stride_count;
    /* Matches minus mismatches. All numbers are constant until this becomes negative. */
    int64_t hit_score;
    bool is_generalized;
    bool has_variable_hex;
    /* `event.log_line` counts from 0, and `line_offset` from the sequence's start. */
    struct record *records;
    alignas(SCAN_STRIDE) struct range_block ranges[];
};

static_assert(MAX_SEQUENCE_LINES <= UINT8_MAX && MAX_SEQUENCE_STRIDES <= UINT8_MAX,
              "the counts of a sequence fit in uint8_t");
static_assert(MAX_SEQUENCE_STRIDES * SCAN_STRIDE <= UINT16_MAX, "an offset fits in line_starts");

/* Tries to build a sequence from some of the MAX_SEQUENCE_LINES lines that end at `end`.
 * `templates` has the offsets of their templates. */
void template_sequence_build(struct template_index *index, const uint32_t *templates,
                             const char *end);

/* Makes the digits of `sequence` variable where those of its templates are, except in lines with a
 * variable rank. */
void template_sequence_generalize(struct template_sequence *sequence, char *arena);

static inline struct template_sequence *get_sequence(char *arena, uint32_t offset)
{
    return (struct template_sequence *)(arena + offset);
}

/* Counts a match or mismatch, and generalizes `sequence` once it mismatches more often than it
 * matches. */
static inline void template_sequence_update_score(struct template_sequence *sequence, char *arena,
                                                  bool is_match)
{
    if (is_match)
        sequence->hit_score++;
    else if (!sequence->is_generalized && sequence->hit_score-- == 0)
        template_sequence_generalize(sequence, arena);
}
