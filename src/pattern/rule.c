/* Applies rules to a line, and the helpers for their `on_match` callbacks. */
#include "pattern/rule.h"

/* The part of match_rule() that few rules reach, with the costly copy of `parser`. */
NOINLINE static bool apply_rule(struct parser *parser, const struct rule *rule)
{
    struct parser checkpoint = *parser;
    if (!match_pattern(parser, rule->pattern))
        return false;
    assert(rule->type <= MAX_RECORD_TYPE);
    struct record *record = &parser->record;
    record->type = (uint8_t)rule->type;
    record->event.kind = (uint8_t)rule->kind;
    record->event.flags |= (uint8_t)rule->event_flags;
    record->logged_metrics |= (uint16_t)rule->logged_metrics;
    record->flags |= (uint8_t)rule->flags;
    if (!rule->on_match || rule->on_match(parser))
        return true;
    *parser = checkpoint;
    return false;
}

static void update_operation_partial(struct match_state *state, enum partial_match partial)
{
    if (partial > state->operation_partial)
        state->operation_partial = partial;
}

/* Returns whether `text` is a nonempty prefix of the literal start of `pattern`. */
static bool is_literal_prefix(struct string_view text, const char *pattern)
{
    return !view_is_empty(text) && *text.start == *pattern &&
           strnlen(pattern, view_length(text)) == view_length(text) &&
           memcmp(pattern, text.start, view_length(text)) == 0;
}

bool match_rule(struct parser *parser, const struct rule *rule)
{
    bool may_match = pattern_may_match(rule->pattern, parser->remaining);
    if (!rule->logged_metrics)
        return may_match && apply_rule(parser, rule);

    struct match_state *state = parser->state;
    state->rule_partial = PARTIAL_NONE;
    if (may_match && apply_rule(parser, rule))
        return true;
    update_operation_partial(state,
                             !may_match && is_literal_prefix(parser->remaining, rule->pattern)
                                 ? PARTIAL_EXACT
                                 : state->rule_partial);
    return false;
}

bool match_rules(struct parser *parser, const struct rule *rules)
{
    /* Most patterns start with a letter, so one comparison rejects them. */
    const int first_byte = view_is_empty(parser->remaining) ? '\0' : *parser->remaining.start;
    for (const struct rule *rule = rules; rule->pattern; rule++) {
        if ((*rule->pattern == first_byte || !is_letter(*rule->pattern)) &&
            match_rule(parser, rule))
            return true;
    }
    return false;
}

/* Returns whether `leading_text` ends with `prefix`, or is a suffix of `prefix` that follows
 * nothing but a line prefix, which ends in one of `|]:>`. */
static bool is_after_prefix(struct string_view leading_text, struct string_view prefix)
{
    while (!view_is_empty(leading_text) && !view_is_empty(prefix) &&
           leading_text.end[-1] == prefix.end[-1]) {
        leading_text.end--;
        prefix.end--;
    }
    while (!view_is_empty(leading_text) && is_blank(leading_text.end[-1]))
        leading_text.end--;
    return view_is_empty(prefix) || view_is_empty(leading_text) ||
           strchr("|]:>", leading_text.end[-1]);
}

bool is_after_any_prefix(const struct parser *parser, const char *const *prefixes)
{
    while (*prefixes && !is_after_prefix(parser->leading_text, view_from_cstr(*prefixes)))
        prefixes++;
    return *prefixes != NULL;
}

enum failure_cause find_failure_cause(struct string_view text, const struct cause_pattern *patterns,
                                      enum failure_cause fallback)
{
    while (patterns->substring && !view_find(text, patterns->substring))
        patterns++;
    return patterns->substring ? patterns->cause : fallback;
}

void set_record_error(struct parser *parser, struct string_view message, enum failure_cause cause)
{
    parser->record.event.kind = EVENT_ERROR;
    parser->record.event.cause = (uint8_t)cause;
    parser->record.event.details = NULL;
    parser->record.flags |= RECORD_ECHO;
    parser->name = message;
    /* The event's name is the whole message, so lines with other numbers cannot share the
     * record. */
    forbid_caching(parser);
}

bool set_record_warning(struct parser *parser)
{
    parser->record.type = RECORD_NOTE;
    parser->record.flags |= RECORD_ECHO;
    match_pattern(parser, "*");
    return set_record_note(parser, NOTE_WARNING);
}
