/* Creates, restarts and finishes decoders, and resolves labels that are not ranks. */
#include "parser/decoder_table.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/resource_limits.h"

/* A running test's number becomes the outer label of its stream. */
enum { MAX_TEST_NUMBER = UINT16_MAX };

static_assert(RUNTIME_NONE < 1 << STREAM_RUNTIME_BITS, "a runtime fits in a packed stream id");
static_assert(RECORD_MEMBER_MAX(outer_label) < 1 << STREAM_OUTER_LABEL_BITS &&
                  MAX_TEST_NUMBER < 1 << STREAM_OUTER_LABEL_BITS,
              "an outer label fits in a packed stream id");
/* Both terms are below half of the range. A decimal digit needs fewer than 4 bits. */
static_assert(4 * MAX_RANK_DIGITS < STREAM_RANK_BITS &&
                  (uint64_t)MAX_JOB_COMPONENTS * MAX_RANKS < UINT64_C(1) << (STREAM_RANK_BITS - 1),
              "a rank label plus the offset of its job component fits in a packed stream id");

void decoder_table_init(struct decoder_table *table, struct event_list *events,
                        struct log_metadata *metadata, struct log_context *log)
{
    *table = (struct decoder_table){.events = events, .metadata = metadata, .log = log};
}

void decoder_table_set_test_running(struct decoder_table *table, uint64_t test_number,
                                    bool is_running)
{
    if (test_number > MAX_TEST_NUMBER)
        return;
    if (!table->running_tests)
        table->running_tests = xcalloc(MAX_TEST_NUMBER + 1, sizeof *table->running_tests);
    table->running_tests[test_number] = is_running;
}

struct stream_id decoder_table_resolve_labels(const struct decoder_table *table,
                                              struct stream_id raw_stream)
{
    const uint64_t label = raw_stream.rank;
    const uint16_t outer_label = raw_stream.outer_label;
    const uint8_t runtime = raw_stream.runtime;

    /* Each component of a Slurm heterogeneous job numbers its ranks from 0. */
    unsigned component = (unsigned)outer_label - FIRST_JOB_COMPONENT;
    if (component < MAX_JOB_COMPONENTS)
        return (struct stream_id){component * (uint64_t)MAX_RANKS + label, 0, runtime};
    /* The outermost label is the line number. */
    if (table->has_line_numbers && outer_label <= MAX_OUTER_LABEL)
        return (struct stream_id){outer_label ? label : UNKNOWN, 0, runtime};
    /* While ctest runs test 7, a single label `7: ` is the test's number. */
    if (table->running_tests && outer_label == 0 && label <= MAX_TEST_NUMBER &&
        table->running_tests[label])
        return (struct stream_id){UNKNOWN, (uint16_t)label, runtime};
    return raw_stream;
}

static struct decoder *create_decoder(struct decoder_table *table, struct stream_id stream)
{
    enforce_limit(MAX_RANKS, table->rank_counts[stream.runtime] += stream.rank != UNKNOWN);
    const struct grammar *grammar = grammars[stream.runtime];
    struct decoder *decoder = xcalloc_aligned(sizeof *decoder + grammar->state_size);
    decoder->stream = stream;
    decoder->consume = grammar->consume;
    decoder->out = (struct emitter){
        .events = table->events,
        .coverage = &table->metadata->coverage[stream.runtime],
        .note_flags = &table->metadata->note_flags,
        .unrecognized_line_count = &table->metadata->unrecognized.count,
        .log = table->log,
    };
    return rank_table_insert(&table->decoders, pack_stream_id(stream), decoder);
}

struct decoder *decoder_table_find_or_create(struct decoder_table *table,
                                             const struct record *record)
{
    struct stream_id stream = decoder_table_get_stream(table, record);
    struct decoder *decoder = decoder_table_find(table, stream);
    if (!decoder)
        decoder = create_decoder(table, stream);
    decoder->has_state = true;
    return decoder;
}

/* Emits the pending events of `decoder`, and frees what its state points to. */
static void finish_decoder(struct decoder *decoder)
{
    const struct grammar *grammar = grammars[decoder->stream.runtime];
    if (grammar->finish)
        grammar->finish(decoder->state, &decoder->out);
}

/* Finishes and resets `decoder`, which may be NULL, and emits `start_event` as its
 * EVENT_PROCESS_START. */
static void restart_decoder(struct decoder *decoder, struct event start_event)
{
    if (!decoder || !decoder->has_state)
        return;
    finish_decoder(decoder);
    memset(decoder->state, 0, grammars[decoder->stream.runtime]->state_size);
    decoder->has_state = decoder->is_confirmed = false;
    start_event.rank = decoder->stream.rank;
    emit_event_as(&decoder->out, &start_event, EVENT_PROCESS_START);
}

void decoder_table_restart(struct decoder_table *table, const struct record *header)
{
    struct stream_id stream = decoder_table_get_stream(table, header);
    if (stream.rank == UNKNOWN) { /* the program may be a launcher, which starts every rank */
        for (size_t i = 0; i < table->decoders.states.count; i++)
            restart_decoder(table->decoders.states.items[i], header->event);
    } else {
        for (stream.runtime = 0; stream.runtime < RUNTIME_COUNT; stream.runtime++)
            restart_decoder(decoder_table_find(table, stream), header->event);
    }
}

void decoder_table_finish(struct decoder_table *table)
{
    for (size_t i = 0; i < table->decoders.states.count; i++) {
        finish_decoder(table->decoders.states.items[i]);
        free(table->decoders.states.items[i]);
    }
    rank_table_release(&table->decoders);
    free(table->running_tests);
}
