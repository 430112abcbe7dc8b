/* File paths. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* The operand that names standard input. */
#define STDIN_PATH "-"

static inline bool is_stdin_path(const char *path)
{
    return strcmp(path, STDIN_PATH) == 0;
}

/* Returns realpath() of `path`, or of its directory followed by its base name if the file is
 * missing. The caller frees the result. */
char *resolve_path(const char *path) __attribute__((returns_nonnull));
