#include "model/failure.h"

/* The row of a cause that a launcher reports. */
#define LAUNCHER(key, specificity, flags)                                                          \
    {                                                                                              \
        key, CAUSE_FLAG_LAUNCHER | (flags), specificity                                            \
    }

const struct failure_cause_info failure_cause_infos[CAUSE_COUNT] = {
    [CAUSE_OTHER] = {"other", CAUSE_FLAG_UNCLASSIFIED},
    [CAUSE_NOT_PRESENT] = {"not-present"},
    [CAUSE_PARTLY_PRESENT] = {"partly-present"},
    [CAUSE_OUT_OF_MEMORY] = {"out-of-memory"},
    [CAUSE_DEVICE_FAULT] = {"device-fault"},
    [CAUSE_LAUNCH_REJECTED] = {"launch-refused"},
    [CAUSE_NO_DEVICE] = {"no-device"},
    [CAUSE_WRONG_ARCHITECTURE] = {"wrong-architecture"},

    [CAUSE_TERMINATED] = LAUNCHER("terminated", 1, CAUSE_FLAG_GENERIC),
    [CAUSE_EXIT_STATUS] = LAUNCHER("exit-status", 2, CAUSE_FLAG_GENERIC),
    [CAUSE_LAUNCHER_OTHER] = LAUNCHER("other", 3, CAUSE_FLAG_UNCLASSIFIED),
    [CAUSE_KILLED] = LAUNCHER("killed", 4, CAUSE_FLAG_GENERIC | CAUSE_FLAG_SIGNAL),
    [CAUSE_SIGNAL] = LAUNCHER("signal", 5, CAUSE_FLAG_SIGNAL),
    [CAUSE_ABORT] = LAUNCHER("abort", 6, CAUSE_FLAG_SIGNAL),
    [CAUSE_SEGMENTATION_FAULT] = LAUNCHER("segmentation-fault", 7, CAUSE_FLAG_SIGNAL),
    [CAUSE_CANCELLED] = LAUNCHER("cancelled", 8, CAUSE_FLAG_EXTERNAL),
    [CAUSE_TIME_LIMIT] = LAUNCHER("time-limit", 9, CAUSE_FLAG_EXTERNAL),
    [CAUSE_HOST_OUT_OF_MEMORY] = LAUNCHER("host-out-of-memory", 10, CAUSE_FLAG_EXTERNAL),
};
