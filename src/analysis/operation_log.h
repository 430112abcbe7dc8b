/* The operation log: each rank's operations in log order, at about 4 bytes each, so that they can
 * be iterated again without parsing the inputs again. Beyond 2 MiB it is stored in $TMPDIR.
 *
 * This header is for code that only owns a log. See operation_log_writer.h for appending to one,
 * and operation_log_cursor.h for reading one. */
#pragma once

#include <stdbool.h>

struct operation_log;

/* With `by_thread`, each thread ID has its own stream, and devices and queues are recorded. Without
 * it, each rank has one stream, which includes its step marker lines. */
struct operation_log *oplog_new(bool by_thread);

/* `log` may be NULL. */
void oplog_free(struct operation_log *log);

/* Returns false if the temporary file could not be written. That error has been reported, and a
 * cursor stops at the first entry that was lost. */
bool oplog_is_complete(const struct operation_log *log);
