/* A backtracking matcher for the pattern language. It runs once for each distinct line, not for
 * each line, so it favors simplicity over speed. */
#include "pattern/pattern.h"

#include <assert.h>

#include "util/alloc.h"

enum token_syntax { TOKEN_DECIMAL, TOKEN_HEX, TOKEN_WORD, TOKEN_TEXT };

struct token {
    char text[sizeof "{destination_device}"];
    enum token_syntax syntax;
    enum { CAPTURE_NOTHING, CAPTURE_NUMBER, CAPTURE_FACTOR, CAPTURE_LINE, CAPTURE_TEXT } action;
    size_t offset;     /* of a number in struct event, or of a view in struct parser */
    size_t max_digits; /* low enough that no captured value overflows */
};

#define IN_EVENT(member) offsetof(struct event, member)
#define IN_PARSER(member) offsetof(struct parser, member)

/* consume_token() searches linearly, so rare tokens are last. */
static const struct token tokens[] = {
    {"#", TOKEN_DECIMAL, CAPTURE_NOTHING, NO_FIELD, 32},
    {"@", TOKEN_HEX, CAPTURE_NOTHING, NO_FIELD, 32},
    {"~", TOKEN_WORD, CAPTURE_NOTHING, NO_FIELD, 0},
    {"*", TOKEN_TEXT, CAPTURE_NOTHING, NO_FIELD, 0},
    {"{rank}", TOKEN_DECIMAL, CAPTURE_NUMBER, IN_EVENT(rank), MAX_RANK_DIGITS},
    {"{device}", TOKEN_DECIMAL, CAPTURE_NUMBER, IN_EVENT(device), 9},
    {"{thread}", TOKEN_DECIMAL, CAPTURE_NUMBER, IN_EVENT(thread), 15},
    {"{queue}", TOKEN_DECIMAL, CAPTURE_NUMBER, IN_EVENT(queue), 15},
    {"{d2h_bytes}", TOKEN_DECIMAL, CAPTURE_NUMBER, IN_EVENT(d2h_bytes), 19},
    {"{count}", TOKEN_DECIMAL, CAPTURE_NUMBER, IN_EVENT(count), 19},
    {"{bytes}", TOKEN_DECIMAL, CAPTURE_NUMBER, IN_EVENT(bytes), 19},
    {"{grid}", TOKEN_DECIMAL, CAPTURE_FACTOR, IN_EVENT(grid), 19},
    {"{block}", TOKEN_DECIMAL, CAPTURE_FACTOR, IN_EVENT(block), 19},
    {"{host_address}", TOKEN_HEX, CAPTURE_NUMBER, IN_EVENT(host_address), 16},
    {"{device_address}", TOKEN_HEX, CAPTURE_NUMBER, IN_EVENT(device_address), 16},
    {"{host_end}", TOKEN_HEX, CAPTURE_NUMBER, IN_EVENT(HOST_END_MEMBER), 16},
    {"{duration}", TOKEN_DECIMAL, CAPTURE_NUMBER, IN_EVENT(duration_ns), 15},
    {"{reference_count}", TOKEN_DECIMAL, CAPTURE_NUMBER, IN_EVENT(reference_count), 15},
    {"{hold_count}", TOKEN_DECIMAL, CAPTURE_NUMBER, IN_EVENT(HOLD_COUNT_MEMBER), 15},
    {"{line}", TOKEN_DECIMAL, CAPTURE_LINE, NO_FIELD, 9},
    {"{name}", TOKEN_TEXT, CAPTURE_TEXT, IN_PARSER(name), 0},
    {"{kernel}", TOKEN_WORD, CAPTURE_TEXT, IN_PARSER(name), 0},
    {"{file}", TOKEN_TEXT, CAPTURE_TEXT, IN_PARSER(file), 0},
    {"{function}", TOKEN_TEXT, CAPTURE_TEXT, IN_PARSER(function), 0},
    {"{entry_point}", TOKEN_HEX, CAPTURE_NUMBER, IN_EVENT(ENTRY_POINT_MEMBER), 16},
    {"{source_device}", TOKEN_DECIMAL, CAPTURE_NUMBER, IN_EVENT(SOURCE_DEVICE_MEMBER), 15},
    {"{destination_device}", TOKEN_DECIMAL, CAPTURE_NUMBER, IN_EVENT(DESTINATION_DEVICE_MEMBER),
     15},
    {"{test_number}", TOKEN_DECIMAL, CAPTURE_NUMBER, IN_EVENT(TEST_NUMBER_MEMBER), 19},
};

enum { MAX_CAPTURES = 24 };

struct capture {
    const struct token *token;
    struct string_view text;
};

