/* The event model: the output of the grammars, and all that later stages see of a log.
 * One operation is one event, however many lines mention it. */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

#include "model/coverage.h"
#include "model/event_kind.h"
#include "model/failure.h"
#include "model/note.h"
#include "model/resources.h"
#include "model/runtime_info.h"
#include "model/source_location.h"
#include "model/transfer_role.h"
#include "util/checked_math.h"
#include "util/compiler.h"
#include "util/intern.h"
#include "util/vector.h"

/* The bits of event.flags. */
enum event_flag {
    EVENT_FLAG_OPENACC = 1 << 0,
    EVENT_FLAG_OPENMP = 1 << 1,
    /* On a launch: the host did not wait for the kernel. On a wait: it covers such launches. */
    EVENT_FLAG_ASYNC = 1 << 2,
    /* The event's position in the stream does not indicate when the operation happened. */
    EVENT_FLAG_UNORDERED = 1 << 3,
    /* The launch is delivered late, and an earlier EVENT_PROVISIONAL_LAUNCH marks its position. */
    EVENT_FLAG_CONFIRMS_LAUNCH = 1 << 4,
    /* The runtime does not shrink the grid for a short loop, so a grid of one block means that no
     * loop is parallelized across blocks. */
    EVENT_FLAG_FIXED_GRID = 1 << 5,
    /* On an EVENT_DATA_REFERENCE: the compiler added the reference. */
    EVENT_FLAG_IMPLICIT = 1 << 6,
    /* The operation is from a runtime's own profile, and may duplicate one in its log. */
    EVENT_FLAG_PROFILED = 1 << 7,

    MAX_EVENT_FLAG = EVENT_FLAG_PROFILED,
    PROGRAMMING_MODELS = EVENT_FLAG_OPENACC | EVENT_FLAG_OPENMP,
};

/* The clock that measured a duration. Host time includes device time, so they are never added. */
enum time_kind { TIME_DEVICE, TIME_HOST, TIME_KIND_COUNT };

/* The bits of event.rounded: the values that a profiler printed to three significant digits. */
enum rounding_flag { ROUNDED_COUNT = 1 << 0, ROUNDED_BYTES = 1 << 1 };

/* A number that the log does not give is UNKNOWN, and such a pointer is NULL. */
struct event {
    uint8_t kind;      /* enum event_kind */
    uint8_t runtime;   /* enum runtime */
    uint8_t role;      /* enum transfer_role, for a transfer */
    uint8_t cause;     /* enum failure_cause, for EVENT_ERROR */
    uint8_t time_kind; /* enum time_kind, of duration_ns */
    uint8_t rounded;   /* a set of enum rounding_flag */
    uint8_t flags;     /* a set of enum event_flag */
    uint64_t log_line;
    uint64_t rank; /* the label on the line */
    uint64_t device;
    uint64_t thread;
    uint64_t queue;
    const char *name; /* interned: the kernel, the variable, or an error's message */
    const struct source_location *location; /* interned */
    /* The number of operations: 1, except for a row of a profiler's table. An event with a count
     * of 0 adds bytes, time or launch geometry to operations that another event has counted. */
    uint64_t count;
    uint64_t bytes;
    uint64_t time_ns; /* the line's timestamp, on whichever clock the log uses */
    union {
        uint64_t duration_ns;                /* the sum over all `count` operations */
        const struct resources *resources;   /* for EVENT_RESOURCES; interned */
        const struct error_details *details; /* for EVENT_ERROR; interned, or NULL */
        uint64_t reference_count;            /* for EVENT_DATA_REFERENCE and EVENT_TABLE_ROW */
    };
    union {
        struct { /* for transfers, allocations and frees */
            uint64_t host_address;
            uint64_t device_address;
        };
        struct {            /* for launches; each is the product of its dimensions */
            uint64_t grid;  /* blocks */
            uint64_t block; /* threads per block */
        };
        uint64_t depth;     /* for EVENT_CALL_PATH */
        uint64_t d2h_bytes; /* only in a parser's record, for a line that gives both directions */
    };
};

static_assert(EVENT_KIND_COUNT <= UINT8_MAX, "event.kind holds every enum event_kind");
static_assert(RUNTIME_NONE <= UINT8_MAX, "event.runtime holds every enum runtime");
static_assert(ROLE_COUNT <= UINT8_MAX, "event.role holds every enum transfer_role");
static_assert(CAUSE_COUNT <= UINT8_MAX, "event.cause holds every enum failure_cause");
static_assert(TIME_KIND_COUNT <= UINT8_MAX, "event.time_kind holds every enum time_kind");
static_assert((ROUNDED_COUNT | ROUNDED_BYTES) <= UINT8_MAX, "event.rounded holds every flag");
static_assert(MAX_EVENT_FLAG <= UINT8_MAX, "event.flags holds every enum event_flag");

DEFINE_VECTOR(event_list, struct event);

/* Receives events in batches. Each rank's events are in log order, except that an operation which
 * a later line may still confirm or cancel is delivered once that line has been read. */
struct event_sink {
    void (*consume)(void *context, const struct event *events, size_t count);
    void *context;
};
