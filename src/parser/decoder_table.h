/* The decoders of one input, and the lookup from a record to its decoder. There is one decoder for
 * each stream: the lines of one runtime in one rank. */
#pragma once

#include <stdalign.h>

#include "model/log_metadata.h"
#include "pattern/grammar.h"
#include "util/rank_table.h"

struct stream_id {
    uint64_t rank;        /* or UNKNOWN */
    uint16_t outer_label; /* as in struct record; it separates the ranks of concurrent tests */
    uint8_t runtime;      /* enum runtime; RUNTIME_NONE has no decoder */
};

struct decoder {
    struct stream_id stream;
    /* Both are cleared when the stream's process restarts. */
    bool has_state;    /* it has been given a record */
    bool is_confirmed; /* it has been given a record without RECORD_AMBIGUOUS */
    /* A copy of grammar.consume, which saves two loads for each record. */
    void (*consume)(void *state, struct record *record, const struct emitter *out);
    struct emitter out;
    alignas(max_align_t) char state[]; /* grammar.state_size bytes */
};

struct decoder_table {
    struct rank_table decoders;        /* by pack_stream_id() */
    size_t rank_counts[RUNTIME_COUNT]; /* of the decoders with a known rank, for MAX_RANKS */

    /* A label `N: ` is not a rank if it is a line number, or the number of a running test. */
    bool has_line_numbers;
    bool *running_tests; /* indexed by ctest's number; NULL until ctest has printed a line */

    /* The destinations of each decoder's emitter. */
    struct event_list *events;
    struct log_metadata *metadata;
    struct log_context *log;
};

/* The decoders write to `events`, `metadata` and `log`, which must outlive `table`. */
void decoder_table_init(struct decoder_table *table, struct event_list *events,
                        struct log_metadata *metadata, struct log_context *log);

/* Has each decoder emit its pending events, in order of creation, and frees the table. */
void decoder_table_finish(struct decoder_table *table);

/* Records that the ctest test `test_number` has started or ended. */
void decoder_table_set_test_running(struct decoder_table *table, uint64_t test_number,
                                    bool is_running);

/* Returns the decoder for the stream of `record`, which is a runtime's, and creates it if
 * needed. */
struct decoder *decoder_table_find_or_create(struct decoder_table *table,
                                             const struct record *record);

/* For the `header` of an appended run: finishes and resets the decoders of its rank, and emits
 * EVENT_PROCESS_START for each. */
void decoder_table_restart(struct decoder_table *table, const struct record *header);

/* The slow path of decoder_table_get_stream(), for labels that may not be ranks. */
struct stream_id decoder_table_resolve_labels(const struct decoder_table *table,
                                              struct stream_id raw_stream);

/* Returns the stream that `record` belongs to. */
static inline struct stream_id decoder_table_get_stream(const struct decoder_table *table,
                                                        const struct record *record)
{
    struct stream_id stream = {record->event.rank, record->outer_label, record->event.runtime};
    if (UNLIKELY(stream.outer_label >= FIRST_JOB_COMPONENT || table->has_line_numbers ||
                 table->running_tests))
        return decoder_table_resolve_labels(table, stream);
    return stream;
}

/* The widths of the fields of a packed stream id. UNKNOWN is truncated to a rank of all ones. */
enum {
    STREAM_RUNTIME_BITS = 8,
    STREAM_OUTER_LABEL_BITS = 16,
    STREAM_RANK_BITS = 64 - STREAM_OUTER_LABEL_BITS - STREAM_RUNTIME_BITS,
};

/* Returns `stream` as a table key. The rank is in the low bits, which select the first slot. */
static inline uint64_t pack_stream_id(struct stream_id stream)
{
    uint64_t high_bits = (uint64_t)stream.runtime << STREAM_OUTER_LABEL_BITS | stream.outer_label;
    return high_bits << STREAM_RANK_BITS | (stream.rank & ((UINT64_C(1) << STREAM_RANK_BITS) - 1));
}

/* Returns the decoder of `stream`, or NULL if it has none. */
static inline struct decoder *decoder_table_find(const struct decoder_table *table,
                                                 struct stream_id stream)
{
    return rank_table_find(&table->decoders, pack_stream_id(stream));
}
