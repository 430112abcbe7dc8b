/* Collects the resources of kernels. They are not on the line that names the kernel, so they are
 * emitted at the end of the input, once it is known that no other thread's lines are
 * interleaved. */
#pragma once

#include "grammars/gomp/gomp.h"
#include "util/hash_map.h"

/* Starts zeroed. */
struct resource_table {
    struct hash_map events;                /* kernel name and resources -> struct event */
    struct hash_map unknown_stack_kernels; /* a set of kernel names */
};

/* Makes resource_table_add() discard the scratch size of `kernel`, an interned name. The link log
 * reports 0 for a stack size that it cannot determine. */
void resource_table_mark_stack_unknown(struct resource_table *table, const char *kernel);

/* Stores a copy of `prototype` as an EVENT_RESOURCES, unless the kernel `prototype->name` already
 * has one with equal `resources`. */
void resource_table_add(struct resource_table *table, const struct event *prototype,
                        struct resources resources);

/* Emits the stored events, in an unspecified order. */
void resource_table_emit(const struct resource_table *table, const struct emitter *out);

void resource_table_release(struct resource_table *table);
