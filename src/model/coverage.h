/* Which operations of one runtime a log records, and how reliably. */
#pragma once

#include <stdbool.h>

struct coverage {
    bool is_present;
    /* False for a profiler of operations that another runtime has logged. */
    bool is_primary_source;
    /* Transfers and allocations may have been attributed to the wrong source locations. */
    bool locations_unreliable;
    /* The times, sizes, files and functions in a profiler's table may belong to other rows. */
    bool tables_interleaved;

    /* Sets of enum metric. */
    unsigned logged_metrics;       /* some line proves that they are logged */
    unsigned incomplete_metrics;   /* some part of the log is known to omit them */
    unsigned undercounted_metrics; /* unrecognized lines may add to them */
    unsigned overcounted_metrics;  /* incomplete, and possibly too high: not even lower bounds */
};

/* Adds the coverage of another input to `sum`. */
static inline void merge_coverage(struct coverage *sum, const struct coverage *other)
{
    sum->is_present |= other->is_present;
    sum->is_primary_source |= other->is_primary_source;
    sum->locations_unreliable |= other->locations_unreliable;
    sum->tables_interleaved |= other->tables_interleaved;
    sum->logged_metrics |= other->logged_metrics;
    sum->incomplete_metrics |= other->incomplete_metrics;
    sum->undercounted_metrics |= other->undercounted_metrics;
    sum->overcounted_metrics |= other->overcounted_metrics;
}
