/* All that the stages after the parser know about a runtime. Each grammar defines its instance. */
#pragma once

#include "model/env_variable.h"
#include "model/note.h"
#include "offlog/metric.h"
#include "util/string_view.h"

enum runtime {
#define RUNTIME(id, name) id,
#include "model/runtimes.def"
#undef RUNTIME
    RUNTIME_COUNT,
    RUNTIME_NONE = RUNTIME_COUNT, /* for an error from the GPU driver or the launcher */
};

/* The source location that is encoded in a kernel's name. */
struct kernel_origin {
    struct string_view function; /* a linker name, or empty */
    struct string_view module;   /* a Fortran module that the name encodes separately, or empty */
    uint64_t line;               /* or UNKNOWN */
};

/* The usual fix for an error message that contains `substring`. */
struct fix_suggestion {
    const char *substring; /* NULL ends a table */
    const char *fix;
};

/* A sentence about one runtime, which reports append to the message of `note`. */
struct note_advice {
    enum note_flag note; /* 0 ends a table */
    const char *text;
};

struct runtime_info {
    const char *name;  /* the key in JSON */
    const char *title; /* the name in reports */

    /* The environment setting that logs each kind of operation, or NULL if there is none. */
    const char *launch_setting;
    const char *transfer_setting;
    const char *allocation_setting;
    const char *full_setting;        /* enables all logging; NULL for a tool, such as APEX */
    const char *unsupported_message; /* shown instead of a setting that is NULL */

    const struct env_variable *env_variables; /* optional; what `offlog run` sets or validates */

    /* Optional text for reports. */
    const char *synchronize_advice;  /* how to make each launch wait for its kernel */
    const char *architecture_advice; /* how to build for another GPU architecture */
    const char *history_advice;      /* what logs variable names and host addresses */
    const struct fix_suggestion *fix_suggestions;
    const struct note_advice *note_advice;

    unsigned model;           /* EVENT_FLAG_OPENACC or EVENT_FLAG_OPENMP if it has only one */
    bool is_profiler;         /* its decoder sets coverage.is_primary_source itself */
    bool has_host_device;     /* the host can be a device, where a kernel is one thread */
    bool logs_waits;          /* it logs waits whenever it logs launches */
    bool logs_driver_calls;   /* its transfers and allocations are merged and padded */
    bool table_counts_chunks; /* a profiler row without bytes counts staging chunks */
    /* EVENT_EMPTY_MAP and EVENT_EMPTY_UPDATE are derived from each construct's list of arguments,
     * which is logged only together with source locations. */
    bool logs_construct_arguments;
    bool interleaving_mixes_geometry; /* a launch's grid may be logged on a line of its own */

    /* Optional: a runtime that logs the function and line of each launch does not need it. */
    struct kernel_origin (*decode_kernel_name)(struct string_view name);
};

/* Indexed by enum runtime. grammars/registry.c defines it. */
extern const struct runtime_info *const runtime_infos[RUNTIME_COUNT];

/* The environment settings that a programming model defines for all of its runtimes. */
struct programming_model_info {
    const char *require_device_setting;  /* makes host fallback an error */
    const char *disable_offload_setting; /* runs all constructs on the host */
};

extern const struct programming_model_info openacc_model_info;
extern const struct programming_model_info openmp_model_info;

/* The environment variables with which GPU drivers hide devices, as "A or B". */
extern const char device_visibility_variables[];

/* Returns the setting that logs `metric`, or NULL. */
const char *runtime_get_setting(const struct runtime_info *runtime, enum metric metric);

/* Returns the metrics that `runtime` can log with the right setting. */
unsigned runtime_get_recordable_metrics(const struct runtime_info *runtime);
