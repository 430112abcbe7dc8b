/* Finds the state of a rank by its label, once for each event. A zeroed table is empty.
 *
 * The table stores pointers and does not own what they point to. A key is any 64-bit value: a rank
 * label, UNKNOWN, or a label packed with other fields. */
#pragma once

#include <stdint.h>

#include "util/compiler.h"
#include "util/vector.h"

struct rank_table {
    VECTOR(void *) states; /* in insertion order */
    struct rank_slot {
        uint64_t key;
        void *state; /* NULL marks a free slot */
    } * slots;
    size_t mask; /* the number of slots minus 1 */
};

/* Returns the distance between the probes for `key`. It is odd, so they visit every slot. */
uint64_t rank_table_get_step(uint64_t key) __attribute__((const));

/* Returns the slot that has `key`, or else the free slot for it. `table` must not be empty.
 *
 * The first probe uses the low bits of `key`, so that consecutive labels have adjacent slots and
 * never collide. Later probes use a hashed step, so that keys with equal low bits do not
 * cluster. */
static inline struct rank_slot *rank_table_probe(const struct rank_table *table, uint64_t key)
{
    struct rank_slot *slot = &table->slots[key & table->mask];
    for (uint64_t index = key; UNLIKELY(slot->key != key) && slot->state;) {
        index += rank_table_get_step(key);
        slot = &table->slots[index & table->mask];
    }
    return slot;
}

/* Returns the state that was inserted with `key`, or NULL. */
static inline void *rank_table_find(const struct rank_table *table, uint64_t key)
{
    return table->slots ? rank_table_probe(table, key)->state : NULL;
}

/* Adds a non-NULL `state` under a `key` that `table` does not have. Returns `state`. */
void *rank_table_insert(struct rank_table *table, uint64_t key, void *state)
    __attribute__((returns_nonnull));

/* Frees the table's own memory, and leaves it empty. */
void rank_table_release(struct rank_table *table);
