/* The parser's entry point: reads an input and produces its events. The result is the same for any
 * thread count, read size and CPU. */
#pragma once

#include <stdio.h>

#include "io/source.h"
#include "model/consumer.h"
#include "model/step_marker.h"
#include "offlog/event.h"

/* The line scanning code, compiled for one instruction set. */
struct scanner;

/* Returns the scanner called `name`, or the fastest if `name` is NULL. Returns NULL if there is no
 * such scanner that this CPU can run. */
const struct scanner *scanner_find(const char *name);
const char *scanner_get_name(const struct scanner *scanner);

/* The --prefix regular expression, which may have groups named `rank` and `time`. */
struct user_prefix;

/* Reports an error and returns NULL if `expression` is invalid. It must outlive the result. */
struct user_prefix *user_prefix_new(const char *expression);
/* `prefix` may be NULL. */
void user_prefix_free(struct user_prefix *prefix);

struct reader_options {
    const struct scanner *scanner;
    size_t max_thread_count;               /* the maximum number, including the calling thread */
    struct user_prefix *prefix;            /* optional */
    const struct step_marker *step_marker; /* optional; for EVENT_STEP_MARKER */
    bool emit_data_references;  /* whether to emit EVENT_DATA_REFERENCE, which is slower */
    bool skip_timestamps;       /* allows any event but an error to have an UNKNOWN `time_ns` */
    bool strip_echo_timestamps; /* removes the timestamps of `offlog run` from echoed lines */
    FILE *echo_stream;          /* receives the echoed lines; NULL discards them */
    /* Optional: receives the number of bytes read from the file, before decompression. Any thread
     * may call it, but calls never overlap. */
    void (*on_progress)(void *context, uint64_t file_offset);
    void *progress_context;
};

/* A pool of worker threads' buffers and template caches, which are reused for each input. */
struct reader;

struct reader *reader_new(struct reader_options options);
void reader_free(struct reader *reader);

/* Reads `source` to its end, passes its events to `sink`, and returns its metadata. Any thread may
 * call `sink`, but calls never overlap. With `is_echo_enabled`, every line but the runtimes' debug
 * output is copied to the `echo_stream` option. */
struct log_metadata reader_read(struct reader *reader, struct source *source,
                                struct event_sink sink, bool is_echo_enabled);

/* Returns whether `head`, the start of an input, is the start of a runtime's one-line profile. */
bool is_profile_start(struct string_view head);
