/* Writes to standard output, or replaces a file atomically once its new contents are complete. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "offlog/error.h"

struct output_file {
    FILE *stream;       /* compresses if `path` ends in .gz or .zst */
    const char *path;   /* NULL for standard output */
    char *temp_path;    /* the file that `stream` writes; NULL if it writes to `path` directly */
    char *target_path;  /* what `temp_path` is renamed to: `path` with symbolic links resolved */
    bool replaces_file; /* `target_path` already exists */
};

/* Opens `path`, or standard output if it is NULL. Reports an error and returns false on failure. */
bool output_file_open(struct output_file *output, const char *path);

/* Commits the output. Reports an error and returns false if a write failed, other than by EPIPE. */
bool output_file_close(struct output_file *output);

/* Closes a file without committing it, so that an existing file is unchanged. */
void output_file_discard(struct output_file *output);

/* Reports an error and returns false if output_file_open() would fail for `path`, or if `path` is
 * NULL and standard output is closed. Leaves no file behind. */
bool check_writable(const char *path);

/* Returns whether writing to `path` would destroy a file that is, or will be, at `other_path`.
 * Returns false if either is NULL. */
bool would_overwrite(const char *path, const char *other_path);

/* Flushes standard output, and returns EXIT_ERROR if a write failed, or else EXIT_OK. */
enum exit_code finish_stdout(void);
