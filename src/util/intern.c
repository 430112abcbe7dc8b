#include "util/intern.h"

#include <pthread.h>
#include <stdlib.h>

#include "offlog/error.h"
#include "util/alloc.h"
#include "util/hash_map.h"
#include "util/printable.h"

enum { ENTRY_OVERHEAD_BYTES = 128 }; /* an estimate, for malloc() and the hash slots */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hash_map interned; /* 128-bit hash and size -> the copy */
static size_t bytes_used;

const void *intern_bytes(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);

    pthread_mutex_lock(&lock);
    if (!interned.slots)
        hash_map_init(&interned, sizeof(void *));
    void **entry =
        hash_map_find_or_insert(&interned, (struct hash_key){{hash.low64, hash.high64, size}});
    if (!*entry) {
        bytes_used += size + ENTRY_OVERHEAD_BYTES;
        if (bytes_used > MAX_INTERNED_BYTES)
            die("the logs have more than 512 MiB of distinct names and messages, which is the limit");
        *entry = memcpy(xcalloc(1, size + 1), bytes, size); /* and a NUL, for names */
    }
    const void *copy = *entry;
    pthread_mutex_unlock(&lock);
    return copy;
}

static const char *intern_view(struct string_view text)
{
    return intern_bytes(text.start, view_length(text));
}

const char *intern_name(struct string_view text)
{
    if (view_is_empty(text))
        return NULL;
    if (is_printable_text(text))
        return intern_view(text);

    char *copy = make_printable_copy(text);
    const char *name = intern_view(view_from_cstr(copy));
    free(copy);
    return name;
}
