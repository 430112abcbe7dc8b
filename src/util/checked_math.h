/* Arithmetic on, and ordering of, counts that may be unknown. An overflow gives UNKNOWN. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

#include "util/compiler.h"

/* A number that the log does not give. It is distinct from zero. */
#define UNKNOWN UINT64_MAX

/* Returns `a + b`, or UNKNOWN if either is UNKNOWN. */
static inline uint64_t add_or_unknown(uint64_t a, uint64_t b)
{
    uint64_t sum;
    return UNLIKELY(__builtin_add_overflow(a, b, &sum)) ? UNKNOWN : sum;
}

/* Returns the sum of those of `a` and `b` that are known, or UNKNOWN if neither is. */
static inline uint64_t add_ignoring_unknown(uint64_t a, uint64_t b)
{
    return a == UNKNOWN ? b : b == UNKNOWN ? a : add_or_unknown(a, b);
}

/* Returns `a * b`, or UNKNOWN if either is UNKNOWN. */
static inline uint64_t multiply_or_unknown(uint64_t a, uint64_t b)
{
    uint64_t product;
    return a == UNKNOWN || b == UNKNOWN || __builtin_mul_overflow(a, b, &product) ? UNKNOWN
                                                                                  : product;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Returns the larger of those of `a` and `b` that are known, or UNKNOWN if neither is. */
static inline uint64_t max_ignoring_unknown(uint64_t a, uint64_t b)
{
    return a == UNKNOWN || (b != UNKNOWN && b > a) ? b : a;
}

/* Returns -1, 0 or 1 if `a` is less than, equal to or greater than `b`. UNKNOWN is the largest. */
static inline int compare_u64(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Like compare_u64(), but UNKNOWN is the smallest: adding 1 wraps it to 0. */
static inline int compare_unknown_first(uint64_t a, uint64_t b)
{
    return compare_u64(a + 1, b + 1);
}

/* compare_u64() as a qsort() comparator. */
static inline int compare_u64_items(const void *left, const void *right)
{
    return compare_u64(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Sorts `count` numbers in ascending order. */
static inline void sort_numbers(uint64_t *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, compare_u64_items);
}
