/* Decodes the timing table of NVCOMPILER_ACC_TIME. If NVCOMPILER_ACC_NOTIFY is set too, the table
 * repeats the same operations. A row then adds only its times, and its launches in excess of the
 * NOTIFY lines for the same source file. */
#pragma once

#include "grammars/nvhpc/nvhpc.h"
#include "util/hash_map.h"

/* The table counts a transfer once for each chunk of the runtime's staging buffer. */
enum { STAGING_CHUNK_BYTES = 16 << 20 };

/* The NOTIFY lines of one source file. The arrays are indexed by enum event_kind. */
struct notify_counts {
    /* The launches, and chunks of transfers, that no row has repeated yet. */
    uint64_t unmatched_counts[COUNTED_KIND_COUNT];
    /* Whether each count was nonzero at the file's first row in the table `table_number`. */
    bool has_lines[COUNTED_KIND_COUNT];
    uint64_t table_number;
};

/* Starts zeroed. */
struct timing_table {
    struct hash_map notify_counts_by_file;
    const char *cached_file;
    struct notify_counts *cached_counts; /* the value for `cached_file`, or NULL */

    bool is_open;
    uint64_t title_count; /* also the number of the current table */
    /* The last NVHPC_SOURCE_FILE. It may be program output, until a function or region follows. */
    const char *pending_file;
    struct source_location location; /* the file and function of the following rows */
    uint64_t device;
    struct pending_event row; /* pending until its detail lines have been read */
    bool row_has_geometry;
    bool expects_function; /* the title was read, but no file or function after it */

    /* The rows minus their detail lines. A count is negative only if a row is missing. */
    int64_t rows_without_geometry;
    int64_t rows_without_time;
    unsigned missing_metrics; /* the metrics of the missing rows */
};

/* Points `table->cached_counts` to the counts for `file`, an interned name or NULL. */
void timing_table_cache_file(struct timing_table *table, const char *file);

static inline const char *get_event_file(const struct event *event)
{
    return event->location ? event->location->file : NULL;
}

/* Counts `event`, a launch or transfer from a NOTIFY line, so that a row does not add it again. */
static inline void timing_table_count_notify_line(struct timing_table *table,
                                                  const struct event *event)
{
    if (get_event_file(event) != table->cached_file || !table->cached_counts)
        timing_table_cache_file(table, get_event_file(event));
    table->cached_counts->unmatched_counts[event->kind] +=
        event->bytes == UNKNOWN ? 1 : 1 + event->bytes / STAGING_CHUNK_BYTES;
}

/* Decodes a `record` that is a line of the timing table; see enum nvhpc_record_type. */
void timing_table_consume_record(struct timing_table *table, struct record *record,
                                 const struct emitter *out);

/* Emits the pending row, and ends the current table. No line marks the end of a table. */
void timing_table_close(struct timing_table *table, const struct emitter *out);

/* Marks the metrics of missing rows as undercounted, and frees what `table` points to. `table` must
 * be closed. */
void timing_table_finish(struct timing_table *table, const struct emitter *out);
