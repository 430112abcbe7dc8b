/* Parses filter expressions, and matches names and numbers against them. */
#include "offlog/filter.h"

#include <stdlib.h>

#include "offlog/error.h"
#include "offlog/summary.h"
#include "util/alloc.h"
#include "util/parse_number.h"
#include "util/regex.h"
#include "util/vector.h"

/* An inclusive range. */
struct number_range {
    uint64_t first;
    uint64_t last;
};

/* The expression of one enum filter_kind, and its parsed form. */
struct filter_term {
    const char *expression;             /* NULL matches everything */
    struct regex *regex;                /* for a pattern */
    VECTOR(struct number_range) ranges; /* for a list of numbers */
};

struct filter {
    struct filter_term terms[FILTER_COUNT];
};

static bool compile_pattern(struct filter_term *term, const char *option)
{
    term->regex = regex_new(option, term->expression, PCRE2_UTF);
    return term->regex != NULL;
}

static bool parse_number_ranges(struct filter_term *term, const char *option)
{
    struct string_view remaining = view_from_cstr(term->expression);
    do {
        struct number_range *range = VECTOR_APPEND(&term->ranges);
        range->first = consume_number(&remaining);
        range->last = view_skip_prefix(&remaining, "-") ? consume_number(&remaining) : range->first;
        if (range->last == UNKNOWN || range->last < range->first)
            break;
        if (view_is_empty(remaining))
            return true;
    } while (view_skip_prefix(&remaining, ","));
    report_error("invalid value '%s' for --%s: expected numbers or ranges, such as 0,4-7",
                 term->expression, option);
    return false;
}

static const struct filter_kind_info {
    const char *option; /* without its dashes; also the key in JSON */
    /* Parses `term->expression`. If it is invalid, reports an error and returns false. */
    bool (*parse)(struct filter_term *term, const char *option);
} filter_kind_infos[] = {
    [FILTER_KERNEL] = {"kernel", compile_pattern},
    [FILTER_VARIABLE] = {"variable", compile_pattern},
    [FILTER_FUNCTION] = {"function", compile_pattern},
    [FILTER_FILE] = {"file", compile_pattern},
    [FILTER_RANK] = {"rank", parse_number_ranges},
    [FILTER_DEVICE] = {"device", parse_number_ranges},
    [FILTER_STEPS] = {"steps"},
};

const char *get_filter_name(enum filter_kind kind)
{
    return filter_kind_infos[kind].option;
}

struct filter *filter_new(const char *const expressions[FILTER_COUNT])
{
    struct filter *filter = xcalloc(1, sizeof *filter);
    for (enum filter_kind kind = 0; kind < FILTER_COUNT; kind++) {
        const struct filter_kind_info *info = &filter_kind_infos[kind];
        struct filter_term *term = &filter->terms[kind];
        term->expression = expressions[kind];
        if (term->expression && !info->parse(term, info->option)) {
            filter_free(filter);
            return NULL;
        }
    }
    return filter;
}

void filter_free(struct filter *filter)
{
    if (!filter)
        return;
    for (enum filter_kind kind = 0; kind < FILTER_COUNT; kind++) {
        regex_free(filter->terms[kind].regex);
        VECTOR_RELEASE(&filter->terms[kind].ranges);
    }
    free(filter);
}

bool filter_is_active(const struct filter *filter)
{
    for (enum filter_kind kind = 0; kind < FILTER_COUNT; kind++) {
        if (filter->terms[kind].expression)
            return true;
    }
    return false;
}

const char *filter_get_expression(const struct filter *filter, enum filter_kind kind)
{
    return filter->terms[kind].expression;
}

/* Returns whether `name`, which may be NULL, matches the pattern of `term`. */
static bool is_matching_name(const struct filter_term *term, const char *name)
{
    return name && regex_matches(term->regex, view_from_cstr(name));
}

enum filter_result filter_match_text(const struct filter *filter, enum filter_kind kind,
                                     const char *name, const char *alternate_name)
{
    const struct filter_term *term = &filter->terms[kind];
    if (!term->expression)
        return FILTER_MATCH;
    if (!name && !alternate_name)
        return FILTER_UNKNOWN;
    return is_matching_name(term, name) || is_matching_name(term, alternate_name) ? FILTER_MATCH
                                                                                  : FILTER_NO_MATCH;
}

enum filter_result filter_match_name(const struct filter *filter, struct site_name name)
{
    enum filter_kind kind = (enum filter_kind)name.filter_kind;
    if (!filter->terms[kind].expression)
        return FILTER_MATCH;
    return filter_match_text(filter, kind, name.name,
                             kind == FILTER_KERNEL ? name.function : get_variable_name(name.name));
}

enum filter_result filter_match_number(const struct filter *filter, enum filter_kind kind,
                                       uint64_t number)
{
    const struct filter_term *term = &filter->terms[kind];
    if (!term->expression)
        return FILTER_MATCH;
    if (number == UNKNOWN)
        return FILTER_UNKNOWN;
    for (size_t i = 0; i < term->ranges.count; i++) {
        if (term->ranges.items[i].first <= number && number <= term->ranges.items[i].last)
            return FILTER_MATCH;
    }
    return FILTER_NO_MATCH;
}
