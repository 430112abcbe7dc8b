/* Reads the streams of an operation log. */
#pragma once

#include "analysis/operation_log_format.h"

/* One decoded operation or step marker line. */
struct oplog_entry {
    uint32_t site;            /* the site ID: an index into the log's `sites` */
    bool has_default_payload; /* the site's prototype has the payload, and `payload` is not set */
    uint64_t payload;         /* see get_event_payload() */
    uint64_t log_line;
};

/* A position in one stream. It points into itself, so it must not be copied. */
struct oplog_cursor {
    const uint32_t *word; /* the next word, in `chunk` */
    uint64_t log_line;    /* of the latest entry */
    uint64_t device;      /* of the latest entry; UNKNOWN unless the log is by thread */
    uint64_t queue;       /* of the latest entry; UNKNOWN unless the log is by thread */
    const struct operation_log *log;
    const struct oplog_stream *stream;
    size_t next_chunk_index;
    uint32_t chunk[OPLOG_CHUNK_WORDS];
};

/* Returns the stream of the first thread of the rank with `label`, or NULL if it has no entries. */
const struct oplog_stream *oplog_find_stream(const struct operation_log *log, size_t input,
                                             uint64_t label);

/* Returns oplog_input.marker_stream of `input`, or NULL if it has no step marker line. */
const struct oplog_stream *oplog_find_marker_stream(const struct operation_log *log, size_t input);

/* Returns the number of words in all streams, which approximates the number of entries. */
uint64_t oplog_count_words(const struct operation_log *log);

/* Positions `cursor` before the first entry of `stream`. A NULL `stream` has no entries. */
void oplog_cursor_init(struct oplog_cursor *cursor, const struct operation_log *log,
                       const struct oplog_stream *stream);

/* Copies the stream's next chunk into `cursor`. Returns false at the end of the stream. */
bool oplog_cursor_load_chunk(struct oplog_cursor *cursor);

/* Consumes two words, and returns their 64-bit value. */
static inline uint64_t oplog_cursor_read_u64(struct oplog_cursor *cursor)
{
    uint64_t value;
    memcpy(&value, cursor->word, sizeof value);
    cursor->word += 2;
    return value;
}

/* Decodes the next entry into `entry`. Returns false at the end of the stream. */
static inline bool oplog_cursor_next(struct oplog_cursor *cursor, struct oplog_entry *entry)
{
    uint32_t word;
    for (;;) {
        if (*cursor->word == 0 && !oplog_cursor_load_chunk(cursor))
            return false;
        word = *cursor->word++;
        if (!(word & OPLOG_HAS_PAYLOAD) || (word != OPLOG_SET_DEVICE && word != OPLOG_SET_QUEUE))
            break;
        *(word == OPLOG_SET_DEVICE ? &cursor->device : &cursor->queue) =
            oplog_cursor_read_u64(cursor);
    }
    entry->site = word & ((1U << OPLOG_SITE_BITS) - 1);
    cursor->log_line += (word & ~OPLOG_HAS_PAYLOAD) >> OPLOG_SITE_BITS;
    if (word == OPLOG_LONG_ENTRY) {
        entry->site = *cursor->word++;
        cursor->log_line = oplog_cursor_read_u64(cursor);
    }
    entry->has_default_payload = !(word & OPLOG_HAS_PAYLOAD);
    if (!entry->has_default_payload)
        entry->payload = oplog_cursor_read_u64(cursor);
    entry->log_line = cursor->log_line;
    return true;
}

/* Rebuilds the event of `entry`, which is in `stream`. Only its rank, log line and payload are its
 * own: the other members, such as addresses and times, are those of the site's prototype. */
struct event oplog_make_event(const struct operation_log *log, const struct oplog_stream *stream,
                              const struct oplog_entry *entry);
