#include "util/arena.h"

#include <stdint.h>
#include <stdlib.h>

#include "util/alloc.h"

enum { MIN_BLOCK_BYTES = 64 * 1024, ALIGNMENT = sizeof(uint64_t) };

struct arena_block {
    struct arena_block *previous;
    size_t capacity;
    _Alignas(ALIGNMENT) char bytes[];
};

static void add_block(struct arena *arena, size_t min_capacity)
{
    size_t capacity = min_capacity > MIN_BLOCK_BYTES ? min_capacity : MIN_BLOCK_BYTES;
    struct arena_block *block = check_allocation(malloc(sizeof *block + capacity));
    block->previous = arena->current_block;
    block->capacity = capacity;
    *arena = (struct arena){.current_block = block};
}

void *arena_allocate(struct arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->current_block || size > arena->current_block->capacity - arena->used_bytes)
        add_block(arena, size);
    void *memory = arena->current_block->bytes + arena->used_bytes;
    arena->used_bytes += size;
    return memory;
}

char *arena_copy_string(struct arena *arena, struct string_view text)
{
    size_t length = view_length(text);
    char *copy = arena_allocate(arena, length + 1);
    if (length > 0)
        memcpy(copy, text.start, length);
    copy[length] = '\0';
    return copy;
}

void arena_release(struct arena *arena)
{
    for (struct arena_block *block = arena->current_block, *previous; block; block = previous) {
        previous = block->previous;
        free(block);
    }
    *arena = (struct arena){0};
}
