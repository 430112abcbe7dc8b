/* An unknown line prefix, learned from the first line of a table or an error message. The following
 * lines have no text that identifies them in mid-line, so they match only once the prefix is
 * removed. */
#pragma once

#include <stdint.h>

#include "util/string_view.h"

enum { MAX_PREFIX_TOKENS = 64 };

/* Starts zeroed. */
struct learned_prefix {
    /* The prefix's punctuation, with 'a' for each run of letters and digits, since those may
     * vary. */
    char tokens[MAX_PREFIX_TOKENS];
    size_t token_count;
    bool ends_in_whitespace;
    uint64_t last_log_line; /* the prefix expires after this line */
};

/* Learns `text`, the leading text of line `log_line`. Does nothing if `text` is empty, ends in a
 * letter or digit, or has more than MAX_PREFIX_TOKENS tokens. */
void learned_prefix_set(struct learned_prefix *prefix, struct string_view text, uint64_t log_line);

/* Postpones the expiry of `prefix`, since line `log_line` had a record after it. */
void learned_prefix_renew(struct learned_prefix *prefix, uint64_t log_line);

static inline bool learned_prefix_is_active(const struct learned_prefix *prefix, uint64_t log_line)
{
    return log_line <= prefix->last_log_line;
}

/* Returns the start of the text after the prefix, or NULL if `line` has no prefix or no such
 * text. */
const char *learned_prefix_match(const struct learned_prefix *prefix, struct string_view line);
