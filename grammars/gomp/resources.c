/* The table of distinct kernel resources in a libgomp log. */
#include "grammars/gomp/resources.h"

void resource_table_mark_stack_unknown(struct resource_table *table, const char *kernel)
{
    if (!table->unknown_stack_kernels.slots)
        hash_map_init(&table->unknown_stack_kernels, 0);
    hash_map_find_or_insert(&table->unknown_stack_kernels, (struct hash_key){{(uintptr_t)kernel}});
}

void resource_table_add(struct resource_table *table, const struct event *prototype,
                        struct resources resources)
{
    struct hash_key key = {{(uintptr_t)prototype->name}};
    if (table->unknown_stack_kernels.slots && hash_map_find(&table->unknown_stack_kernels, key))
        resources.values[RESOURCE_SCRATCH_BYTES] = UNKNOWN;
    const struct resources *interned = intern_bytes(&resources, sizeof resources);
    key.words[1] = (uintptr_t)interned;

    if (!table->events.slots)
        hash_map_init(&table->events, sizeof(struct event));
    if (hash_map_find(&table->events, key))
        return;
    struct event *event = hash_map_insert(&table->events, key);
    *event = *prototype;
    event->kind = EVENT_RESOURCES;
    event->resources = interned;
}

void resource_table_emit(const struct resource_table *table, const struct emitter *out)
{
    if (!table->events.slots)
        return;
    HASH_MAP_FOR_EACH (struct event, event, &table->events)
        emit_event(out, event);
}

void resource_table_release(struct resource_table *table)
{
    hash_map_release(&table->events);
    hash_map_release(&table->unknown_stack_kernels);
}
