/* The record types for the NVIDIA HPC SDK and PGI, which log one line per operation under
 * NVCOMPILER_ACC_NOTIFY, and print a timing table at exit under NVCOMPILER_ACC_TIME. */
#pragma once

#include "pattern/grammar.h"

/* Each type needs an entry in record_groups[] in decoder.c. */
enum nvhpc_record_type {
    NVHPC_EVENT = RECORD_FIRST_GRAMMAR_TYPE, /* a NOTIFY line whose event is complete */

    /* Allocations and frees. */
    NVHPC_CREATE, /* a variable gets device memory */
    NVHPC_ALLOC,  /* the driver allocates that memory, if the runtime's pool has none */
    NVHPC_DELETE, /* a variable's device memory returns to the pool */
    NVHPC_FREE,   /* memory returns to the driver, which may never happen */

    /* The lines of an error. */
    NVHPC_FAILING_THREAD,        /* `Failing in Thread:N` */
    NVHPC_ERROR_PREAMBLE,        /* describes the failed request, before the message */
    NVHPC_ERROR_MESSAGE,         /* the main message */
    NVHPC_REBUILD_ADVICE,        /* an error by itself, unless it follows a message */
    NVHPC_LOCATION_AFTER_ERROR,  /* part of the source location of the preceding error */
    NVHPC_LOCATION_BEFORE_ERROR, /* part of the source location of the following error */
    NVHPC_ERROR_DETAILS,         /* only has event.details for the pending error */
    NVHPC_PRESENT_TABLE_ROW,     /* a mapping, in the dump that precedes a message */

    /* The lines of the timing table. */
    NVHPC_TABLE_TITLE,
    NVHPC_SOURCE_FILE,   /* precedes each NVHPC_FUNCTION */
    NVHPC_FUNCTION,      /* also has the device */
    NVHPC_REGION,        /* a construct, whose rows follow */
    NVHPC_ROW,           /* the launches or transfers of one source line */
    NVHPC_UNCOUNTED_ROW, /* transfers in the 2013 layout, whose count is not of operations */
    NVHPC_GEOMETRY,      /* detail line: the grid and block of a launch row */
    NVHPC_DEVICE_TIME,   /* detail line: the device time of a row */
    NVHPC_LEGACY_TIME,   /* detail line in the 2012 layout: the time of a row or a region */
    NVHPC_ELAPSED_TIME,  /* detail line: the host time of a launch row */

    NVHPC_RECORD_TYPE_END,
};

extern const struct rule nvhpc_rules[];

/* Matches an NVHPC_SOURCE_FILE, whose line has no fixed prefix. */
extern const struct rule nvhpc_fallback_rule;

/* Returns whether `line` ends with the extension of a C, C++, CUDA or Fortran source file. */
bool nvhpc_has_source_extension(struct string_view line);
