/* A typed dynamic array. A zeroed vector is empty. Appending may move `items`, which invalidates
 * pointers to them. The macros evaluate `vector` more than once. */
#pragma once

#include <stdlib.h>

#include "util/alloc.h"

#define VECTOR_MEMBERS(type)                                                                       \
    __typeof__(type) *items;                                                                       \
    size_t count;                                                                                  \
    size_t capacity

/* The type of a member or local variable: VECTOR(uint64_t) ranks; */
#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        VECTOR_MEMBERS(type);                                                                      \
    }

/* Defines `struct tag`, for a vector that functions take or return. */
#define DEFINE_VECTOR(tag, type)                                                                   \
    struct tag {                                                                                   \
        VECTOR_MEMBERS(type);                                                                      \
    }

#define VECTOR_ITEM_SIZE(vector) sizeof(__typeof__(*(vector)->items))

/* Ensures that `vector` has capacity for `item_count` items. */
#define VECTOR_RESERVE(vector, item_count)                                                         \
    ((vector)->items =                                                                             \
         grow_array((vector)->items, &(vector)->capacity, item_count, VECTOR_ITEM_SIZE(vector)))

/* Appends an uninitialized item, and returns a pointer to it. */
#define VECTOR_APPEND(vector)                                                                      \
    (VECTOR_RESERVE(vector, (vector)->count + 1), &(vector)->items[(vector)->count++])

/* Sorts with a qsort() comparator. An empty vector is skipped, since its `items` may be NULL. */
#define VECTOR_SORT(vector, compare)                                                               \
    ((vector)->count > 1                                                                           \
         ? qsort((vector)->items, (vector)->count, VECTOR_ITEM_SIZE(vector), compare)              \
         : (void)0)

/* Frees the array, but nothing that its items point to, and leaves `vector` empty. */
#define VECTOR_RELEASE(vector)                                                                     \
    (free((vector)->items), (vector)->items = NULL,                                                \
     (void)((vector)->count = (vector)->capacity = 0))
