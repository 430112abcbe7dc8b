/* The JSON text of each type of trace event. Scripts and viewers depend on the names, categories
 * and arguments here, so they do not follow the wording of reports. */
#include "export/chrome_events.h"

#include <inttypes.h>

#include "messages/labels.h"
#include "util/alloc.h"
#include "util/json.h"

enum { MAX_NAME_BYTES = 300, MAX_ERROR_MESSAGE_BYTES = 1000 };

/* The first word in the name of a slice, where it is not the noun of event_kind_infos. Scripts
 * match on these names, so they never change. */
static const char *const slice_nouns[EVENT_KIND_COUNT] = {
    [EVENT_H2D] = "upload",
    [EVENT_D2H] = "download",
    [EVENT_REGION_BEGIN] = "data region",
    [EVENT_REGION_END] = "data region",
};

/* Adds `text`, which may be NULL, to `object`. If it has more than `max_bytes`, it is truncated at
 * a UTF-8 character boundary and ends in "...". Unlike truncate_utf8(), this retains no memory, so
 * it can be called for each error in a log. */
static void add_truncated_string(cJSON *object, const char *key, const char *text, size_t max_bytes)
{
    if (!text || strnlen(text, max_bytes + 1) <= max_bytes) {
        json_add_string(object, key, text);
        return;
    }
    size_t length = max_bytes;
    while (length > 0 && ((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    struct string_buffer truncated = {0};
    buffer_printf(&truncated, "%.*s...", (int)length, text);
    json_add_string(object, key, buffer_get_cstr(&truncated));
    buffer_release(&truncated);
}

/* Appends the JSON member "name". */
static void append_name_member(struct string_buffer *buffer, const char *name)
{
    cJSON *object = check_allocation(cJSON_CreateObject());
    add_truncated_string(object, "name", name, MAX_NAME_BYTES);
    json_append_members(buffer, object);
}

/* Appends the prefix of a slice. Frees `arguments`, an object or NULL. */
static void append_slice_prefix(struct string_buffer *prefix, const char *name,
                                const char *category, cJSON *arguments)
{
    buffer_append(prefix, view_from_cstr(",\n{\"ph\":\"X\","));
    append_name_member(prefix, name);
    buffer_printf(prefix, ",\"cat\":\"%s\",\"args\":{", category);
    if (arguments)
        json_append_members(prefix, arguments);
}

/* Appends the slice name of `site`, such as "upload of u at heat.c:47". */
static void append_site_name(struct string_buffer *name, const struct site *site, bool is_region)
{
    struct occurrence occurrence = make_site_occurrence(site);
    if (site->kind == EVENT_LAUNCH) {
        buffer_append(name, view_from_cstr(format_kernel_label(&occurrence)));
    } else {
        const char *noun = slice_nouns[site->kind];
        buffer_append(name, view_from_cstr(noun ? noun : event_kind_infos[site->kind].noun));
        if (site->name && !is_region)
            buffer_printf(name, " of %s", site->name);
        buffer_append(name, view_from_cstr(format_location_suffix(&occurrence)));
    }
    /* speedscope mistakes a trace with such a name for one of Chrome's CPU profiles. */
    struct string_view text = buffer_get_view(name);
    if (view_ends_with(text, "Profile") || view_equals(text, "ProfileChunk"))
        buffer_append(name, view_from_cstr("()"));
}

/* speedscope appends the arguments to the name and groups slices by the result, so slices have no
 * argument that differs every time, such as an address or a log line. */
void chrome_append_site_prefix(struct string_buffer *prefix, const struct site *site)
{
    bool is_region = is_region_kind(site->kind);
    cJSON *arguments = check_allocation(cJSON_CreateObject());
    if (site->file)
        add_truncated_string(arguments, "file", site->file, MAX_NAME_BYTES);
    if (site->line != UNKNOWN)
        json_add_number(arguments, "line", site->line);
    if (!is_region && site->role != ROLE_DATA)
        json_add_string(arguments, "role", role_keys[site->role]);
    struct string_buffer name = {0};
    append_site_name(&name, site, is_region);
    append_slice_prefix(prefix, buffer_get_cstr(&name),
                        is_region ? "region" : event_kind_infos[site->kind].key, arguments);
    buffer_release(&name);
}

/* Writes `nanoseconds` as microseconds, without trailing zeros. Returns the end. */
static inline char *encode_microseconds(char *out, uint64_t nanoseconds)
{
    out = encode_decimal(out, nanoseconds / 1000);
    unsigned fraction = (unsigned)(nanoseconds % 1000);
    if (fraction > 0)
        *out++ = '.';
    for (; fraction > 0; fraction = fraction % 100 * 10)
        *out++ = (char)('0' + fraction / 100);
    return out;
}

/* Writes the members "pid", "tid" and "ts", each after a comma. Returns the end. */
static inline char *encode_position(char *out, struct slice_bounds bounds)
{
    out = encode_decimal(copy_literal(out, ",\"pid\":"), bounds.process_id);
    out = encode_decimal(copy_literal(out, ",\"tid\":"), bounds.track_id);
    return encode_microseconds(copy_literal(out, ",\"ts\":"), bounds.start_ns);
}

/* Writes what follows the arguments of a slice. Returns the end. */
static inline char *encode_slice_end(char *out, struct slice_bounds bounds)
{
    out = encode_position(out, bounds);
    out = encode_microseconds(copy_literal(out, ",\"dur\":"), bounds.end_ns - bounds.start_ns);
    return copy_literal(out, "}");
}

/* Writes an event without a duration: the text in `start`, then `position`. Releases `start`. */
static void write_point_event(struct output_buffer *output, struct string_buffer *start,
                              struct slice_bounds position)
{
    output_buffer_write(output, buffer_get_view(start));
    output->end = copy_literal(encode_position(output->end, position), "}");
    buffer_release(start);
}

void chrome_write_slice(struct output_buffer *output, struct string_view prefix,
                        struct slice_bounds bounds)
{
    /* An empty "args" is removed, since speedscope would show it as {}. */
    static const char empty_arguments[] = ",\"args\":{";
    bool has_arguments = !view_ends_with(prefix, empty_arguments);
    if (!has_arguments)
        prefix.end -= strlen(empty_arguments);
    output_buffer_write(output, prefix);
    output->end =
        encode_slice_end(has_arguments ? copy_literal(output->end, "}") : output->end, bounds);
}

/* Writes a member of "args" unless `number` is UNKNOWN, and clears `*is_first`. Returns the end. */
ALWAYS_INLINE static inline char *encode_argument(char *out, bool *is_first, const char *key,
                                                  uint64_t number)
{
    if (number == UNKNOWN)
        return out;
    if (!*is_first)
        *out++ = ',';
    *is_first = false;
    return encode_decimal(copy_literal(copy_literal(copy_literal(out, "\""), key), "\":"), number);
}

void chrome_write_operation(struct output_buffer *output, struct string_view prefix,
                            const struct event *event, struct slice_bounds bounds)
{
    output_buffer_write(output, prefix);
    char *out = output->end;
    bool is_first = prefix.end[-1] == '{';
    if (event->kind == EVENT_LAUNCH) {
        out = encode_argument(out, &is_first, "grid", event->grid);
        out = encode_argument(out, &is_first, "block", event->block);
    } else if (is_data_kind(event->kind) && (event->count > 0 || event->bytes > 0)) {
        out = encode_argument(out, &is_first, "bytes", event->bytes);
    }
    if (event->count != 1 && event->kind != EVENT_WAIT)
        out = encode_argument(out, &is_first, "count", event->count);
    /* A row of a profiler's table is drawn to scale only in a trace that has a time axis. */
    if (event->count > 1)
        out = encode_argument(out, &is_first, "total_ns", event->duration_ns);
    output->end = encode_slice_end(copy_literal(out, "}"), bounds);
}

void chrome_write_named_slice(struct output_buffer *output, const char *name, const char *category,
                              cJSON *arguments, struct slice_bounds bounds)
{
    struct string_buffer prefix = {0};
    append_slice_prefix(&prefix, name, category, arguments);
    chrome_write_slice(output, buffer_get_view(&prefix), bounds);
    buffer_release(&prefix);
}

void chrome_write_step(struct output_buffer *output, uint64_t step, struct slice_bounds bounds)
{
    output_buffer_write(output, view_from_cstr(",\n{\"ph\":\"X\",\"name\":\"step "));
    char *out = copy_literal(encode_decimal(output->end, step), "\",\"cat\":\"step\"");
    output->end = encode_slice_end(out, bounds);
}

void chrome_write_failure(struct output_buffer *output, const struct event *error,
                          struct slice_bounds bounds)
{
    struct string_buffer name = {0};
    buffer_printf(&name, "FAILED: %s", get_cause_key(error->cause));
    cJSON *arguments = check_allocation(cJSON_CreateObject());
    add_truncated_string(arguments, "message", error->name, MAX_ERROR_MESSAGE_BYTES);
    json_add_number(arguments, "log_line", error->log_line);
    chrome_write_named_slice(output, buffer_get_cstr(&name), "failure", arguments, bounds);

    struct string_buffer instant = {0};
    buffer_append(&instant, view_from_cstr(",\n{\"ph\":\"i\",\"s\":\"p\","));
    append_name_member(&instant, buffer_get_cstr(&name));
    write_point_event(output, &instant, bounds);
    buffer_release(&name);
}

void chrome_write_memory_counter(struct output_buffer *output, uint64_t process_id, uint64_t device,
                                 uint64_t time_ns, uint64_t bytes)
{
    output_buffer_write(output, view_from_cstr(",\n{\"ph\":\"C\",\"name\":\"Device "));
    char *out = output->end;
    if (device != UNKNOWN)
        out = copy_literal(encode_decimal(out, device), " ");
    out = encode_decimal(copy_literal(out, "memory\",\"args\":{\"bytes\":"), bytes);
    out = encode_position(copy_literal(out, "}"), (struct slice_bounds){process_id, 1, time_ns});
    output->end = copy_literal(out, "}");
}

/* Writes the metadata events SCOPE_name and SCOPE_sort_index, for a `scope` of "process" or
 * "thread". */
static void write_metadata(struct output_buffer *output, const char *scope,
                           struct slice_bounds position, const char *name, uint64_t sort_index)
{
    struct string_buffer start = {0};
    buffer_printf(&start, ",\n{\"ph\":\"M\",\"name\":\"%s_name\",\"args\":{", scope);
    append_name_member(&start, name);
    buffer_append(&start, view_from_cstr("}"));
    write_point_event(output, &start, position);

    buffer_printf(
        &start, ",\n{\"ph\":\"M\",\"name\":\"%s_sort_index\",\"args\":{\"sort_index\":%" PRIu64 "}",
        scope, sort_index);
    write_point_event(output, &start, position);
}

void chrome_write_process_name(struct output_buffer *output, uint64_t process_id, const char *name,
                               uint64_t sort_index)
{
    write_metadata(output, "process", (struct slice_bounds){process_id, 1}, name, sort_index);
}

void chrome_write_track_name(struct output_buffer *output, uint64_t process_id, uint64_t track_id,
                             const char *name, uint64_t sort_index)
{
    write_metadata(output, "thread", (struct slice_bounds){process_id, track_id}, name, sort_index);
}
