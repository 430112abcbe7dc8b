/* The record types for GCC's libgomp and its NVIDIA (nvptx) plugin, which log under GOMP_DEBUG=1,
 * and for its AMD (GCN) plugin, which logs under GCN_DEBUG. Only GCN logs transfers and
 * allocations. */
#pragma once

#include "pattern/grammar.h"

enum gomp_record_type {
    GOMP_EVENT = RECORD_FIRST_GRAMMAR_TYPE, /* the record's event is complete */
    GOMP_COMPUTE_CONSTRUCT, /* an OpenACC construct is entered; it may then run on the host */

    /* The nvptx plugin. */
    GOMP_LAUNCH,            /* logged before the driver call, which may fail */
    GOMP_ASYNC_MARKER,      /* the next launch is asynchronous */
    GOMP_STARTUP_SETTING,   /* an environment variable that the plugin reads at startup */
    GOMP_JIT_OPTIONS,       /* the setting GOMP_NVPTX_JIT, after which the plugin links */
    GOMP_PTX_MODULE,        /* the dump of a PTX module follows */
    GOMP_LINK_COMPLETE,     /* the driver's link log follows */
    GOMP_UNKNOWN_STACK,     /* the link log will report 0 for this kernel's unknown stack size */
    GOMP_KERNEL_PROPERTIES, /* names the kernel of the next GOMP_RESOURCES in the link log */
    GOMP_RESOURCES,         /* has event.resources; GCN logs it too, before the kernel's name */
    GOMP_NVPTX_UNAVAILABLE, /* normal on a machine with an AMD GPU */

    /* The GCN plugin. */
    GOMP_GCN_AGENT,          /* a device was initialized */
    GOMP_GCN_ALLOCATION,     /* logged before the driver call, which may fail */
    GOMP_GCN_REGISTERS,      /* the first line of a dispatch; has event.resources */
    GOMP_GCN_GEOMETRY,       /* the grid and block of the next dispatch */
    GOMP_GCN_DISPATCH,       /* the launch itself */
    GOMP_GCN_ASYNC_TRANSFER, /* has no direction */
    GOMP_GCN_UNAVAILABLE,    /* normal on a machine with an NVIDIA GPU */

    /* Errors. */
    GOMP_FATAL_ERROR,
    GOMP_LAUNCH_ERROR,         /* cancels a GOMP_LAUNCH */
    GOMP_DRIVER_ERROR,         /* may repeat an earlier error, as exit handlers call the driver */
    GOMP_SECONDARY_ERROR,      /* a consequence of an earlier error, if the log has one */
    GOMP_RECOVERABLE_ERROR,    /* fatal unless the program continues */
    GOMP_GCN_ALLOCATION_ERROR, /* a recoverable error that cancels a GOMP_GCN_ALLOCATION */
};

extern const struct rule gomp_rules[];

/* The `on_match` callback of a RECORD_NOTE that reports a host fallback. */
static inline bool gomp_set_host_fallback_note(struct parser *parser)
{
    return set_record_note(parser, NOTE_HOST_FALLBACK);
}
