/* Converts timestamps to nanoseconds. Thousands of consecutive lines share a second, so the value
 * of the last one is cached. */
#pragma once

#include "grammars/common/line_prefixes.h"

enum { MAX_SECONDS_LENGTH = 32, MAX_FRACTION_DIGITS = 9 };

/* Starts zeroed. */
struct timestamp_cache {
    size_t seconds_length;
    char seconds_text[MAX_SECONDS_LENGTH];
    uint64_t seconds_ns; /* the value of `seconds_text`, or UNKNOWN */
};

/* Returns `timestamp` in nanoseconds, or UNKNOWN if it is empty or invalid. */
uint64_t timestamp_cache_parse(struct timestamp_cache *cache, struct timestamp_text timestamp);

/* Like timestamp_cache_parse(), without a cache. */
static inline uint64_t parse_timestamp(struct timestamp_text timestamp)
{
    return timestamp_cache_parse(&(struct timestamp_cache){0}, timestamp);
}
