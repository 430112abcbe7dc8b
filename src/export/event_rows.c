/* Writes one row for each event, as JSON Lines or CSV, with the same fields in the same order. */
#include <inttypes.h>
#include <stdlib.h>

#include "export/output_buffer.h"
#include "export/site_prefix_cache.h"
#include "model/runtime_info.h"
#include "util/alloc.h"
#include "util/csv.h"
#include "util/json.h"

static const char csv_header[] =
    "kind,runtime,role,cause,name,function,file,line,input,log_line,rank,device,thread,queue,count,"
    "bytes,grid,block,host_address,device_address,time_ns,device_time_ns,host_time_ns\n";

struct event_rows {
    bool is_csv;
    struct site_prefix_cache site_prefixes;
    const char *input_name;           /* of the latest row; interned */
    struct string_buffer input_field; /* `input_name` formatted, after a comma */
    struct output_buffer output;
};

struct event_rows *event_rows_new(struct export_stream stream, bool is_csv)
{
    struct event_rows *rows = xcalloc(1, sizeof *rows);
    rows->is_csv = is_csv;
    output_buffer_init(&rows->output, stream);
    if (is_csv)
        output_buffer_write(&rows->output, view_from_cstr(csv_header));
    return rows;
}

/* Appends the start of the row of `observed`, from the field "kind" to "line". */
static void append_row_prefix(struct string_buffer *prefix, bool is_csv,
                              const struct observed_event *observed)
{
    const struct event *event = observed->event;
    const struct site *site = observed->site;
    bool is_error = event->kind == EVENT_ERROR;
    const struct {
        const char *key;
        const char *value;  /* or NULL */
        bool needs_quoting; /* it is text from the log, not a keyword */
    } fields[] = {
        {"kind", is_error ? "error" : event_kind_infos[event->kind].key},
        {"runtime", event->runtime == RUNTIME_NONE ? NULL : runtime_infos[event->runtime]->name},
        {"role", is_transfer_kind(event->kind) ? role_keys[event->role] : NULL},
        {"cause", is_error ? get_cause_key(event->cause) : NULL},
        {"name", site->name, true},
        {"function", site->function, true},
        {"file", site->file, true},
    };
    if (is_csv) {
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            if (fields[i].needs_quoting)
                csv_append_field(prefix, fields[i].value);
            else if (fields[i].value)
                buffer_append(prefix, view_from_cstr(fields[i].value));
            buffer_append(prefix, view_from_cstr(","));
        }
        if (site->line != UNKNOWN)
            buffer_printf(prefix, "%" PRIu64, site->line);
    } else {
        cJSON *object = check_allocation(cJSON_CreateObject());
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            json_add_string(object, fields[i].key, fields[i].value);
        json_add_number(object, "line", site->line);
        buffer_append(prefix, view_from_cstr("{"));
        json_append_members(prefix, object);
    }
}

/* Writes the prefix of an event whose site has none in the cache, and caches it. An error has no
 * site, so its prefix is formatted each time. */
NOINLINE static void write_new_prefix(struct event_rows *rows,
                                      const struct observed_event *observed)
{
    struct string_buffer prefix = {0};
    append_row_prefix(&prefix, rows->is_csv, observed);
    output_buffer_write(&rows->output, buffer_get_view(&prefix));
    if (observed->site_index != SIZE_MAX)
        site_prefix_cache_insert(&rows->site_prefixes, observed->site_index, &prefix);
    else
        buffer_release(&prefix);
}

/* Sets `input_name` and `input_field` for the rows that follow. */
NOINLINE static void set_input_name(struct event_rows *rows, const char *name)
{
    rows->input_name = name;
    rows->input_field.length = 0;
    buffer_append(&rows->input_field, view_from_cstr(","));
    if (rows->is_csv) {
        csv_append_field(&rows->input_field, name);
    } else {
        cJSON *object = check_allocation(cJSON_CreateObject());
        json_add_string(object, "input", name);
        json_append_members(&rows->input_field, object);
    }
}

