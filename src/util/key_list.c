#include "util/key_list.h"

#include <stdint.h>
#include <string.h>

#include "util/message.h"

const char *key_list_get(struct key_list keys, size_t index)
{
    return *(const char *const *)((const char *)keys.rows + index * keys.row_size);
}

size_t key_list_find(struct key_list keys, const char *key)
{
    for (size_t i = 0; key && i < keys.count; i++) {
        const char *candidate = key_list_get(keys, i);
        if (candidate && strcmp(candidate, key) == 0)
            return i;
    }
    return SIZE_MAX;
}

const char *key_list_format(struct key_list keys)
{
    const char *text = NULL;
    const char *separator = " or ";
    for (size_t i = keys.count; i-- > 0;) {
        const char *key = key_list_get(keys, i);
        if (key && text) {
            text = format_message("%s%s%s", key, separator, text);
            separator = ", ";
        } else if (key) {
            text = key;
        }
    }
    return text ? text : "";
}
