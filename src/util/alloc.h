/* Allocation that never returns NULL: running out of memory calls die(). */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* Returns `memory`, the result of an allocating library call, or calls die() if it is NULL. */
void *check_allocation(void *memory) __attribute__((returns_nonnull));

/* Returns `count` zeroed items of `size` bytes. `count` may be 0. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));

/* Returns `size` zeroed bytes aligned to CACHE_LINE. */
void *xcalloc_aligned(size_t size) __attribute__((returns_nonnull));

/* Returns `items`, reallocated if `*capacity` is below `min_capacity`. New items are not zeroed. */
void *grow_array(void *items, size_t *capacity, size_t min_capacity, size_t item_size);

/* Formats like printf into a string that the caller frees. */
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* xasprintf() with a va_list. */
char *xvasprintf(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));
