/* The worker threads. Each block passes through three stages: scanning, in parallel, then
 * sequencing and delivery to the sink, each in log order.
 *
 * A worker prefers to run all stages of its own block, so that the block stays in one core's cache.
 * While that block must wait for earlier ones, the worker scans another. When it has no free slot,
 * it runs the stages of other workers' blocks instead of sleeping. */
#include "parser/reader.h"

#include <pthread.h>
#include <stdlib.h>

#include "io/relay.h"
#include "parser/block_sequencer.h"
#include "parser/cache/template_cache.h"
#include "parser/prefix_stripper.h"
#include "util/alloc.h"

enum {
    BLOCKS_PER_WORKER = 2,
    /* The kernel copies several times faster if buffer address and file offset are congruent modulo
     * this. */
    BLOCK_ALIGNMENT = 4096,
    /* Each thread parses each distinct line again for its own cache, and needs this much input to
     * amortize that. */
    MIN_BYTES_PER_THREAD = 4 * 1024 * 1024,
};

struct block_slot {
    struct input_block block;
    char *buffer; /* for `block.bytes`, unless those are in a relay */
    struct worker *owner;
    struct block_slot *next_free;
};

struct worker {
    struct reader *reader;
    pthread_t thread;
    struct template_cache *cache;
    struct prefix_stripper *prefix_stripper; /* NULL without --prefix */
    struct block_slot slots[BLOCKS_PER_WORKER];
    struct block_slot *free_slots; /* a stack, since the last one used is still in the CPU cache */
};

/* A stage that processes one block at a time, in log order. */
struct ordered_stage {
    struct block_slot **queue; /* the waiting blocks, by sequence number modulo get_slot_count() */
    uint64_t next_sequence;
};

struct reader {
    struct reader_options options;
    struct worker *workers;
    struct source *source;
    struct block_sequencer sequencer; /* used only by the worker that runs the sequencing stage */
    struct event_sink sink;           /* used only by the worker that runs the delivery stage */
    uint64_t sequenced_offset;        /* the file offset after the last block sequenced */

    pthread_mutex_t lock; /* protects the members below, and worker.free_slots */
    pthread_cond_t state_changed;
    struct ordered_stage sequencing;
    struct ordered_stage delivery;
    size_t started_worker_count; /* for the current input */
    uint64_t full_block_bytes;   /* of all inputs; a slow writer fills no block, so adds none */
    bool is_reading;             /* a worker is reading from a sequential source */
    bool has_read_last_block;
    bool has_delivered_last_block;
};

static size_t get_slot_count(const struct reader *reader)
{
    return reader->options.max_thread_count * BLOCKS_PER_WORKER;
}

static struct block_slot **get_queue_entry(const struct reader *reader, struct ordered_stage stage,
                                           uint64_t sequence)
{
    return &stage.queue[sequence % get_slot_count(reader)];
}

struct reader *reader_new(struct reader_options options)
{
    struct reader *reader = xcalloc(1, sizeof *reader);
    reader->options = options;
    reader->workers = xcalloc(options.max_thread_count, sizeof *reader->workers);
    for (size_t i = 0; i < options.max_thread_count; i++)
        reader->workers[i].reader = reader;
    reader->sequencing.queue = xcalloc(get_slot_count(reader), sizeof(struct block_slot *));
    reader->delivery.queue = xcalloc(get_slot_count(reader), sizeof(struct block_slot *));
    pthread_mutex_init(&reader->lock, NULL);
    pthread_cond_init(&reader->state_changed, NULL);
    return reader;
}

void reader_free(struct reader *reader)
{
    for (size_t i = 0; i < reader->options.max_thread_count; i++) {
        struct worker *worker = &reader->workers[i];
        template_cache_free(worker->cache);
        prefix_stripper_free(worker->prefix_stripper);
        for (size_t j = 0; j < BLOCKS_PER_WORKER; j++) {
            free(worker->slots[j].buffer);
            VECTOR_RELEASE(&worker->slots[j].block.records);
            VECTOR_RELEASE(&worker->slots[j].block.events);
        }
    }
    pthread_mutex_destroy(&reader->lock);
    pthread_cond_destroy(&reader->state_changed);
    free(reader->sequencing.queue);
    free(reader->delivery.queue);
    free(reader->workers);
    free(reader);
}

