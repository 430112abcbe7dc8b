/* Matches kernel headers with launch lines, and drops the launches that errors prevented. */
#include "grammars/llvm/launch_matcher.h"

#include "grammars/llvm/messages.h"

/* The most headers that can await a launch line at once: one for each thread of a rank, or of the
 * whole job if the ranks are unlabeled. */
enum { MAX_UNMATCHED_PER_RANK = 512, MAX_UNMATCHED_PER_JOB = 64 * 1024 };

/* Bounds the time of one search among the unmatched headers. */
enum { MAX_SEARCHED_HEADERS = 4096 };

static uint64_t get_source_line(const struct source_location *location)
{
    return location ? location->line : UNKNOWN;
}

static struct event make_launch_event(const struct launch_matcher *matcher,
                                      const struct kernel_header *header)
{
    struct event launch = matcher->prototype;
    launch.location = header->location;
    launch.log_line = header->log_line;
    launch.device = header->device;
    return launch;
}

void launch_matcher_emit_provisional(struct launch_matcher *matcher, const struct emitter *out)
{
    if (matcher->has_launch_lines || matcher->unmatched_headers.count == 0)
        return;
    const struct kernel_header *latest =
        &matcher->unmatched_headers.items[matcher->unmatched_headers.count - 1];
    if (latest->log_line <= matcher->last_provisional_line)
        return;
    matcher->last_provisional_line = latest->log_line;
    struct event launch = make_launch_event(matcher, latest);
    emit_event_as(out, &launch, EVENT_PROVISIONAL_LAUNCH);
}

/* Removes the oldest `count` headers from `list`, and emits them as launches. */
NOINLINE static void emit_oldest_headers(const struct launch_matcher *matcher,
                                         struct header_list *list, size_t count,
                                         const struct emitter *out)
{
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        struct event launch = make_launch_event(matcher, &list->items[i]);
        launch.flags |= launch.log_line <= matcher->last_provisional_line
                            ? EVENT_FLAG_CONFIRMS_LAUNCH
                            : EVENT_FLAG_UNORDERED;
        emit_event(out, &launch);
    }
    list->count -= count;
    memmove(list->items, list->items + count, list->count * sizeof *list->items);
}

void launch_matcher_add_header(struct launch_matcher *matcher, const struct event *header,
                               const struct emitter *out)
{
    size_t limit = header->rank == UNKNOWN ? MAX_UNMATCHED_PER_JOB : MAX_UNMATCHED_PER_RANK;
    if (matcher->unmatched_headers.count == limit) {
        size_t evict_count = limit / 2;
        emit_oldest_headers(matcher, &matcher->unmatched_headers, evict_count, out);
        matcher->completed_count -= min_u64(evict_count, matcher->completed_count);
    }
    if (!matcher->unmatched_headers.items)
        matcher->prototype = *header;
    *VECTOR_APPEND(&matcher->unmatched_headers) =
        (struct kernel_header){header->location, header->log_line, header->device};
    matcher->is_after_match = false;
    matcher->is_after_header = true;
    matcher->is_latest_stopped = false;
}

/* Returns the index of the newest of `headers` that may be for the source line `line`, or
 * `headers->count`. */
static size_t find_header(const struct header_list *headers, uint64_t line)
{
    size_t first_index =
        headers->count > MAX_SEARCHED_HEADERS ? headers->count - MAX_SEARCHED_HEADERS : 0;
    for (size_t i = headers->count; i-- > first_index;) {
        uint64_t header_line = get_source_line(headers->items[i].location);
        if (header_line == line || header_line == UNKNOWN || line == UNKNOWN)
            return i;
    }
    return headers->count;
}

/* Removes and returns the unmatched header at `index`. */
static struct kernel_header remove_header(struct launch_matcher *matcher, size_t index)
{
    struct header_list *headers = &matcher->unmatched_headers;
    struct kernel_header header = headers->items[index];
    if (index < --headers->count)
        memmove(&headers->items[index], &headers->items[index + 1],
                (headers->count - index) * sizeof header);
    matcher->completed_count -= index < matcher->completed_count;
    return header;
}

bool launch_matcher_add_launch_line(struct launch_matcher *matcher, struct event *launch,
                                    const struct emitter *out)
{
    bool follows_match = matcher->is_after_match;
    bool is_certain_match = false;
    if (matcher->unmatched_headers.count == 0) {
        emit_oldest_headers(matcher, &matcher->tentative_headers, matcher->tentative_headers.count,
                            out);
    } else {
        size_t index = find_header(&matcher->unmatched_headers, get_source_line(launch->location));
        bool has_header = index < matcher->unmatched_headers.count;
        /* Once headers and launch lines alternate, their line numbers need not agree. */
        bool is_alternating = matcher->has_launch_lines && matcher->is_after_header &&
                              matcher->unmatched_headers.count == 1;
        is_certain_match =
            has_header ? index >= matcher->completed_count || follows_match : is_alternating;
        struct kernel_header header =
            remove_header(matcher, has_header ? index : matcher->unmatched_headers.count - 1);
        if (!is_certain_match)
            *VECTOR_APPEND(&matcher->tentative_headers) = header;
        if (has_header && header.location)
            launch->location = header.location;
    }
    matcher->has_launch_lines = true;
    matcher->is_latest_stopped = false;
    matcher->is_after_match = is_certain_match;
    matcher->is_after_header = false;
    set_pending_event(out, &matcher->pending_launch, launch);
    return is_certain_match && follows_match;
}

