/* Parses numbers in text that no pattern has captured. Each parser returns UNKNOWN if there is no
 * number or if it overflows. */
#pragma once

#include "util/checked_math.h"
#include "util/string_view.h"

/* Advances `text` past decimal digits, and returns their value. */
uint64_t consume_number(struct string_view *text);

/* Returns the number that follows the first `key` in `text`, after any blanks. */
uint64_t parse_number_after(struct string_view text, const char *key);

/* Returns the number that ends just before the first `key` in `text`. */
uint64_t parse_number_before(struct string_view text, const char *key);

/* Advances `text` past blanks and a number such as 12, 0.25 or 1.64e+04. Returns that number times
 * `scale`, rounded. */
uint64_t consume_scaled_number(struct string_view *text, double scale);
