/* The arena and the hash tables of the template cache. */
#include "parser/cache/template_index.h"

#include <stdlib.h>

#include "util/alloc.h"

/* The tables are sparse, since a second probe is a mispredicted branch. */
enum { INITIAL_SLOT_COUNT = 1024, SLOTS_PER_ENTRY = 8 };

/* `slot_count` must be a power of 2. */
static struct index_table make_table(uint32_t slot_count)
{
    return (struct index_table){xcalloc(slot_count, sizeof(struct index_entry)), slot_count - 1,
                                (unsigned)__builtin_clz(slot_count - 1)};
}

static void clear_table(struct index_table *table)
{
    memset(table->entries, 0, (table->mask + (size_t)1) * sizeof *table->entries);
    table->count = 0;
}

static void grow_table(struct index_table *table)
{
    struct index_table larger = make_table(2 * (table->mask + 1));
    larger.count = table->count;
    for (const struct index_entry *entry = table->entries; entry <= table->entries + table->mask;
         entry++) {
        if (entry->offset != NO_TEMPLATE)
            *index_table_find(larger, entry->hash) = *entry;
    }
    free(table->entries);
    *table = larger;
}

void index_table_set(struct index_table *table, uint32_t hash, uint32_t offset)
{
    struct index_entry *entry = index_table_find(*table, hash);
    table->count += entry->offset == NO_TEMPLATE;
    *entry = (struct index_entry){hash, offset};
    if (table->count > table->mask / SLOTS_PER_ENTRY)
        grow_table(table);
}

void template_index_init(struct template_index *index, size_t arena_size)
{
    *index = (struct template_index){
        .arena = check_allocation(aligned_alloc(SCAN_STRIDE, arena_size)),
        .arena_size = arena_size,
        .digit_masks = make_table(INITIAL_SLOT_COUNT),
        .templates = make_table(INITIAL_SLOT_COUNT),
    };
    template_index_clear(index);
}

void template_index_release(struct template_index *index)
{
    free(index->arena);
    free(index->digit_masks.entries);
    free(index->templates.entries);
}

void template_index_clear(struct template_index *index)
{
    clear_table(&index->digit_masks);
    clear_table(&index->templates);
    index->arena_used = 0;
    uint32_t sentinel = template_index_allocate(index, sizeof(struct line_template));
    *get_template(index->arena, sentinel) = (struct line_template){.length = UINT32_MAX};
}

bool template_index_has_capacity(const struct template_index *index)
{
    return index->arena_used + get_template_size(MAX_TEMPLATE_LENGTH) + MAX_TEMPLATE_LENGTH <=
           index->arena_size;
}

uint32_t template_index_allocate(struct template_index *index, size_t size)
{
    size_t offset = index->arena_used;
    index->arena_used += pad_to_stride(size);
    return (uint32_t)offset;
}
