/* Detects and decodes escapes. */
#include "parser/unescape.h"

#include "util/alloc.h"
#include "util/string_buffer.h"

#define NO_BREAK_SPACE "\xc2\xa0"

static const struct {
    const char *escape;
    const char *decoded; /* one character or none */
} xml_escapes[] = {
    {"&#010;", ""}, {"&#013;", ""},   {"&#009;", "\t"}, {"&lt;", "<"},     {"&gt;", ">"},
    {"&amp;", "&"}, {"&quot;", "\""}, {"&apos;", "'"},  {"</stderr>", ""}, {"</stdout>", ""},
};

static bool is_xml_line(struct string_view line)
{
    while (!view_is_empty(line) && (line.end[-1] == '\r' || line.end[-1] == '\0'))
        line.end--;
    return view_ends_with(line, ">") &&
           (view_ends_with(line, "</stderr>") || view_ends_with(line, "</stdout>"));
}

bool has_escapes(struct string_view line)
{
    /* memchr() for the first byte is several times faster than the substring search that it
     * avoids. */
    return memchr(line.start, '\033', view_length(line)) ||
           memchr(line.start, '\0', view_length(line)) || is_xml_line(line) ||
           (memchr(line.start, NO_BREAK_SPACE[0], view_length(line)) &&
            view_find(line, NO_BREAK_SPACE));
}

bool may_have_escapes(struct string_view lines)
{
    return memchr(lines.start, '\033', view_length(lines)) ||
           memchr(lines.start, '\0', view_length(lines)) ||
           memchr(lines.start, NO_BREAK_SPACE[0], view_length(lines)) ||
           (memchr(lines.start, '<', view_length(lines)) && view_find(lines, "</std"));
}

/* Returns whether `c` is a parameter or intermediate byte of an ECMA-48 control sequence. */
static bool is_parameter_byte(char c)
{
    return c >= 0x20 && c <= 0x3f;
}

/* Advances `remaining` past `ESC [ ...`, a lone ESC, or the `ESC ( B` that `tput sgr0` writes. */
static bool skip_control_sequence(struct string_view *remaining)
{
    if (view_skip_prefix(remaining, "\033["))
        view_consume_while(remaining, is_parameter_byte);
    else if (!view_skip_prefix(remaining, "\033("))
        return view_skip_prefix(remaining, "\033");
    if (!view_is_empty(*remaining) && *remaining->start >= 0x40 && *remaining->start <= 0x7e)
        remaining->start++;
    return true;
}

/* Advances `remaining` past one character or escape. Returns the decoded text: one byte or none. */
static struct string_view decode_next_char(struct string_view *remaining, bool is_xml)
{
    char first_byte = *remaining->start;
    if (first_byte == '\033' && skip_control_sequence(remaining))
        return view_from_cstr("");
    if (view_skip_prefix(remaining, NO_BREAK_SPACE))
        return view_from_cstr(" ");
    for (size_t i = 0;
         is_xml && (first_byte == '&' || first_byte == '<') && i < COUNT_OF(xml_escapes); i++) {
        if (view_skip_prefix(remaining, xml_escapes[i].escape))
            return view_from_cstr(xml_escapes[i].decoded);
    }
    const char *start = remaining->start++;
    return (struct string_view){start, first_byte == '\0' ? start : remaining->start};
}

struct string_view unescape_line(struct string_view line, struct string_buffer *scratch,
                                 uint16_t *raw_offsets)
{
    if (!has_escapes(line))
        return line;
    bool is_xml = is_xml_line(line);
    scratch->bytes = grow_array(scratch->bytes, &scratch->capacity, view_length(line), 1);
    scratch->length = 0;
    for (struct string_view remaining = line; !view_is_empty(remaining);) {
        size_t offset = (size_t)(remaining.start - line.start);
        struct string_view decoded = decode_next_char(&remaining, is_xml);
        if (view_is_empty(decoded))
            continue;
        if (raw_offsets)
            raw_offsets[scratch->length] = (uint16_t)offset;
        scratch->bytes[scratch->length++] = *decoded.start;
    }
    return buffer_get_view(scratch);
}
