/* A simulated GPU program: its constructs and data, independent of any log format. It maps its
 * arrays, runs a time loop, and unmaps the arrays. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "random.h"

enum { MAX_CONSTRUCT_ITEMS = 8, ARRAY_COUNT = 40, SITE_COUNT = 90 };

/* The sites in [INNER_LOOP_START, INNER_LOOP_END) repeat a random number of times per step. */
enum { INNER_LOOP_START = 30, INNER_LOOP_END = 36 };

enum item_action {
    ACTION_ALLOCATE = 1 << 0,
    ACTION_COPY_IN = 1 << 1,
    ACTION_COPY_OUT = 1 << 2,
    ACTION_FREE = 1 << 3,
};

/* An array in a construct's data clause. */
struct data_item {
    char name[24];
    uint64_t bytes;
    uint64_t host_address;
    uint64_t device_address;
    unsigned actions; /* item_action bits; 0 for an array that is already present */
};

/* One OpenACC or OpenMP directive. */
struct program_construct {
    enum { CONSTRUCT_ENTER_DATA, CONSTRUCT_EXIT_DATA, CONSTRUCT_UPDATE, CONSTRUCT_KERNEL } kind;
    const char *file; /* without its extension */
    const char *function;
    unsigned line;
    unsigned grid;  /* blocks per launch */
    unsigned block; /* threads per block */
    size_t item_count;
    struct data_item items[MAX_CONSTRUCT_ITEMS];
};

struct program {
    struct data_item arrays[ARRAY_COUNT];       /* mapped for the whole run */
    struct program_construct sites[SITE_COUNT]; /* the body of the time loop */
};

/* The execution state of one rank. Initialize it to zero and seed `random_state`. */
struct program_cursor {
    enum { PHASE_SETUP, PHASE_TIME_LOOP, PHASE_TEARDOWN, PHASE_FINISHED } phase;
    size_t index;        /* of the next site in the time loop, or else of the next array */
    uint64_t step_count; /* completed time steps */
    uint64_t random_state;
};

void program_generate(struct program *program, uint64_t seed);

/* Returns the construct at `cursor` and advances it. With `varies`, grids, update sizes and
 * temporaries are randomized on every execution. With `is_last_step`, teardown follows the current
 * time step. */
struct program_construct program_get_next_construct(const struct program *program,
                                                    struct program_cursor *cursor, bool varies,
                                                    bool is_last_step);
