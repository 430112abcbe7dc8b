#include "offlog/metric.h"

const struct metric_info metric_infos[TOTAL_COUNT] = {
#define METRIC(id, key, title, is_bytes) [id] = {key, title, is_bytes},
#include "model/metrics.def"
#undef METRIC
    [TOTAL_PEAK_BYTES] = {"peak_bytes", "Peak memory", .is_bytes = true},
    [TOTAL_LIVE_BYTES] = {"live_bytes", "Mapped at the end", .is_bytes = true},
};