static void read_block(struct source *source, struct block_slot *slot)
{
    struct input_block *block = &slot->block;
    if (source_get_relay(source)) {
        block->source = source_read_relay(source, &block->bytes);
        return;
    }
    if (!slot->buffer)
        slot->buffer =
            check_allocation(aligned_alloc(BLOCK_ALIGNMENT, SOURCE_BLOCK_SIZE + BLOCK_ALIGNMENT));
    block->bytes = slot->buffer;
    block->source = source_read(source, block->bytes);
    memset(block->bytes + block->source.length, 0, SCAN_STRIDE);
}

/* Sets the `lines`, `line_count` and `records` of `block`. */
static void scan_block(struct worker *worker, struct input_block *block)
{
    block->records.count = 0;
    block->lines = (struct string_view){0};
    const char *first_newline = memchr(block->bytes, '\n', block->source.length);
    if (first_newline) {
        const char *last_newline = memrchr(block->bytes, '\n', block->source.length);
        block->lines = (struct string_view){first_newline + 1, last_newline + 1};
        block->line_count =
            worker->prefix_stripper
                ? prefix_stripper_scan(worker->prefix_stripper, worker->cache, block->bytes,
                                       block->lines, &block->records)
                : template_cache_scan(worker->cache, block->bytes, block->lines, &block->records);
    }
}

static void *run_worker(void *argument);

/* Counts a full block, and starts another worker if there is enough input for it. If the thread
 * cannot be created, the existing workers do its share. */
static void add_worker_if_needed(struct reader *reader)
{
    reader->full_block_bytes += SOURCE_BLOCK_SIZE;
    uint64_t expected_bytes = reader->full_block_bytes + source_get_known_size(reader->source);
    if (reader->started_worker_count == reader->options.max_thread_count ||
        reader->has_read_last_block ||
        expected_bytes < reader->started_worker_count * MIN_BYTES_PER_THREAD)
        return;
    struct worker *worker = &reader->workers[reader->started_worker_count];
    reader->started_worker_count += pthread_create(&worker->thread, NULL, run_worker, worker) == 0;
}

/* Reads and scans a block, and queues it for sequencing. Releases `reader->lock` meanwhile. */
static void scan_next_block(struct worker *worker)
{
    struct reader *reader = worker->reader;
    struct block_slot *slot = worker->free_slots;
    worker->free_slots = slot->next_free;
    reader->is_reading = source_is_sequential(reader->source);
    pthread_mutex_unlock(&reader->lock);
    read_block(reader->source, slot);
    pthread_mutex_lock(&reader->lock);
    reader->has_read_last_block |= slot->block.source.is_last;
    if (slot->block.source.length == SOURCE_BLOCK_SIZE)
        add_worker_if_needed(reader);
    if (reader->is_reading)
        pthread_cond_broadcast(&reader->state_changed);
    reader->is_reading = false;

    pthread_mutex_unlock(&reader->lock);
    scan_block(worker, &slot->block);
    pthread_mutex_lock(&reader->lock);
    *get_queue_entry(reader, reader->sequencing, slot->block.source.sequence) = slot;
}

/* Sequences the block in `slot`, and queues it for delivery. Releases `reader->lock` meanwhile. */
static void sequence_block(struct worker *worker, struct block_slot *slot)
{
    struct reader *reader = worker->reader;
    *get_queue_entry(reader, reader->sequencing, reader->sequencing.next_sequence) = NULL;
    pthread_mutex_unlock(&reader->lock);
    reader->sequenced_offset = slot->block.source.file_offset;
    sequencer_add_block(&reader->sequencer, &slot->block, worker->cache);
    pthread_mutex_lock(&reader->lock);
    *get_queue_entry(reader, reader->delivery, reader->sequencing.next_sequence) = slot;
    /* Stop at the last block: another worker may have queued one from past the end. */
    reader->sequencing.next_sequence += !slot->block.source.is_last;
    pthread_cond_broadcast(&reader->state_changed);
}

/* Passes the events in `slot` to the sink, and frees the slot. Releases `reader->lock`
 * meanwhile. */
static void deliver_block(struct reader *reader, struct block_slot *slot)
{
    *get_queue_entry(reader, reader->delivery, reader->delivery.next_sequence) = NULL;
    pthread_mutex_unlock(&reader->lock);
    reader->sink.consume(reader->sink.context, slot->block.events.items, slot->block.events.count);
    if (reader->options.on_progress)
        reader->options.on_progress(reader->options.progress_context,
                                    slot->block.source.file_offset);
    pthread_mutex_lock(&reader->lock);
    reader->delivery.next_sequence++;
    reader->has_delivered_last_block = slot->block.source.is_last;
    slot->next_free = slot->owner->free_slots;
    slot->owner->free_slots = slot;
    pthread_cond_broadcast(&reader->state_changed);
}

