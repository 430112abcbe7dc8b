/* Adds and removes the header, timestamps and trailer of a run log. */
#include "io/run_log_writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>

#include "util/alloc.h"
#include "util/checked_math.h"

struct run_log {
    uint64_t rank;
    bool (*get_final_status)(int *wait_status);
    struct string_view pending; /* the part of `input_buffer` that has not been read */
    char timestamp[64];         /* for the lines that start in `pending` */
    bool is_in_line;            /* the last line read has no newline yet */
    char input_buffer[RUN_LOG_INPUT_BYTES];
};

struct run_log *run_log_new(struct run_log_options options,
                            bool (*get_final_status)(int *wait_status))
{
    struct run_log *log = xcalloc(1, sizeof *log);
    log->rank = options.rank;
    log->get_final_status = get_final_status;
    char job_size[32] = "";
    if (options.job_rank_count != UNKNOWN)
        snprintf(job_size, sizeof job_size, "%" PRIu64 " ranks, ", options.job_rank_count);
    run_log_add(log, (size_t)snprintf(log->input_buffer, RUN_LOG_INPUT_BYTES,
                                      "offlog run: format %d, %ssettings %.*s\n", RUN_LOG_FORMAT,
                                      job_size, RUN_LOG_INPUT_BYTES / 2, options.settings));
    return log;
}

char *run_log_get_input_buffer(struct run_log *log)
{
    return log->input_buffer;
}

void run_log_add(struct run_log *log, size_t length)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char rank[24] = "";
    if (log->rank != UNKNOWN)
        snprintf(rank, sizeof rank, " r%" PRIu64, log->rank);
    snprintf(log->timestamp, sizeof log->timestamp, "[%lld.%06ld%s] ", (long long)now.tv_sec,
             now.tv_nsec / 1000, rank);
    log->pending = (struct string_view){log->input_buffer, log->input_buffer + length};
}

void run_log_close(struct run_log *log)
{
    int status;
    if (!log->get_final_status(&status))
        return;
    int length =
        snprintf(log->input_buffer, RUN_LOG_INPUT_BYTES, "%sofflog run: ended with %s %d\n",
                 log->is_in_line ? "\n" : "", WIFSIGNALED(status) ? "signal" : "exit code",
                 WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    run_log_add(log, (size_t)length);
}

size_t run_log_read(struct run_log *log, char *bytes, size_t size)
{
    size_t timestamp_length = strlen(log->timestamp);
    char *cursor = bytes;
    while (!view_is_empty(log->pending) && (size_t)(cursor - bytes) + timestamp_length < size) {
        if (!log->is_in_line)
            cursor = mempcpy(cursor, log->timestamp, timestamp_length);
        size_t length = min_u64(size - (size_t)(cursor - bytes), view_length(log->pending));
        const char *newline = memchr(log->pending.start, '\n', length);
        length = newline ? (size_t)(newline + 1 - log->pending.start) : length;
        cursor = mempcpy(cursor, log->pending.start, length);
        log->pending.start += length;
        log->is_in_line = !newline;
    }
    return (size_t)(cursor - bytes);
}

struct string_view run_log_strip_timestamp(enum run_log_state *state, struct string_view *bytes)
{
    for (; *state != RUN_LOG_IN_TEXT && !view_is_empty(*bytes); bytes->start++) {
        if (*state == RUN_LOG_AFTER_TIMESTAMP)
            *state = RUN_LOG_IN_TEXT;
        else if (*bytes->start == ']')
            *state = RUN_LOG_AFTER_TIMESTAMP;
    }
    const char *newline = memchr(bytes->start, '\n', view_length(*bytes));
    struct string_view line = {bytes->start, newline ? newline + 1 : bytes->end};
    bytes->start = line.end;
    if (newline)
        *state = RUN_LOG_IN_TIMESTAMP;
    return line;
}

void run_log_skip_timestamp(struct string_view *line)
{
    struct string_view remaining = *line;
    if (!view_skip_prefix(&remaining, "[") ||
        view_is_empty(view_consume_while(&remaining, is_digit)) ||
        !view_skip_prefix(&remaining, ".") ||
        view_is_empty(view_consume_while(&remaining, is_digit)))
        return;
    if (view_skip_prefix(&remaining, " r"))
        view_consume_while(&remaining, is_digit);
    if (view_skip_prefix(&remaining, "] ") || view_skip_prefix(&remaining, "]"))
        *line = remaining;
}
