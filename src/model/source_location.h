/* A position in the source code of the logged program. */
#pragma once

#include "util/checked_math.h"
#include "util/intern.h"

struct source_location {
    const char *file;     /* or NULL */
    const char *function; /* as in the log, so possibly mangled; or NULL */
    uint64_t line;        /* or UNKNOWN */
};

/* Interns a `location` whose strings are interned. Returns NULL if it has no known member. */
static inline const struct source_location *intern_location(struct source_location location)
{
    if (!location.file && !location.function && location.line == UNKNOWN)
        return NULL;
    return intern_bytes(&location, sizeof location);
}
