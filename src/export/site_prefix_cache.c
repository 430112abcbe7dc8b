/* Storage for the formatted prefix of each site. */
#include "export/site_prefix_cache.h"

struct string_view site_prefix_cache_insert(struct site_prefix_cache *cache, size_t site_index,
                                            struct string_buffer *prefix)
{
    while (cache->prefixes.count <= site_index)
        *VECTOR_APPEND(&cache->prefixes) = (struct string_view){0};
    const char *copy = arena_copy_string(&cache->arena, buffer_get_view(prefix));
    cache->prefixes.items[site_index] = (struct string_view){copy, copy + prefix->length};
    buffer_release(prefix);
    return cache->prefixes.items[site_index];
}

void site_prefix_cache_release(struct site_prefix_cache *cache)
{
    VECTOR_RELEASE(&cache->prefixes);
    arena_release(&cache->arena);
}
