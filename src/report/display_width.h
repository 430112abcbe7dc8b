/* The width of UTF-8 text in terminal columns. Depends on a UTF-8 LC_CTYPE locale. */
#pragma once

#include "util/string_view.h"

size_t get_display_width(struct string_view text);

/* Returns the longest prefix of `text` that is at most `max_width` columns wide. */
struct string_view get_prefix_within_width(struct string_view text, size_t max_width);

/* Returns the longest suffix of `text` that is at most `max_width` columns wide. */
struct string_view get_suffix_within_width(struct string_view text, size_t max_width);
