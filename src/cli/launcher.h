/* Finds this process's rank, from the variables of the launcher that started it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct rank_info {
    uint64_t rank;           /* UNKNOWN outside a launcher */
    uint64_t job_rank_count; /* UNKNOWN if the launcher does not give it */
};

/* Returns this process's rank and the size of its job. Set `is_rank_expected` if a file name has
 * %r: SLURM_PROCID is then accepted without the other variables of a job step, which a container
 * may not pass on. */
struct rank_info detect_rank(bool is_rank_expected);

/* Returns whether `program` is a launcher's command, such as mpirun. */
bool is_launcher_command(const char *program);