struct pattern_matcher {
    struct match_state *state;
    bool is_after_wildcard;
    const char *match_end; /* where a successful match ended */
    size_t capture_count;
    struct capture captures[MAX_CAPTURES];
};

static size_t get_common_prefix_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

/* Advances `*pattern` past the token at its start, which must be in `tokens`, and returns it. */
static const struct token *consume_token(const char **pattern)
{
    for (const struct token *token = tokens;; token++) {
        assert(token < tokens + COUNT_OF(tokens));
        size_t length = get_common_prefix_length(token->text, *pattern);
        if (!token->text[length]) {
            *pattern += length;
            return token;
        }
    }
}

/* Returns the position after the `}` that closes the optional group that `pattern` is in. */
static const char *skip_group(const char *pattern)
{
    for (int depth = 1; depth > 0; pattern++)
        depth += (*pattern == '{') - (*pattern == '}');
    return pattern;
}

static bool is_word_character(char c)
{
    return !is_blank(c);
}

/* Subtracts `steps` from the line's step budget. Returns false if the budget is exhausted. */
static bool consume_budget(struct pattern_matcher *matcher, size_t steps)
{
    size_t *budget = &matcher->state->step_budget;
    *budget -= steps < *budget ? steps : *budget;
    return *budget > 0;
}

/* Returns false. Records a partial match if the cause of the failure is that `remaining` is
 * empty. */
static bool fail_match(struct pattern_matcher *matcher, struct string_view remaining)
{
    enum partial_match partial =
        matcher->is_after_wildcard ? PARTIAL_AFTER_WILDCARD : PARTIAL_EXACT;
    if (view_is_empty(remaining) && partial > matcher->state->rule_partial)
        matcher->state->rule_partial = partial;
    return false;
}

/* Returns whether `pattern` matches at `remaining`, and appends its captures to `matcher`. */
static bool match_from(struct pattern_matcher *matcher, const char *pattern,
                       struct string_view remaining);

static bool match_number(struct capture *capture, struct string_view *remaining)
{
    const struct token *token = capture->token;
    if (token->syntax == TOKEN_HEX && token->action == CAPTURE_NOTHING &&
        view_skip_prefix(remaining, "(nil)"))
        return true;
    if (token->syntax == TOKEN_HEX)
        view_skip_prefix(remaining, "0x");
    capture->text =
        view_consume_while(remaining, token->syntax == TOKEN_HEX ? is_hex_digit : is_digit);
    return !view_is_empty(capture->text) && view_length(capture->text) <= token->max_digits;
}

/* Matches a word or text token and the `pattern` after it, with the shortest possible `capture`. */
static bool match_text(struct pattern_matcher *matcher, struct capture *capture,
                       const char *pattern, struct string_view remaining)
{
    bool is_word = capture->token->syntax == TOKEN_WORD;
    size_t saved_count = matcher->capture_count;
    struct string_view longest = remaining;
    if (is_word) {
        longest = view_consume_while(&remaining, is_word_character);
        if (view_is_empty(longest) || !consume_budget(matcher, view_length(longest)))
            return fail_match(matcher, remaining);
    }
    bool was_after_wildcard = matcher->is_after_wildcard;
    matcher->is_after_wildcard |= !is_word;
    const char *shortest = *pattern ? longest.start + is_word : longest.end;
    for (const char *end = shortest; end <= longest.end && consume_budget(matcher, 1); end++) {
        if (!pattern_may_match(pattern, (struct string_view){end, remaining.end}))
            continue;
        capture->text.end = end;
        matcher->capture_count = saved_count;
        if (match_from(matcher, pattern, (struct string_view){end, remaining.end}))
            return true;
    }
    fail_match(matcher, (struct string_view){longest.end, remaining.end});
    matcher->is_after_wildcard = was_after_wildcard;
    return false;
}

/* Matches the token at the start of `pattern`, and the rest of `pattern`. */
static bool match_token(struct pattern_matcher *matcher, const char *pattern,
                        struct string_view remaining)
{
    assert(matcher->capture_count < MAX_CAPTURES);
    struct capture *capture = &matcher->captures[matcher->capture_count++];
    *capture = (struct capture){consume_token(&pattern), {remaining.start, remaining.start}};
    if (capture->token->syntax == TOKEN_WORD || capture->token->syntax == TOKEN_TEXT)
        return match_text(matcher, capture, pattern, remaining);
    bool is_number = match_number(capture, &remaining);
    if (!consume_budget(matcher, view_length(capture->text)))
        return false;
    return is_number ? match_from(matcher, pattern, remaining) : fail_match(matcher, remaining);
}

/* Matches the rest of a pattern with the optional `group` at its start, or else without it. */
static bool match_optional(struct pattern_matcher *matcher, const char *group,
                           struct string_view remaining)
{
    size_t saved_count = matcher->capture_count;
    if (match_from(matcher, group, remaining))
        return true;
    matcher->capture_count = saved_count;
    return match_from(matcher, skip_group(group), remaining);
}

