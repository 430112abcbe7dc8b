/* The monotonic clock, for timeouts and refresh intervals. */
#pragma once

#include <stdint.h>
#include <time.h>

/* Returns the milliseconds since an unspecified time. Async-signal-safe. */
static inline uint64_t get_monotonic_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}
