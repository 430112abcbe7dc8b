/* Helpers for the rules of producers that are not offload runtimes.
 *
 * An error record is never cached, so its callback may branch on the value of a number. A callback
 * that rejects its rule may not, because the line is then cached with its numbers variable.
 *
 * A line that only reports the cleanup after a failure has CAUSE_TERMINATED, which is left out of
 * the summary if the log has any other failure. */
#pragma once

#include "pattern/grammar.h"

/* These follow a rule's pattern. CRASH matches at the start of a line, after its line prefixes.
 * The other two also match in mid-line, and CRASH_WITH_LEADING_TEXT quotes the text before
 * the match. */
#define CRASH(callback) RECORD_CRASH, .on_match = (callback)
#define CRASH_ANYWHERE(callback) RECORD_CRASH, .flags = RULE_ANYWHERE, .on_match = (callback)
#define CRASH_WITH_LEADING_TEXT(callback)                                                          \
    RECORD_CRASH, .flags = RULE_ANYWHERE | RULE_INCLUDES_LEADING_TEXT, .on_match = (callback)
#define WARNING RECORD_NOTE, .on_match = set_record_warning
#define WARNING_ANYWHERE RECORD_NOTE, .flags = RULE_ANYWHERE, .on_match = set_record_warning
/* Echoes the line in one piece, but is not cached: for rare lines that always have leading text. */
#define WARNING_WITH_LEADING_TEXT                                                                  \
    RECORD_NOTE, .flags = RULE_ANYWHERE | RULE_INCLUDES_LEADING_TEXT, .on_match = set_record_warning

/* Returns the text from the start of the rule's match to the end of the line. */
static inline struct string_view get_matched_text(const struct parser *parser)
{
    return (struct string_view){parser->body, parser->line.end};
}

/* Returns the text before the rule's match, including line prefixes. */
static inline struct string_view get_preceding_text(const struct parser *parser)
{
    return (struct string_view){parser->line.start, parser->body};
}

/* True if the match is at the start of the line, or follows text that ends like a line prefix, such
 * as `app-1 | ` or `[rank0]: `. For markers that also occur within a program's sentences. */
bool is_after_line_prefix(const struct parser *parser);

/* Makes the record an error that quotes the leading text and the rest of the line. Text that has
 * been matched is not searched for a second record. Returns true. */
bool record_crash(struct parser *parser, enum failure_cause cause);

/* Calls record_crash with the cause that `status` implies. Status 0 makes the line program
 * output. */
bool record_exit_status(struct parser *parser, uint64_t status);

/* Makes the record a warning, without searching the matched text for a second record. */
bool record_warning(struct parser *parser);

/* Sets the error's rank to the number after `key` in the line, if there is one. */
void set_reported_rank(struct parser *parser, const char *key);

/* Callbacks for rules whose pattern determines the cause. */
bool record_abort(struct parser *parser);
bool record_cleanup(struct parser *parser);
bool record_device_fault(struct parser *parser);
bool record_failed_exit(struct parser *parser);
bool record_host_out_of_memory(struct parser *parser);
bool record_other_device_error(struct parser *parser); /* CAUSE_OTHER, from a GPU driver or tool */
bool record_other_failure(struct parser *parser);      /* CAUSE_LAUNCHER_OTHER */
bool record_time_limit(struct parser *parser);

/* A callback that calls record_exit_status() with the number after "code" in the line. */
bool parse_exit_code(struct parser *parser);
