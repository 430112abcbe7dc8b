/* The registers and on-chip memory that a kernel uses. */
#pragma once

#include <stddef.h>

#include "util/checked_math.h"

enum resource {
    RESOURCE_REGISTERS, /* per thread; on AMD GPUs, the vector registers */
    RESOURCE_SCALAR_REGISTERS,
    RESOURCE_SHARED_BYTES,
    RESOURCE_SCRATCH_BYTES,
    RESOURCE_SPILLED_REGISTERS,
    RESOURCE_SPILLED_VECTOR_REGISTERS, /* the part of the spilled registers that goes to memory */
    RESOURCE_SPILLED_BYTES,
    RESOURCE_OCCUPANCY_PERCENT,
    RESOURCE_COUNT,
};

/* The name of each resource in JSON. Users store these, so they never change. */
extern const char *const resource_keys[RESOURCE_COUNT];

struct resources {
    uint64_t values[RESOURCE_COUNT]; /* each may be UNKNOWN */
};

static inline struct resources make_unknown_resources(void)
{
    struct resources resources;
    for (size_t i = 0; i < RESOURCE_COUNT; i++)
        resources.values[i] = UNKNOWN;
    return resources;
}

/* Raises each value in `maximum` to the one in `other`, where that is known and larger. */
void merge_resources(struct resources *maximum, const struct resources *other);