const struct kernel_header *launch_matcher_find_header(const struct launch_matcher *matcher,
                                                       const struct source_location *location)
{
    size_t index = find_header(&matcher->unmatched_headers, get_source_line(location));
    return index < matcher->unmatched_headers.count ? &matcher->unmatched_headers.items[index]
                                                    : NULL;
}

/* Returns the device that the fatal `error` reports as unusable, or UNKNOWN. */
static uint64_t get_unusable_device(const struct event *error)
{
    struct string_view message = view_from_cstr(error->name ? error->name : "");
    if (view_find(message, "out of range, only"))
        return parse_number_after(message, "number '");
    if (view_find(message, "to load images"))
        return parse_number_after(message, "device '");
    return parse_number_after(message, "to initialize device");
}

/* Returns false if the error `message` names a kernel other than `kernel`. From LLVM 16 on, CUDA's
 * launch error names the kernel, which distinguishes threads. */
static bool may_name_kernel(const char *message, const char *kernel)
{
    return !strstr(message, " for '") || (kernel && strstr(message, kernel));
}

static void record_fatal_error(struct launch_matcher *matcher, const struct record *record)
{
    if (record->type != LLVM_FATAL_ERROR)
        return;
    matcher->has_fatal_error = true;
    matcher->fatal_location = record->event.location;
}

void launch_matcher_handle_error(struct launch_matcher *matcher, const struct record *record,
                                 unsigned effects, bool is_in_kernel, const struct emitter *out)
{
    const struct event *error = &record->event;
    if (effects & EFFECT_REJECTS_LAUNCH && matcher->has_launch_lines) {
        bool is_dropped = matcher->pending_launch.is_pending &&
                          may_name_kernel(error->name, matcher->pending_launch.event.name);
        matcher->has_rejected_launch |= !is_dropped || !strstr(error->name, " for '");
        matcher->pending_launch.is_pending &= !is_dropped;
    }
    flush_pending_event(out, &matcher->pending_launch);
    record_fatal_error(matcher, record);

    size_t count = matcher->unmatched_headers.count;
    bool is_stopped = effects & EFFECT_STOPS_KERNEL;
    if (!is_in_kernel || !matcher->is_after_header || count <= matcher->completed_count) {
        matcher->stopped_count += is_stopped; /* used only if the log is interleaved */
        return;
    }
    uint64_t device = record->type == LLVM_FATAL_ERROR ? get_unusable_device(error) : UNKNOWN;
    if (is_stopped ||
        (device != UNKNOWN && device == matcher->unmatched_headers.items[count - 1].device)) {
        remove_header(matcher, count - 1);
        matcher->is_after_header = false;
        matcher->is_latest_stopped = true;
    }
}

/* Accounts for one of `stopped_count` by removing a header at the location of the latest fatal
 * error. Returns whether it did. */
static bool remove_stopped_header(struct launch_matcher *matcher)
{
    size_t index =
        find_header(&matcher->unmatched_headers, get_source_line(matcher->fatal_location));
    if (matcher->stopped_count == 0 || index == matcher->unmatched_headers.count)
        return false;
    remove_header(matcher, index);
    matcher->stopped_count--;
    return true;
}

void launch_matcher_handle_interleaved_error(struct launch_matcher *matcher,
                                             const struct record *record, unsigned effects,
                                             const struct emitter *out)
{
    const struct header_list *headers = &matcher->unmatched_headers;
    flush_pending_event(out, &matcher->pending_launch);
    matcher->has_rejected_launch |= effects & EFFECT_REJECTS_LAUNCH && matcher->has_launch_lines;
    matcher->stopped_count += (effects & EFFECT_STOPS_KERNEL) != 0;
    record_fatal_error(matcher, record);
    /* If the log has launch lines, launch_matcher_finish() drops the unmatched headers. */
    if (record->type != LLVM_FATAL_ERROR || matcher->has_launch_lines)
        return;

    /* The fatal error identifies the construct by its device, or else by its location. */
    uint64_t device = get_unusable_device(&record->event);
    if (device == UNKNOWN) {
        remove_stopped_header(matcher);
        return;
    }
    matcher->stopped_count -= matcher->stopped_count > 0;
    for (size_t i = headers->count; i-- > 0;) {
        if (headers->items[i].device == device) {
            remove_header(matcher, i);
            return;
        }
    }
}

void launch_matcher_finish(struct launch_matcher *matcher, bool is_interleaved,
                           const struct emitter *out)
{
    flush_pending_event(out, &matcher->pending_launch);
    /* One launch line did not run, but the log does not show which. */
    if (is_interleaved && matcher->has_rejected_launch)
        mark_overcounted(out, LAUNCH_METRICS);
    if (is_interleaved && matcher->has_fatal_error) {
        /* All ranks have the same settings, so if there are launch lines, the failure stopped every
         * header that has none. */
        if (matcher->has_launch_lines)
            matcher->unmatched_headers.count = 0;
        while (remove_stopped_header(matcher))
            continue;
    }
    launch_matcher_emit_provisional(matcher, out);
    emit_oldest_headers(matcher, &matcher->tentative_headers, matcher->tentative_headers.count,
                        out);
    emit_oldest_headers(matcher, &matcher->unmatched_headers, matcher->unmatched_headers.count,
                        out);
    VECTOR_RELEASE(&matcher->tentative_headers);
    VECTOR_RELEASE(&matcher->unmatched_headers);
}
