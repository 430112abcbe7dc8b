/* Detects what a text filter has done to a whole log: numbered its lines (`grep -n`), counted their
 * repeats (`uniq -c`) or wrapped them (`fold`). No single line can prove any of these. */
#pragma once

#include <stdint.h>

#include "util/string_view.h"

/* Starts zeroed. */
struct line_layout {
    bool has_unnumbered_line; /* or a number that does not increase */
    bool has_unspaced_number; /* a number had no space after its colon, unlike a rank label */
    uint64_t numbered_line_count;
    uint64_t last_line_number;

    size_t max_line_length; /* exact only for the lines that were measured */
    size_t wrap_width;      /* of a line that may have been wrapped within a number, or 0 */
};

/* Examines the next `lines` of the input. Each ends in a newline, except possibly the last. */
void line_layout_add_lines(struct line_layout *layout, struct string_view lines);

/* Returns whether all lines so far are numbered. */
bool line_layout_has_numbers(const struct line_layout *layout);

/* Checks a `line` that is followed by a line of only digits. If it was wrapped within its size or
 * count, it parses without an error but with a wrong value, so its length becomes the suspected
 * `wrap_width`. `neighbors` are already added lines that can refute that width. */
void line_layout_check_wrap(struct line_layout *layout, struct string_view line,
                            struct string_view neighbors);

static inline bool is_all_digits(struct string_view line)
{
    return !view_is_empty(view_consume_while(&line, is_digit)) &&
           (view_is_empty(line) || view_equals(line, "\r"));
}

/* Returns whether no measured line is longer than a line that may have been wrapped. */
static inline bool line_layout_is_wrapped(const struct line_layout *layout)
{
    return layout->wrap_width > 0;
}

/* Returns whether `line` starts with the 7-column count of `uniq -c`. */
static inline bool starts_with_uniq_count(struct string_view line)
{
    enum { WIDTH = 7 };
    if (view_length(line) <= WIDTH || line.start[WIDTH] != ' ' || !is_digit(line.start[WIDTH - 1]))
        return false;
    struct string_view field = {line.start, line.start + WIDTH};
    bool is_padded = !view_is_empty(view_consume_while(&field, is_blank));
    view_consume_while(&field, is_digit);
    return is_padded && view_is_empty(field);
}
