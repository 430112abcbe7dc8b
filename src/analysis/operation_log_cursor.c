/* Stream lookup and decoding for the operation log. */
#include "analysis/operation_log_cursor.h"

#include "io/spool.h"

const struct oplog_stream *oplog_find_stream(const struct operation_log *log, size_t input,
                                             uint64_t label)
{
    return input < log->inputs.count
               ? rank_table_find(&log->inputs.items[input].streams_by_label, label)
               : NULL;
}

const struct oplog_stream *oplog_find_marker_stream(const struct operation_log *log, size_t input)
{
    return input < log->inputs.count ? log->inputs.items[input].marker_stream : NULL;
}

uint64_t oplog_count_words(const struct operation_log *log)
{
    uint64_t word_count = 0;
    for (size_t i = 0; i < log->streams.count; i++) {
        const struct oplog_stream *stream = log->streams.items[i];
        word_count += stream->length + OPLOG_CHUNK_WORDS * stream->chunk_offsets.count;
    }
    return word_count;
}

void oplog_cursor_init(struct oplog_cursor *cursor, const struct operation_log *log,
                       const struct oplog_stream *stream)
{
    cursor->log = log;
    cursor->stream = stream;
    cursor->next_chunk_index = cursor->log_line = 0;
    cursor->device = cursor->queue = UNKNOWN;
    cursor->chunk[0] = 0;
    cursor->word = cursor->chunk;
}

bool oplog_cursor_load_chunk(struct oplog_cursor *cursor)
{
    const struct operation_log *log = cursor->log;
    const struct oplog_stream *stream = cursor->stream;
    if (!stream || cursor->next_chunk_index > stream->chunk_offsets.count)
        return false;
    if (cursor->next_chunk_index == stream->chunk_offsets.count) {
        if (stream->length > 0)
            memcpy(cursor->chunk, stream->words, stream->length * sizeof(uint32_t));
        cursor->chunk[stream->length] = 0;
    } else {
        uint64_t offset = stream->chunk_offsets.items[cursor->next_chunk_index];
        if (offset >= log->spooled_bytes)
            memcpy(cursor->chunk, log->buffered_chunks.bytes + (offset - log->spooled_bytes),
                   sizeof cursor->chunk);
        else if (oplog_is_complete(log))
            spool_read(log->spool, offset, cursor->chunk, sizeof cursor->chunk);
        else
            return false;
    }
    cursor->next_chunk_index++;
    cursor->word = cursor->chunk;
    return *cursor->word != 0;
}

struct event oplog_make_event(const struct operation_log *log, const struct oplog_stream *stream,
                              const struct oplog_entry *entry)
{
    struct event event = log->sites.items[entry->site].prototype;
    event.rank = stream->label;
    event.log_line = entry->log_line;
    if (entry->has_default_payload)
        return event;
    if (event.kind == EVENT_WAIT) {
        event.queue = entry->payload;
    } else if (event.kind != EVENT_LAUNCH) {
        event.bytes = entry->payload;
    } else if (entry->payload == UNKNOWN) {
        event.grid = event.block = UNKNOWN;
    } else {
        event.grid = entry->payload >> OPLOG_BLOCK_BITS;
        event.block = entry->payload & ((1U << OPLOG_BLOCK_BITS) - 1);
    }
    return event;
}
