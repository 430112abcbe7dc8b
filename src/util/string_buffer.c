#include "util/string_buffer.h"

#include <stdlib.h>

#include "util/alloc.h"

void buffer_append(struct string_buffer *buffer, struct string_view text)
{
    size_t length = view_length(text);
    if (length == 0)
        return;
    buffer->bytes = grow_array(buffer->bytes, &buffer->capacity, buffer->length + length, 1);
    memcpy(buffer->bytes + buffer->length, text.start, length);
    buffer->length += length;
}

void buffer_printf(struct string_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = xvasprintf(format, arguments);
    va_end(arguments);
    buffer_append(buffer, view_from_cstr(string));
    free(string);
}

char *buffer_get_cstr(struct string_buffer *buffer)
{
    buffer->bytes = grow_array(buffer->bytes, &buffer->capacity, buffer->length + 1, 1);
    buffer->bytes[buffer->length] = '\0';
    return buffer->bytes;
}

void buffer_release(struct string_buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct string_buffer){0};
}
