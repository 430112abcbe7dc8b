/* The terminate handlers of libstdc++ and libc++abi. */
#include "grammars/system/crash.h"

static bool parse_uncaught_exception(struct parser *parser)
{
    /* Types derived from std::bad_alloc are often about device memory, and keep CAUSE_ABORT. */
    return match_pattern(parser, "std::bad_alloc...") ? record_host_out_of_memory(parser)
                                                      : record_abort(parser);
}

static bool parse_unknown_message(struct parser *parser)
{
    return is_after_line_prefix(parser) && record_other_failure(parser);
}

const struct rule cxx_rules[] = {
    {"terminate called after throwing an instance of '...",
     CRASH_ANYWHERE(parse_uncaught_exception)},
    {"terminate called without an active exception...", CRASH_ANYWHERE(record_abort)},
    {"terminate called recursively...", CRASH_ANYWHERE(record_abort)},
    {"terminate called ?...", CRASH_ANYWHERE(parse_unknown_message)},
    {"pure virtual method called", CRASH_ANYWHERE(record_abort)},
    {"deleted virtual method called", CRASH_ANYWHERE(record_abort)},

    {"libc++abi: terminating * exception of type ...", CRASH_ANYWHERE(parse_uncaught_exception)},
    {"libc++abi: terminating...", CRASH_ANYWHERE(record_abort)},
    {"libc++abi: ...", CRASH_ANYWHERE(parse_unknown_message)},
    {0},
};
