#include "util/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "offlog/error.h"
#include "util/compiler.h"

void *check_allocation(void *memory)
{
    if (!memory)
        die("out of memory");
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return check_allocation(calloc(count ? count : 1, size));
}

void *xcalloc_aligned(size_t size)
{
    size = (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    return memset(check_allocation(aligned_alloc(CACHE_LINE, size)), 0, size);
}

void *grow_array(void *items, size_t *capacity, size_t min_capacity, size_t item_size)
{
    if (min_capacity <= *capacity)
        return items;
    *capacity = min_capacity > 2 * *capacity ? min_capacity : 2 * *capacity;
    return check_allocation(reallocarray(items, *capacity, item_size));
}

char *xvasprintf(const char *format, va_list arguments)
{
    char *string;
    int length = vasprintf(&string, format, arguments);
    return check_allocation(length < 0 ? NULL : string);
}

char *xasprintf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = xvasprintf(format, arguments);
    va_end(arguments);
    return string;
}
