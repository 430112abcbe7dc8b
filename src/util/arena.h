/* A bump allocator for many small objects with one lifetime. A zeroed arena is empty. It is not
 * thread-safe. */
#pragma once

#include <stddef.h>

#include "util/string_view.h"

struct arena {
    struct arena_block *current_block; /* the head of a list of all blocks */
    size_t used_bytes;                 /* in current_block */
};

/* Returns `size` uninitialized bytes, aligned for any scalar type but long double. */
void *arena_allocate(struct arena *arena, size_t size) __attribute__((returns_nonnull));

/* Returns a NUL-terminated copy of `text`. */
char *arena_copy_string(struct arena *arena, struct string_view text)
    __attribute__((returns_nonnull));

/* Frees everything that was allocated from `arena`, and leaves it empty. */
void arena_release(struct arena *arena);
