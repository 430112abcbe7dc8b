/* Parses timestamps, and reuses the value of an unchanged seconds part. */
#include "parser/timestamp_cache.h"

enum { NS_PER_SECOND = 1000000000 };

uint64_t timestamp_cache_parse(struct timestamp_cache *cache, struct timestamp_text timestamp)
{
    size_t length = view_length(timestamp.seconds);
    if (length == 0 || length >= MAX_SECONDS_LENGTH)
        return UNKNOWN;
    if (length != cache->seconds_length ||
        memcmp(cache->seconds_text, timestamp.seconds.start, length) != 0) {
        memcpy(cache->seconds_text, timestamp.seconds.start, length);
        cache->seconds_text[length] = '\0';
        cache->seconds_length = length;
        if (__builtin_mul_overflow(parse_timestamp_seconds(cache->seconds_text), NS_PER_SECOND,
                                   &cache->seconds_ns))
            cache->seconds_ns = UNKNOWN;
    }

    static const uint32_t ns_per_unit[MAX_FRACTION_DIGITS + 1] = {
        NS_PER_SECOND, 100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10, 1};
    size_t digit_count = min_u64(view_length(timestamp.fraction), MAX_FRACTION_DIGITS);
    uint64_t fraction = 0;
    for (size_t i = 0; i < digit_count; i++)
        fraction = 10 * fraction + (uint64_t)(timestamp.fraction.start[i] - '0');
    return add_or_unknown(cache->seconds_ns, fraction * ns_per_unit[digit_count]);
}
