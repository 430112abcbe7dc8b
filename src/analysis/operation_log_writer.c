/* Stream creation and encoding for the operation log. */
#include "analysis/operation_log_writer.h"

#include <stdlib.h>

#include "io/spool.h"
#include "util/alloc.h"
#include "util/resource_limits.h"

enum { INITIAL_STREAM_WORDS = 32, MAX_BUFFERED_BYTES = 2 * 1024 * 1024 };

static_assert(OPLOG_CHUNK_WORDS % INITIAL_STREAM_WORDS == 0 &&
                  (OPLOG_CHUNK_WORDS & (OPLOG_CHUNK_WORDS - 1)) == 0,
              "doubling the capacity of a stream reaches the chunk size exactly");
static_assert(2 * (uint64_t)MAX_SITES < UINT32_MAX, "both IDs of every site fit in one word");

static struct oplog_stream *create_stream(size_t input, uint64_t label, uint64_t thread)
{
    struct oplog_stream *stream = xcalloc(1, sizeof *stream);
    *stream = (struct oplog_stream){.thread = thread,
                                    .device = UNKNOWN,
                                    .queue = UNKNOWN,
                                    .label = label,
                                    .rank = label,
                                    .input = input};
    return stream;
}

/* Creates a stream, and appends it to `log->streams`. */
static struct oplog_stream *add_stream(struct operation_log *log, size_t input, uint64_t label,
                                       uint64_t thread)
{
    struct oplog_stream *stream = create_stream(input, label, thread);
    *VECTOR_APPEND(&log->streams) = stream;
    return stream;
}

struct oplog_stream *oplog_get_stream(struct operation_log *log, size_t input, uint64_t label,
                                      uint64_t thread)
{
    while (log->inputs.count <= input)
        *VECTOR_APPEND(&log->inputs) = (struct oplog_input){0};
    struct rank_table *streams_by_label = &log->inputs.items[input].streams_by_label;
    struct oplog_stream *first_stream = rank_table_find(streams_by_label, label);
    if (!first_stream)
        return rank_table_insert(streams_by_label, label, add_stream(log, input, label, thread));
    if (first_stream->thread == UNKNOWN)
        first_stream->thread = thread;
    if (first_stream->thread == thread || thread == UNKNOWN)
        return first_stream;

    log->has_threads = true;
    struct oplog_stream **stream = hash_map_find_or_insert(
        &log->other_thread_streams, (struct hash_key){{input, label, thread}});
    if (!*stream)
        *stream = add_stream(log, input, label, thread);
    return *stream;
}

void oplog_end_input(struct operation_log *log, size_t input, uint64_t unlabeled_rank)
{
    for (size_t i = log->streams.count; i-- > 0 && log->streams.items[i]->input == input;) {
        if (log->streams.items[i]->label == UNKNOWN)
            log->streams.items[i]->rank = unlabeled_rank;
    }
}

/* Moves the words of `stream` into a zero-padded chunk in the log's buffer. A full buffer is first
 * written to the spool. */
static void flush_chunk(struct operation_log *log, struct oplog_stream *stream)
{
    struct string_buffer *buffer = &log->buffered_chunks;
    if (buffer->length >= MAX_BUFFERED_BYTES) {
        if (!log->spool)
            log->spool = spool_new();
        spool_write(log->spool, buffer->bytes, buffer->length);
        log->spooled_bytes += buffer->length;
        buffer->length = 0;
    }
    uint32_t *words = stream->words;
    memset(words + stream->length, 0, (OPLOG_CHUNK_WORDS - stream->length) * sizeof *words);
    *VECTOR_APPEND(&stream->chunk_offsets) = log->spooled_bytes + buffer->length;
    buffer_append(buffer, (struct string_view){(char *)words, (char *)(words + OPLOG_CHUNK_WORDS)});
    stream->length = 0;
}

