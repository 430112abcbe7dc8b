/* Accumulates the events of one input after another into sites, rank states and failures. Every
 * event passes through here, on one thread at a time. */
#pragma once

#include "analysis/failures/failure_table.h"
#include "analysis/profile_matcher.h"
#include "analysis/rank_state.h"
#include "analysis/summarizer.h"
#include "util/rank_table.h"

struct aggregator {
    struct summary *summary;
    bool is_filtered;                           /* by a filter or by --steps */
    struct operation_log *operation_log;        /* or NULL */
    const struct event_observer *observer;      /* or NULL */
    const struct step_line_ranges *step_ranges; /* or NULL */
    struct site_table sites;
    struct failure_table failures;
    struct profile_matcher profile_matcher;

    /* The current input. */
    struct rank_table ranks;         /* label -> struct rank_state */
    struct rank_state *current_rank; /* the rank of the event being handled */
    uint64_t unlabeled_rank;         /* the input's rank number, if it has no labels */
    bool has_rank_labels;
    bool has_step_markers;
    size_t launch_stats_count;     /* ranks that have launch_stats */
    size_t retained_mapping_count; /* mapping_table.retained_count, for every rank */
};

void aggregator_init(struct aggregator *aggregator, struct summary *summary,
                     const struct summary_options *options);

/* Releases all but `sites` and `failures`, which the caller finishes. */
void aggregator_release(struct aggregator *aggregator);

/* Returns the sink for the events of the last of `summary->inputs`. That input is rank
 * `unlabeled_rank` if it has no labels. */
struct event_sink aggregator_begin_input(struct aggregator *aggregator, uint64_t unlabeled_rank);

/* Frees the rank states of the current input. */
void aggregator_end_input(struct aggregator *aggregator);

/* Returns the state of the rank with `label` in the current input, creating it if necessary. */
struct rank_state *aggregator_get_rank(struct aggregator *aggregator, uint64_t label)
    __attribute__((returns_nonnull));
