/* The minimum and maximum of a metric over the single time steps of all ranks. */
#pragma once

#include "analysis/operation_log.h"
#include "offlog/summary.h"

/* The value of a metric in one step of one rank. */
struct step_value {
    uint64_t value;
    uint64_t step; /* from 1; 0 if no step was found */
    uint64_t rank; /* the rank's label, or UNKNOWN */
    size_t input;
    struct line_range lines;
};

struct step_min_max {
    /* Set by the caller. */
    enum metric metric;
    const struct filter *name_filter; /* selects kernels or variables; NULL selects all */

    /* Set by compute_step_min_max(); initially zero. */
    struct step_value min;
    struct step_value max;
    bool is_partial; /* an operation lacks its order, its size, or the name for `name_filter` */
};

/* Sets `min`, `max` and `is_partial` in `count` items, over the steps from
 * `summary->loop.first_step` to `last_step`. `log` must be of the whole run. If a rank has
 * operations but no step marker, returns false and sets `rank` and `input` in `rank_without_steps`
 * to the first such rank. */
bool compute_step_min_max(const struct operation_log *log, const struct summary *summary,
                          uint64_t last_step, struct step_min_max *items, size_t count,
                          struct step_value *rank_without_steps);

/* Returns the sites that add to the metric of `item` in `step`, which is its `min` or `max`. The
 * caller releases the list. */
struct occurrence_list collect_step_sites(const struct operation_log *log,
                                          const struct step_min_max *item,
                                          const struct step_value *step);
