/* Merges NVHPC's `create`, `alloc`, `delete` and `free` lines into one event for each operation. */
#include "grammars/nvhpc/allocation_matcher.h"

enum {
    SIZE_GRANULARITY_BYTES = 512, /* all lines but `create` round sizes up to a multiple of this */
    MAX_POOL_SEARCH_DEPTH = 8,    /* the entries of a pool stack that are searched for a name */
};

/* The `create` lines at one source location that no `alloc` followed immediately. Most reused
 * memory from the pool, but if ranks or threads are interleaved, the `alloc` can be a few lines
 * later. */
struct unmatched_creates {
    uint64_t count;
    uint64_t min_bytes;
    uint64_t max_bytes;
};

/* What a free inherits from its allocation. */
struct allocation_info {
    const char *name;
    uint64_t bytes;
};

/* The memory at one device address. It has counts, since unlabeled ranks use the same addresses. */
struct device_block {
    uint32_t live_count;   /* allocated, and neither deleted nor freed */
    uint32_t pooled_count; /* deleted, but not yet freed */
    bool has_allocation;
    struct allocation_info allocation;
};

/* A value in allocation_matcher.pool_stacks. */
union pool_entry {
    uint64_t height;                   /* at the position STACK_HEADER */
    struct allocation_info allocation; /* at the positions from 1 (the oldest) to `height` */
};

enum { STACK_HEADER = 0 };

static struct hash_key make_location_key(const struct event *event)
{
    return (struct hash_key){{(uintptr_t)event->location}};
}

static struct hash_key make_address_key(const struct event *event)
{
    return (struct hash_key){{event->device_address, event->device}};
}

/* Returns the key of `position` in the pool stack for the rounded size and device of `event`. */
static struct hash_key make_pool_key(const struct event *event, uint64_t position)
{
    uint64_t size_class = (event->bytes + SIZE_GRANULARITY_BYTES - 1) / SIZE_GRANULARITY_BYTES;
    return (struct hash_key){{size_class, event->device, position}};
}

/* Emits `allocation`, and stores its name and size for its free: in its block if that is live, or
 * else on a pool stack. */
static void emit_allocation(struct allocation_matcher *matcher, const struct event *allocation,
                            const struct emitter *out)
{
    struct allocation_info info = {allocation->name, allocation->bytes};
    struct device_block *block = allocation->device_address != UNKNOWN
                                     ? hash_map_find(&matcher->blocks, make_address_key(allocation))
                                     : NULL;
    if (block && block->live_count > 0) {
        block->has_allocation = true;
        block->allocation = info;
    } else {
        union pool_entry *header =
            hash_map_find_or_insert(&matcher->pool_stacks, make_pool_key(allocation, STACK_HEADER));
        union pool_entry *top =
            hash_map_insert(&matcher->pool_stacks, make_pool_key(allocation, ++header->height));
        top->allocation = info;
    }
    emit_event(out, allocation);
}

/* Emits and removes `matcher->unnamed[index]`. */
static void flush_unnamed(struct allocation_matcher *matcher, size_t index,
                          const struct emitter *out)
{
    emit_allocation(matcher, &matcher->unnamed[index], out);
    for (matcher->unnamed_count--; index < matcher->unnamed_count; index++)
        matcher->unnamed[index] = matcher->unnamed[index + 1];
}

/* Appends `allocation` to `matcher->unnamed`. If that is full, emits the oldest first. */
static void queue_unnamed(struct allocation_matcher *matcher, const struct event *allocation,
                          const struct emitter *out)
{
    if (matcher->unnamed_count == MAX_UNNAMED_ALLOCATIONS)
        flush_unnamed(matcher, 0, out);
    matcher->unnamed[matcher->unnamed_count++] = *allocation;
}

/* Queues the pending `create`, if there is one, as an allocation without an `alloc`. */
static void queue_unmatched_create(struct allocation_matcher *matcher, const struct emitter *out)
{
    const struct event *create = &matcher->create.event;
    if (!matcher->create.is_pending)
        return;
    struct unmatched_creates *creates =
        hash_map_find_or_insert(&matcher->unmatched_creates, make_location_key(create));
    if (creates->count == 0 || create->bytes < creates->min_bytes)
        creates->min_bytes = create->bytes;
    if (creates->count == 0 || create->bytes > creates->max_bytes)
        creates->max_bytes = create->bytes;
    creates->count++;
    matcher->create.is_pending = false;
    queue_unnamed(matcher, create, out);
}

/* Emits the newest unnamed allocation that has the location and size of `transfer`, with the name
 * of `transfer`. Returns false if there is none. */
static bool name_allocation_from_transfer(struct allocation_matcher *matcher,
                                          const struct event *transfer, const struct emitter *out)
{
    for (size_t i = matcher->unnamed_count; i-- > 0;) {
        struct event *allocation = &matcher->unnamed[i];
        if (allocation->location != transfer->location || allocation->bytes != transfer->bytes)
            continue;
        allocation->name = transfer->name;
        /* Only a descriptor is transferred before an older allocation, which is its array. */
        if (transfer->role != ROLE_DESCRIPTOR) {
            for (; i > 0; i--)
                flush_unnamed(matcher, 0, out);
        }
        flush_unnamed(matcher, i, out);
        return true;
    }
    return false;
}

void allocation_matcher_flush(struct allocation_matcher *matcher, const struct event *next,
                              const struct emitter *out)
{
    queue_unmatched_create(matcher, out);
    bool expects_transfer =
        next && next->kind == EVENT_H2D &&
        (name_allocation_from_transfer(matcher, next, out) || next->role == ROLE_DESCRIPTOR);
    while (!expects_transfer && matcher->unnamed_count > 0)
        flush_unnamed(matcher, 0, out);
    matcher->has_pending = matcher->unnamed_count > 0;
}

