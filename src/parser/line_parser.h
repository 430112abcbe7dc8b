/* Parses one line into one record: removes its line prefixes, then tries each grammar's rules. It
 * is a pure function, and slow enough that the template cache exists to avoid it. */
#pragma once

#include "pattern/pattern.h"

enum line_option {
    LINE_TRUNCATED = 1 << 0,   /* the line's end is missing */
    LINE_REASSEMBLED = 1 << 1, /* the line has been split at its labels, so none is searched for */
    LINE_CONTINUATIONS_JOINED = 1 << 2, /* GitLab's continuation lines have been appended */
};

struct parsed_line {
    struct record record;
    struct string_view body;   /* the text after the line prefixes */
    struct string_view name;   /* the capture of {name} or {kernel} */
    const char *second_record; /* where another record starts in mid-line, or NULL */
    struct timestamp_text timestamp;
    const char *slurm_text;  /* the text after a label that may be from srun */
    bool starts_with_record; /* a rule matched directly after the line prefixes */
    bool has_embedded_label; /* a launcher's label may occur in mid-line */
    bool may_continue;       /* the line may continue on a later one, or is itself a continuation */
    bool is_cacheable;
    size_t span_count;
    struct span spans[MAX_SPANS];
};

/* Returns whether the line needs the line reassembler. If so, `parsed->record` is only
 * tentative. */
static inline bool needs_reassembly(const struct parsed_line *parsed)
{
    return parsed->second_record || parsed->has_embedded_label || parsed->may_continue;
}

/* Parses `line`, which has no newline and no escapes. `options` is a set of enum line_option. */
void parse_line(struct string_view line, unsigned options, struct parsed_line *parsed);

/* If `line` is program output followed by one record, makes that the record of `parsed`, with
 * RECORD_HAS_LEADING_TEXT, so that it can be cached. The events are the same as those that the
 * record splitter would produce. `parsed` must be the result of parse_line() for `line`. */
void parse_after_leading_text(struct string_view line, struct parsed_line *parsed);

/* Returns whether a pattern matched the character at `position` as part of a number. */
bool is_in_number_span(const struct parsed_line *parsed, const char *position);