/* Writes a comma, and for JSON also `key`, followed by null if `is_null`. Returns the end. */
ALWAYS_INLINE static inline char *encode_field_start(char *out, bool is_csv, const char *key,
                                                     bool is_null)
{
    *out++ = ',';
    if (is_csv)
        return out;
    out = copy_literal(copy_literal(copy_literal(out, "\""), key), "\":");
    return is_null ? copy_literal(out, "null") : out;
}

/* Writes a field with a decimal `number`, which may be UNKNOWN. Returns the end. */
ALWAYS_INLINE static inline char *encode_number_field(char *out, bool is_csv, const char *key,
                                                      uint64_t number)
{
    out = encode_field_start(out, is_csv, key, number == UNKNOWN);
    return number == UNKNOWN ? out : encode_decimal(out, number);
}

/* Writes a field with a quoted hexadecimal `address`, which may be UNKNOWN. Returns the end. */
ALWAYS_INLINE static inline char *encode_address_field(char *out, bool is_csv, const char *key,
                                                       uint64_t address)
{
    out = encode_field_start(out, is_csv, key, address == UNKNOWN);
    if (address == UNKNOWN)
        return out;
    return copy_literal(encode_hexadecimal(copy_literal(out, "\""), address), "\"");
}

/* Writes the row of `observed`, unless it is provisional or adds no count, bytes or duration. */
static void write_row(void *context, const struct observed_event *observed)
{
    struct event_rows *rows = context;
    const struct event *event = observed->event;
    bool is_launch = event->kind == EVENT_LAUNCH;
    bool is_data = is_data_kind(event->kind);
    bool is_counted = is_counted_kind(event->kind);
    uint64_t duration_ns = is_counted || event->kind == EVENT_WAIT ? event->duration_ns : UNKNOWN;
    if (event->kind == EVENT_PROVISIONAL_LAUNCH ||
        (event->count == 0 && duration_ns == UNKNOWN && (!is_data || event->bytes == 0)))
        return;

    struct string_view prefix = site_prefix_cache_find(&rows->site_prefixes, observed->site_index);
    if (prefix.start)
        output_buffer_write(&rows->output, prefix);
    else
        write_new_prefix(rows, observed);
    if (observed->input_name != rows->input_name || !rows->input_field.bytes)
        set_input_name(rows, observed->input_name);
    output_buffer_write(&rows->output, buffer_get_view(&rows->input_field));

    bool is_csv = rows->is_csv;
    char *out = encode_number_field(rows->output.end, is_csv, "log_line", event->log_line);
    out = encode_number_field(out, is_csv, "rank", observed->rank);
    out = encode_number_field(out, is_csv, "device", event->device);
    out = encode_number_field(out, is_csv, "thread", event->thread);
    out = encode_number_field(out, is_csv, "queue", event->queue);
    out = encode_number_field(out, is_csv, "count", is_counted ? event->count : 1);
    out = encode_number_field(out, is_csv, "bytes", is_data ? event->bytes : UNKNOWN);
    out = encode_number_field(out, is_csv, "grid", is_launch ? event->grid : UNKNOWN);
    out = encode_number_field(out, is_csv, "block", is_launch ? event->block : UNKNOWN);
    out =
        encode_address_field(out, is_csv, "host_address", is_data ? event->host_address : UNKNOWN);
    out = encode_address_field(out, is_csv, "device_address",
                               is_data ? event->device_address : UNKNOWN);
    out = encode_number_field(out, is_csv, "time_ns", event->time_ns);
    out = encode_number_field(out, is_csv, "device_time_ns",
                              event->time_kind == TIME_DEVICE ? duration_ns : UNKNOWN);
    out = encode_number_field(out, is_csv, "host_time_ns",
                              event->time_kind == TIME_HOST ? duration_ns : UNKNOWN);
    rows->output.end = is_csv ? copy_literal(out, "\n") : copy_literal(out, "}\n");
}

struct event_observer event_rows_get_observer(struct event_rows *rows)
{
    return (struct event_observer){.on_event = write_row, .context = rows};
}

void event_rows_finish(struct event_rows *rows)
{
    output_buffer_flush(&rows->output);
    site_prefix_cache_release(&rows->site_prefixes);
    buffer_release(&rows->input_field);
    free(rows);
}
