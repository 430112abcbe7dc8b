/* Filters, which select the operations that a command analyzes. */
#pragma once

#include <assert.h>

#include "offlog/event.h"

enum filter_kind {
    /* PCRE2 patterns. */
    FILTER_KERNEL,
    FILTER_VARIABLE,
    FILTER_FUNCTION,
    FILTER_FILE,

    /* Lists of numbers and ranges, such as 0,4-7. */
    FILTER_RANK,
    FILTER_DEVICE,

    FILTER_COUNT, /* the kinds that a struct filter evaluates */
    /* Summaries record --steps with the filters, but struct step_line_ranges applies it. */
    FILTER_STEPS = FILTER_COUNT,
};

/* The values of three-valued logic. */
enum filter_result {
    FILTER_MATCH,
    FILTER_UNKNOWN, /* the log does not give the value that the filter tests */
    FILTER_NO_MATCH,
};

/* Returns the conjunction of `a` and `b`. */
static inline enum filter_result combine_filter_results(enum filter_result a, enum filter_result b)
{
    static_assert(FILTER_MATCH < FILTER_UNKNOWN && FILTER_UNKNOWN < FILTER_NO_MATCH,
                  "the conjunction is the maximum");
    return a > b ? a : b;
}

/* Returns the option of `kind` without its dashes, such as "kernel". */
const char *get_filter_name(enum filter_kind kind);

struct filter;

/* `expressions` is indexed by enum filter_kind, and a NULL item matches everything. If one is
 * invalid, reports an error that names its option and returns NULL. The strings must outlive the
 * filter. Only one thread at a time may match against it. */
struct filter *filter_new(const char *const expressions[FILTER_COUNT]);

/* `filter` may be NULL. */
void filter_free(struct filter *filter);

/* Returns whether `filter` has any expression. */
bool filter_is_active(const struct filter *filter);

/* Returns the expression of `kind` as it was given, or NULL. */
const char *filter_get_expression(const struct filter *filter, enum filter_kind kind);

/* Matches if the pattern of `kind` matches `name` or `alternate_name`. Either may be NULL; if both
 * are, and there is a pattern, the result is FILTER_UNKNOWN. */
enum filter_result filter_match_text(const struct filter *filter, enum filter_kind kind,
                                     const char *name, const char *alternate_name);

/* What --kernel or --variable is matched against. It has no padding, so that it can be interned. */
struct site_name {
    uint64_t filter_kind; /* FILTER_KERNEL or FILTER_VARIABLE */
    const char *name;     /* as the log prints it, or NULL */
    const char *function; /* of a kernel, or NULL */
};

/* Matches a kernel by its name or function, and a variable with or without its array section. */
enum filter_result filter_match_name(const struct filter *filter, struct site_name name);

/* Matches `number`, which may be UNKNOWN, against the ranges of FILTER_RANK or FILTER_DEVICE. */
enum filter_result filter_match_number(const struct filter *filter, enum filter_kind kind,
                                       uint64_t number);
