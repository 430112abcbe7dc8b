/* The device memory that mappings occupy. A runtime's pool may reserve more. */
#pragma once

#include "model/occurrence.h"

enum { MAX_PLOT_COLUMNS = 64 };

/* The reasons why a log with allocations still has unknown memory totals. */
enum memory_unknown_reason {
    /* Both totals are unknown. */
    MEMORY_UNKNOWN_UNPAIRED = 1 << 0,      /* a free has no allocation, or a size is missing */
    MEMORY_UNKNOWN_END_NOT_SAVED = 1 << 1, /* a saved summary lacks live_bytes */

    /* Only the peak is unknown. */
    MEMORY_UNKNOWN_MIXED = 1 << 2,          /* one rank may contain several processes */
    MEMORY_UNKNOWN_DEVICE = 1 << 3,         /* only some mappings have a device number */
    MEMORY_UNKNOWN_PEAK_NOT_SAVED = 1 << 4, /* a saved summary lacks peak_bytes */

    MEMORY_UNKNOWN_NOT_SAVED = MEMORY_UNKNOWN_END_NOT_SAVED | MEMORY_UNKNOWN_PEAK_NOT_SAVED,
};

struct memory_totals {
    uint64_t peak_bytes; /* the maximum on any one rank and device */
    uint64_t live_bytes; /* at the end of the log, summed over ranks and devices */
};

struct memory_usage {
    /* Of the logged mappings only. summary_get_total() also considers unlogged allocations. */
    struct memory_totals totals;
    unsigned unknown_reasons;      /* a set of enum memory_unknown_reason */
    struct occurrence_list at_end; /* the mappings that are live at the end of the log */

    /* The rank and device with the highest peak. */
    uint64_t rank;
    uint64_t device;
    size_t input;
    uint64_t peak_log_line;
    struct occurrence_list at_peak; /* the mappings that are live at peak_log_line */
    /* The peak in each of `column_count` equal intervals from first_log_line to last_log_line. */
    uint64_t plot[MAX_PLOT_COLUMNS];
    size_t column_count;
    uint64_t first_log_line;
    uint64_t last_log_line;
};
