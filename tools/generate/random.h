/* The SplitMix64 generator. Unlike rand(), it gives the same sequence with every C library. */
#pragma once

#include <stdint.h>

/* Advances `*state` and returns a number in [0, limit). */
static inline uint64_t get_random_below(uint64_t *state, uint64_t limit)
{
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return (mixed ^ mixed >> 31) % limit;
}
