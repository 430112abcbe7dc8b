/* A template: a parsed line in which some digits are variable, so that its record can be reused for
 * every line that differs only in those digits. */
#pragma once

#include <endian.h>
#include <stdalign.h>

#include "parser/line_parser.h"

enum {
    /* Templates are compared in strides of this many bytes, so this many bytes past the end of a
     * line must be readable. */
    SCAN_STRIDE = 64,
    MAX_TEMPLATE_LENGTH = 4096,
    MAX_TEMPLATE_NUMBERS = 6, /* limited by the first cache line of struct line_template */
    MAX_NUMBER_DIGITS = 16,
    DIGIT_COUNT_BITS = 7,
};

/* The position in a line of a captured number. It is packed into four bytes, so that
 * MAX_TEMPLATE_NUMBERS of them fit in a template's first cache line. */
struct number_slot {
    uint16_t offset;
    uint8_t digit_count : DIGIT_COUNT_BITS; /* 0 for no number */
    bool is_hex : 1;
    uint8_t field_offset; /* of the number's member in struct event */
};

static_assert(MAX_TEMPLATE_LENGTH <= UINT16_MAX, "an offset fits in number_slot.offset");
static_assert(MAX_NUMBER_DIGITS < 1 << DIGIT_COUNT_BITS,
              "a length fits in number_slot.digit_count");
static_assert(sizeof(struct event) <= UINT8_MAX, "an offset fits in number_slot.field_offset");

/* Record elision. Most lines show only that their rank and runtime exist, so they need a record
 * only if those differ from the previous line's. A tag identifies a runtime (or none) and a label
 * style. An elision key is a rank and a tag. */
enum { TAG_BITS = 8, TAG_NONE = 0xfe, TAG_NEVER = 0xff };
static_assert((RUNTIME_NONE + 1) << LABEL_BITS <= TAG_NONE, "no tag equals TAG_NONE or TAG_NEVER");
static_assert(TAG_NEVER < 1 << TAG_BITS, "a tag fits in TAG_BITS");
static_assert(CHAR_BIT * MAX_RANK_DIGITS + TAG_BITS <= 64,
              "the digits of a rank and a tag fit in an elision key");

struct elision_tags {
    /* The record is elided if the previous line has the same rank, and its `next_tag` equals
     * this. */
    uint8_t elide_if_previous; /* or TAG_NEVER */
    uint8_t next_tag;          /* or TAG_NONE, so that the next record is not elided */
};

static inline uint64_t make_elision_key(uint64_t rank, uint8_t tag)
{
    return rank << TAG_BITS | tag;
}

/* The accepted range of each byte of a stride. A byte matches if it is from `low` to `low + width`,
 * or if it is a decimal digit and `width` is not 0. So the range 'a' to 'f' accepts all hexadecimal
 * digits. */
struct range_block {
    uint8_t low[SCAN_STRIDE];
    uint8_t width[SCAN_STRIDE];
};

/* Sets `ranges` to match exactly `text`, and any bytes after it in the last stride. */
void init_literal_ranges(struct range_block *ranges, struct string_view text);

/* The range of byte `index` in a template or template sequence, as lvalues. */
#define RANGE_LOW(object, index) (object)->ranges[(index) / SCAN_STRIDE].low[(index) % SCAN_STRIDE]
#define RANGE_WIDTH(object, index)                                                                 \
    (object)->ranges[(index) / SCAN_STRIDE].width[(index) % SCAN_STRIDE]

struct line_template {
    uint32_t length;          /* with the newline */
    uint32_t ring_position;   /* of its last use, in the template ring */
    uint64_t rank_bits;       /* the rank's part of the elision key, if the rank is constant */
    uint32_t sequence_offset; /* of a sequence that starts with this template, or 0 */
    struct number_slot variable_rank; /* has no digits if the rank is constant */
    struct elision_tags tags;
    bool has_variable_hex;
    /* Each captured number starts as a constant, with its value in `record`. It becomes variable
     * when a line has another value. The variable ones are first in `numbers`. */
    uint8_t variable_count;
    uint8_t number_count;
    struct number_slot numbers[MAX_TEMPLATE_NUMBERS];
    alignas(SCAN_STRIDE) struct record record;
    struct range_block ranges[]; /* one for each stride */
};

static_assert(offsetof(struct line_template, record) == CACHE_LINE,
              "the members before the record fit in one cache line");

