/* Matches the launches in a runtime's profile with those in the logs that were read before it. If
 * both are from one run, the profile must add nothing but its times. */
#pragma once

#include "analysis/site_table.h"

/* It starts zeroed. */
struct profile_matcher {
    struct hash_map kernels; /* make_location_key() -> struct logged_kernel */
    uint64_t logged_count;   /* launches in the logs, as of the latest profile_matcher_begin() */
    uint64_t matched_count;  /* the part of logged_count that profiles have duplicated */

    /* The latest profile. */
    enum runtime runtime;
    uint64_t matched_count_at_start;
    bool is_other_run; /* it has a launch that no log has */

    /* The current input. */
    uint64_t matched_count_at_input_start;
    bool has_profile;
    bool has_other_run; /* is_other_run was true for one of its profiles */
};

/* Starts a profile of `runtime`, and indexes that runtime's launches in `sites`. */
void profile_matcher_begin(struct profile_matcher *matcher, const struct site_table *sites,
                           enum runtime runtime);

/* Passes `event`, which has EVENT_FLAG_PROFILED, to `sink`. If the logs have counted it, it loses
 * its count and bytes, and takes the name and location that it has in the logs. If `event` proves
 * that the profile is of another run, the counts removed from its earlier events are passed
 * first. */
void profile_matcher_deduplicate(struct profile_matcher *matcher, struct event event,
                                 struct event_sink sink);

/* Returns whether the current input has a profile, and the logs have all of its launches. */
static inline bool profile_matcher_is_duplicate(const struct profile_matcher *matcher)
{
    return matcher->matched_count > matcher->matched_count_at_input_start &&
           !matcher->has_other_run;
}

/* Adds the notes and coverage that the current input's profile implies to `summary`, and resets the
 * state of that input. */
void profile_matcher_end_input(struct profile_matcher *matcher, struct summary *summary);

void profile_matcher_release(struct profile_matcher *matcher);
