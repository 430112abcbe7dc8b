/* What glibc prints before it aborts, and failed assertions. */
#include "grammars/system/crash.h"

/* The leading text is `PROGRAM: FILE:LINE: FUNCTION: `. libstdc++ omits the program. */
static bool parse_assertion(struct parser *parser)
{
    struct parser location = *parser;
    location.remaining = parser->leading_text;
    forbid_caching(&location);
    if (!view_ends_with(parser->leading_text, ": ") ||
        !match_pattern(&location, "{file}:{line}: ..."))
        return false;
    const char *file = location.file.end;
    while (file > location.file.start && !is_blank(file[-1]))
        file--;
    parser->file = (struct string_view){file, location.file.end};
    parser->source_line = location.source_line;
    return record_abort(parser);
}

/* A program's allocation statistics can also start with `malloc(): `. */
static bool parse_heap_error(struct parser *parser)
{
    static const char *const defects[] = {"invalid ",   "corrupt",      "double free",
                                          "unaligned ", "mismatching ", "too many chunks",
                                          NULL};
    return view_contains_any(parser->remaining, defects) && record_abort(parser);
}

static bool parse_fatal_error(struct parser *parser)
{
    return view_find(parser->remaining, "assertion fail") ? record_abort(parser)
                                                          : record_other_failure(parser);
}

const struct rule glibc_rules[] = {
    {"Assertion `*' failed.", CRASH_WITH_LEADING_TEXT(parse_assertion)},
    {"Assertion '*' failed.", CRASH_WITH_LEADING_TEXT(parse_assertion)},

    {"malloc{?_consolidate}(): ...", CRASH_ANYWHERE(parse_heap_error)},
    {"realloc(): ...", CRASH_ANYWHERE(parse_heap_error)},
    {"free(): ...", CRASH_ANYWHERE(parse_heap_error)},
    {"munmap_chunk(): ...", CRASH_ANYWHERE(parse_heap_error)},
    {"mremap_chunk(): ...", CRASH_ANYWHERE(parse_heap_error)},
    {"tcache_thread_shutdown(): ...", CRASH_ANYWHERE(parse_heap_error)},
    {"double free or corruption (~)...", CRASH_ANYWHERE(record_abort)},
    {"corrupted size vs. prev_size...", CRASH_ANYWHERE(record_abort)},
    {"corrupted double-linked list...", CRASH_ANYWHERE(record_abort)},
    {"invalid fastbin entry (free)", CRASH_ANYWHERE(record_abort)},

    {"\\*\\*\\* * detected \\*\\*\\*: {?~ }terminated", CRASH_ANYWHERE(record_abort)},
    {"Fatal glibc error: ...", CRASH_ANYWHERE(parse_fatal_error)},
    {"Fatal error: glibc detected ...", CRASH_ANYWHERE(parse_fatal_error)},
    {0},
};
