/* Sends each record, in log order, to the decoder of its stream. It also handles the records that
 * have no decoder, decides which lines to echo, and collects the log's metadata. */
#pragma once

#include "parser/decoder_table.h"
#include "parser/echo.h"
#include "parser/reader.h"
#include "parser/unrecognized_lines.h"
#include "parser/user_prefix.h"
#include "util/hash_map.h"
#include "util/string_buffer.h"

/* Its members point to each other, so it must not be moved after dispatcher_init(). */
struct dispatcher {
    struct event_list events; /* the output; the caller provides and takes the list */
    struct decoder_table decoders;
    struct echo *echo;
    struct log_metadata metadata;
    struct unrecognized_tracker unrecognized;
    struct prefix_matcher *prefix_matcher; /* NULL without --prefix */
    const struct step_marker *step_marker; /* NULL without --step */
    struct log_context log;
    struct hash_map known_ranks; /* the set of `metadata.ranks` */
    uint64_t last_overlong_log_line;
    struct string_buffer unescaped; /* scratch space for unescape_line() */
};

/* `echo` must outlive `dispatcher`. */
void dispatcher_init(struct dispatcher *dispatcher, const struct reader_options *options,
                     struct echo *echo);

/* Has the decoders emit their pending events, frees all of `dispatcher` except `events`, and
 * returns the log's metadata. */
struct log_metadata dispatcher_finish(struct dispatcher *dispatcher);

/* Dispatches a `record` of any type but RECORD_FRAGMENTED. `line` is its text. */
void dispatch_record(struct dispatcher *dispatcher, struct record *record, struct string_view line);

/* The record flags that need no handling by the dispatcher. */
enum { FAST_PATH_FLAGS = RECORD_INTERLEAVED | RECORD_BUFFERED | RECORD_CONTINUABLE };

/* Returns whether `record` can be dispatched without its line, by dispatch_fast_path(). */
static inline bool record_has_fast_path(const struct record *record)
{
    return !(record->flags & ~FAST_PATH_FLAGS) &&
           (record->type == RECORD_IGNORED || record_has_grammar_type(record));
}

/* Dispatches `record`, and the records after it up to `end` while they have a fast path and the
 * same label style. With `is_single_stream`, also stops at a record of another stream. Adds
 * `line_number_base` to the log line of each event. Returns the first record not dispatched. */
struct record *dispatch_fast_path(struct dispatcher *dispatcher, struct record *record,
                                  const struct record *end, uint64_t line_number_base,
                                  bool is_single_stream);

/* Echoes complete `lines` of program output, except those that are part of a runtime's dump. They
 * have no records of their own, and have the same label as `previous`. */
void dispatcher_echo_program_output(struct dispatcher *dispatcher, const struct record *previous,
                                    struct string_view lines);

/* Counts the line `log_line` as too long to be parsed completely. Consecutive calls with the same
 * `log_line` count once. */
void dispatcher_count_overlong_line(struct dispatcher *dispatcher, uint64_t log_line);

/* Returns whether a runtime's line, or the header of `offlog run`, has had the label `rank`. */
bool dispatcher_has_rank(const struct dispatcher *dispatcher, uint64_t rank);

/* A line that is too long to buffer, and that a decoder parses incrementally. */
struct streamed_line {
    struct decoder *decoder; /* NULL if no such line is being parsed */
    struct event prototype;
};

/* If the overlong `line` starts with a grammar's `streamed_line_prefix` after its line prefixes,
 * advances `line` past the line prefixes. Otherwise the result has no decoder. */
struct streamed_line dispatcher_open_streamed_line(struct dispatcher *dispatcher,
                                                   struct string_view *line, uint64_t log_line);

/* Advances `text` past what the decoder has parsed, and clears `line->decoder` at the end of the
 * line. `is_last` means that no more text follows. */
void dispatcher_parse_streamed_line(struct dispatcher *dispatcher, struct streamed_line *line,
                                    struct string_view *text, bool is_last);
