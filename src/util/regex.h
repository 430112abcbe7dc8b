/* PCRE2 patterns that the user gives in options. */
#pragma once

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "util/string_view.h"

struct regex {
    pcre2_code *code;
    pcre2_match_data *match_data; /* for regex_matches() */
    const char *option;           /* without its dashes, for error messages */
    const char *expression;
};

/* Compiles `expression` with the PCRE2 `flags`. If it is invalid, reports an error that names
 * `option` and returns NULL. Both strings must outlive the result. */
struct regex *regex_new(const char *option, const char *expression, uint32_t flags);

/* `regex` may be NULL. */
void regex_free(struct regex *regex);

/* Returns whether `regex` matches `text`, and stores the groups in `match_data`. Threads with their
 * own `match_data` may share `regex`. Calls die() if PCRE2 reaches a limit, since assuming either
 * result would give wrong counts. */
bool regex_capture(const struct regex *regex, struct string_view text,
                   pcre2_match_data *match_data);

/* Like regex_capture(), without the groups. Only one thread at a time may call it for a `regex`. */
static inline bool regex_matches(const struct regex *regex, struct string_view text)
{
    return regex_capture(regex, text, regex->match_data);
}
