#include "model/event_kind.h"

#define METRICS(count, bytes) count, bytes, (METRIC_BIT(count) | METRIC_BIT(bytes)) & ALL_METRICS

const struct event_kind_info event_kind_infos[EVENT_KIND_COUNT] = {
    [EVENT_LAUNCH] = {"launch", "launch", METRICS(METRIC_LAUNCHES, METRIC_NONE)},
    [EVENT_H2D] = {"h2d", "host-to-device transfer", METRICS(METRIC_H2D_COUNT, METRIC_H2D_BYTES)},
    [EVENT_D2H] = {"d2h", "device-to-host transfer", METRICS(METRIC_D2H_COUNT, METRIC_D2H_BYTES)},
    [EVENT_ALLOC] = {"alloc", "allocation", METRICS(METRIC_ALLOC_COUNT, METRIC_ALLOC_BYTES)},
    [EVENT_FREE] = {"free", "free", METRICS(METRIC_FREE_COUNT, METRIC_NONE)},
    [EVENT_WAIT] = {"wait", "wait"},
    [EVENT_REGION_BEGIN] = {"region-begin", "region entry"},
    [EVENT_REGION_END] = {"region-end", "region exit"},
};
