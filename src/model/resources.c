#include "model/resources.h"

const char *const resource_keys[RESOURCE_COUNT] = {
    [RESOURCE_REGISTERS] = "registers",
    [RESOURCE_SCALAR_REGISTERS] = "scalar_registers",
    [RESOURCE_SHARED_BYTES] = "shared_bytes",
    [RESOURCE_SCRATCH_BYTES] = "scratch_bytes",
    [RESOURCE_SPILLED_REGISTERS] = "spilled_registers",
    [RESOURCE_SPILLED_VECTOR_REGISTERS] = "spilled_vector_registers",
    [RESOURCE_SPILLED_BYTES] = "spilled_bytes",
    [RESOURCE_OCCUPANCY_PERCENT] = "occupancy_percent",
};

void merge_resources(struct resources *maximum, const struct resources *other)
{
    for (size_t i = 0; i < RESOURCE_COUNT; i++)
        maximum->values[i] = max_ignoring_unknown(maximum->values[i], other->values[i]);
}
