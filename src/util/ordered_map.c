#include "util/ordered_map.h"

size_t ordered_map_find_index(const struct hash_map *index_by_key, struct hash_key key)
{
    const size_t *index = index_by_key->slots ? hash_map_find(index_by_key, key) : NULL;
    return index ? *index : SIZE_MAX;
}

size_t ordered_map_assign_index(struct hash_map *index_by_key, struct hash_key key, size_t *count,
                                bool *is_new)
{
    if (!index_by_key->slots)
        hash_map_init(index_by_key, sizeof(size_t));
    size_t *index = hash_map_find(index_by_key, key);
    *is_new = !index;
    if (*is_new) {
        index = hash_map_insert(index_by_key, key);
        *index = (*count)++;
    }
    return *index;
}
