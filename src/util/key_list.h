/* A view of the keys in a table: the names that its rows have in JSON and on the command line. */
#pragma once

#include <stddef.h>

#include "util/alloc.h"

struct key_list {
    const void *rows; /* each starts with its key, a const char * */
    size_t row_size;
    size_t count;
};

/* The initializer for an array of strings, or of structs whose first member is the key. */
#define KEY_LIST_INIT(table)                                                                       \
    {                                                                                              \
        (table), sizeof(__typeof__((table)[0])), COUNT_OF(table)                                   \
    }
#define KEY_LIST(table) ((struct key_list)KEY_LIST_INIT(table))

/* Returns the key of row `index`, which is NULL for a row without one. */
const char *key_list_get(struct key_list keys, size_t index);

/* Returns the index of the first row with `key`, or SIZE_MAX. `key` may be NULL. */
size_t key_list_find(struct key_list keys, const char *key);

/* Returns the keys as "a, b or c", from format_message(). */
const char *key_list_format(struct key_list keys);
