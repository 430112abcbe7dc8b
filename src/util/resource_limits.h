/* Limits on the memory that a log can require. docs/reference/limits.md lists them. */
#pragma once

#include <stddef.h>

#include "offlog/error.h"

enum resource_limit {
    MAX_RANKS = 1000000,
    MAX_SITES = 2000000,
    MAX_LIVE_MAPPINGS = 16000000,
};

static inline const char *get_limit_message(enum resource_limit limit)
{
    switch (limit) {
    case MAX_RANKS:
        return "a log has more than 1,000,000 ranks, which is the limit; if those numbers are not "
               "ranks, remove them with --prefix";
    case MAX_SITES:
        return "the logs have more than 2,000,000 distinct kernels, variables and locations, which is the limit";
    default:
        return "a rank has more than 16,000,000 live mappings on one device, which is the limit";
    }
}

/* Calls die() if `count` exceeds `limit`. */
static inline void enforce_limit(enum resource_limit limit, size_t count)
{
    if (count > (size_t)limit)
        die(get_limit_message(limit));
}
