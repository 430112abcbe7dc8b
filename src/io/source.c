/* Selects how to read an input from its type and first bytes, and reads its blocks. */
#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/decompressor.h"
#include "io/format_detection.h"
#include "io/relay.h"
#include "io/spool.h"
#include "offlog/error.h"
#include "util/alloc.h"
#include "util/string_buffer.h"

enum { MAX_SUMMARY_BYTES = 256 * 1024 * 1024 };

struct source {
    const char *path;
    enum { READ_NOTHING, READ_FILE, READ_STREAM, READ_COMPRESSED, READ_RELAY } method;
    int descriptor;
    uint64_t file_size;
    struct stream stream;
    struct decompressor *decompressor;
    struct relay *relay;
    struct spool *relay_spool;
    bool is_summary;
    char decompressed_head[STREAM_PEEK_SIZE]; /* the first bytes of a compressed input */
    struct source_block head_block; /* describes `decompressed_head`, which is the first block */
    _Atomic uint64_t next_sequence;
    const char *_Atomic error_message;
};

/* Peeks until the format is known. Returns NULL for uncompressed text. */
static const struct file_format *peek_format(struct stream *stream)
{
    struct string_view head;
    do {
        stream_peek_more(stream);
        head = (struct string_view){stream->peeked, stream->peeked + stream->peeked_length};
    } while (!stream->is_at_end && needs_more_bytes_to_detect(head));
    return detect_format(head);
}

/* Fills `source->decompressed_head`. */
static void peek_decompressed(struct source *source)
{
    struct source_block *head_block = &source->head_block;
    while (head_block->length < STREAM_PEEK_SIZE && !head_block->is_last) {
        size_t previous_length = head_block->length;
        *head_block =
            decompressor_read(source->decompressor, source->decompressed_head + previous_length,
                              STREAM_PEEK_SIZE - previous_length);
        head_block->length += previous_length;
    }
}

static struct source_block read_compressed(struct source *source, char *bytes)
{
    if (source->next_sequence > 0)
        return decompressor_read(source->decompressor, bytes, SOURCE_BLOCK_SIZE);
    memcpy(bytes, source->decompressed_head, source->head_block.length);
    return source->head_block;
}

