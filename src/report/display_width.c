/* Measures text with mbrtowc() and wcwidth(). */
#include "report/display_width.h"

#include <wchar.h>

/* Advances `text` past one character, and returns its width. An invalid byte has width 1. */
static size_t consume_character(struct string_view *text)
{
    if ((unsigned char)*text->start < 0x80) { /* ASCII needs no conversion */
        text->start++;
        return 1;
    }
    wchar_t character;
    mbstate_t state = {0};
    size_t length = mbrtowc(&character, text->start, view_length(*text), &state);
    bool is_valid = length > 0 && length <= view_length(*text);
    text->start += is_valid ? length : 1;
    int width = is_valid ? wcwidth(character) : 1;
    return width < 0 ? 1 : (size_t)width;
}

size_t get_display_width(struct string_view text)
{
    size_t width = 0;
    while (!view_is_empty(text))
        width += consume_character(&text);
    return width;
}

struct string_view get_prefix_within_width(struct string_view text, size_t max_width)
{
    struct string_view remaining = text;
    for (size_t width = 0; !view_is_empty(remaining);) {
        const char *character_start = remaining.start;
        width += consume_character(&remaining);
        if (width > max_width)
            return (struct string_view){text.start, character_start};
    }
    return text;
}

struct string_view get_suffix_within_width(struct string_view text, size_t max_width)
{
    for (size_t width = get_display_width(text); width > max_width;)
        width -= consume_character(&text);
    return text;
}
