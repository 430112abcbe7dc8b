/* Finds the rules that can match at a position of a line, from its next few bytes. */
#pragma once

#include "pattern/grammar.h"

enum {
    START_LENGTH = 2,  /* the bytes at the start of a line that select the rule tables */
    ANCHOR_LENGTH = 4, /* the bytes at any position that select the RULE_ANYWHERE rules */
    ANCHOR_HASH_BITS = 13,
    MAX_RULE_TABLES = 64,
};

struct rule_table {
    const struct rule *rules;
    enum runtime runtime; /* RUNTIME_NONE for system rules */
};

/* A RULE_ANYWHERE rule, in a list of those whose first ANCHOR_LENGTH bytes have the same hash. */
struct anchor {
    const struct rule *rule;
    enum runtime runtime;
    uint32_t first_bytes;
    struct anchor *next;
};

struct rule_index {
    struct rule_table tables[MAX_RULE_TABLES];
    /* For each position and byte, a bit for each table that has a rule with that byte there. */
    uint64_t tables_by_byte[START_LENGTH][256];
    uint16_t anchor_buckets[1 << ANCHOR_HASH_BITS]; /* indices into `anchors`; 0 for none */
    struct anchor *anchors;
};

static_assert(MAX_RULE_TABLES <= CHAR_BIT * sizeof(uint64_t),
              "a set of rule tables fits in a word");
static_assert((int)RUNTIME_COUNT < MAX_RULE_TABLES, "the index has a table for each runtime");
static_assert(ANCHOR_LENGTH == sizeof(uint32_t), "anchor.first_bytes has ANCHOR_LENGTH bytes");

/* Builds the index on the first call. Any thread may call it. */
const struct rule_index *rule_index_get(void);

/* Returns a bit for each of `index->tables` that may match at the start of `text`. */
static inline uint64_t rule_index_find_tables(const struct rule_index *index,
                                              struct string_view text)
{
    const unsigned char *bytes = (const unsigned char *)text.start;
    return view_length(text) < START_LENGTH
               ? 0
               : index->tables_by_byte[0][bytes[0]] & index->tables_by_byte[1][bytes[1]];
}

static inline size_t hash_anchor_bytes(uint32_t first_bytes)
{
    return first_bytes * UINT32_C(0x9e3779b1) >> (32 - ANCHOR_HASH_BITS);
}

/* Returns the first anchor from `anchor` on that starts with `first_bytes`, or NULL. */
static inline const struct anchor *skip_other_anchors(const struct anchor *anchor,
                                                      uint32_t first_bytes)
{
    while (anchor && anchor->first_bytes != first_bytes)
        anchor = anchor->next;
    return anchor;
}

/* Returns the first anchor that may match at `position`, which has ANCHOR_LENGTH bytes, or NULL. */
static inline const struct anchor *rule_index_find_anchor(const struct rule_index *index,
                                                          const char *position)
{
    uint32_t first_bytes;
    memcpy(&first_bytes, position, sizeof first_bytes);
    uint16_t head = index->anchor_buckets[hash_anchor_bytes(first_bytes)];
    return head ? skip_other_anchors(&index->anchors[head], first_bytes) : NULL;
}

/* Returns the next anchor, in table order, that starts as `anchor` does, or NULL. */
static inline const struct anchor *get_next_anchor(const struct anchor *anchor)
{
    return skip_other_anchors(anchor->next, anchor->first_bytes);
}
