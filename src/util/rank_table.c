#include "util/rank_table.h"

#include "util/hash_map.h"

enum { INITIAL_SLOT_COUNT = 8 };

uint64_t rank_table_get_step(uint64_t key)
{
    return compute_key_hash((struct hash_key){{key}}) | 1;
}

static size_t get_slot_count(const struct rank_table *table)
{
    return table->slots ? table->mask + 1 : 0;
}

static void grow_slots(struct rank_table *table)
{
    struct rank_table old = *table;
    table->mask = old.slots ? 2 * old.mask + 1 : INITIAL_SLOT_COUNT - 1;
    table->slots = xcalloc(table->mask + 1, sizeof *table->slots);
    for (size_t i = 0; i < get_slot_count(&old); i++) {
        if (old.slots[i].state)
            *rank_table_probe(table, old.slots[i].key) = old.slots[i];
    }
    free(old.slots);
}

void *rank_table_insert(struct rank_table *table, uint64_t key, void *state)
{
    *VECTOR_APPEND(&table->states) = state;
    if (!table->slots || 2 * table->states.count > get_slot_count(table))
        grow_slots(table);
    *rank_table_probe(table, key) = (struct rank_slot){key, state};
    return state;
}

void rank_table_release(struct rank_table *table)
{
    free(table->slots);
    VECTOR_RELEASE(&table->states);
    *table = (struct rank_table){0};
}
