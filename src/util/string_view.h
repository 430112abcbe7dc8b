/* Non-owning views of text, and ASCII character classes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* The bytes in [start, end), which may include NULs. A zeroed view is empty. */
struct string_view {
    const char *start;
    const char *end;
};

static inline struct string_view view_from_cstr(const char *string)
{
    return (struct string_view){string, string + strlen(string)};
}

static inline size_t view_length(struct string_view text)
{
    return (size_t)(text.end - text.start);
}

static inline bool view_is_empty(struct string_view text)
{
    return text.start == text.end;
}

static inline bool view_starts_with(struct string_view text, const char *prefix)
{
    size_t length = strlen(prefix);
    return view_length(text) >= length && memcmp(text.start, prefix, length) == 0;
}

static inline bool view_ends_with(struct string_view text, const char *suffix)
{
    size_t length = strlen(suffix);
    return view_length(text) >= length && memcmp(text.end - length, suffix, length) == 0;
}

static inline bool view_equals(struct string_view text, const char *string)
{
    return view_length(text) == strlen(string) && view_starts_with(text, string);
}

/* If `text` starts with `prefix`, advances past it and returns true. */
static inline bool view_skip_prefix(struct string_view *text, const char *prefix)
{
    if (!view_starts_with(*text, prefix))
        return false;
    text->start += strlen(prefix);
    return true;
}

/* Returns the first occurrence of `needle` in `text`, or NULL. */
static inline const char *view_find(struct string_view text, const char *needle)
{
    return text.start ? memmem(text.start, view_length(text), needle, strlen(needle)) : NULL;
}

/* True if `text` contains one of the NULL-terminated `needles`. */
static inline bool view_contains_any(struct string_view text, const char *const *needles)
{
    while (*needles && !view_find(text, *needles))
        needles++;
    return *needles != NULL;
}

/* The syntax of every log is ASCII, so the character classes below ignore the locale. */

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Accepts lowercase letters only, as runtimes print addresses. */
static inline bool is_hex_digit(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'f');
}

static inline bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Advances `text` past the leading characters that satisfy `predicate`, and returns them. */
static inline struct string_view view_consume_while(struct string_view *text,
                                                    bool (*predicate)(char))
{
    const char *start = text->start;
    while (text->start < text->end && predicate(*text->start))
        text->start++;
    return (struct string_view){start, text->start};
}
