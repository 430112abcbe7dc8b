/* Matches the sites of two runs that come from the same construct in the source, although their
 * builds may differ in names and paths, and an edit may have shifted line numbers. */
#pragma once

#include "offlog/diff.h"
#include "util/hash_map.h"

/* The fields that identify the sites of one kind. Only those that both logs give are used. */
struct available_fields {
    bool has_names; /* the function of a kernel, or a variable */
    bool has_files;
    bool has_lines;
    bool has_unique_kernels; /* a line or a name distinguishes the kernels of one function */
};

struct site_matcher {
    const struct diff *diff;
    struct available_fields fields[COUNTED_KIND_COUNT];
    /* By kind, name and location. `change` is CHANGE_ADDED, CHANGE_REMOVED, or CHANGE_NONE for
     * every site that both runs have. */
    struct site_pair_list pairs;
    struct hash_map pair_indices[SIDE_COUNT]; /* the index in `pairs`, by the match key of a site */
};

/* Matches the sites of each kind that `diff` compares, and adds an exclusion to `diff` for each
 * field that only one log gives. `diff` must outlive `matcher`. */
void site_matcher_init(struct site_matcher *matcher, struct diff *diff);

void site_matcher_release(struct site_matcher *matcher);

/* Returns the index of the pair that contains `site` of the run `side`, or SIZE_MAX. `site` is a
 * launch, a transfer or an allocation. */
size_t site_matcher_find_pair(const struct site_matcher *matcher, enum side side, struct site site);

/* Returns the interned last component of `path`, or NULL if `path` is NULL. Files are compared by
 * it, because two builds may use different directories. */
const char *intern_basename(const char *path);
