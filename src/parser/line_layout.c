/* Detects line numbers and wrapped lines. */
#include "parser/line_layout.h"

#include "parser/line_parser.h"
#include "util/parse_number.h"

/* A few ranks can print in increasing order by chance, but always with a space after the colon. */
enum { MIN_UNSPACED_NUMBERED_LINES = 2, MIN_NUMBERED_LINES = 8 };

/* Advances past one line, and returns it without its line terminator. */
static struct string_view consume_line(struct string_view *lines)
{
    const char *newline = memchr(lines->start, '\n', view_length(*lines));
    struct string_view line = {lines->start, newline ? newline : lines->end};
    lines->start = newline ? newline + 1 : lines->end;
    line.end -= view_ends_with(line, "\r");
    return line;
}

/* Records whether `line` starts with a number that continues the numbering so far. */
static void update_line_numbering(struct line_layout *layout, struct string_view line)
{
    view_consume_while(&line, is_blank);
    /* Grep's separator between groups of lines. */
    if (view_is_empty(line) || view_equals(line, "--"))
        return;
    uint64_t number = consume_number(&line);
    bool has_colon = view_skip_prefix(&line, ":");
    /* A digit may follow the colon of a time of day. */
    bool is_unspaced =
        has_colon && !view_is_empty(line) && !is_blank(*line.start) && !is_digit(*line.start);
    /* The numbers restart in a second file. Only an unspaced number distinguishes that from a
     * rank. */
    layout->has_unnumbered_line = number == UNKNOWN ||
                                  !(has_colon || view_skip_prefix(&line, "-")) ||
                                  (number <= layout->last_line_number && !is_unspaced);
    layout->has_unspaced_number |= is_unspaced;
    layout->last_line_number = number;
    layout->numbered_line_count++;
}

/* Clears `layout->wrap_width` if one of `lines` is longer. */
static void measure_lines(struct line_layout *layout, struct string_view lines)
{
    while (layout->wrap_width > 0 && !view_is_empty(lines)) {
        size_t length = view_length(consume_line(&lines));
        if (length > layout->wrap_width) {
            layout->max_line_length = length;
            layout->wrap_width = 0;
        }
    }
}

void line_layout_add_lines(struct line_layout *layout, struct string_view lines)
{
    measure_lines(layout, lines);
    while (!layout->has_unnumbered_line && !view_is_empty(lines))
        update_line_numbering(layout, consume_line(&lines));
}

bool line_layout_has_numbers(const struct line_layout *layout)
{
    uint64_t min_count =
        layout->has_unspaced_number ? MIN_UNSPACED_NUMBERED_LINES : MIN_NUMBERED_LINES;
    return !layout->has_unnumbered_line && layout->numbered_line_count >= min_count;
}

/* Returns whether `line` ends with a number that a rule captures as {bytes} or {count}. */
static bool ends_with_size_or_count(struct string_view line)
{
    struct parsed_line parsed;
    parse_line(line, LINE_REASSEMBLED, &parsed);
    /* After two records, the digits may be the rest of the first. */
    if (parsed.second_record && parsed.record.type != RECORD_PROGRAM_OUTPUT)
        return false;
    if (parsed.second_record)
        parse_line((struct string_view){parsed.second_record, line.end}, LINE_REASSEMBLED, &parsed);
    if (parsed.record.type == RECORD_PROGRAM_OUTPUT || parsed.span_count == 0)
        return false;
    const struct span *last_span = &parsed.spans[parsed.span_count - 1];
    return last_span->text.end == line.end &&
           (last_span->field_offset == offsetof(struct event, bytes) ||
            last_span->field_offset == offsetof(struct event, count));
}

void line_layout_check_wrap(struct line_layout *layout, struct string_view line,
                            struct string_view neighbors)
{
    line.end -= view_ends_with(line, "\r");
    size_t length = view_length(line);
    if (length == 0 || length < layout->max_line_length || length == layout->wrap_width ||
        !is_digit(line.end[-1]) || !ends_with_size_or_count(line))
        return;
    layout->max_line_length = layout->wrap_width = length;
    measure_lines(layout, neighbors);
}
