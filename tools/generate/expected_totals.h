/* The totals that offlog must report for a generated log, counted from the simulated program. */
#pragma once

#include "log_format.h"

/* Sums over all ranks, except for `peak_bytes`. */
struct expected_totals {
    uint64_t launches;
    uint64_t h2d_count, h2d_bytes;
    uint64_t d2h_count, d2h_bytes;
    uint64_t alloc_count, alloc_bytes;
    uint64_t free_count;
    uint64_t peak_bytes; /* the maximum of any one rank */
    uint64_t live_bytes;
};

/* Counts one execution of `construct`, and updates `*rank_live_bytes`, the bytes that the executing
 * rank has mapped. */
void expected_totals_add(struct expected_totals *totals, const struct program_construct *construct,
                         uint64_t *rank_live_bytes);

/* Writes JSON with a summary's keys to `path`. A metric that `format` does not record at `level` is
 * null. Returns false, with errno set, on an I/O error. */
bool expected_totals_write(const struct expected_totals *totals, const struct log_format *format,
                           unsigned level, size_t rank_count, const char *path);
