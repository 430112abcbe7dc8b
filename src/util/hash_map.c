/* Open addressing with linear probing, at most half full. */
#include "util/hash_map.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

enum { INITIAL_SLOTS = 8 };

static size_t get_slot_index(const struct hash_map *map, const void *value)
{
    return (size_t)((const char *)value - sizeof(struct hash_slot) - map->slots) / map->slot_size;
}

static struct hash_slot *find_free_slot(const struct hash_map *map, uint64_t hash)
{
    size_t index = hash;
    while (hash_map_get_slot(map, index)->hash)
        index++;
    return hash_map_get_slot(map, index);
}

static void grow_slots(struct hash_map *map)
{
    struct hash_map old = *map;
    map->mask = 2 * old.mask + 1;
    map->slots = xcalloc(map->mask + 1, map->slot_size);
    for (size_t index = 0; index <= old.mask; index++) {
        const struct hash_slot *slot = hash_map_get_slot(&old, index);
        if (slot->hash)
            memcpy(find_free_slot(map, slot->hash), slot, map->slot_size);
    }
    free(old.slots);
}

void hash_map_init(struct hash_map *map, size_t value_size)
{
    size_t words = (value_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    size_t slot_size = sizeof(struct hash_slot) + words * sizeof(uint64_t);
    *map = (struct hash_map){
        .slots = xcalloc(INITIAL_SLOTS, slot_size),
        .slot_size = slot_size,
        .mask = INITIAL_SLOTS - 1,
    };
}

void hash_map_release(struct hash_map *map)
{
    free(map->slots);
    *map = (struct hash_map){0};
}

void *hash_map_insert(struct hash_map *map, struct hash_key key)
{
    if (2 * ++map->count > map->mask + 1)
        grow_slots(map);
    uint64_t hash = compute_key_hash(key);
    struct hash_slot *slot = find_free_slot(map, hash);
    slot->hash = hash;
    slot->key = key;
    return slot->value;
}

/* Moves later entries back over the hole, so that there are no tombstones to slow a map whose
 * keys come and go indefinitely. */
void hash_map_remove(struct hash_map *map, void *value)
{
    size_t hole = get_slot_index(map, value);
    for (size_t index = hole + 1; hash_map_get_slot(map, index)->hash; index++) {
        const struct hash_slot *slot = hash_map_get_slot(map, index);
        size_t probe_distance = (index - slot->hash) & map->mask;
        if (probe_distance >= index - hole) {
            memcpy(hash_map_get_slot(map, hole), slot, map->slot_size);
            hole = index;
        }
    }
    memset(hash_map_get_slot(map, hole), 0, map->slot_size);
    map->count--;
}

void *hash_map_next(const struct hash_map *map, const void *value)
{
    for (size_t index = value ? get_slot_index(map, value) + 1 : 0; index <= map->mask; index++) {
        if (hash_map_get_slot(map, index)->hash)
            return hash_map_get_slot(map, index)->value;
    }
    return NULL;
}