static void reset_free_slots(struct worker *worker)
{
    worker->free_slots = NULL;
    for (struct block_slot *slot = worker->slots + BLOCKS_PER_WORKER; slot-- > worker->slots;) {
        slot->owner = worker;
        slot->next_free = worker->free_slots;
        worker->free_slots = slot;
    }
}

/* Runs stages for the struct worker `argument` until the last block has been delivered. */
static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    struct reader *reader = worker->reader;
    if (!worker->cache) {
        worker->cache = template_cache_new(reader->options.scanner, TEMPLATE_CACHE_BYTES);
        worker->prefix_stripper = prefix_stripper_new(reader->options.prefix);
    }
    template_cache_set_flags(
        worker->cache, (reader->options.step_marker ? SCAN_EMIT_PROGRAM_OUTPUT : 0) |
                           (reader->options.emit_data_references ? SCAN_EMIT_DATA_REFERENCES : 0) |
                           (reader->options.skip_timestamps ? 0 : SCAN_PARSE_TIMESTAMPS) |
                           (worker->prefix_stripper ? SCAN_EMIT_EVERY_LINE : 0));
    reset_free_slots(worker);

    pthread_mutex_lock(&reader->lock);
    while (!reader->has_delivered_last_block) {
        struct block_slot *to_deliver =
            *get_queue_entry(reader, reader->delivery, reader->delivery.next_sequence);
        struct block_slot *to_sequence =
            *get_queue_entry(reader, reader->sequencing, reader->sequencing.next_sequence);
        bool can_scan = worker->free_slots && !reader->has_read_last_block && !reader->is_reading;
        if (to_deliver && (to_deliver->owner == worker || !can_scan))
            deliver_block(reader, to_deliver);
        else if (to_sequence && (to_sequence->owner == worker || !can_scan))
            sequence_block(worker, to_sequence);
        else if (can_scan)
            scan_next_block(worker);
        else
            pthread_cond_wait(&reader->state_changed, &reader->lock);
    }
    pthread_mutex_unlock(&reader->lock);
    return NULL;
}

static void add_line_to_checkpoint(void *relay, struct string_view line)
{
    relay_hold_line(relay, line);
}

/* The echo's `on_flush` callback: tells the relay which text has been parsed but not yet echoed. */
static void commit_checkpoint(void *context)
{
    const struct reader *reader = context;
    const struct block_sequencer *sequencer = &reader->sequencer;
    struct relay *relay = source_get_relay(reader->source);
    if (sequencer->echo.is_enabled)
        reassembler_visit_buffered_lines(&sequencer->reassembler, add_line_to_checkpoint, relay);
    relay_commit(relay, reader->sequenced_offset,
                 sequencer->open_line.length - sequencer->echoed_length,
                 sequencer->dispatcher.events.count);
}

struct log_metadata reader_read(struct reader *reader, struct source *source,
                                struct event_sink sink, bool is_echo_enabled)
{
    reader->source = source;
    reader->sink = sink;
    reader->sequencing.next_sequence = reader->delivery.next_sequence = 0;
    reader->has_read_last_block = reader->has_delivered_last_block = false;
    memset(reader->sequencing.queue, 0, get_slot_count(reader) * sizeof(struct block_slot *));
    sequencer_init(&reader->sequencer, &reader->options, is_echo_enabled);
    struct relay *relay = source_get_relay(source);
    reader->sequencer.echo.on_flush = relay ? commit_checkpoint : NULL;
    reader->sequencer.echo.on_flush_context = reader;

    reader->started_worker_count = 1;
    run_worker(&reader->workers[0]);
    for (size_t i = 1; i < reader->started_worker_count; i++)
        pthread_join(reader->workers[i].thread, NULL);

    reader->sequencer.echo.on_flush = NULL;
    struct log_metadata metadata = sequencer_finish(&reader->sequencer, sink);
    if (relay)
        relay_commit(relay, reader->sequenced_offset, 0, 0);
    return metadata;
}

bool is_profile_start(struct string_view head)
{
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        const char *prefix = grammars[runtime]->streamed_line_prefix;
        if (prefix && view_starts_with(head, prefix))
            return true;
    }
    return false;
}
