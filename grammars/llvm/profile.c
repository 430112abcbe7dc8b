/* An incremental parser for the JSON of LIBOMPTARGET_PROFILE. */
#include "grammars/llvm/profile.h"

#include <cjson/cJSON.h>

/* Text of this length that has not parsed as an event is invalid, not incomplete. */
enum { MAX_EVENT_LENGTH = 256 * 1024 };

enum { NS_PER_MICROSECOND = 1000 };

/* Returns the string at `key` in `object`, or "". */
static const char *get_json_string(const cJSON *object, const char *key)
{
    const char *string = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return string ? string : "";
}

/* Returns the number at `key` in `object` times `scale`, or UNKNOWN if it is missing or out of
 * range. */
static uint64_t get_json_number(const cJSON *object, const char *key, double scale)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    double value = cJSON_IsNumber(item) ? item->valuedouble * scale : -1;
    return value >= 0 && value < 0x1p64 ? (uint64_t)value : UNKNOWN;
}

static bool is_not_semicolon(char c)
{
    return c != ';';
}

/* Parses `detail`, which starts with `;FILE;FUNCTION;LINE;COLUMN;;`. Returns NULL if it does
 * not. */
static const struct source_location *parse_detail_location(const char *detail)
{
    struct string_view remaining = view_from_cstr(detail);
    struct string_view fields[3];
    for (size_t i = 0; i < 3; i++) {
        if (!view_skip_prefix(&remaining, ";"))
            return NULL;
        fields[i] = view_consume_while(&remaining, is_not_semicolon);
        if (view_equals(fields[i], "unknown") || view_equals(fields[i], "0"))
            fields[i].start = fields[i].end;
    }
    return intern_location((struct source_location){intern_name(fields[0]), intern_name(fields[1]),
                                                    consume_number(&fields[2])});
}

static bool is_launch_name(struct string_view name)
{
    return view_equals(name, "Kernel Target") || view_equals(name, "Initiate Kernel Launch");
}

/* Records that the JSON is libomptarget's, and emits EVENT_PROFILE_START the first time. */
static void confirm_profile(struct profile_state *profile, const struct event *prototype,
                            const struct emitter *out)
{
    struct event start = *prototype;
    if (!profile->is_libomptarget)
        emit_event_as(out, &start, EVENT_PROFILE_START);
    profile->is_libomptarget = true;
    confirm_runtime(out, prototype->rank);
    out->coverage->logged_metrics |= LAUNCH_METRICS;
}

/* Emits the operation that the trace event `json` describes, if any. `event` is the prototype. */
static void handle_trace_event(struct profile_state *profile, const cJSON *json, struct event event,
                               const struct emitter *out)
{
    const cJSON *arguments = cJSON_GetObjectItemCaseSensitive(json, "args");
    struct string_view name = view_from_cstr(get_json_string(json, "name"));
    bool is_total = view_skip_prefix(&name, "Total ");
    if (is_launch_name(name) || (view_equals(name, "process_name") &&
                                 strcmp(get_json_string(arguments, "name"), "libomptarget") == 0))
        confirm_profile(profile, &event, out);

    /* The runtime omits short events, so the sequence has gaps. */
    event.flags |= EVENT_FLAG_PROFILED | EVENT_FLAG_UNORDERED;
    event.time_kind = TIME_HOST;
    event.duration_ns = get_json_number(json, "dur", NS_PER_MICROSECOND);
    event.time_ns = is_total ? UNKNOWN : get_json_number(json, "ts", NS_PER_MICROSECOND);
    event.location = parse_detail_location(get_json_string(arguments, "detail"));
    if (is_launch_name(name) && !is_total) {
        profile->launch_count++;
        profile->launch_ns = add_or_unknown(profile->launch_ns, event.duration_ns);
        emit_event_as(out, &event, EVENT_LAUNCH);
    } else if (is_launch_name(name)) {
        /* The total includes the omitted launches, so its excess is emitted as one event. */
        uint64_t count = get_json_number(arguments, "count", 1);
        if (count <= profile->launch_count)
            return;
        event.count = count == UNKNOWN ? UNKNOWN : count - profile->launch_count;
        if (event.duration_ns != UNKNOWN)
            event.duration_ns -= min_u64(profile->launch_ns, event.duration_ns);
        emit_event_as(out, &event, EVENT_LAUNCH);
    } else if (view_equals(name, "DevToHost") && !is_total && profile->is_libomptarget) {
        /* The count is unknown, because `target update` has no such event. HostToDev is ignored: it
         * is logged for each map argument, whether or not that is transferred. */
        event.count = UNKNOWN;
        emit_event_as(out, &event, EVENT_D2H);
    }
}

/* Advances `text` past its complete trace events, and handles each. Returns false if the rest is
 * invalid, as opposed to incomplete. */
static bool parse_trace_events(struct profile_state *profile, struct string_view *text,
                               const struct event *prototype, const struct emitter *out)
{
    while (!view_skip_prefix(text, "]")) {
        struct string_view remaining = *text;
        view_skip_prefix(&remaining, ",");
        const char *end = NULL;
        cJSON *json =
            view_starts_with(remaining, "{")
                ? cJSON_ParseWithLengthOpts(remaining.start, view_length(remaining), &end, false)
                : NULL;
        if (!json)
            return view_length(remaining) < MAX_EVENT_LENGTH;
        handle_trace_event(profile, json, *prototype, out);
        cJSON_Delete(json);
        text->start = end;
    }
    profile->phase = AFTER_EVENTS;
    return true;
}

/* Like llvm_profile_parse(), but stops at the end of one profile and resets `profile` there. */
static bool parse_one_profile(struct profile_state *profile, struct string_view *text,
                              const struct event *prototype, bool is_last,
                              const struct emitter *out)
{
    if (profile->phase == BEFORE_PROFILE && view_skip_prefix(text, PROFILE_PREFIX))
        profile->phase = IN_EVENTS;
    bool is_valid =
        profile->phase != IN_EVENTS || parse_trace_events(profile, text, prototype, out);
    if (profile->phase == AFTER_EVENTS) {
        const char *end = view_find(*text, "}");
        text->start = end ? end + 1 : text->end;
        if (!end && !is_last)
            return true;
    } else if (is_valid && !is_last) {
        return true;
    } else if (profile->is_libomptarget) { /* the totals, which come last, are missing */
        out->coverage->incomplete_metrics |= LAUNCH_METRICS;
        *out->note_flags |= NOTE_TRUNCATED_LINE;
    }
    *profile = (struct profile_state){0};
    return false;
}

bool llvm_profile_parse(struct profile_state *profile, struct string_view *text,
                        const struct event *prototype, bool is_last, const struct emitter *out)
{
    while (!parse_one_profile(profile, text, prototype, is_last, out)) {
        if (view_starts_with(*text, PROFILE_PREFIX))
            continue;
        /* Totals after the end are from another profile, which this one has split in two. */
        if (view_find(*text, "\"Total ")) {
            out->coverage->incomplete_metrics |= LAUNCH_METRICS;
            *out->note_flags |= NOTE_SPLIT_LINE;
        }
        return false;
    }
    return true;
}
