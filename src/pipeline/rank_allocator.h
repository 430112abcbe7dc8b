/* Numbers the inputs that have no rank labels, so that no two get the same rank. */
#pragma once

#include "io/input_list.h"
#include "util/hash_map.h"

struct rank_allocator {
    struct hash_map used_ranks; /* the set of committed ranks that came from file names */
    uint64_t next_rank;         /* above every committed rank and every rank in a file name */
};

/* `first_free_rank` must be above every rank that a file name gives. */
void rank_allocator_init(struct rank_allocator *allocator, uint64_t first_free_rank);
void rank_allocator_release(struct rank_allocator *allocator);

/* Returns the first of `count` consecutive free ranks. That is `input->rank`, from the file name,
 * if it is free and `count` is 1. */
uint64_t rank_allocator_propose(const struct rank_allocator *allocator, const struct input *input,
                                uint64_t count);

/* Marks `count` ranks from `first_rank`, a result of rank_allocator_propose(), as used. */
void rank_allocator_commit(struct rank_allocator *allocator, uint64_t first_rank, uint64_t count);
