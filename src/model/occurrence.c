#include "model/occurrence.h"

enum {
    /* Starting a transfer takes about as long as transferring this many bytes. */
    OPERATION_COST_BYTES = 64 * 1024,
    LAUNCH_COST_BYTES = 100 * OPERATION_COST_BYTES,
};

static int compare_occurrences(const void *left, const void *right)
{
    const struct occurrence *a = left;
    const struct occurrence *b = right;
    int order = compare_u64(b->bytes, a->bytes);
    return order ? order : compare_occurrence_positions(a, b);
}

void sort_occurrences(struct occurrence_list *list)
{
    VECTOR_SORT(list, compare_occurrences);
}

uint64_t estimate_operation_cost(enum event_kind kind, uint64_t count, uint64_t bytes)
{
    uint64_t fixed_cost = kind == EVENT_LAUNCH ? LAUNCH_COST_BYTES : OPERATION_COST_BYTES;
    return add_or_unknown(bytes, multiply_or_unknown(count, fixed_cost));
}
