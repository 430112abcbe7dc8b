/* Finds the time-step loop in a rank's launch statistics, and distinguishes it from its inner loops
 * and from kernels that run only every few steps. */
#pragma once

#include "analysis/steps/launch_stats.h"

struct detected_loop {
    /* Runs once in each step, or is an inner loop that each step enters once. NULL for no loop. */
    const struct kernel_stats *marker;
    uint64_t step_count;
};

/* Returns the time-step loop, or zeros if none is evident. Call launch_stats_finish() first. */
struct detected_loop detect_time_loop(const struct launch_stats *stats);
