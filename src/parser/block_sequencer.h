/* The sequential stage of parsing. It takes scanned blocks in log order, completes the lines that
 * cross block boundaries, and passes all records to the dispatcher or the line reassembler. */
#pragma once

#include "parser/cache/scanner.h"
#include "parser/line_layout.h"
#include "parser/line_reassembler.h"
#include "util/string_buffer.h"

/* A block of the input, with the results of each stage. */
struct input_block {
    char *bytes; /* `source.length` bytes, then SCAN_STRIDE readable ones */
    struct source_block source;
    /* From after the first newline to after the last. Both pointers are NULL if there is none. */
    struct string_view lines;
    uint64_t line_count;        /* of `lines` */
    struct record_list records; /* of `lines`; from the scan */
    struct event_list events;   /* from sequencer_add_block() */
};

/* Its members point to each other, so it must not be moved after sequencer_init(). */
struct block_sequencer {
    struct echo echo;
    struct dispatcher dispatcher;
    struct line_reassembler reassembler;
    struct line_layout layout;
    /* The line before the current block's `lines`. Empty if it exceeds MAX_TEMPLATE_LENGTH. */
    struct string_buffer previous_line;
    uint64_t line_count; /* of the lines that have been processed */
    bool has_seen_newline;

    struct string_buffer open_line;     /* the text after the last newline */
    size_t echoed_length;               /* of the start of `open_line` that has been echoed */
    bool is_overlong;                   /* the start of `open_line` has been discarded */
    struct streamed_line streamed_line; /* has a decoder if `open_line` is being streamed */
};

void sequencer_init(struct block_sequencer *sequencer, const struct reader_options *options,
                    bool is_echo_enabled);

/* Processes the next `block` in log order, and sets `block->events`. `cache` is the calling
 * thread's. */
void sequencer_add_block(struct block_sequencer *sequencer, struct input_block *block,
                         struct template_cache *cache);

/* Processes the last line, passes the remaining events to `sink`, and frees the buffers. Returns
 * the log's metadata. */
struct log_metadata sequencer_finish(struct block_sequencer *sequencer, struct event_sink sink);
