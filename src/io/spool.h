/* A temporary file in $TMPDIR, for data that is read again. It is unlinked at once, so it never
 * outlives the process. A write error is reported when it happens, and later writes are
 * discarded. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct spool;

struct spool *spool_new(void);

/* Appends `length` bytes. */
void spool_write(struct spool *spool, const char *bytes, size_t length);

/* Reads `length` bytes from `offset`. Calls die() on failure. */
void spool_read(const struct spool *spool, uint64_t offset, void *bytes, size_t length);

/* Returns a path at which this process can open the file, or NULL if any data was lost. */
const char *spool_get_path(const struct spool *spool);

/* `spool` may be NULL. */
void spool_free(struct spool *spool);
