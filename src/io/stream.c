/* Reads a descriptor with a timeout, and copies the data to its tee targets. */
#include "io/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "io/run_log_writer.h"
#include "io/spool.h"
#include "io/tee_writer.h"

enum {
    IDLE_TIMEOUT_MS = 100,
    PIPE_CAPACITY_BYTES = 1024 * 1024,
    SMALL_READ_BYTES = 4096,
    READ_COALESCE_DELAY_NS = 500 * 1000,
};

bool stdin_is_pipe(void)
{
    struct stat status;
    return fstat(STDIN_FILENO, &status) == 0 &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

void stream_init(struct stream *stream, int descriptor, struct tee_targets tee_targets)
{
    struct stat status;
    bool is_regular_file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    *stream = (struct stream){
        .descriptor = descriptor, .is_pipe = !is_regular_file, .tee_targets = tee_targets};
    if (stream->is_pipe) /* if this fails, the job only blocks on the pipe more often */
        fcntl(descriptor, F_SETPIPE_SZ, PIPE_CAPACITY_BYTES);
}

/* Reads up to `size` bytes. Returns 0 at the end of the input, on a timeout and on an error. */
static size_t read_descriptor(struct stream *stream, char *bytes, size_t size)
{
    if (!stream->is_at_end && stream->tee_targets.should_stop)
        stream->is_at_end = stream->tee_targets.should_stop(stream->read_offset);
    struct pollfd request = {.fd = stream->descriptor, .events = POLLIN};
    if (stream->is_at_end || (stream->is_pipe && poll(&request, 1, IDLE_TIMEOUT_MS) <= 0))
        return 0;

    ssize_t length = read(stream->descriptor, bytes, size);
    if (length < 0 && (errno == EINTR || errno == EAGAIN))
        return 0;
    if (length <= 0) {
        stream->error_message = length < 0 ? strerror(errno) : NULL;
        stream->is_at_end = true;
        return 0;
    }
    stream->read_offset += (size_t)length;
    return (size_t)length;
}

/* Like read_descriptor(), but passes the data through the stream's run log. */
static size_t read_run_log(struct stream *stream, char *bytes, size_t size)
{
    struct run_log *log = stream->tee_targets.run_log;
    size_t length = run_log_read(log, bytes, size);
    if (length > 0 || stream->is_run_log_closed) {
        stream->is_at_end = length == 0;
        return length;
    }
    length = read_descriptor(stream, run_log_get_input_buffer(log), RUN_LOG_INPUT_BYTES);
    run_log_add(log, length);
    if (stream->is_at_end) {
        run_log_close(log);
        stream->is_run_log_closed = true;
        stream->is_at_end = false;
    }
    return run_log_read(log, bytes, size);
}

static size_t read_and_tee(struct stream *stream, char *bytes, size_t size)
{
    size_t length =
        (stream->tee_targets.run_log ? read_run_log : read_descriptor)(stream, bytes, size);
    if (stream->tee_targets.save && length > 0)
        tee_writer_write(stream->tee_targets.save, bytes, length);
    if (stream->tee_targets.spool && length > 0)
        spool_write(stream->tee_targets.spool, bytes, length);
    stream->output_offset += length;
    return length;
}

void stream_peek_more(struct stream *stream)
{
    stream->peeked_length += read_and_tee(stream, stream->peeked + stream->peeked_length,
                                          STREAM_PEEK_SIZE - stream->peeked_length);
}

size_t stream_read(struct stream *stream, char *bytes, size_t size)
{
    size_t length = stream->peeked_length;
    if (length > 0) {
        memcpy(bytes, stream->peeked, length);
        stream->peeked_length = 0;
        return length;
    }
    length = read_and_tee(stream, bytes, size);
    /* Runtimes write one line at a time. Waking this process for each would cost the job more than
     * its logging does, so sleep while lines accumulate in the pipe. */
    if (stream->is_pipe && length > 0 && length < SMALL_READ_BYTES)
        nanosleep(&(struct timespec){.tv_nsec = READ_COALESCE_DELAY_NS}, NULL);
    return length;
}