static bool match_from(struct pattern_matcher *matcher, const char *pattern,
                       struct string_view remaining)
{
    for (;; pattern++) {
        switch (*pattern) {
        case '\0':
            matcher->match_end = remaining.start;
            return view_is_empty(remaining);
        case '{':
            return pattern[1] == '?' ? match_optional(matcher, pattern + 2, remaining)
                                     : match_token(matcher, pattern, remaining);
        case '#':
        case '@':
        case '~':
        case '*':
            return match_token(matcher, pattern, remaining);
        case '}':
            continue;
        case ' ': {
            size_t blank_count = view_length(view_consume_while(&remaining, is_blank));
            if ((blank_count == 0 && !view_is_empty(remaining)) ||
                !consume_budget(matcher, blank_count))
                return false;
            continue;
        }
        case '?':
            if (view_is_empty(remaining) || !is_letter(*remaining.start++))
                return false;
            continue;
        case '.':
            if (strcmp(pattern, "...") == 0) {
                matcher->match_end = remaining.start;
                return true;
            }
            break;
        case '\\':
            pattern++;
            break;
        default:
            break;
        }
        if (view_is_empty(remaining) || *remaining.start != *pattern)
            return fail_match(matcher, remaining);
        remaining.start++;
    }
}

static uint64_t parse_captured_number(const struct capture *capture)
{
    uint64_t base = capture->token->syntax == TOKEN_HEX ? 16 : 10;
    uint64_t value = 0;
    for (const char *digit = capture->text.start; digit < capture->text.end; digit++)
        value = value * base + (uint64_t)(is_digit(*digit) ? *digit - '0' : *digit - 'a' + 10);
    return value;
}

static void add_span(struct parser *parser, const struct token *token, struct string_view text)
{
    enum span_kind kind = token->syntax == TOKEN_DECIMAL ? SPAN_DECIMAL
                          : token->syntax == TOKEN_HEX   ? SPAN_HEX
                                                         : SPAN_IGNORED_TEXT;
    if (parser->span_count < MAX_SPANS)
        parser->spans[parser->span_count] = (struct span){text, kind, token->offset};
    parser->span_count++;
}

/* Stores `capture` in its member of the event, or multiplies that by it for a CAPTURE_FACTOR. The
 * value is UNKNOWN unless `is_complete`. */
static void store_number(struct parser *parser, const struct capture *capture, bool is_complete)
{
    uint64_t *field = (uint64_t *)((char *)&parser->record.event + capture->token->offset);
    uint64_t value = is_complete ? parse_captured_number(capture) : UNKNOWN;
    if (capture->token->action == CAPTURE_NUMBER || *field == UNKNOWN) {
        *field = value;
        add_span(parser, capture->token, capture->text);
    } else if (value != 1) {
        if (__builtin_mul_overflow(*field, value, field))
            *field = UNKNOWN;
        /* No span contains the product. An empty one keeps the factors constant in a template. */
        add_span(parser, capture->token,
                 (struct string_view){capture->text.end, capture->text.end});
    }
}

static void store_capture(struct parser *parser, const struct capture *capture)
{
    bool is_complete = !parser->is_truncated || capture->text.end < parser->line.end;
    switch (capture->token->action) {
    case CAPTURE_NOTHING:
        add_span(parser, capture->token, capture->text);
        break;
    case CAPTURE_NUMBER:
    case CAPTURE_FACTOR:
        store_number(parser, capture, is_complete);
        break;
    case CAPTURE_LINE:
        parser->source_line = is_complete ? parse_captured_number(capture) : UNKNOWN;
        break;
    case CAPTURE_TEXT:
        if (is_complete)
            *(struct string_view *)((char *)parser + capture->token->offset) = capture->text;
        break;
    }
}

bool match_pattern(struct parser *parser, const char *pattern)
{
    struct pattern_matcher matcher;
    matcher.state = parser->state;
    matcher.is_after_wildcard = false;
    matcher.capture_count = 0;
    if (!parser->remaining.start) /* C allows no arithmetic on a null pointer */
        parser->remaining = view_from_cstr("");
    if (!match_from(&matcher, pattern, parser->remaining))
        return false;
    for (size_t i = 0; i < matcher.capture_count; i++)
        store_capture(parser, &matcher.captures[i]);
    parser->remaining.start = matcher.match_end;
    return true;
}

bool match_any_pattern(struct parser *parser, const char *const *patterns)
{
    for (; *patterns; patterns++) {
        if (pattern_may_match(*patterns, parser->remaining) && match_pattern(parser, *patterns))
            return true;
    }
    return false;
}
