/* What the log before a failure shows about its cause. */
#pragma once

#include "model/occurrence.h"

/* How a mapping relates to the data that an error names. */
enum mapping_match {
    MATCH_NONE,
    MATCH_SAME_SIZE,     /* it has no address, but has the size of the conflicting mapping */
    MATCH_SAME_NAME,     /* it has the same name, and a different or unknown address */
    MATCH_REMOVED,       /* it contained the data, and was removed */
    MATCH_DEVICE_MEMORY, /* it was removed, and its device memory contained the faulting address */
    MATCH_OVERLAPS,      /* it is live, and overlaps the data */
};

struct diagnosis {
    struct error_details details;
    uint64_t launch_count; /* of the rank, up to the failure */
    struct occurrence last_operation;
    bool has_history;          /* allocations were logged */
    bool has_evicted_mappings; /* some removed mappings are no longer recorded */
    bool is_history_complete;  /* the mappings and the request all have host addresses */
    uint64_t table_row_count;  /* in the runtime's dump of its mapping table */

    /* The mapping that best matches the error. */
    enum mapping_match match;
    bool is_from_table;        /* it is from the runtime's dump, not from logged allocations */
    struct occurrence mapping; /* where it was created */
    struct occurrence removal; /* where it was removed, if it was */
    uint64_t mapping_address;
    uint64_t mapping_device;

    /* For CAUSE_OUT_OF_MEMORY. */
    struct occurrence_list largest_mappings;

    /* For CAUSE_DEVICE_FAULT. */
    struct occurrence_list in_flight_kernels; /* not known to have completed; the latest first */
    bool has_more_in_flight;  /* in_flight_kernels ends before the last completed wait */
    bool all_synchronized;    /* every kernel completed, so in_flight_kernels is just the last */
    bool has_async_in_flight; /* one of in_flight_kernels was launched asynchronously */
    struct occurrence_list empty_maps; /* zero-byte mappings made just before those launches */
};

/* Frees `diagnosis`, which may be NULL. */
void diagnosis_free(struct diagnosis *diagnosis);
