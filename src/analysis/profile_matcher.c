#include "analysis/profile_matcher.h"

/* The logged launches at one source line. */
struct logged_kernel {
    const char *name; /* NULL if the line has kernels with different names */
    uint64_t logged_count;
    uint64_t matched_count;
    uint64_t matched_count_at_start;        /* of the latest profile */
    const struct source_location *location; /* set by the first match */
};

/* Returns whether `site` has launches from a log of `runtime`, not from a profile. A profile gives
 * a kernel's function without its name, whereas a log derives the function from the name. */
static bool is_logged_kernel(const struct site *site, enum runtime runtime)
{
    return site->kind == EVENT_LAUNCH && site->runtime == runtime &&
           !(site->flags & EVENT_FLAG_PROFILED) && (site->name || !site->function);
}

void profile_matcher_begin(struct profile_matcher *matcher, const struct site_table *sites,
                           enum runtime runtime)
{
    matcher->has_profile = true;
    matcher->runtime = runtime;
    matcher->matched_count_at_start = matcher->matched_count;
    matcher->is_other_run = false;
    if (!matcher->kernels.slots)
        hash_map_init(&matcher->kernels, sizeof(struct logged_kernel));
    HASH_MAP_FOR_EACH (struct logged_kernel, kernel, &matcher->kernels) {
        kernel->logged_count = 0;
        kernel->matched_count_at_start = kernel->matched_count;
    }
    matcher->logged_count = 0;

    HASH_MAP_FOR_EACH (struct site_entry *, entry, &sites->entries) {
        const struct site *site = &(*entry)->site;
        uint64_t count = add_ignoring_unknown(site->count, (*entry)->filtered_launch_count);
        if (!is_logged_kernel(site, runtime) || count == 0)
            continue;
        struct logged_kernel *kernel =
            hash_map_find_or_insert(&matcher->kernels, make_location_key(site->file, site->line));
        kernel->name = kernel->logged_count == 0 || kernel->name == site->name ? site->name : NULL;
        kernel->logged_count = add_ignoring_unknown(kernel->logged_count, count);
        matcher->logged_count = add_ignoring_unknown(matcher->logged_count, count);
    }
}

/* Returns whether the logs have an unmatched launch at the location of `launch`. If so, that one is
 * now matched, and `launch` is given its site. */
static bool match_location(struct profile_matcher *matcher, struct event *launch)
{
    const struct source_location logged[] = {
        {launch->location->file, NULL, launch->location->line},
        {NULL, NULL, launch->location->line}, /* a log without kernel headers gives no file */
    };
    for (size_t i = 0; i < COUNT_OF(logged); i++) {
        struct logged_kernel *kernel =
            hash_map_find(&matcher->kernels, make_location_key(logged[i].file, logged[i].line));
        if (!kernel || kernel->matched_count >= kernel->logged_count)
            continue;
        launch->name = kernel->name;
        launch->location = kernel->location = intern_location(logged[i]);
        kernel->matched_count++;
        return true;
    }
    return false;
}

/* Cancels the matches of the latest profile, and passes those launches to `sink` as copies of
 * `prototype`. */
static void undo_matches(struct profile_matcher *matcher, struct event prototype,
                         struct event_sink sink)
{
    uint64_t remaining_count = matcher->matched_count - matcher->matched_count_at_start;
    matcher->matched_count = matcher->matched_count_at_start;
    prototype.duration_ns = UNKNOWN;
    HASH_MAP_FOR_EACH (struct logged_kernel, kernel, &matcher->kernels) {
        struct event launches = prototype;
        launches.count = kernel->matched_count - kernel->matched_count_at_start;
        launches.name = kernel->name;
        launches.location = kernel->location;
        kernel->matched_count -= launches.count;
        remaining_count -= launches.count;
        if (launches.count > 0)
            sink.consume(sink.context, &launches, 1);
    }
    prototype.location = NULL;
    prototype.count = remaining_count;
    if (remaining_count > 0)
        sink.consume(sink.context, &prototype, 1);
}

/* Matches all of `launch->count` with logged launches, or returns false. */
static bool match_launch(struct profile_matcher *matcher, struct event *launch)
{
    bool has_location = launch->location && launch->location->line != UNKNOWN;
    if (launch->count > matcher->logged_count - matcher->matched_count ||
        (has_location && !match_location(matcher, launch)))
        return false;
    matcher->matched_count += launch->count;
    return true;
}

void profile_matcher_deduplicate(struct profile_matcher *matcher, struct event event,
                                 struct event_sink sink)
{
    if (event.kind == EVENT_LAUNCH && !matcher->is_other_run && !match_launch(matcher, &event)) {
        matcher->is_other_run = matcher->has_other_run = true;
        undo_matches(matcher, event, sink);
    }
    if (!matcher->is_other_run && matcher->logged_count > matcher->matched_count_at_start) {
        event.count = event.bytes = 0;
        event.flags &= (uint8_t)~EVENT_FLAG_PROFILED; /* it belongs to a site of the log */
    }
    sink.consume(sink.context, &event, 1);
}

void profile_matcher_end_input(struct profile_matcher *matcher, struct summary *summary)
{
    if (matcher->matched_count > matcher->matched_count_at_input_start)
        summary->note_flags |= NOTE_MATCHED_PROFILE;
    if (matcher->has_profile && !profile_matcher_is_duplicate(matcher)) {
        summary->coverage[matcher->runtime].incomplete_metrics |=
            TRANSFER_METRICS | ALLOCATION_METRICS;
        summary->note_flags |= NOTE_ONE_THREAD_PROFILE;
    }
    matcher->matched_count_at_input_start = matcher->matched_count;
    matcher->has_profile = matcher->has_other_run = false;
}

void profile_matcher_release(struct profile_matcher *matcher)
{
    hash_map_release(&matcher->kernels);
}
