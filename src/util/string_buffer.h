/* A growable array of bytes. A zeroed buffer is empty. */
#pragma once

#include "util/string_view.h"

struct string_buffer {
    char *bytes; /* not NUL-terminated; see buffer_get_cstr() */
    size_t length;
    size_t capacity;
};

void buffer_append(struct string_buffer *buffer, struct string_view text);

/* Appends like printf, without the terminating NUL. */
void buffer_printf(struct string_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Writes a NUL after the contents, without changing `length`, and returns `buffer->bytes`. */
char *buffer_get_cstr(struct string_buffer *buffer) __attribute__((returns_nonnull));

/* Frees the bytes, and leaves `buffer` empty. */
void buffer_release(struct string_buffer *buffer);

/* Returns the contents, which are valid until `buffer` next changes. */
static inline struct string_view buffer_get_view(const struct string_buffer *buffer)
{
    return buffer->bytes ? (struct string_view){buffer->bytes, buffer->bytes + buffer->length}
                         : view_from_cstr("");
}
