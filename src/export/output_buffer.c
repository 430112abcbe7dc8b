/* Flushing and number encoding for the output buffer. */
#include "export/output_buffer.h"

#include <endian.h>

void output_buffer_init(struct output_buffer *output, struct export_stream stream)
{
    output->stream = stream;
    output->has_failed = false;
    output->flushed_bytes = 0;
    output->end = output->bytes;
}

static void write_to_stream(struct output_buffer *output, struct string_view text)
{
    size_t length = view_length(text);
    output->flushed_bytes += length;
    if (output->has_failed || fwrite(text.start, 1, length, output->stream.file) == length)
        return;
    output->has_failed = true;
    output->stream.on_error(output->stream.context);
}

void output_buffer_flush(struct output_buffer *output)
{
    write_to_stream(output, (struct string_view){output->bytes, output->end});
    output->end = output->bytes;
}

void output_buffer_write_slow(struct output_buffer *output, struct string_view text)
{
    output_buffer_flush(output);
    if (view_length(text) < OUTPUT_BUFFER_BYTES)
        output->end = copy_bytes(output->end, text.start, view_length(text));
    else
        write_to_stream(output, text);
}

/* Returns the eight digits of `number`, which is below 10^8, as bytes from 0 to 9, with the most
 * significant digit in the lowest byte. Each multiplication and shift divides all lanes of the word
 * at once: first by 100, and then by 10. */
static inline uint64_t convert_to_bcd(uint64_t number)
{
    uint64_t four_digit_lanes = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = four_digit_lanes * 10486 >> 20 & UINT64_C(0x7f0000007f);
    uint64_t two_digit_lanes = hundreds | (four_digit_lanes - 100 * hundreds) << 16;
    uint64_t tens = two_digit_lanes * 103 >> 10 & UINT64_C(0x000f000f000f000f);
    return tens | (two_digit_lanes - 10 * tens) << 8;
}

char *encode_multidigit_decimal(char *out, uint64_t number)
{
    enum { EIGHT_DIGIT_LIMIT = 100000000 };
    if (number >= EIGHT_DIGIT_LIMIT)
        out = encode_decimal(out, number / EIGHT_DIGIT_LIMIT);
    uint64_t digits = convert_to_bcd(number % EIGHT_DIGIT_LIMIT);
    unsigned leading_zeros =
        number >= EIGHT_DIGIT_LIMIT ? 0 : (unsigned)__builtin_ctzll(digits) / 8;
    uint64_t ascii = htole64((digits | UINT64_C(0x3030303030303030)) >> 8 * leading_zeros);
    memcpy(out, &ascii, sizeof ascii);
    return out + sizeof ascii - leading_zeros;
}

char *encode_hexadecimal(char *out, uint64_t number)
{
    out = copy_literal(out, "0x");
    for (int shift = (63 - __builtin_clzll(number | 1)) & ~3; shift >= 0; shift -= 4)
        *out++ = "0123456789abcdef"[number >> shift & 15];
    return out;
}
