/* Finds the template of a line. Which of its digits are variable is not known until it has been
 * parsed, so the lookup has two steps. The layout hash, which ignores all digits, finds a digit
 * mask. The hash of the bytes outside that mask finds the template. Hashes can collide, so the
 * caller must match the template against the line. */
#pragma once

#include "parser/cache/template.h"

/* Templates, digit masks and sequences are identified by their offsets in an arena. Offset 0 is a
 * sentinel template that matches no line. */
enum { NO_TEMPLATE = 0 };

struct index_entry {
    uint32_t hash;
    uint32_t offset; /* NO_TEMPLATE for a free entry */
};

/* A hash table with linear probing, from a hash to an arena offset. */
struct index_table {
    struct index_entry *entries;
    uint32_t mask;  /* the number of entries, minus 1 */
    unsigned shift; /* `hash >> shift` is the first entry to probe */
    uint32_t count;
};

struct template_index {
    char *arena;
    size_t arena_size;
    size_t arena_used;
    struct index_table digit_masks; /* by layout hash */
    struct index_table templates;   /* by masked hash */
};

void template_index_init(struct template_index *index, size_t arena_size);
void template_index_release(struct template_index *index);
/* Removes all entries, which invalidates every arena offset. */
void template_index_clear(struct template_index *index);

/* Returns whether the arena has space for a template of the maximum length and its digit mask. */
bool template_index_has_capacity(const struct template_index *index);
/* Allocates `size` bytes, aligned to SCAN_STRIDE, and returns their offset. They must fit. */
uint32_t template_index_allocate(struct template_index *index, size_t size);

/* Adds or replaces the entry for `hash`. */
void index_table_set(struct index_table *table, uint32_t hash, uint32_t offset);

/* Returns the entry that has `hash`, or else the free entry for it. */
static inline struct index_entry *index_table_find(struct index_table table, uint32_t hash)
{
    for (uint32_t slot = hash >> table.shift;; slot++) {
        struct index_entry *entry = &table.entries[slot & table.mask];
        if (entry->hash == hash || entry->offset == NO_TEMPLATE)
            return entry;
    }
}

static inline struct line_template *get_template(char *arena, uint32_t offset)
{
    return (struct line_template *)(arena + offset);
}
