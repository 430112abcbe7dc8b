/* The pattern language of rules, in which a pattern looks like the lines that it matches.
 *
 * These match text without capturing it. Any other character matches itself.
 *
 *   space     one or more spaces or tabs, or the end of the line
 *   #         a decimal number
 *   @         a hexadecimal number with or without 0x, or (nil)
 *   ?         one letter
 *   ~         a word: one or more characters that are not spaces or tabs
 *   *         any text; the shortest that lets the rest match
 *   {?...}    an optional group
 *   \c        the character c
 *   ...       at the end: the line may continue. Without it, the whole line must match.
 *
 * These capture a number into the record's event, or text into struct parser:
 *
 *   {rank} {device} {thread} {queue} {count} {bytes} {d2h_bytes} {reference_count}
 *             a decimal number, for the event's member of that name
 *   {host_address} {device_address}
 *             a hexadecimal number, for the event's member of that name
 *   {grid} {block}
 *             a decimal number; several captures of the same token are multiplied
 *   {duration}
 *             a decimal number, for event.duration_ns; the decoder converts the unit
 *   {hold_count} {source_device} {destination_device} {test_number}
 *             a decimal number, for the accessor in record.h
 *   {host_end} {entry_point}
 *             a hexadecimal number, for the accessor in record.h
 *   {line}    a decimal number: the source line
 *   {name} {file} {function}
 *             any text, matched like *
 *   {kernel}  a word, as the name
 *
 * The template cache reuses a record for all lines that differ only in their numbers. So a rule
 * must not branch on the value of a number, and a pattern has no literal digit except the 0 of
 * 0x. */
#pragma once

#include "pattern/record.h"
#include "util/parse_number.h"

/* A range of the line in which digits may differ without changing how the line is parsed. */
struct span {
    struct string_view text;
    enum span_kind { SPAN_DECIMAL, SPAN_HEX, SPAN_IGNORED_TEXT } kind;
    /* The offset in struct event of the captured number, or NO_FIELD. If several spans have the
     * same offset, the last one has the value. */
    size_t field_offset;
};

enum { NO_FIELD = 0, MAX_SPANS = 32 };

/* A timestamp, split into the text up to whole seconds and the digits of the fraction. */
struct timestamp_text {
    struct string_view seconds;
    struct string_view fraction;
};

/* How closely a line that failed to match resembles a truncated match. A greater value is
 * closer. */
enum partial_match {
    PARTIAL_NONE,
    PARTIAL_AFTER_WILDCARD, /* the line ended, but only within or after a `*` or {name} */
    PARTIAL_EXACT,          /* the line is a proper prefix of one that would match */
};

/* The state that all matches in one line share. Backtracking does not restore it. */
struct match_state {
    size_t step_budget;                   /* the steps remaining; it limits a line to linear time */
    enum partial_match rule_partial;      /* the best of the current rule's patterns */
    enum partial_match operation_partial; /* the best of all rules with `logged_metrics` */
};

/* The state of parsing one line. To backtrack, assign an earlier copy. */
struct parser {
    struct string_view line;
    struct string_view remaining; /* not yet matched */
    const char *body;             /* where the runtime's prefixes end */
    const char *prefix_end;       /* where the launchers' labels and timestamps end */
    /* With RULE_INCLUDES_LEADING_TEXT, the text before the match. */
    struct string_view leading_text;
    bool is_truncated; /* the line's end is missing, so a capture that reaches it is discarded */
    struct match_state *state;
    struct record record;
    struct string_view name;
    struct string_view file;
    struct string_view function;
    uint64_t source_line;
    struct timestamp_text timestamp; /* the last one among the line prefixes */
    const char *slurm_text;          /* the text after a label that may be from srun */
    size_t span_count;               /* above MAX_SPANS, the line cannot be cached */
    struct span *spans;              /* with capacity for MAX_SPANS */
};

/* Prevents caching of a line whose record depends on its numbers in a way that spans cannot
 * express. */
static inline void forbid_caching(struct parser *parser)
{
    parser->span_count = MAX_SPANS + 1;
}

/* Returns false if the literal prefix of `pattern` does not match `text`. Most patterns fail there,
 * and this test is much cheaper than match_pattern(). */
static inline bool pattern_may_match(const char *pattern, struct string_view text)
{
    static const bool is_special[256] = {
        ['\0'] = true, [' '] = true, ['#'] = true, ['@'] = true, ['?'] = true,  ['~'] = true,
        ['*'] = true,  ['{'] = true, ['}'] = true, ['.'] = true, ['\\'] = true,
    };
    for (; !is_special[(unsigned char)*pattern]; pattern++) {
        if (view_is_empty(text) || *text.start++ != *pattern)
            return false;
    }
    if (view_is_empty(text))
        return true;
    return *pattern == '#' ? is_digit(*text.start) : *pattern != ' ' || is_blank(*text.start);
}

/* Matches `pattern` at `parser->remaining`. On success, stores the captures and advances past the
 * match. On failure, leaves `parser` unchanged. */
bool match_pattern(struct parser *parser, const char *pattern);

/* Calls match_pattern() for each of the NULL-terminated `patterns` in order, until one matches. */
bool match_any_pattern(struct parser *parser, const char *const *patterns);