/* Peeks at the opened input, and sets `source->method` and `source->is_summary`. */
static void select_read_method(struct source *source, struct tee_targets tee_targets)
{
    struct stat status;
    bool is_seekable_file = !tee_targets.save && !tee_targets.spool &&
                            fstat(source->descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                            lseek(source->descriptor, 0, SEEK_CUR) == 0;
    stream_init(&source->stream, source->descriptor, tee_targets);

    const struct file_format *format = peek_format(&source->stream);
    if (format && format->unsupported_reason) {
        source->error_message = format->unsupported_reason;
    } else if (format) {
        source->method = READ_COMPRESSED;
        source->decompressor = decompressor_new(format->codec, &source->stream);
        peek_decompressed(source);
    } else if (is_seekable_file) {
        source->method = READ_FILE;
        source->file_size = (uint64_t)status.st_size;
    } else {
        source->method = READ_STREAM;
    }
    source->is_summary = is_summary_start(source_get_head(source));
}

struct source *source_open(const char *path, struct tee_targets tee_targets)
{
    struct source *source = xcalloc(1, sizeof *source);
    source->path = path;
    source->descriptor = is_stdin_path(path) ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (source->descriptor < 0)
        source->error_message = strerror(errno);
    else
        select_read_method(source, tee_targets);
    return source;
}

struct source *source_open_relay(struct relay *relay, struct spool *spool)
{
    struct source *source = xcalloc(1, sizeof *source);
    source->path = STDIN_PATH;
    source->method = READ_RELAY;
    source->relay = relay;
    source->relay_spool = spool;
    relay_wait_for_input(relay);
    source->is_summary = relay_get_metadata(relay)->is_summary;
    return source;
}

struct relay *source_get_relay(const struct source *source)
{
    return source->relay;
}

bool source_is_summary(const struct source *source)
{
    return source->is_summary;
}

bool source_is_sequential(const struct source *source)
{
    return source->method != READ_FILE;
}

uint64_t source_get_known_size(const struct source *source)
{
    return source->file_size;
}

/* Reads the next block of a regular file; threads may call it concurrently. Each copies its own
 * block, which is then in its CPU cache. Unlike mmap(), this causes no page faults, and no SIGBUS
 * if the file shrinks. */
static struct source_block read_file(struct source *source, char *bytes)
{
    struct source_block block = {.sequence = source->next_sequence++};
    block.file_offset = block.sequence * SOURCE_BLOCK_SIZE;
    while (block.length < SOURCE_BLOCK_SIZE && !block.is_last) {
        ssize_t length = pread(source->descriptor, bytes + block.length,
                               SOURCE_BLOCK_SIZE - block.length, (off_t)block.file_offset);
        if (length > 0) {
            block.length += (size_t)length;
            block.file_offset += (size_t)length;
        } else if (length == 0 || errno != EINTR) {
            block.is_last = true;
            if (length < 0)
                source->error_message = strerror(errno);
            else if (block.file_offset < source->file_size)
                source->error_message = "it shrank while it was being read";
        }
    }
    return block;
}

static struct source_block read_stream(struct stream *stream, char *bytes)
{
    size_t length = stream_read(stream, bytes, SOURCE_BLOCK_SIZE);
    return (struct source_block){
        .length = length,
        .file_offset = stream->output_offset,
        .is_idle = length == 0 && !stream->is_at_end,
        .is_last = length == 0 && stream->is_at_end,
    };
}

struct source_block source_read_relay(struct source *source, char **bytes)
{
    struct source_block block = relay_read(source->relay, bytes);
    if (source->relay_spool && block.length > 0)
        spool_write(source->relay_spool, *bytes, block.length);
    const char *error_message = relay_get_metadata(source->relay)->error_message;
    if (block.is_last && *error_message)
        source->error_message = error_message;
    block.sequence = source->next_sequence++;
    return block;
}

struct source_block source_read(struct source *source, char *bytes)
{
    if (source->method == READ_FILE)
        return read_file(source, bytes);

    struct source_block block = {.is_last = true};
    if (source->method == READ_STREAM)
        block = read_stream(&source->stream, bytes);
    else if (source->method == READ_COMPRESSED)
        block = read_compressed(source, bytes);
    block.sequence = source->next_sequence++;
    return block;
}

/* Like source_read(), for a relay's source. Releases the block's space in the relay. */
static struct source_block copy_from_relay(struct source *source, char *bytes)
{
    char *shared_bytes;
    struct source_block block = source_read_relay(source, &shared_bytes);
    memcpy(bytes, shared_bytes, block.length);
    relay_commit(source->relay, block.file_offset, 0, 0);
    return block;
}

struct string_view source_get_head(const struct source *source)
{
    const char *head = source->decompressor ? source->decompressed_head : source->stream.peeked;
    return (struct string_view){head, head + (source->decompressor ? source->head_block.length
                                                                   : source->stream.peeked_length)};
}

bool source_is_binary(const struct source *source)
{
    if (source->method != READ_FILE)
        return !source->error_message && is_binary_data(source_get_head(source));
    char head[4096];
    ssize_t length = pread(source->descriptor, head, sizeof head, 0);
    return length > 0 && is_binary_data((struct string_view){head, head + length});
}

bool source_read_summary(struct source *source, struct string_buffer *json)
{
    for (bool has_more = source->is_summary; has_more;) {
        json->bytes = grow_array(json->bytes, &json->capacity, json->length + SOURCE_BLOCK_SIZE, 1);
        struct source_block block =
            (source->relay ? copy_from_relay : source_read)(source, json->bytes + json->length);
        /* Beyond the limit, the input is still read to its end, but discarded. */
        json->length += json->length < MAX_SUMMARY_BYTES ? block.length : 0;
        has_more = !block.is_last;
    }
    if (json->length >= MAX_SUMMARY_BYTES && !source_get_error(source))
        source->error_message = "it is a summary larger than the limit of 256 MiB";
    return source->is_summary;
}

void source_set_error(struct source *source, const char *reason)
{
    source->error_message = reason;
}

const char *source_get_error(struct source *source)
{
    if (source->decompressor) {
        const char *codec_error = decompressor_finish(source->decompressor);
        source->decompressor = NULL;
        if (codec_error)
            source->error_message = codec_error;
    }
    return source->stream.error_message ? source->stream.error_message : source->error_message;
}

char *source_close(struct source *source, bool should_report)
{
    const char *error_message = source_get_error(source);
    bool is_stdin = is_stdin_path(source->path);
    char *message = NULL;
    if (error_message) {
        message = is_stdin ? xasprintf("cannot read standard input: %s", error_message)
                           : xasprintf("cannot read '%s': %s", source->path, error_message);
        bool is_reported =
            source->relay && error_message == relay_get_metadata(source->relay)->error_message;
        if (should_report && !is_reported)
            report_error("%s", message);
    }
    if (is_stdin && !source->relay && stdin_is_pipe()) {
        char discarded[16 * 1024];
        while (!source->stream.is_at_end)
            stream_read(&source->stream, discarded, sizeof discarded);
    }
    if (!is_stdin && source->descriptor >= 0)
        close(source->descriptor);
    free(source);
    return message;
}
