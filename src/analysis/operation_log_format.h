/* The data structures and the encoding of the operation log, which its writer and cursor share.
 *
 * A stream is a sequence of 32-bit words. A 64-bit value takes two words.
 *
 *   short entry    site ID | line delta << OPLOG_SITE_BITS
 *   with payload   the same word | OPLOG_HAS_PAYLOAD, payload
 *   long entry     OPLOG_LONG_ENTRY, site ID, log line, payload
 *   new device     OPLOG_SET_DEVICE, device
 *   new queue      OPLOG_SET_QUEUE, queue
 *   end of chunk   0
 *
 * The line delta is relative to the stream's previous entry. A payload is omitted if it equals that
 * of the site's prototype. Site IDs start at 1, so the words with site ID 0 are free as opcodes. */
#pragma once

#include "analysis/operation_log.h"
#include "offlog/summary.h"
#include "util/hash_map.h"
#include "util/rank_table.h"
#include "util/string_buffer.h"
#include "util/vector.h"

enum {
    OPLOG_SITE_BITS = 16,
    OPLOG_LINE_DELTA_BITS = 15,
    OPLOG_BLOCK_BITS = 16, /* the low bits of a launch's payload; the grid size is above them */
    OPLOG_CHUNK_WORDS = 1024,
    OPLOG_MAX_ENTRY_WORDS = 6, /* a long entry */
};

#define OPLOG_HAS_PAYLOAD (UINT32_C(1) << 31)
#define OPLOG_LONG_ENTRY OPLOG_HAS_PAYLOAD
#define OPLOG_SET_DEVICE (OPLOG_HAS_PAYLOAD | UINT32_C(1) << OPLOG_SITE_BITS)
#define OPLOG_SET_QUEUE (OPLOG_HAS_PAYLOAD | UINT32_C(2) << OPLOG_SITE_BITS)

static_assert(UINT32_C(1) << (OPLOG_SITE_BITS + OPLOG_LINE_DELTA_BITS) == OPLOG_HAS_PAYLOAD,
              "the site ID and the line delta fill the bits below the payload flag");
static_assert(OPLOG_LINE_DELTA_BITS >= 2, "the opcodes fit in the line delta");
static_assert(OPLOG_MAX_ENTRY_WORDS < OPLOG_CHUNK_WORDS, "a chunk holds an entry and its end word");

/* What the entries with one site ID have in common. */
struct oplog_site {
    struct event prototype; /* the first such event, with a `count` of 1 or 0 */
    struct site site;       /* with zero totals */
    bool matches_filter;    /* passes the filters on names and locations */
};

/* The operations of one rank in one input, or in a log by thread, of one of its threads. */
struct oplog_stream {
    uint32_t *words;   /* the entries that are not yet in a chunk */
    size_t length;     /* in words */
    size_t capacity;   /* in words; at most OPLOG_CHUNK_WORDS */
    uint64_t log_line; /* of the latest entry */
    uint64_t thread;
    uint64_t device; /* of the latest entry, in a log by thread */
    uint64_t queue;  /* of the latest entry, in a log by thread */

    uint64_t label; /* the rank label on the lines, or UNKNOWN */
    uint64_t rank;  /* the rank's number in the summary */
    size_t input;
    bool has_step_markers;
    uint64_t confirmed_launches;    /* provisional launches that a later event has confirmed */
    VECTOR(uint64_t) chunk_offsets; /* in bytes, in the spool followed by `buffered_chunks` */
};

/* The streams of one input. */
struct oplog_input {
    struct rank_table streams_by_label; /* the stream of each rank's first thread */
    /* A copy of the step marker lines of the first rank that prints one, with that rank's `label`,
     * or NULL. It is not in operation_log.streams. The ranks that print no marker lines read it, so
     * that they need not each scan that rank's operations. */
    struct oplog_stream *marker_stream;
};

struct operation_log {
    bool by_thread;
    bool has_threads;           /* some rank has more than one stream */
    unsigned unordered_metrics; /* the metrics of operations omitted for lack of a log position */
    uint64_t timed_event_count; /* events with a duration, including omitted ones */
    uint64_t earliest_timed_ns; /* the earliest timestamp of an event with a duration, or UNKNOWN */
    VECTOR(struct oplog_site) sites;       /* indexed by site ID; item 0 is unused */
    VECTOR(struct oplog_stream *) streams; /* in order of creation */
    VECTOR(struct oplog_input) inputs;     /* up to the last input that has a stream */
    struct hash_map other_thread_streams;  /* input, label and thread -> struct oplog_stream * */
    struct spool *spool;                   /* NULL until `buffered_chunks` first fills up */
    uint64_t spooled_bytes;
    struct string_buffer buffered_chunks;
};

/* Returns the value that may differ between the events of a site: the grid and block sizes of a
 * launch (UNKNOWN if they do not fit), the queue of a wait, and otherwise the bytes. */
static inline uint64_t get_event_payload(const struct event *event)
{
    if (event->kind != EVENT_LAUNCH)
        return event->kind == EVENT_WAIT ? event->queue : event->bytes;
    return event->grid >> (64 - OPLOG_BLOCK_BITS) || event->block >> OPLOG_BLOCK_BITS
               ? UNKNOWN
               : event->grid << OPLOG_BLOCK_BITS | event->block;
}
