/* Sequential reading of a file descriptor, whose writer may be a running job. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The optional destinations and hooks of a stream. Any member may be NULL. */
struct tee_targets {
    struct tee_writer *save;
    struct spool *spool;
    /* Adds its header, timestamps and trailer before the data reaches the reader and the copies. */
    struct run_log *run_log;
    /* Called before each read, with the number of bytes read so far. True ends the input. */
    bool (*should_stop)(uint64_t read_offset);
};

enum { STREAM_PEEK_SIZE = 64 };

struct stream {
    int descriptor;
    bool is_pipe; /* or a socket or terminal: anything but a regular file */
    struct tee_targets tee_targets;
    uint64_t read_offset;   /* the bytes read from `descriptor` */
    uint64_t output_offset; /* the bytes produced, including those that a run log adds */
    bool is_at_end;
    bool is_run_log_closed;
    const char *error_message; /* why the stream ended early, or NULL */
    size_t peeked_length;
    char peeked[STREAM_PEEK_SIZE];
};

/* Returns whether standard input is a pipe or socket, whose writer gets SIGPIPE if it is closed. */
bool stdin_is_pipe(void);

/* The stream does not own `descriptor`. */
void stream_init(struct stream *stream, int descriptor, struct tee_targets tee_targets);

/* Appends the available bytes to `stream->peeked`, which the next stream_read() returns. */
void stream_peek_more(struct stream *stream);

/* Reads up to `size` bytes, which must be at least STREAM_PEEK_SIZE. Returns 0 at the end of the
 * input, and also when a pipe has been idle for a timeout: `stream->is_at_end` tells which. */
size_t stream_read(struct stream *stream, char *bytes, size_t size);
