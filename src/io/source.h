/* One input, read as decompressed, numbered blocks: a file, a pipe, or the supervisor's relay. */
#pragma once

#include "io/source_block.h"
#include "io/stream.h"
#include "util/path.h"
#include "util/string_buffer.h"

struct source;
struct relay;

/* Opens `path`, which may be STDIN_PATH and must outlive the result. Never returns NULL: a source
 * that cannot be opened is empty, and source_get_error() gives the reason. */
struct source *source_open(const char *path, struct tee_targets tee_targets);

/* Opens standard input through `relay`, from which it arrives decompressed. It is also copied to
 * `spool`, unless that is NULL. */
struct source *source_open_relay(struct relay *relay, struct spool *spool);

/* Returns NULL unless source_open_relay() opened `source`. */
struct relay *source_get_relay(const struct source *source);

/* Returns whether the input is a saved summary and not a log. */
bool source_is_summary(const struct source *source);

/* Returns whether only one thread at a time may read: for all but an uncompressed regular file. */
bool source_is_sequential(const struct source *source);

/* Returns the size in bytes of an uncompressed regular file when it was opened, or else 0. */
uint64_t source_get_known_size(const struct source *source);

/* Reads the next block into `bytes`, which has SOURCE_BLOCK_SIZE bytes. Not for a relay's
 * source. */
struct source_block source_read(struct source *source, char *bytes);

/* Reads the next block of a relay's source without copying; relay_read() describes `*bytes`. */
struct source_block source_read_relay(struct source *source, char **bytes);

/* Returns up to STREAM_PEEK_SIZE decompressed bytes from the start, or none for a relay's source.
 * Call it before the first read. */
struct string_view source_get_head(const struct source *source);

/* Returns whether the start of the input is not text. Call it before the first read. */
bool source_is_binary(const struct source *source);

/* If the input is a saved summary, appends all of it to `json` and returns true. */
bool source_read_summary(struct source *source, struct string_buffer *json);

/* Marks the input as invalid. `reason` must outlive `source`. */
void source_set_error(struct source *source, const char *reason);

/* Returns why the input ended early or is invalid, or NULL. Call it after the last block. */
const char *source_get_error(struct source *source);

/* Frees `source`. If it is a pipe on standard input, drains it first, so that the writer gets no
 * SIGPIPE. Returns NULL, or an error message for the caller to free. With `should_report`, also
 * passes that message to report_error(). */
char *source_close(struct source *source, bool should_report) __attribute__((warn_unused_result));