/* Returns whether the size of `alloc` can be the rounded size of one of `creates`. */
static bool can_match_create(const struct event *alloc, const struct unmatched_creates *creates)
{
    return creates->count > 0 && alloc->bytes >= creates->min_bytes &&
           alloc->bytes <= add_or_unknown(creates->max_bytes, SIZE_GRANULARITY_BYTES);
}

/* Matches `alloc` to the pending `create` or an earlier one, or else queues it as an allocation of
 * its own. */
static void handle_alloc(struct allocation_matcher *matcher, const struct event *alloc,
                         const struct emitter *out)
{
    struct device_block *block = hash_map_find_or_insert(&matcher->blocks, make_address_key(alloc));
    if (block->live_count++ > 0 && alloc->device_address != UNKNOWN)
        *out->note_flags |= NOTE_INTERLEAVED;

    struct event *create = &matcher->create.event;
    if (matcher->create.is_pending && create->location == alloc->location &&
        alloc->bytes >= create->bytes) {
        create->device_address = alloc->device_address;
        matcher->create.is_pending = false;
        queue_unnamed(matcher, create, out);
        return;
    }
    queue_unmatched_create(matcher, out);
    struct unmatched_creates *creates =
        hash_map_find(&matcher->unmatched_creates, make_location_key(alloc));
    if (creates && can_match_create(alloc, creates))
        creates->count--;
    else
        queue_unnamed(matcher, alloc, out);
}

/* Removes and returns an allocation from the pool stack for `free_event`: the one named
 * `last_d2h_name`, or else the newest. If the stack is empty, returns the size of `free_event` and
 * no name. */
static struct allocation_info pop_pooled_allocation(struct allocation_matcher *matcher,
                                                    const struct event *free_event)
{
    struct hash_map *stacks = &matcher->pool_stacks;
    union pool_entry *header = hash_map_find(stacks, make_pool_key(free_event, STACK_HEADER));
    if (!header)
        return (struct allocation_info){NULL, free_event->bytes};
    uint64_t height = header->height--;
    if (height == 1)
        hash_map_remove(stacks, header);

    union pool_entry *top = hash_map_find(stacks, make_pool_key(free_event, height));
    union pool_entry *selected = top;
    for (uint64_t position = height - 1; position > 0 && height - position < MAX_POOL_SEARCH_DEPTH;
         position--) {
        if (!matcher->last_d2h_name || selected->allocation.name == matcher->last_d2h_name)
            break;
        union pool_entry *older = hash_map_find(stacks, make_pool_key(free_event, position));
        selected = older->allocation.name == matcher->last_d2h_name ? older : selected;
    }
    struct allocation_info info = selected->allocation;
    *selected = *top;
    hash_map_remove(stacks, top);
    return info;
}

/* Returns whether `event` is from an API routine, such as acc_free(), instead of a directive. */
static bool is_api_call(const struct event *event)
{
    return event->location && event->location->file &&
           strcmp(event->location->file, "(OpenACC API)") == 0;
}

/* Emits a `delete` or `free` with the name and size of its allocation, and updates its block. A
 * `free` that only returns deleted memory from the pool to the driver is not emitted. */
static void handle_delete_or_free(struct allocation_matcher *matcher, struct record *record,
                                  const struct emitter *out)
{
    struct event *event = &record->event;
    struct device_block *block = hash_map_find(&matcher->blocks, make_address_key(event));
    bool is_delete = record->type == NVHPC_DELETE;
    /* Another unlabeled rank may have a live block at the address of this rank's deleted block. */
    bool frees_pooled_block = !is_delete && block && block->pooled_count > 0 && !is_api_call(event);
    bool ends_live_block = block && block->live_count > 0 && !frees_pooled_block;
    if (is_delete || ends_live_block || !matcher->has_seen_delete || is_api_call(event)) {
        struct allocation_info info = ends_live_block && block->has_allocation
                                          ? block->allocation
                                          : pop_pooled_allocation(matcher, event);
        event->name = info.name;
        event->bytes = info.bytes;
        emit_event(out, event);
    }
    matcher->last_d2h_name = NULL;
    matcher->has_seen_delete |= is_delete;
    if (!block)
        return;
    block->live_count -= ends_live_block;
    block->pooled_count += (is_delete && ends_live_block) - frees_pooled_block;
    block->has_allocation &= block->live_count > 0;
    if (block->live_count == 0 && block->pooled_count == 0)
        hash_map_remove(&matcher->blocks, block);
}

void allocation_matcher_consume_record(struct allocation_matcher *matcher, struct record *record,
                                       const struct emitter *out)
{
    if (!matcher->pool_stacks.slots) {
        hash_map_init(&matcher->unmatched_creates, sizeof(struct unmatched_creates));
        hash_map_init(&matcher->blocks, sizeof(struct device_block));
        hash_map_init(&matcher->pool_stacks, sizeof(union pool_entry));
    }
    if (record->type == NVHPC_CREATE) {
        queue_unmatched_create(matcher, out);
        matcher->create = (struct pending_event){true, record->event};
        matcher->has_pending = true;
    } else if (record->type == NVHPC_ALLOC) {
        handle_alloc(matcher, &record->event, out);
        matcher->has_pending = true;
    } else {
        allocation_matcher_flush(matcher, NULL, out);
        handle_delete_or_free(matcher, record, out);
    }
}

void allocation_matcher_release(struct allocation_matcher *matcher)
{
    hash_map_release(&matcher->unmatched_creates);
    hash_map_release(&matcher->blocks);
    hash_map_release(&matcher->pool_stacks);
}
