/* Splits a logical line, which is from one rank label, into its records, and dispatches them.
 *
 * A line can have several records because a runtime can start to print in the middle of a line that
 * the program, or another unlabeled rank, has not finished. */
#pragma once

#include "parser/dispatcher.h"
#include "parser/learned_prefix.h"
#include "parser/line_parser.h"

/* A line whose fragments, if it had any, have been reassembled. */
struct logical_line {
    struct string_view text; /* without escapes and the --prefix match; for parsing */
    struct string_view raw;  /* for the echo */
    uint64_t log_line;
    bool is_truncated; /* the input ends within the line */
    struct line_context context;
};

/* Starts zeroed, except for `dispatcher`. */
struct record_splitter {
    struct dispatcher *dispatcher;
    /* The start of an unlabeled line that another record interrupted. A later line may be its
     * end. */
    struct {
        struct string_buffer text;
        bool is_counted; /* as an unrecognized line */
    } incomplete_record;
    struct learned_prefix learned_prefix;
};

void record_splitter_release(struct record_splitter *splitter);

/* Dispatches each record in `line`. `parsed` is the parse of all of it, and is overwritten. */
void record_splitter_dispatch_line(struct record_splitter *splitter, struct logical_line line,
                                   struct parsed_line *parsed);

/* Dispatches `record`, whose text is `text`, with the line number and context of `line`. */
void record_splitter_dispatch_record(struct record_splitter *splitter,
                                     const struct logical_line *line, struct record *record,
                                     struct string_view text);

/* Dispatches the leading text of `line` as program output, and then its `record`, which has
 * RECORD_HAS_LEADING_TEXT. */
void record_splitter_dispatch_with_leading_text(struct record_splitter *splitter,
                                                const struct logical_line *line,
                                                struct record *record);

/* If the incomplete record followed by `line` is a valid RECORD_BUFFERED, dispatches that and
 * returns true. The runtime writes the end of such a line at its buffer's next flush, so the end
 * appears as a separate line. Discards the incomplete record in either case. */
bool record_splitter_complete_record(struct record_splitter *splitter,
                                     const struct logical_line *line);

static inline bool record_splitter_has_incomplete_record(const struct record_splitter *splitter)
{
    return splitter->incomplete_record.text.length > 0;
}

/* Returns whether the line of `record` may be the end of an incomplete record. */
static inline bool may_complete_record(const struct record *record)
{
    return record->type == RECORD_PROGRAM_OUTPUT ||
           (record->type == RECORD_UNRECOGNIZED && record->flags & RECORD_AMBIGUOUS);
}

/* Adds the labels and timestamp at the start of `line`, from `parsed`, to `line->context`, so that
 * they apply to every record and fragment in the line. */
void logical_line_inherit_context(struct logical_line *line, const struct parsed_line *parsed);

/* Returns the enum line_option flags for parsing text that extends to the end of `line`. */
static inline unsigned logical_line_get_options(const struct logical_line *line)
{
    return (line->is_truncated ? LINE_TRUNCATED : 0) | LINE_REASSEMBLED;
}
