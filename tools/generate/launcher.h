/* Simulates an MPI launcher, which merges the output of all ranks into stdout. */
#pragma once

#include <stdint.h>

#include "util/string_view.h"

/* The launcher whose rank labels are imitated. */
enum label_format { LABELS_NONE, LABELS_SRUN, LABELS_OPENMPI5, LABELS_OPENMPI4, LABELS_HYDRA };

struct simulated_launcher {
    enum label_format labels;
    bool has_timestamps;
    size_t rank_count;
    uint64_t random_state;
    uint64_t elapsed_ns; /* the simulated clock */
    uint64_t bytes_written;
    bool is_mid_line; /* the last byte written was not a newline */
};

/* Writes a random number of lines from `pending`, the unwritten output of `rank`, to stdout.
 * Returns the number of bytes consumed. Open MPI 4 and Hydra sometimes write only part of the last
 * line. */
size_t launcher_forward(struct simulated_launcher *launcher, size_t rank,
                        struct string_view pending);
