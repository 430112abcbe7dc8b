/* Copies a running job's own output, without the runtimes' debug lines, to a stream. */
#pragma once

#include <stdio.h>

#include "util/string_buffer.h"

/* A zeroed echo is disabled. */
struct echo {
    bool is_enabled;
    bool strips_timestamps; /* removes the timestamp that `offlog run` adds to each line */
    bool omits_newlines;    /* echo_line() appends no newline */
    FILE *stream;           /* NULL discards the output */
    struct string_buffer unflushed;
    /* The start of the current line, if it was echoed before the rest of the line arrived. */
    struct string_view echoed_prefix;
    /* Optional: echo_flush() calls it with `stream` still locked. The fatal error handler takes
     * that lock, so the process cannot exit between the write and this call. */
    void (*on_flush)(void *context);
    void *on_flush_context;
};

/* Buffers `text` for output, except any part of it that is in `echo->echoed_prefix`. */
void echo_text(struct echo *echo, struct string_view text);

/* Calls echo_text() for `line` and a newline. */
void echo_line(struct echo *echo, struct string_view line);

/* Writes the buffered text to `echo->stream`, and calls `echo->on_flush`. */
void echo_flush(struct echo *echo);

/* Flushes `echo`, and frees its buffer. */
void echo_release(struct echo *echo);
