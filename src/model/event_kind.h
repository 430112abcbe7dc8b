/* The kinds of event, and what each adds to. */
#pragma once

#include "offlog/metric.h"

enum event_kind {
    /* Counted kinds: the operations that add to metrics. They come first, to index arrays. */
    EVENT_LAUNCH,
    EVENT_H2D,
    EVENT_D2H,
    EVENT_ALLOC,
    EVENT_FREE,
    COUNTED_KIND_COUNT,

    EVENT_WAIT = COUNTED_KIND_COUNT,
    EVENT_REGION_BEGIN,
    EVENT_REGION_END,
    EVENT_RUNTIME_LAUNCH, /* a launch of one of the runtime's own kernels */
    EVENT_RESOURCES,      /* the registers and memory that the named kernel needs */
    EVENT_ERROR,

    /* Context for the analyses; these are not operations. */
    EVENT_PROVISIONAL_LAUNCH, /* a kernel ran here, and its EVENT_LAUNCH is delivered later */
    EVENT_EMPTY_MAP,          /* a pointer was mapped without any data */
    EVENT_EMPTY_UPDATE,       /* an update transferred nothing, as its data was not mapped */
    EVENT_TABLE_ROW,          /* a mapping, in a dump that belongs to the next error */
    EVENT_DATA_REFERENCE,     /* a construct refers to data; only with emit_data_references */
    EVENT_STEP_MARKER,        /* a line of program output that matches --step */
    EVENT_PROCESS_START,
    EVENT_PROFILE_START, /* operations with EVENT_FLAG_PROFILED follow */
    EVENT_CALL_PATH,     /* a row of a profiler's call tree */

    EVENT_KIND_COUNT,
};

struct event_kind_info {
    const char *key;  /* in JSON and CSV, or NULL for a kind that is never written */
    const char *noun; /* the singular, in reports */

    /* For a counted kind only. */
    enum metric count_metric;
    enum metric bytes_metric; /* or METRIC_NONE */
    unsigned metrics;         /* the set of both metrics; empty for an uncounted kind */
};

/* Indexed by enum event_kind. */
extern const struct event_kind_info event_kind_infos[EVENT_KIND_COUNT];

/* Returns whether `kind` adds to metrics, and so is below COUNTED_KIND_COUNT. */
static inline bool is_counted_kind(enum event_kind kind)
{
    return kind < COUNTED_KIND_COUNT;
}

static inline bool is_transfer_kind(enum event_kind kind)
{
    return kind == EVENT_H2D || kind == EVENT_D2H;
}

/* Returns whether `kind` has a metric in bytes: it is a transfer or an allocation. */
static inline bool is_sized_kind(enum event_kind kind)
{
    return is_transfer_kind(kind) || kind == EVENT_ALLOC;
}

/* Returns whether `kind` is an operation on a variable: a transfer, an allocation or a free. */
static inline bool is_data_kind(enum event_kind kind)
{
    return is_sized_kind(kind) || kind == EVENT_FREE;
}

/* Returns whether `kind` is the entry to or the exit from a data region. */
static inline bool is_region_kind(enum event_kind kind)
{
    return kind == EVENT_REGION_BEGIN || kind == EVENT_REGION_END;
}

/* Returns the metric that counts the operations of `kind`, which must be a counted kind. */
static inline enum metric get_count_metric(enum event_kind kind)
{
    return event_kind_infos[kind].count_metric;
}

/* Returns the metric that sums the bytes of `kind`, which must be a counted kind, or
 * METRIC_NONE. */
static inline enum metric get_bytes_metric(enum event_kind kind)
{
    return event_kind_infos[kind].bytes_metric;
}

/* Returns the set of metrics that `kind` adds to. */
static inline unsigned get_kind_metrics(enum event_kind kind)
{
    return event_kind_infos[kind].metrics;
}
