/* Creation and destruction of an operation log. */
#include "analysis/operation_log_format.h"

#include <stdlib.h>

#include "io/spool.h"
#include "util/alloc.h"

struct operation_log *oplog_new(bool by_thread)
{
    struct operation_log *log = xcalloc(1, sizeof *log);
    log->by_thread = by_thread;
    log->earliest_timed_ns = UNKNOWN;
    *VECTOR_APPEND(&log->sites) = (struct oplog_site){0};
    hash_map_init(&log->other_thread_streams, sizeof(struct oplog_stream *));
    return log;
}

/* `stream` may be NULL. */
static void free_stream(struct oplog_stream *stream)
{
    if (!stream)
        return;
    free(stream->words);
    VECTOR_RELEASE(&stream->chunk_offsets);
    free(stream);
}

void oplog_free(struct operation_log *log)
{
    if (!log)
        return;
    for (size_t i = 0; i < log->streams.count; i++)
        free_stream(log->streams.items[i]);
    for (size_t i = 0; i < log->inputs.count; i++) {
        rank_table_release(&log->inputs.items[i].streams_by_label);
        free_stream(log->inputs.items[i].marker_stream);
    }
    VECTOR_RELEASE(&log->streams);
    VECTOR_RELEASE(&log->inputs);
    VECTOR_RELEASE(&log->sites);
    hash_map_release(&log->other_thread_streams);
    spool_free(log->spool);
    buffer_release(&log->buffered_chunks);
    free(log);
}

bool oplog_is_complete(const struct operation_log *log)
{
    return !log->spool || spool_get_path(log->spool);
}
