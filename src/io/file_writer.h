/* Writes a file in the format that its name selects: gzip for .gz, zstd for .zst, else plain. */
#pragma once

#include "util/string_view.h"

struct file_writer;

/* Returns whether `path` must be written directly instead of being replaced: it is a device or
 * FIFO, or names an open descriptor. */
bool is_written_in_place(const char *path);

/* If the file at `path` has several hard links, replaces this link with an empty file, so that
 * writing to `path` leaves the others unchanged. Returns false and sets errno on failure. */
bool detach_hard_link(const char *path);

/* Returns the length of the suffix of `path` that selects compression, or 0. */
size_t get_compression_suffix_length(const char *path);

/* Takes ownership of `descriptor`. `path` only selects the format. */
struct file_writer *file_writer_new(int descriptor, const char *path);

/* Writes `bytes`. With `should_flush`, everything written so far can then be decoded from the file.
 * Returns false and sets errno on failure. */
bool file_writer_write(struct file_writer *writer, struct string_view bytes, bool should_flush);

/* Finishes the file and frees `writer`. Returns false and sets errno on failure. */
bool file_writer_close(struct file_writer *writer);
