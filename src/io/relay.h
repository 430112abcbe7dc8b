/* A ring buffer in shared memory that carries a job's output from the supervisor (the producer) to
 * a child process that parses and echoes it (the consumer).
 *
 * Bytes stay in the ring until the consumer commits a checkpoint past them. So however the consumer
 * exits, the producer still has everything that was not echoed, and a new consumer can resume
 * there. A checkpoint also has held lines: incomplete lines from before its offset that were not
 * echoed. */
#pragma once

#include <sys/types.h>

#include "io/source_block.h"
#include "util/string_view.h"

/* Written by the producer: `is_summary` before the first block, the rest before relay_close(). */
struct relay_metadata {
    bool is_summary;
    bool save_failed;
    bool was_interrupted;
    int job_wait_status;
    char error_message[256]; /* why the input ended early, already reported; empty if it did not */
};

/* Returns NULL and sets errno on failure. A relay lasts as long as the process. */
struct relay *relay_new(void);

struct relay_metadata *relay_get_metadata(struct relay *relay);

/* Forks a consumer, which starts at the last checkpoint. Returns what fork() returns. */
pid_t relay_fork_consumer(struct relay *relay);

/* Producer */

/* Waits until the consumer first reads, or exits. Returns false if it called
 * relay_cancel_save(). */
bool relay_wait_for_start(struct relay *relay);

/* Waits for SOURCE_BLOCK_SIZE bytes of free space. Returns NULL if the consumer has exited. */
char *relay_reserve(struct relay *relay);

/* Appends `block.length` bytes from the reserved space. Returns false if the consumer has
 * exited. */
bool relay_publish(struct relay *relay, struct source_block block);

/* Waits until the consumer has parsed all published bytes, or has exited. Returns the number of
 * events that consumers have found so far. */
uint64_t relay_wait_until_parsed(struct relay *relay);

/* Marks the end of the input. */
void relay_close(struct relay *relay);

/* Returns the stream offset of the last checkpoint. */
uint64_t relay_get_checkpoint_offset(const struct relay *relay);

/* Returns whether the last checkpoint is at the start of a line. */
bool relay_is_at_line_start(const struct relay *relay);

/* Returns whether the input has ended and the last checkpoint is at its end. */
bool relay_is_finished(const struct relay *relay);

/* With no consumer running: removes and returns the held lines of the last checkpoint. */
struct string_view relay_pop_held_lines(struct relay *relay);

/* With no consumer running: removes and returns contiguous bytes after the last checkpoint. The
 * result is empty once there are none. */
struct string_view relay_pop_bytes(struct relay *relay);

/* Consumer */

/* Tells the producer not to open the --save file. Has no effect after the first read. */
void relay_cancel_save(struct relay *relay);

/* Waits until relay_read() would not block. Calls die() if the producer has exited. */
void relay_wait_for_input(struct relay *relay);

/* Points `*bytes` at up to SOURCE_BLOCK_SIZE bytes in the ring, which stay valid until a checkpoint
 * has parsed them. At least 4 KiB after them are readable. Leaves the sequence number unset. */
struct source_block relay_read(struct relay *relay, char **bytes);

/* Adds an incomplete line that was parsed but not echoed to the next checkpoint. A checkpoint holds
 * up to 1 MiB of them. */
void relay_hold_line(struct relay *relay, struct string_view line);

/* Commits a checkpoint: everything before `parsed_offset` has been echoed or filtered out, except
 * the last `unechoed_length` bytes and the held lines. `event_count` is the number of new
 * events. */
void relay_commit(struct relay *relay, uint64_t parsed_offset, size_t unechoed_length,
                  size_t event_count);
