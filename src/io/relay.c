/* The shared ring buffer, and the socket on which its two processes notify each other. */
#include "io/relay.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "offlog/error.h"
#include "util/alloc.h"
#include "util/checked_math.h"

enum {
    RING_CAPACITY = 4 * 1024 * 1024,
    /* Leaves space for two blocks, so that the consumer cannot block the producer forever. */
    MAX_UNECHOED_BYTES = RING_CAPACITY - 2 * SOURCE_BLOCK_SIZE,
    MAX_HELD_BYTES = 1024 * 1024,
};

struct relay_checkpoint {
    _Atomic uint64_t offset;
    size_t held_length;
    char held_lines[MAX_HELD_BYTES];
};

struct shared_memory {
    /* First, to be page-aligned. A block that extends past RING_CAPACITY is copied to the start. */
    char ring[RING_CAPACITY + SOURCE_BLOCK_SIZE];
    struct relay_metadata metadata;
    _Atomic uint64_t write_offset;
    _Atomic uint64_t parsed_offset;
    _Atomic uint64_t release_offset; /* bytes before it may be overwritten */
    _Atomic uint64_t event_count;
    atomic_bool is_idle;
    atomic_bool is_closed;
    atomic_bool is_save_canceled;
    /* Double-buffered, as the consumer may be killed while it writes one. */
    atomic_uint checkpoint_index;
    struct relay_checkpoint checkpoints[2];
};

struct relay {
    struct shared_memory *shared;
    int socket; /* to the peer: a byte signals a state change, and end of file its exit */
    uint64_t read_offset;
    bool has_started;
};

static struct relay_checkpoint *get_checkpoint(const struct relay *relay)
{
    return &relay->shared->checkpoints[relay->shared->checkpoint_index];
}

static struct relay_checkpoint *get_next_checkpoint(const struct relay *relay)
{
    return &relay->shared->checkpoints[!relay->shared->checkpoint_index];
}

/* Returns up to `max_length` contiguous published bytes from `offset`. */
static struct string_view get_bytes(const struct relay *relay, uint64_t offset, size_t max_length)
{
    size_t index = offset % RING_CAPACITY;
    size_t length =
        min_u64(relay->shared->write_offset - offset, min_u64(RING_CAPACITY - index, max_length));
    return (struct string_view){relay->shared->ring + index, relay->shared->ring + index + length};
}

/* Returns false if the peer has exited. */
static bool notify_peer(const struct relay *relay)
{
    return send(relay->socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL) == 1 || errno == EAGAIN;
}

/* Returns false if the peer has exited. */
static bool wait_for_peer(const struct relay *relay)
{
    char notifications[512];
    return TEMP_FAILURE_RETRY(read(relay->socket, notifications, sizeof notifications)) > 0;
}

