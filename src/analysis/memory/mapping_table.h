/* The live mappings of one rank on one device, and the most recently removed ones.
 *
 * A removed mapping keeps its entry, which is reused when the same data is mapped again. So a
 * time-step loop only looks entries up, and an entry records how often its array was mapped. */
#pragma once

#include "analysis/site_table.h"

/* What identifies a mapping in a log, in order of preference. */
enum mapping_key_kind {
    MAPPING_KEY_HOST_ADDRESS,
    MAPPING_KEY_VARIABLE, /* the interned name, which may be NULL, together with the size */
    MAPPING_KEY_DEVICE_ADDRESS,
    /* The host address or name of transferred data, in a log without allocations. */
    MAPPING_KEY_PLACEHOLDER,
    MAPPING_KEY_KIND_COUNT,
};

struct mapping_key {
    enum mapping_key_kind kind;
    uint64_t value; /* an address, or a pointer to an interned name */
    uint64_t bytes; /* for MAPPING_KEY_VARIABLE; otherwise 0 */
};

/* A link is an index into mapping_table.items plus 1, so that 0 means none. */
struct mapping {
    uint64_t key_value;
    uint64_t bytes;
    uint32_t next_link;     /* to the next mapping in the bucket */
    uint32_t shadowed_link; /* to an older live mapping with the same key */
    uint32_t generation;    /* how often this data has been mapped, from 1 */
    uint8_t key_kind;       /* enum mapping_key_kind */
    bool is_in_bucket;      /* it is the mapping that a lookup of its key finds */
    bool is_live;
    uint8_t transfer_flags; /* a set of enum transfer_flag */

    struct site_entry *site; /* of the allocation */
    uint64_t log_line;       /* of the allocation */
    uint64_t device_address;

    /* The rank's launch count at the allocation, and at the latest transfer in each direction. */
    uint64_t mapped_at_launch;
    uint64_t h2d_at_launch;
    uint64_t d2h_at_launch;

    /* The latest host-to-device transfer while the mapping is live, and afterwards its removal. */
    struct site_entry *last_use_site;
    uint64_t last_use_log_line;
};

static_assert(MAPPING_KEY_KIND_COUNT <= UINT8_MAX, "mapping.key_kind holds every kind");

/* A chained hash table. It starts zeroed, except for `retained_count`. */
struct mapping_table {
    struct mapping *items;
    size_t count;
    size_t live_count;
    size_t capacity;
    uint32_t *buckets;            /* 2 * capacity links */
    unsigned hash_shift;          /* reduces a hash to a bucket index */
    const size_t *retained_count; /* the removed mappings to accumulate before evicting any */
    bool has_evicted;
    uint64_t search_budget; /* the entries that mapping_table_find_best_match() may still scan */
};

static inline uint32_t *mapping_table_get_bucket(const struct mapping_table *table,
                                                 struct mapping_key key)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = (key.value + key.bytes * golden_ratio) * golden_ratio;
    return &table->buckets[(hash ^ hash >> 32) * golden_ratio >> table->hash_shift];
}

static inline bool mapping_has_key(const struct mapping *mapping, struct mapping_key key)
{
    return mapping->key_value == key.value && mapping->key_kind == key.kind &&
           (key.kind != MAPPING_KEY_VARIABLE || mapping->bytes == key.bytes);
}

/* Returns the host address of `mapping`, or UNKNOWN. */
static inline uint64_t mapping_get_host_address(const struct mapping *mapping)
{
    return mapping->key_kind == MAPPING_KEY_HOST_ADDRESS ? mapping->key_value : UNKNOWN;
}

/* Returns the latest mapping with `key`, live or removed, or NULL. The pointer is valid until the
 * next insertion. */
static inline struct mapping *mapping_table_find(const struct mapping_table *table,
                                                 struct mapping_key key)
{
    if (table->count == 0)
        return NULL;
    for (uint32_t link = *mapping_table_get_bucket(table, key); link;) {
        struct mapping *mapping = &table->items[link - 1];
        if (mapping_has_key(mapping, key))
            return mapping;
        link = mapping->next_link;
    }
    return NULL;
}

/* Returns the entry at the index where `site` last found its mapping, or NULL. That may have been
 * in another rank's table, which usually has the same order since all ranks run one program. */
static inline struct mapping *mapping_table_get_hint(const struct mapping_table *table,
                                                     const struct site_entry *site)
{
    return site->mapping_hint < table->count ? &table->items[site->mapping_hint] : NULL;
}

/* Like mapping_table_find(), but faster for a `site` that always uses the same array. */
static inline struct mapping *mapping_table_find_hinted(const struct mapping_table *table,
                                                        struct mapping_key key,
                                                        struct site_entry *site)
{
    struct mapping *mapping = mapping_table_get_hint(table, site);
    if (UNLIKELY(!mapping || !mapping_has_key(mapping, key) || !mapping->is_in_bucket)) {
        mapping = mapping_table_find(table, key);
        if (mapping)
            site->mapping_hint = (uint32_t)(mapping - table->items);
    }
    return mapping;
}

/* Returns a new entry for `key`, which is not yet live. `key` must have no entry, or else a live
 * one, which the new entry shadows. */
struct mapping *mapping_table_insert(struct mapping_table *table, struct mapping_key key)
    __attribute__((returns_nonnull));

/* Makes lookups find the mapping that `removed` has shadowed. */
COLD void mapping_table_restore_shadowed(struct mapping_table *table, struct mapping *removed);

/* Returns the live mapping that `free_event` most likely removes although no key matches, or NULL.
 * `variable` is the event's name without its section. */
struct mapping *mapping_table_find_best_match(struct mapping_table *table,
                                              const struct event *free_event, const char *variable);

void mapping_table_release(struct mapping_table *table);
