#include "util/printable.h"

#include <wchar.h>
#include <wctype.h>

#include "util/string_buffer.h"

/* Returns the length in bytes of the first character of `text`, or 0 if it is not printable. */
static size_t get_printable_length(struct string_view text)
{
    if (*text.start >= ' ' && *text.start <= '~')
        return 1;
    wchar_t character;
    mbstate_t state = {0};
    size_t length = mbrtowc(&character, text.start, view_length(text), &state);
    return length <= view_length(text) && iswprint((wint_t)character) ? length : 0;
}

/* Advances `text` past its leading printable characters, and returns them. */
static struct string_view consume_printable(struct string_view *text)
{
    const char *start = text->start;
    size_t length;
    while (!view_is_empty(*text) && (length = get_printable_length(*text)))
        text->start += length;
    return (struct string_view){start, text->start};
}

bool is_printable_text(struct string_view text)
{
    consume_printable(&text);
    return view_is_empty(text);
}

char *make_printable_copy(struct string_view text)
{
    static const char hex_digits[] = "0123456789abcdef";
    struct string_buffer copy = {0};
    buffer_append(&copy, consume_printable(&text));
    while (!view_is_empty(text)) {
        unsigned char byte = (unsigned char)*text.start++;
        const char escape[] = {'\\', 'x', hex_digits[byte >> 4], hex_digits[byte & 0xf]};
        buffer_append(&copy, (struct string_view){escape, escape + sizeof escape});
        buffer_append(&copy, consume_printable(&text));
    }
    return buffer_get_cstr(&copy);
}
