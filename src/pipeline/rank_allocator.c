#include "pipeline/rank_allocator.h"

#include "util/checked_math.h"

void rank_allocator_init(struct rank_allocator *allocator, uint64_t first_free_rank)
{
    allocator->next_rank = first_free_rank;
    hash_map_init(&allocator->used_ranks, 0);
}

void rank_allocator_release(struct rank_allocator *allocator)
{
    hash_map_release(&allocator->used_ranks);
}

uint64_t rank_allocator_propose(const struct rank_allocator *allocator, const struct input *input,
                                uint64_t count)
{
    bool is_free = input->rank != UNKNOWN && count == 1 &&
                   !hash_map_find(&allocator->used_ranks, (struct hash_key){{input->rank}});
    return is_free ? input->rank : allocator->next_rank;
}

void rank_allocator_commit(struct rank_allocator *allocator, uint64_t first_rank, uint64_t count)
{
    if (first_rank == allocator->next_rank)
        allocator->next_rank = add_or_unknown(first_rank, count);
    else if (count > 0)
        hash_map_insert(&allocator->used_ranks, (struct hash_key){{first_rank}});
}
