/* The totals of a run, and sets of them. */
#pragma once

#include <assert.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* The totals that are sums over events. */
enum metric {
#define METRIC(id, key, title, is_bytes) id,
#include "model/metrics.def"
#undef METRIC
    METRIC_COUNT,
    METRIC_NONE = METRIC_COUNT,
};

/* The totals that are derived from live mappings. They continue enum metric, and a parameter named
 * `total` takes a value of either. */
enum memory_total { TOTAL_PEAK_BYTES = METRIC_COUNT, TOTAL_LIVE_BYTES, TOTAL_COUNT };

/* A set of totals is an unsigned with one bit for each. */
#define METRIC_BIT(metric) (1U << (metric))
static_assert(TOTAL_COUNT <= sizeof(unsigned) * CHAR_BIT, "a set of totals fits in an unsigned");

enum {
    LAUNCH_METRICS = METRIC_BIT(METRIC_LAUNCHES),
    TRANSFER_COUNT_METRICS = METRIC_BIT(METRIC_H2D_COUNT) | METRIC_BIT(METRIC_D2H_COUNT),
    TRANSFER_BYTE_METRICS = METRIC_BIT(METRIC_H2D_BYTES) | METRIC_BIT(METRIC_D2H_BYTES),
    TRANSFER_METRICS = TRANSFER_COUNT_METRICS | TRANSFER_BYTE_METRICS,
    ALLOCATION_METRICS = METRIC_BIT(METRIC_ALLOC_COUNT) | METRIC_BIT(METRIC_ALLOC_BYTES) |
                         METRIC_BIT(METRIC_FREE_COUNT),
    /* What a runtime logs at its full setting. Unlike ALL_METRICS, it does not grow with a new
     * metric, which a rule must claim explicitly. */
    CORE_METRICS = LAUNCH_METRICS | TRANSFER_METRICS | ALLOCATION_METRICS,
    ALL_METRICS = METRIC_BIT(METRIC_COUNT) - 1,
};

/* One value for each enum metric. */
struct metric_totals {
    uint64_t values[METRIC_COUNT];
};

struct metric_info {
    const char *key;   /* in JSON and gate rules; users store it, so it never changes */
    const char *title; /* in reports */
    bool is_bytes;
};

/* Indexed by enum metric and enum memory_total. */
extern const struct metric_info metric_infos[TOTAL_COUNT];

/* Returns whether `total` is measured in bytes. */
static inline bool is_byte_total(unsigned total)
{
    return metric_infos[total].is_bytes;
}
