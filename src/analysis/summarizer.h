/* Builds a summary from the events and metadata of one input after another. */
#pragma once

#include "analysis/steps/step_ranges.h"
#include "model/consumer.h"
#include "model/step_marker.h"
#include "offlog/summary.h"

struct summarizer;
struct operation_log;
struct event_observer;

/* What each pointer refers to must outlive the summarizer; `filter` must outlive the summary. */
struct summary_options {
    const struct filter *filter;
    unsigned declared_metrics;      /* the set of metrics that the user says were logged */
    bool allows_unrecognized_lines; /* such lines do not turn totals into lower bounds */
    bool allows_truncated_line; /* a truncated last line does not turn totals into lower bounds */

    /* Each of these may be NULL. */
    const struct step_marker *step_marker;      /* must be the one that the reader uses */
    struct operation_log *operation_log;        /* receives the ordered operations */
    const struct event_observer *observer;      /* receives the events that pass the filters */
    const struct step_line_ranges *step_ranges; /* excludes all other lines */
};

struct summarizer *summarizer_new(struct summary_options options);

/* Returns the consumer that adds inputs to `summarizer`. */
struct consumer summarizer_get_consumer(struct summarizer *summarizer);

/* Returns the running totals of the current input, and sets `*last_operation`. Do not call it while
 * the summarizer is consuming events. */
struct metric_totals summarizer_get_progress(const struct summarizer *summarizer,
                                             struct occurrence *last_operation);

/* Frees `summarizer` and returns the summary, for summary_release(). */
struct summary summarizer_finish(struct summarizer *summarizer);
