/* A vector with a hash index: items are found by key, and iterated in insertion order through
 * `items` and `count`. A zeroed map is empty. Reordering `items` invalidates the index. */
#pragma once

#include "util/hash_map.h"
#include "util/vector.h"

#define ORDERED_MAP_MEMBERS(type)                                                                  \
    VECTOR_MEMBERS(type);                                                                          \
    struct hash_map index_by_key

/* The type of a member or local variable: ORDERED_MAP(struct group) groups; */
#define ORDERED_MAP(type)                                                                          \
    struct {                                                                                       \
        ORDERED_MAP_MEMBERS(type);                                                                 \
    }

/* Returns the index of the item with `key`, or SIZE_MAX. */
#define ORDERED_MAP_FIND_INDEX(map, key) ordered_map_find_index(&(map)->index_by_key, key)

/* Returns a pointer to the item with `key`, and sets `*is_new` to whether it was appended. A new
 * item is uninitialized. The pointer is valid until the next call. */
#define ORDERED_MAP_FIND_OR_APPEND(map, key, is_new)                                               \
    (VECTOR_RESERVE(map, (map)->count + 1),                                                        \
     &(map)->items[ordered_map_assign_index(&(map)->index_by_key, key, &(map)->count, is_new)])

/* Frees the items and the index, and leaves `map` empty. */
#define ORDERED_MAP_RELEASE(map) (VECTOR_RELEASE(map), hash_map_release(&(map)->index_by_key))

/* Implements ORDERED_MAP_FIND_INDEX(). */
size_t ordered_map_find_index(const struct hash_map *index_by_key, struct hash_key key);

/* Implements ORDERED_MAP_FIND_OR_APPEND(): a new `key` gets the index `*count`, which increases. */
size_t ordered_map_assign_index(struct hash_map *index_by_key, struct hash_key key, size_t *count,
                                bool *is_new);
