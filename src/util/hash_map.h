/* A hash map from three words to a fixed-size value. Values are stored in the slots, so a
 * pointer to one is valid until the next insertion or removal. Keys often hold addresses, so the
 * order of iteration differs between runs: sort before showing it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct hash_key {
    uint64_t words[3];
};

struct hash_slot {
    uint64_t hash; /* 0 marks a free slot */
    struct hash_key key;
    uint64_t value[];
};

struct hash_map {
    char *slots;
    size_t slot_size;
    size_t mask; /* the number of slots minus 1 */
    size_t count;
};

void hash_map_init(struct hash_map *map, size_t value_size);
void hash_map_release(struct hash_map *map);

/* Inserts a zeroed value under a `key` that `map` does not contain, and returns it. */
void *hash_map_insert(struct hash_map *map, struct hash_key key) __attribute__((returns_nonnull));

/* Removes `value`, which must point into `map`. */
void hash_map_remove(struct hash_map *map, void *value);

/* Returns the value after `value`, or the first if `value` is NULL. Returns NULL at the end. */
void *hash_map_next(const struct hash_map *map, const void *value);

#define HASH_MAP_FOR_EACH(type, value, map)                                                        \
    for (__typeof__(type) *(value) = hash_map_next(map, NULL); (value);                            \
         (value) = hash_map_next(map, value))

static inline struct hash_slot *hash_map_get_slot(const struct hash_map *map, size_t index)
{
    return (struct hash_slot *)(map->slots + (index & map->mask) * map->slot_size);
}

/* Returns a nonzero hash of `key`, since 0 marks a free slot. */
static inline uint64_t compute_key_hash(struct hash_key key)
{
    return XXH3_64bits(&key, sizeof key) | UINT64_C(1) << 63;
}

static inline bool hash_keys_equal(struct hash_key a, struct hash_key b)
{
    return a.words[0] == b.words[0] && a.words[1] == b.words[1] && a.words[2] == b.words[2];
}

/* Returns the value under `key`, or NULL. It is inline because it runs for most events. */
static inline void *hash_map_find(const struct hash_map *map, struct hash_key key)
{
    for (size_t index = compute_key_hash(key);; index++) {
        struct hash_slot *slot = hash_map_get_slot(map, index);
        if (!slot->hash)
            return NULL;
        if (hash_keys_equal(slot->key, key))
            return slot->value;
    }
}

/* Returns the value under `key`, after inserting a zeroed one if there is none. */
static inline void *hash_map_find_or_insert(struct hash_map *map, struct hash_key key)
{
    void *value = hash_map_find(map, key);
    return value ? value : hash_map_insert(map, key);
}