/* Rounds `length` up to a multiple of SCAN_STRIDE. */
static inline size_t pad_to_stride(size_t length)
{
    return (length + SCAN_STRIDE - 1) & ~(size_t)(SCAN_STRIDE - 1);
}

/* Returns the size in bytes of the template for a line of `length` bytes. */
static inline size_t get_template_size(size_t length)
{
    return sizeof(struct line_template) + 2 * pad_to_stride(length);
}

/* Optional results of a scan. */
enum scan_flag {
    SCAN_EMIT_PROGRAM_OUTPUT = 1 << 0,  /* never elide the record of program output */
    SCAN_EMIT_DATA_REFERENCES = 1 << 1, /* never elide an EVENT_DATA_REFERENCE */
    SCAN_EMIT_EVERY_LINE = 1 << 2,      /* elide no record */
    SCAN_PARSE_TIMESTAMPS = 1 << 3,     /* set event.time_ns in cached records */
};

/* Returns the tags of `record`. `flags` is a set of enum scan_flag. */
struct elision_tags get_elision_tags(const struct record *record, unsigned flags);

/* The line that a template is built from. */
struct template_source {
    struct string_view raw;       /* includes the newline */
    struct string_view unescaped; /* the text that was parsed */
    const uint16_t *raw_offsets;  /* from unescape_line(); unused if the line has no escapes */
    const struct parsed_line *parsed;
};

/* Returns whether a template can reproduce the record of `source`, including its timestamp. */
bool is_cacheable_source(const struct template_source *source);

/* Builds `tmpl`, which must have get_template_size() bytes. `flags` is a set of enum scan_flag. */
void template_build(struct line_template *tmpl, const struct template_source *source,
                    unsigned flags);

/* Writes pad_to_stride(tmpl->length) bytes to `mask`: 0xff where a byte is or can become variable,
 * and 0 elsewhere. */
void template_write_digit_mask(const struct line_template *tmpl, uint8_t *mask);

/* Makes variable each constant number whose digits differ in `line`, which has the template's
 * length. */
void template_generalize(struct line_template *tmpl, const char *line);

/* Returns the rank's part of the elision key for `line`. A variable rank is represented by its
 * undecoded digits. So one rank can have two keys, which costs only an unnecessary record. */
static inline uint64_t template_get_rank_bits(const struct line_template *tmpl, const char *line)
{
    if (!tmpl->variable_rank.digit_count)
        return tmpl->rank_bits;
    uint64_t word;
    memcpy(&word, line + tmpl->variable_rank.offset, sizeof word);
    return le64toh(word) << (64 - 8 * tmpl->variable_rank.digit_count);
}

/* Decodes `count` digits, from 1 to 8, in one word. Each step combines adjacent groups of digits.
 * Reads 8 bytes. */
static inline uint64_t decode_digits(const char *digits, unsigned count, uint64_t base)
{
    uint64_t word;
    memcpy(&word, digits, sizeof word);
    word = le64toh(word) << (64 - 8 * count);
    uint64_t letters = base == 16 ? word >> 6 & UINT64_C(0x0101010101010101) : 0;
    word = (word & UINT64_C(0x0f0f0f0f0f0f0f0f)) + 9 * letters;
    word = (word * (base << 8 | 1) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * (base * base << 16 | 1) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return word * (base * base * base * base << 32 | 1) >> 32;
}

/* Decodes `count` digits, from 1 to MAX_NUMBER_DIGITS. `base` is 10 or 16. */
static inline uint64_t decode_in_base(const char *digits, unsigned count, uint64_t base)
{
    if (count <= 8)
        return decode_digits(digits, count, base);
    uint64_t power = base == 16 ? UINT64_C(0x100000000) : UINT64_C(100000000);
    return decode_digits(digits, count - 8, base) * power +
           decode_digits(digits + count - 8, 8, base);
}

static inline uint64_t decode_number(const char *line, const struct number_slot *slot)
{
    return slot->is_hex ? decode_in_base(line + slot->offset, slot->digit_count, 16)
                        : decode_in_base(line + slot->offset, slot->digit_count, 10);
}

/* Stores the variable numbers of `line` in `record`, which is a copy of `tmpl->record`. */
static inline void template_decode_numbers(const struct line_template *tmpl, const char *line,
                                           struct record *record)
{
    for (size_t i = 0, count = tmpl->variable_count; i < count; i++) {
        const struct number_slot *slot = &tmpl->numbers[i];
        *(uint64_t *)((char *)&record->event + slot->field_offset) = decode_number(line, slot);
    }
}
