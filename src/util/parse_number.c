#include "util/parse_number.h"

#include <stdlib.h>

enum { MAX_DIGITS = 19, MAX_FLOAT_LENGTH = 40 };

uint64_t consume_number(struct string_view *text)
{
    struct string_view digits = view_consume_while(text, is_digit);
    if (view_is_empty(digits) || view_length(digits) > MAX_DIGITS)
        return UNKNOWN;
    uint64_t value = 0;
    for (const char *digit = digits.start; digit < digits.end; digit++)
        value = 10 * value + (uint64_t)(*digit - '0');
    return value;
}

uint64_t parse_number_after(struct string_view text, const char *key)
{
    text.start = view_find(text, key);
    if (!text.start)
        return UNKNOWN;
    text.start += strlen(key);
    view_consume_while(&text, is_blank);
    return consume_number(&text);
}

uint64_t parse_number_before(struct string_view text, const char *key)
{
    const char *end = view_find(text, key);
    if (!end)
        return UNKNOWN;
    struct string_view digits = {end, end};
    while (digits.start > text.start && is_digit(digits.start[-1]))
        digits.start--;
    return consume_number(&digits);
}

static bool is_float_character(char c)
{
    return is_digit(c) || c == '.' || c == 'e' || c == '+' || c == '-';
}

uint64_t consume_scaled_number(struct string_view *text, double scale)
{
    view_consume_while(text, is_blank);
    struct string_view word = view_consume_while(text, is_float_character);
    char copy[MAX_FLOAT_LENGTH + 1] = "";
    if (view_is_empty(word) || view_length(word) > MAX_FLOAT_LENGTH)
        return UNKNOWN;
    memcpy(copy, word.start, view_length(word));
    char *end;
    double rounded = strtod(copy, &end) * scale + 0.5;
    return *end == '\0' && rounded >= 0 && rounded < 0x1p64 ? (uint64_t)rounded : UNKNOWN;
}
