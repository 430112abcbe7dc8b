/* Rules: each pairs a pattern with the record that a matching line produces. */
#pragma once

#include "pattern/pattern.h"

/* rule.flags has these bits in addition to those of enum record_flag. */
enum rule_flag {
    /* The pattern is distinctive enough to be searched for in the middle of a line. */
    RULE_ANYWHERE = 1 << 8,
    /* With RULE_ANYWHERE: the text before the match is part of the same message. */
    RULE_INCLUDES_LEADING_TEXT = 1 << 9,
    /* With RULE_ANYWHERE: the pattern is part of a longer rule's text, so it is searched for only
     * in a line that would otherwise be program output. */
    RULE_IN_PROGRAM_OUTPUT_ONLY = 1 << 10,
};
static_assert(((RULE_ANYWHERE | RULE_INCLUDES_LEADING_TEXT | RULE_IN_PROGRAM_OUTPUT_ONLY) &
               RECORD_MEMBER_MAX(flags)) == 0,
              "no rule flag is copied to record.flags");

struct rule {
    const char *pattern;     /* NULL ends a table */
    unsigned type;           /* of the record, up to MAX_RECORD_TYPE; RECORD_IGNORED by default */
    enum event_kind kind;    /* of the record's event */
    unsigned logged_metrics; /* the metrics that a matching line proves to be logged */
    unsigned flags;          /* a set of enum record_flag and enum rule_flag */
    /* Optional: parses the text after the pattern, or refines `parser->record`. Returns false to
     * reject the match. */
    bool (*on_match)(struct parser *parser);
    unsigned event_flags; /* a set of enum event_flag */
};

/* Matches `rule` at `parser->remaining`, and fills `parser->record`. Returns false, and leaves
 * `parser` unchanged, if it does not match. */
bool match_rule(struct parser *parser, const struct rule *rule);

/* Calls match_rule() for each rule of a table in order, until one matches. */
bool match_rules(struct parser *parser, const struct rule *rules);

/* The members after `pattern`, for a rule that matches the end of an operation's line. Such a line
 * has lost its start, or has it behind text that could not be removed. */
#define UNMATCHED_SUFFIX_RULE                                                                      \
    RECORD_UNRECOGNIZED, .logged_metrics = ALL_METRICS,                                            \
                         .flags = RECORD_AMBIGUOUS | RULE_ANYWHERE | RULE_INCLUDES_LEADING_TEXT |  \
                                  RULE_IN_PROGRAM_OUTPUT_ONLY

/* Returns whether `parser->leading_text`, after any line prefix, is a suffix of one of the
 * NULL-terminated `prefixes`: the texts that the runtime prints before the match. It is for an
 * UNMATCHED_SUFFIX_RULE whose pattern a program may print too. */
bool is_after_any_prefix(const struct parser *parser, const char *const *prefixes);

/* Maps the text of an error message to its cause. */
struct cause_pattern {
    const char *substring; /* NULL ends a table */
    enum failure_cause cause;
};

/* Returns the cause of the first of `patterns` whose substring is in `text`, or `fallback`. */
enum failure_cause find_failure_cause(struct string_view text, const struct cause_pattern *patterns,
                                      enum failure_cause fallback);

/* The following are for `on_match` callbacks. Those that return a bool always return true, so that
 * a callback can return their result. */

/* Makes the record's event an EVENT_ERROR with `message` and `cause`, and has the line echoed. */
void set_record_error(struct parser *parser, struct string_view message, enum failure_cause cause);

/* Makes the record a warning, which is echoed and sets NOTE_WARNING, but is not a failure. */
bool set_record_warning(struct parser *parser);

/* Sets the `note` of a RECORD_NOTE. */
static inline bool set_record_note(struct parser *parser, enum note_flag note)
{
    record_set_note(&parser->record, note);
    return true;
}

/* Marks a launch or transfer whose line lacks its end. It is counted, with UNKNOWN members. */
static inline bool mark_record_incomplete(struct parser *parser)
{
    parser->record.flags |= RECORD_MAYBE_UNRECOGNIZED;
    return true;
}
