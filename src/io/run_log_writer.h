/* The log of a program that offlog runs: a header, each line with the time of its arrival, and a
 * trailer. Users store these logs, so the format never changes.
 *
 *   [1798859045.123456 r3] offlog run: format 1, 8 ranks, settings GOMP_DEBUG=1
 *   [1798859045.223456 r3] ...
 *   [1798859046.000001 r3] offlog run: ended with exit code 0
 */
#pragma once

#include <stdint.h>

#include "util/string_view.h"

enum { RUN_LOG_FORMAT = 1 };

struct run_log_options {
    uint64_t rank;           /* UNKNOWN outside a launcher */
    uint64_t job_rank_count; /* UNKNOWN if the launcher does not give it */
    const char *settings;    /* NAME=VALUE words: what offlog requested, not what took effect */
};

struct run_log;

/* Creates a log, with its header ready to be read. run_log_close() calls `get_final_status`, which
 * waits for the program, and returns false if the log is incomplete and must have no trailer. The
 * log lasts as long as the process, and does not allocate again. */
struct run_log *run_log_new(struct run_log_options options,
                            bool (*get_final_status)(int *wait_status));

enum { RUN_LOG_INPUT_BYTES = 256 * 1024 };

/* Returns RUN_LOG_INPUT_BYTES of space for the program's next output. */
char *run_log_get_input_buffer(struct run_log *log);

/* Adds the first `length` bytes of the input buffer, with the current time as their timestamp.
 * run_log_read() must have returned all earlier output. */
void run_log_add(struct run_log *log, size_t length);

/* Adds the trailer. run_log_read() must have returned all earlier output. */
void run_log_close(struct run_log *log);

/* Copies up to `size` bytes of the log to `bytes`, and returns their number. `size` must be at
 * least 64, to fit a timestamp. */
size_t run_log_read(struct run_log *log, char *bytes, size_t size);

enum run_log_state { RUN_LOG_IN_TIMESTAMP, RUN_LOG_AFTER_TIMESTAMP, RUN_LOG_IN_TEXT };

/* For a log that is split anywhere: advances `bytes` by up to one line, and returns that part
 * without its timestamp. `state` is RUN_LOG_IN_TIMESTAMP at the start of a line. */
struct string_view run_log_strip_timestamp(enum run_log_state *state, struct string_view *bytes);

/* Advances `line` past a run log's timestamp, if it starts with one. */
void run_log_skip_timestamp(struct string_view *line);
