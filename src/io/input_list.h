/* The list of input files, expanded from the paths on the command line. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/path.h"
#include "util/vector.h"

struct input {
    char *path;
    /* These three are 0 unless the input is a regular file. */
    uint64_t size; /* in bytes, on disk */
    uint64_t device;
    uint64_t inode;
    uint64_t rank; /* from input_list_find_ranks(), or UNKNOWN */
    bool is_from_directory;
};

/* A zeroed list is empty. */
struct input_list {
    VECTOR_MEMBERS(struct input);
    char *first_duplicate; /* the first path that input_list_remove_duplicates() removed */
};

/* Adds `path`. For a directory, adds the files below it instead, in natural order (rank2 before
 * rank10) and without hidden ones. An unreadable path is added too, so that opening it reports the
 * error. */
void input_list_add(struct input_list *list, const char *path);

/* Frees the paths, and leaves `list` empty. */
void input_list_release(struct input_list *list);

/* Keeps only one of the paths that resolve to the same file, preferably one that is not a symbolic
 * link. Hard links are all kept, since a tool may have linked the identical logs of several
 * ranks. Standard input is kept once. */
void input_list_remove_duplicates(struct input_list *list);

/* Returns whether `path` is an existing regular file that is in `list`, under any name. */
bool input_list_contains(const struct input_list *list, const char *path);
