/* Only numbers differ between the events of a site. The text before those numbers, with its quoted
 * names, is formatted once for each site and stored here. A zeroed cache is empty. */
#pragma once

#include "util/arena.h"
#include "util/string_buffer.h"
#include "util/vector.h"

struct site_prefix_cache {
    VECTOR(struct string_view) prefixes; /* by site index; zeroed where none is stored */
    struct arena arena;
};

/* Returns the prefix of `site_index`. Its `start` is NULL if none is stored. */
static inline struct string_view site_prefix_cache_find(const struct site_prefix_cache *cache,
                                                        size_t site_index)
{
    return site_index < cache->prefixes.count ? cache->prefixes.items[site_index]
                                              : (struct string_view){0};
}

/* Stores the contents of `prefix` for `site_index`, and releases `prefix`. Returns the stored copy,
 * which lasts until the cache is released. */
struct string_view site_prefix_cache_insert(struct site_prefix_cache *cache, size_t site_index,
                                            struct string_buffer *prefix);

void site_prefix_cache_release(struct site_prefix_cache *cache);
