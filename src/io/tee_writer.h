/* Copies standard input to the --save file as it is read. An error is reported when it first
 * happens, and never stops the reading. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct tee_writer;

/* Creates or truncates `path`, which must outlive the result. Compresses if it ends in .gz or .zst.
 * After an error, the result discards all writes. */
struct tee_writer *tee_writer_open(const char *path);

/* Writes and flushes `length` bytes, so that the file is complete even if a scheduler kills the
 * process. */
void tee_writer_write(struct tee_writer *tee, const char *bytes, size_t length);

/* Closes the file and frees `tee`. Returns false if any data was lost. */
bool tee_writer_close(struct tee_writer *tee);
