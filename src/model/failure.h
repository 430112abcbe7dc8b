/* The causes of a failed run, and the details that an error message gives. */
#pragma once

#include <stdbool.h>

#include "model/source_location.h"

enum failure_cause {
    /* Reported by an offload runtime or a GPU driver. */
    CAUSE_OTHER,
    CAUSE_NOT_PRESENT,
    CAUSE_PARTLY_PRESENT,
    CAUSE_OUT_OF_MEMORY,
    CAUSE_DEVICE_FAULT,
    CAUSE_LAUNCH_REJECTED,
    CAUSE_NO_DEVICE,
    CAUSE_WRONG_ARCHITECTURE,

    /* Reported by a launcher, a shell or a scheduler. */
    CAUSE_TERMINATED,
    CAUSE_EXIT_STATUS,
    CAUSE_LAUNCHER_OTHER,
    CAUSE_KILLED,
    CAUSE_SIGNAL,
    CAUSE_ABORT,
    CAUSE_SEGMENTATION_FAULT,
    CAUSE_CANCELLED, /* by the scheduler, for a reason outside the job */
    CAUSE_TIME_LIMIT,
    CAUSE_HOST_OUT_OF_MEMORY,
    CAUSE_COUNT,
};

enum cause_flag {
    CAUSE_FLAG_LAUNCHER = 1 << 0,     /* a launcher, a shell or a scheduler reports it */
    CAUSE_FLAG_UNCLASSIFIED = 1 << 1, /* the message matches no known cause */
    CAUSE_FLAG_GENERIC = 1 << 2,      /* it says that a process ended, but not why */
    CAUSE_FLAG_SIGNAL = 1 << 3,       /* a fatal signal, which a shell may report */
    CAUSE_FLAG_EXTERNAL = 1 << 4, /* imposed on the job, so never the result of another failure */
};

struct failure_cause_info {
    const char *key; /* in JSON; users store it, so it never changes */
    unsigned flags;  /* a set of enum cause_flag */
    /* For a launcher's cause: a report with a higher value supersedes a generic one. */
    unsigned specificity;
};

/* Indexed by enum failure_cause. */
extern const struct failure_cause_info failure_cause_infos[CAUSE_COUNT];

static inline const char *get_cause_key(enum failure_cause cause)
{
    return failure_cause_infos[cause].key;
}

static inline bool has_cause_flag(enum failure_cause cause, enum cause_flag flag)
{
    return failure_cause_infos[cause].flags & flag;
}

static inline bool is_launcher_cause(enum failure_cause cause)
{
    return has_cause_flag(cause, CAUSE_FLAG_LAUNCHER);
}

static inline bool is_unclassified_cause(enum failure_cause cause)
{
    return has_cause_flag(cause, CAUSE_FLAG_UNCLASSIFIED);
}

/* A range of host memory. Each member is NULL or UNKNOWN if the log does not give it. */
struct memory_range {
    const char *name;
    uint64_t address;
    uint64_t bytes;
};

/* The value of memory_range.bytes for a negative size, which the runtime treats as a huge one. */
#define NEGATIVE_SIZE (UNKNOWN - 1)

/* What the lines of an error give besides its cause. */
struct error_details {
    struct memory_range requested;   /* for a device fault, the faulting address */
    struct memory_range conflicting; /* the mapping that `requested` overlaps */
    uint64_t total_bytes;            /* of device memory */
    uint64_t free_bytes;             /* of device memory */
    const char *kernel;
    /* A construct whose kernel may have been running, although no launch was logged. */
    const struct source_location *unlogged_launch;
};

static inline struct error_details make_empty_error_details(void)
{
    const struct memory_range unknown = {NULL, UNKNOWN, UNKNOWN};
    return (struct error_details){unknown, unknown, UNKNOWN, UNKNOWN};
}