/* Ensures that `stream` has capacity for the longest entry and the word that ends a chunk. */
static void reserve_entry(struct operation_log *log, struct oplog_stream *stream)
{
    if (stream->length + OPLOG_MAX_ENTRY_WORDS < stream->capacity)
        return;
    if (stream->capacity == OPLOG_CHUNK_WORDS) {
        flush_chunk(log, stream);
        return;
    }
    stream->capacity = stream->capacity ? 2 * stream->capacity : INITIAL_STREAM_WORDS;
    stream->words =
        check_allocation(reallocarray(stream->words, stream->capacity, sizeof(uint32_t)));
}

/* Returns the site ID for `event`, and assigns one on first use. A site has one ID for events that
 * count an operation, and another for those that only add bytes. */
static uint32_t get_site_id(struct operation_log *log, const struct event *event,
                            struct site_entry *site)
{
    bool is_counted = event->count == 1;
    uint32_t *site_id = &site->oplog_site_ids[is_counted];
    if (*site_id)
        return *site_id;
    *site_id = (uint32_t)log->sites.count;
    struct oplog_site *new_site = VECTOR_APPEND(&log->sites);
    *new_site = (struct oplog_site){*event, make_site(event), site->filter_result == FILTER_MATCH};
    new_site->prototype.count = is_counted;
    /* A step marker must not take the inline path, which skips record_step_marker(). */
    if (is_counted && *site_id >> OPLOG_SITE_BITS == 0 && event->kind != EVENT_STEP_MARKER) {
        site->oplog_short_site_id = *site_id;
        site->oplog_payload = get_event_payload(event);
    }
    return *site_id;
}

static void append_u64(struct oplog_stream *stream, uint64_t value)
{
    memcpy(stream->words + stream->length, &value, sizeof value);
    stream->length += 2;
}

/* Appends `opcode` and `value`, unless `*current`, the stream's device or queue, equals `value`. */
static void append_state_change(struct operation_log *log, struct oplog_stream *stream,
                                uint32_t opcode, uint64_t *current, uint64_t value)
{
    if (*current == value)
        return;
    *current = value;
    reserve_entry(log, stream);
    stream->words[stream->length++] = opcode;
    append_u64(stream, value);
}

/* Encodes `event`, which is at `site`, as a short or a long entry of `stream`. */
static inline void append_entry(struct operation_log *log, struct oplog_stream *stream,
                                const struct event *event, struct site_entry *site)
{
    reserve_entry(log, stream);
    uint32_t site_id = get_site_id(log, event, site);
    uint64_t payload = get_event_payload(event);
    uint64_t line_delta = event->log_line - stream->log_line;
    stream->log_line = event->log_line;
    if (site_id >> OPLOG_SITE_BITS || line_delta >> OPLOG_LINE_DELTA_BITS) {
        stream->words[stream->length++] = OPLOG_LONG_ENTRY;
        stream->words[stream->length++] = site_id;
        append_u64(stream, event->log_line);
        append_u64(stream, payload);
        return;
    }
    bool has_payload = payload != get_event_payload(&log->sites.items[site_id].prototype);
    stream->words[stream->length++] =
        site_id | (uint32_t)line_delta << OPLOG_SITE_BITS | (has_payload ? OPLOG_HAS_PAYLOAD : 0);
    if (has_payload)
        append_u64(stream, payload);
}

/* Records that the rank of `stream` prints step markers. If it is the first such rank of its input,
 * also appends `marker` to that input's marker stream. */
static void record_step_marker(struct operation_log *log, struct oplog_stream *stream,
                               const struct event *marker, struct site_entry *site)
{
    struct oplog_input *input = &log->inputs.items[stream->input];
    stream->has_step_markers = true;
    if (!input->marker_stream)
        input->marker_stream = create_stream(stream->input, stream->label, UNKNOWN);
    if (input->marker_stream->label == stream->label)
        append_entry(log, input->marker_stream, marker, site);
}

void oplog_append_slow(struct operation_log *log, struct oplog_stream *stream,
                       const struct event *event, struct site_entry *site)
{
    if (event->kind == EVENT_STEP_MARKER)
        record_step_marker(log, stream, event, site);
    if (log->by_thread) {
        append_state_change(log, stream, OPLOG_SET_DEVICE, &stream->device, event->device);
        append_state_change(log, stream, OPLOG_SET_QUEUE, &stream->queue, event->queue);
    }
    append_entry(log, stream, event, site);
}
