#include "analysis/occurrence_map.h"

static struct hash_key make_occurrence_key(const struct occurrence *occurrence)
{
    static_assert(EVENT_KIND_COUNT <= 1 << 8, "a kind fits in the low byte of the key");
    return (struct hash_key){{(uintptr_t)occurrence->name, (uintptr_t)occurrence->file,
                              occurrence->line << 8 | occurrence->kind}};
}

void occurrence_map_add(struct occurrence_map *map, struct occurrence occurrence)
{
    bool is_new;
    struct occurrence *sum =
        ORDERED_MAP_FIND_OR_APPEND(map, make_occurrence_key(&occurrence), &is_new);
    if (is_new) {
        *sum = occurrence;
        return;
    }
    uint64_t count = add_or_unknown(sum->count, occurrence.count);
    uint64_t bytes = add_or_unknown(sum->bytes, occurrence.bytes);
    if (compare_occurrence_positions(&occurrence, sum) < 0)
        *sum = occurrence;
    sum->count = count;
    sum->bytes = bytes;
}

struct occurrence_list occurrence_map_finish(struct occurrence_map *map)
{
    struct occurrence_list list = {map->items, map->count, map->capacity};
    hash_map_release(&map->index_by_key);
    *map = (struct occurrence_map){0};
    return list;
}