struct relay *relay_new(void)
{
    struct relay *relay = xcalloc(1, sizeof *relay);
    relay->socket = -1;
    relay->shared = mmap(NULL, sizeof *relay->shared, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (relay->shared != MAP_FAILED)
        return relay;
    free(relay);
    return NULL;
}

struct relay_metadata *relay_get_metadata(struct relay *relay)
{
    return &relay->shared->metadata;
}

pid_t relay_fork_consumer(struct relay *relay)
{
    int sockets[2];
    if (relay->socket >= 0)
        close(relay->socket);
    relay->socket = -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return -1;
    relay->shared->parsed_offset = relay->read_offset = get_checkpoint(relay)->offset;
    get_next_checkpoint(relay)->held_length = 0;
    pid_t pid = fork();
    relay->socket = sockets[pid == 0];
    close(sockets[pid != 0]);
    return pid;
}

bool relay_wait_for_start(struct relay *relay)
{
    wait_for_peer(relay);
    return !relay->shared->is_save_canceled;
}

char *relay_reserve(struct relay *relay)
{
    struct shared_memory *shared = relay->shared;
    /* One byte before the checkpoint is kept, for relay_is_at_line_start(). */
    while (shared->write_offset - shared->release_offset >= RING_CAPACITY - SOURCE_BLOCK_SIZE) {
        if (!wait_for_peer(relay))
            return NULL;
    }
    return shared->ring + shared->write_offset % RING_CAPACITY;
}

bool relay_publish(struct relay *relay, struct source_block block)
{
    struct shared_memory *shared = relay->shared;
    size_t end_index = shared->write_offset % RING_CAPACITY + block.length;
    if (end_index > RING_CAPACITY)
        memcpy(shared->ring, shared->ring + RING_CAPACITY, end_index - RING_CAPACITY);
    shared->is_idle = block.is_idle;
    shared->write_offset += block.length;
    return notify_peer(relay);
}

uint64_t relay_wait_until_parsed(struct relay *relay)
{
    while (relay->shared->parsed_offset < relay->shared->write_offset && wait_for_peer(relay))
        continue;
    return relay->shared->event_count;
}

void relay_close(struct relay *relay)
{
    relay->shared->is_closed = true;
    notify_peer(relay);
}

uint64_t relay_get_checkpoint_offset(const struct relay *relay)
{
    return get_checkpoint(relay)->offset;
}

bool relay_is_at_line_start(const struct relay *relay)
{
    uint64_t offset = get_checkpoint(relay)->offset;
    return offset == 0 || relay->shared->ring[(offset - 1) % RING_CAPACITY] == '\n';
}

bool relay_is_finished(const struct relay *relay)
{
    return relay->shared->is_closed && get_checkpoint(relay)->offset == relay->shared->write_offset;
}

struct string_view relay_pop_held_lines(struct relay *relay)
{
    struct relay_checkpoint *checkpoint = get_checkpoint(relay);
    struct string_view lines = {checkpoint->held_lines,
                                checkpoint->held_lines + checkpoint->held_length};
    checkpoint->held_length = 0;
    return lines;
}

struct string_view relay_pop_bytes(struct relay *relay)
{
    struct relay_checkpoint *checkpoint = get_checkpoint(relay);
    struct string_view bytes = get_bytes(relay, checkpoint->offset, RING_CAPACITY);
    checkpoint->offset += view_length(bytes);
    return bytes;
}

void relay_cancel_save(struct relay *relay)
{
    relay->shared->is_save_canceled = true;
}

void relay_wait_for_input(struct relay *relay)
{
    const struct shared_memory *shared = relay->shared;
    if (!relay->has_started)
        notify_peer(relay);
    relay->has_started = true;
    while (shared->write_offset == relay->read_offset && !shared->is_idle && !shared->is_closed) {
        if (!wait_for_peer(relay))
            die("the supervisor process has exited");
    }
}

struct source_block relay_read(struct relay *relay, char **bytes)
{
    relay_wait_for_input(relay);
    /* The flags are loaded before the write offset, which they describe. */
    bool is_closed = relay->shared->is_closed;
    bool is_idle = atomic_exchange(&relay->shared->is_idle, false);
    size_t length = view_length(get_bytes(relay, relay->read_offset, SOURCE_BLOCK_SIZE));
    *bytes = relay->shared->ring + relay->read_offset % RING_CAPACITY;
    relay->read_offset += length;
    return (struct source_block){
        .length = length,
        .file_offset = relay->read_offset,
        .is_idle = length == 0 && is_idle && !is_closed,
        .is_last = length == 0 && is_closed,
    };
}

void relay_hold_line(struct relay *relay, struct string_view line)
{
    struct relay_checkpoint *next = get_next_checkpoint(relay);
    if (view_is_empty(line) || next->held_length == MAX_HELD_BYTES)
        return;
    size_t length = min_u64(view_length(line), MAX_HELD_BYTES - next->held_length - 1);
    memcpy(next->held_lines + next->held_length, line.start, length);
    next->held_length += length;
    next->held_lines[next->held_length++] = '\n';
}

void relay_commit(struct relay *relay, uint64_t parsed_offset, size_t unechoed_length,
                  size_t event_count)
{
    struct shared_memory *shared = relay->shared;
    uint64_t offset = parsed_offset - min_u64(parsed_offset - shared->release_offset,
                                              min_u64(unechoed_length, MAX_UNECHOED_BYTES));
    get_next_checkpoint(relay)->offset = offset;
    shared->checkpoint_index = !shared->checkpoint_index;
    get_next_checkpoint(relay)->held_length = 0;
    shared->release_offset = offset;
    shared->event_count += event_count;
    shared->parsed_offset = parsed_offset;
    notify_peer(relay);
}
