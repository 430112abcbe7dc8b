/* Appends operations to an operation log. */
#pragma once

#include "analysis/operation_log_format.h"
#include "analysis/site_table.h"

/* Finds or creates the stream of `thread` in the rank with `label`. If `thread` is UNKNOWN, returns
 * the stream of the rank's first thread. */
struct oplog_stream *oplog_get_stream(struct operation_log *log, size_t input, uint64_t label,
                                      uint64_t thread) __attribute__((returns_nonnull));

/* Sets `rank` to `unlabeled_rank` in the unlabeled streams of `input`, the latest input. */
void oplog_end_input(struct operation_log *log, size_t input, uint64_t unlabeled_rank);

/* Counts an `event` that has a duration. A trace chooses its time axis from these. */
static inline void oplog_record_timed_event(struct operation_log *log, const struct event *event)
{
    log->timed_event_count++;
    log->earliest_timed_ns = min_u64(log->earliest_timed_ns, event->time_ns);
}

/* The general case of oplog_append(). */
void oplog_append_slow(struct operation_log *log, struct oplog_stream *stream,
                       const struct event *event, struct site_entry *site);

/* Appends `event`, which is at `site`, to `stream`. A short entry is written inline, from the site
 * ID and payload that are cached in `site`. */
static inline void oplog_append(struct operation_log *log, struct oplog_stream *stream,
                                const struct event *event, struct site_entry *site)
{
    uint64_t line_delta = event->log_line - stream->log_line;
    if (site->oplog_short_site_id && line_delta >> OPLOG_LINE_DELTA_BITS == 0 &&
        event->count == 1 && get_event_payload(event) == site->oplog_payload &&
        (!log->by_thread || (event->device == stream->device && event->queue == stream->queue)) &&
        stream->length + OPLOG_MAX_ENTRY_WORDS < stream->capacity) {
        stream->words[stream->length++] = site->oplog_short_site_id | (uint32_t)line_delta
                                                                          << OPLOG_SITE_BITS;
        stream->log_line = event->log_line;
    } else {
        oplog_append_slow(log, stream, event, site);
    }
}
