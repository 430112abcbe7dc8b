/* Compiles --prefix, and extracts its `rank` and `time` groups. */
#include "parser/user_prefix.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/regex.h"

struct user_prefix {
    struct regex *regex;
    int rank_group; /* the group's number, or negative if there is none */
    int time_group; /* the group's number, or negative if there is none */
};

struct prefix_matcher {
    const struct user_prefix *prefix;
    pcre2_match_data *match_data;
    struct timestamp_cache timestamp_cache;
};

struct user_prefix *user_prefix_new(const char *expression)
{
    struct regex *regex = regex_new("prefix", expression, PCRE2_ANCHORED);
    if (!regex)
        return NULL;
    struct user_prefix *prefix = xcalloc(1, sizeof *prefix);
    *prefix = (struct user_prefix){
        regex, pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR) "rank"),
        pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR) "time")};
    return prefix;
}

void user_prefix_free(struct user_prefix *prefix)
{
    if (prefix)
        regex_free(prefix->regex);
    free(prefix);
}

struct prefix_matcher *prefix_matcher_new(const struct user_prefix *prefix)
{
    if (!prefix)
        return NULL;
    struct prefix_matcher *matcher = xcalloc(1, sizeof *matcher);
    matcher->prefix = prefix;
    matcher->match_data =
        check_allocation(pcre2_match_data_create_from_pattern(prefix->regex->code, NULL));
    return matcher;
}

void prefix_matcher_free(struct prefix_matcher *matcher)
{
    if (matcher)
        pcre2_match_data_free(matcher->match_data);
    free(matcher);
}

/* Returns the text of a group in `line`, or an empty view if it did not match. `offsets` is PCRE2's
 * output vector. */
static struct string_view get_group_text(struct string_view line, const PCRE2_SIZE *offsets,
                                         int group_number)
{
    if (offsets[2 * (size_t)group_number] == PCRE2_UNSET)
        return view_from_cstr("");
    const PCRE2_SIZE *bounds = offsets + 2 * (size_t)group_number;
    return (struct string_view){line.start + bounds[0], line.start + bounds[1]};
}

/* Returns UNKNOWN unless `text` is a number of up to MAX_RANK_DIGITS digits, after any
 * whitespace. */
static uint64_t parse_rank(struct string_view text)
{
    view_consume_while(&text, is_blank);
    uint64_t rank = view_length(text) <= MAX_RANK_DIGITS ? consume_number(&text) : UNKNOWN;
    return view_is_empty(text) ? rank : UNKNOWN;
}

struct line_context consume_user_prefix(struct prefix_matcher *matcher, struct string_view *line)
{
    if (!matcher || !regex_capture(matcher->prefix->regex, *line, matcher->match_data))
        return NO_LINE_CONTEXT;
    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(matcher->match_data);
    const struct user_prefix *prefix = matcher->prefix;
    struct line_context context = NO_LINE_CONTEXT;
    if (prefix->rank_group >= 0)
        context.rank = parse_rank(get_group_text(*line, offsets, prefix->rank_group));
    if (prefix->time_group >= 0)
        context.time_ns = timestamp_cache_parse(
            &matcher->timestamp_cache,
            split_timestamp(get_group_text(*line, offsets, prefix->time_group)));
    line->start += offsets[1];
    return context;
}
