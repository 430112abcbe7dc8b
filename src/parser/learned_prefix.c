/* Compares line prefixes by their punctuation. */
#include "parser/learned_prefix.h"

/* Lines are parsed uncached while a prefix is active, so it expires after this many lines without a
 * record. */
enum { ACTIVE_LINE_COUNT = 500 };

/* Every byte of a non-ASCII UTF-8 character counts as a letter. */
static bool is_letter_or_digit(char c)
{
    return is_letter(c) || is_digit(c) || (unsigned char)c >= 0x80;
}

/* Advances `text` past whitespace and one token. Returns the token, or '\0' at the end of
 * `text`. */
static char consume_token(struct string_view *text)
{
    view_consume_while(text, is_blank);
    if (view_is_empty(*text))
        return '\0';
    if (view_is_empty(view_consume_while(text, is_letter_or_digit)))
        return *text->start++;
    return 'a';
}

void learned_prefix_set(struct learned_prefix *prefix, struct string_view text, uint64_t log_line)
{
    if (view_is_empty(text) || is_letter_or_digit(text.end[-1]))
        return;
    struct learned_prefix learned = {.ends_in_whitespace = is_blank(text.end[-1])};
    for (char token; (token = consume_token(&text));) {
        if (learned.token_count == MAX_PREFIX_TOKENS)
            return;
        learned.tokens[learned.token_count++] = token;
    }
    /* If the prefix is unchanged, the whitespace after it may be this line's own indentation. */
    if (learned_prefix_is_active(prefix, log_line) &&
        memcmp(prefix->tokens, learned.tokens, sizeof learned.tokens) == 0)
        learned.ends_in_whitespace &= prefix->ends_in_whitespace;
    *prefix = learned;
    learned_prefix_renew(prefix, log_line);
}

void learned_prefix_renew(struct learned_prefix *prefix, uint64_t log_line)
{
    prefix->last_log_line = log_line + ACTIVE_LINE_COUNT;
}

const char *learned_prefix_match(const struct learned_prefix *prefix, struct string_view line)
{
    for (size_t i = 0; i < prefix->token_count; i++) {
        if (consume_token(&line) != prefix->tokens[i])
            return NULL;
    }
    bool has_whitespace = !view_is_empty(view_consume_while(&line, is_blank));
    return !view_is_empty(line) && (has_whitespace || !prefix->ends_in_whitespace) ? line.start
                                                                                   : NULL;
}
