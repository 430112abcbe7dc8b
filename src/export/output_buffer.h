/* Buffered text output at gigabytes per second, which printf is too slow for.
 *
 * A writer passes text of any length to output_buffer_write(). After that, it may write up to
 * OUTPUT_SLACK_BYTES directly at `end` with the copy_ and encode_ functions, which do no bounds
 * checks, and then store their result in `end`. */
#pragma once

#include "offlog/export.h"
#include "util/compiler.h"
#include "util/string_view.h"

enum { OUTPUT_BUFFER_BYTES = 128 * 1024, OUTPUT_SLACK_BYTES = 1024 };

struct output_buffer {
    struct export_stream stream;
    bool has_failed;
    uint64_t flushed_bytes;
    char *end; /* of the buffered text */
    char bytes[OUTPUT_BUFFER_BYTES + OUTPUT_SLACK_BYTES];
};

void output_buffer_init(struct output_buffer *output, struct export_stream stream);

/* Writes the buffered text to the stream. */
void output_buffer_flush(struct output_buffer *output);

/* Copies `length` bytes to `out`, and returns their end. This is mempcpy(), which the compiler does
 * not inline in ISO C mode. */
ALWAYS_INLINE static inline char *copy_bytes(char *out, const char *bytes, size_t length)
{
    memcpy(out, bytes, length);
    return out + length;
}

/* Copies `literal` to `out` without its NUL, and returns its end. */
ALWAYS_INLINE static inline char *copy_literal(char *out, const char *literal)
{
    return copy_bytes(out, literal, strlen(literal));
}

/* The case of output_buffer_write() in which `text` does not fit in the remaining space. */
void output_buffer_write_slow(struct output_buffer *output, struct string_view text);

/* Appends `text`, and leaves at least OUTPUT_SLACK_BYTES free at `output->end`. */
static inline void output_buffer_write(struct output_buffer *output, struct string_view text)
{
    size_t length = view_length(text);
    if (output->end + length < output->bytes + OUTPUT_BUFFER_BYTES)
        output->end = copy_bytes(output->end, text.start, length);
    else
        output_buffer_write_slow(output, text);
}

/* Returns the number of bytes so far, flushed or not. */
static inline uint64_t output_buffer_get_size(const struct output_buffer *output)
{
    return output->flushed_bytes + (uint64_t)(output->end - output->bytes);
}

/* The case of encode_decimal() for a `number` from 10. */
char *encode_multidigit_decimal(char *out, uint64_t number);

/* Writes `number` in decimal at `out`, and returns its end. May overwrite 6 bytes past that. */
static inline char *encode_decimal(char *out, uint64_t number)
{
    if (number >= 10)
        return encode_multidigit_decimal(out, number);
    *out = (char)('0' + number);
    return out + 1;
}

/* Writes "0x" and `number` in lower-case hexadecimal at `out`, and returns its end. */
char *encode_hexadecimal(char *out, uint64_t number);
