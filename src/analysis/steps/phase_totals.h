/* Splits a rank's totals into three phases: setup, the time-step loop and teardown. */
#pragma once

#include "analysis/rank_state.h"
#include "model/step_marker.h"
#include "util/vector.h"

/* Returns the loop of `rank`, whose `launch_stats` must be finished. The steps are what `marker`
 * matches, or if it is NULL, what loop detection finds. */
struct time_loop measure_time_loop(const struct rank_state *rank, const struct step_marker *marker);

DEFINE_VECTOR(time_loop_list, struct time_loop);

/* Returns the loop of the lowest rank with the median number of steps, preferring ranks with known
 * totals. Sorts `loops`, which must not be empty. */
struct time_loop select_median_loop(struct time_loop_list *loops);
