/* Counts each launch once. INFO's bit 1 prints a header for a launch, and bit 16 a launch line. A
 * log may have either or both, or consist of runs with different masks. So a launch line is always
 * a launch, and a header is one only if no launch line matches it. */
#pragma once

#include "pattern/grammar.h"
#include "util/vector.h"

/* An `Entering OpenMP kernel` line. */
struct kernel_header {
    const struct source_location *location;
    uint64_t log_line;
    uint64_t device;
};

DEFINE_VECTOR(header_list, struct kernel_header); /* oldest first */

/* Starts zeroed. */
struct launch_matcher {
    struct event prototype; /* the members that all of a rank's headers share */
    struct header_list unmatched_headers;
    /* The number of leading `unmatched_headers` whose construct ended before the first launch line
     * in the log. Their run most likely prints no launch lines. */
    size_t completed_count;
    /* Headers that were matched on weak evidence: the launch line may be from a later run that
     * prints no headers. They count as launches too, unless another header disproves that. */
    struct header_list tentative_headers;
    /* The latest launch line. It is printed before the driver call, so an error may still cancel
     * it. The caller flushes it at the next record. */
    struct pending_event pending_launch;
    uint64_t last_provisional_line; /* of the latest header emitted as a provisional launch */
    uint64_t stopped_count;         /* errors that stopped the kernel of an unidentified header */
    bool has_rejected_launch;       /* one that was not identified by its kernel name */
    bool has_fatal_error;
    const struct source_location *fatal_location; /* of the latest fatal error */
    bool is_latest_stopped;                       /* an error has removed the latest header */
    bool has_launch_lines;
    bool is_after_header; /* the latest kernel record is a header, which is still unmatched */
    bool is_after_match;  /* it is a launch line, whose match with a header is certain */
};

/* Adds a kernel's `header`. If too many are unmatched, emits the oldest half as launches. */
void launch_matcher_add_header(struct launch_matcher *matcher, const struct event *header,
                               const struct emitter *out);

/* Matches `launch` with a header, whose location it gets, and makes it the pending launch. Returns
 * whether it is the second match in a row, which shows that several launches were in progress. */
bool launch_matcher_add_launch_line(struct launch_matcher *matcher, struct event *launch,
                                    const struct emitter *out);

/* For the header of any construct, which proves that the current run prints headers. */
static inline void launch_matcher_confirm_matches(struct launch_matcher *matcher)
{
    matcher->tentative_headers.count = 0;
}

/* Emits the latest header as an EVENT_PROVISIONAL_LAUNCH, unless that was done already or the log
 * has launch lines. */
void launch_matcher_emit_provisional(struct launch_matcher *matcher, const struct emitter *out);

/* For a line that shows that the latest kernel has completed. */
static inline void launch_matcher_end_construct(struct launch_matcher *matcher,
                                                const struct emitter *out)
{
    if (matcher->has_launch_lines)
        return;
    launch_matcher_emit_provisional(matcher, out);
    matcher->completed_count = matcher->unmatched_headers.count;
}

/* Returns the newest unmatched header that may be for the source line of `location`, or NULL. */
const struct kernel_header *launch_matcher_find_header(const struct launch_matcher *matcher,
                                                       const struct source_location *location);

/* Drops the launch line or header of the kernel that the error `record` prevented from running.
 * `effects` is a set of enum error_effect. `is_in_kernel` means that the latest construct is a
 * kernel. */
void launch_matcher_handle_error(struct launch_matcher *matcher, const struct record *record,
                                 unsigned effects, bool is_in_kernel, const struct emitter *out);

/* Replaces launch_matcher_handle_error() if threads or ranks are interleaved, so that the latest
 * header may not be the failing thread's. */
void launch_matcher_handle_interleaved_error(struct launch_matcher *matcher,
                                             const struct record *record, unsigned effects,
                                             const struct emitter *out);

/* Emits the pending launch and the remaining headers, and frees what `matcher` points to. */
void launch_matcher_finish(struct launch_matcher *matcher, bool is_interleaved,
                           const struct emitter *out);
