/* Attributes data operations to the construct of the latest header. Nothing marks the end of a
 * construct, and a later omp_target_memcpy() prints the same line as a map clause does. So a
 * transfer belongs to the construct only if the construct's phase and arguments allow it. */
#pragma once

#include "grammars/llvm/map_arguments.h"

enum construct_kind {
    CONSTRUCT_KERNEL,
    CONSTRUCT_REGION_BEGIN,
    CONSTRUCT_REGION_END,
    CONSTRUCT_UPDATE,
    CONSTRUCT_KIND_COUNT,
};

/* A construct's phase only increases, so phases are compared by value. */
enum construct_phase {
    PHASE_ARGUMENTS,
    PHASE_MAPPING,
    PHASE_UNMAPPING, /* starts at the launch or the first device-to-host transfer */
    PHASE_FREEING,
    PHASE_COUNT,
};

/* Starts zeroed. */
struct construct {
    const struct source_location *location; /* NULL once operations cannot be attributed to it */
    uint8_t kind;                           /* enum construct_kind */
    uint8_t phase;                          /* enum construct_phase */
    bool has_new_entry;
    /* The program uses a `declare mapper`, whose map entries and transfers match no argument. It
     * stays set for all later constructs. */
    bool uses_mappers;
};

static_assert(CONSTRUCT_KIND_COUNT <= UINT8_MAX, "construct.kind holds every enum construct_kind");
static_assert(PHASE_COUNT <= UINT8_MAX, "construct.phase holds every enum construct_phase");

/* Sets the phase of `construct` to `phase`, unless it is already later. */
static inline void construct_advance_phase(struct construct *construct, enum construct_phase phase)
{
    if (construct->phase < phase)
        construct->phase = (uint8_t)phase;
}

/* The slow path of construct_includes_transfer(): searches `arguments` for one that requests
 * `transfer`, and marks it as transferred if it can request no other. */
bool construct_requests_transfer(const struct construct *construct, struct map_arguments *arguments,
                                 const struct event *transfer, unsigned logged_metrics);

/* Advances `arguments` to the one with the size of the new map entry `entry`. If there is none,
 * sets `construct->uses_mappers`. */
void construct_detect_mapper(struct construct *construct, struct map_arguments *arguments,
                             const struct event *entry);

/* Records the new map entry `entry`, and returns whether it belongs to `construct`. */
static inline bool construct_includes_entry(struct construct *construct,
                                            struct map_arguments *arguments,
                                            const struct event *entry)
{
    construct->has_new_entry = true;
    if (!construct->uses_mappers)
        construct_detect_mapper(construct, arguments, entry);
    return (construct->kind == CONSTRUCT_KERNEL || construct->kind == CONSTRUCT_REGION_BEGIN) &&
           construct->phase <= PHASE_MAPPING;
}

/* Returns whether `transfer` belongs to `construct`. `logged_metrics` is from struct coverage.
 * `has_launch_lines` means that a launch line will end the mapping phase of a kernel. */
static inline bool construct_includes_transfer(const struct construct *construct,
                                               struct map_arguments *arguments,
                                               const struct event *transfer,
                                               unsigned logged_metrics, bool has_launch_lines)
{
    if (transfer->kind == EVENT_H2D) {
        if (construct->kind == CONSTRUCT_KERNEL && has_launch_lines)
            return construct->phase <= PHASE_MAPPING;
    } else if (construct->kind == CONSTRUCT_KERNEL && construct->has_new_entry &&
               construct->phase < PHASE_FREEING) {
        return true; /* the construct cannot end before it removes its new map entry */
    }
    return construct_requests_transfer(construct, arguments, transfer, logged_metrics);
}
