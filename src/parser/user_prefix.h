/* Matches --prefix, the user's regular expression for a custom line prefix. */
#pragma once

#include "parser/reader.h"
#include "parser/timestamp_cache.h"

/* The values from a line's prefixes, which apply to every record in the line. */
struct line_context {
    uint64_t rank;
    uint64_t time_ns;
    uint16_t outer_label;
};

#define NO_LINE_CONTEXT ((struct line_context){UNKNOWN, UNKNOWN, 0})

/* Sets each member of `record` that its own text did not give from `context`. */
static inline void apply_line_context(struct record *record, struct line_context context)
{
    if (record->event.rank == UNKNOWN)
        record->event.rank = context.rank;
    if (record->event.time_ns == UNKNOWN)
        record->event.time_ns = context.time_ns;
    if (record->outer_label == 0)
        record->outer_label = context.outer_label;
}

static inline struct line_context get_line_context(const struct record *record)
{
    return (struct line_context){record->event.rank, record->event.time_ns, record->outer_label};
}

/* The state for matching one prefix on one thread. */
struct prefix_matcher;

/* Returns NULL if `prefix` is NULL. */
struct prefix_matcher *prefix_matcher_new(const struct user_prefix *prefix);
/* `matcher` may be NULL. */
void prefix_matcher_free(struct prefix_matcher *matcher);

/* Advances `line` past the prefix, and returns the values of its groups. Returns NO_LINE_CONTEXT if
 * `line` does not start with the prefix, or if `matcher` is NULL. */
struct line_context consume_user_prefix(struct prefix_matcher *matcher, struct string_view *line);
