/* Plans a trace from the operation log of an earlier pass: its time axis, and for each rank the
 * steps and the line ranges that a trace of limited size collapses into one slice each. */
#pragma once

#include "analysis/operation_log.h"
#include "offlog/summary.h"

/* What the horizontal axis of a trace measures. */
enum trace_axis {
    AXIS_ORDER,      /* the order of operations */
    AXIS_DURATIONS,  /* their durations, placed end to end */
    AXIS_TIMESTAMPS, /* the timestamps in the log */
};

/* Log lines of one rank whose operations are counted instead of drawn. */
struct collapsed_range {
    struct line_range lines;
    struct step_range steps; /* the whole steps in it; zeros if it is part of one segment */
};

/* The part of the plan that all ranks share. */
struct collapse_plan;

/* The plan of one rank in one input. */
struct rank_collapse_plan;

/* `log` must outlive the plan. A `steps` of zeros selects the whole run. */
struct collapse_plan *collapse_plan_new(const struct operation_log *log,
                                        const struct time_loop *loop, struct step_range steps);
void collapse_plan_free(struct collapse_plan *plan);

/* Returns the best axis that the log supports, and sets `*origin_ns` to its earliest timestamp. */
enum trace_axis collapse_plan_choose_axis(const struct collapse_plan *plan, uint64_t *origin_ns);

/* Plans the rank with `label` in `input`. Collapses repeated steps, and as much more as is needed
 * to draw at most `operation_budget` operations. A budget of UNKNOWN collapses nothing. */
struct rank_collapse_plan *rank_collapse_plan_new(const struct collapse_plan *plan, size_t input,
                                                  uint64_t label, uint64_t operation_budget);
void rank_collapse_plan_free(struct rank_collapse_plan *rank_plan);

/* Call it once for each EVENT_PROVISIONAL_LAUNCH of the rank. Returns whether to draw that event,
 * because the launch arrives later with EVENT_FLAG_CONFIRMS_LAUNCH and is not drawn then. */
bool rank_collapse_plan_confirm_launch(struct rank_collapse_plan *rank_plan);

/* What the plan says about a log line. */
struct plan_position {
    uint64_t step; /* from 1; 0 outside the loop and in a range of collapsed steps */
    const struct collapsed_range *collapsed_range; /* or NULL */
    uint64_t last_line;                            /* the last log line with this position */
};

/* Returns the position at `log_line`, which must not decrease between calls. */
struct plan_position rank_collapse_plan_seek(struct rank_collapse_plan *rank_plan,
                                             uint64_t log_line);
