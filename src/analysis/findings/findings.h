/* Detects the findings of a run from its sites. docs/reference/findings.md has the rules. */
#pragma once

#include "analysis/findings/merge.h"
#include "analysis/site_table.h"

/* What the ranks show about how the program ran, which limits what a detector may conclude. */
struct execution_info {
    bool has_unlogged_kernels;    /* kernels ran that the log omits, such as a library's */
    bool is_out_of_order;         /* the order of transfers and launches is unreliable */
    bool has_mixed_processes;     /* one rank has the allocations of several processes */
    uint64_t extra_process_count; /* processes that ran after the first one of their rank */
};

/* Sets `summary->findings` and `summary->checked_findings`. `summary` must be finished except for
 * its site lists, whose sites are still in `sites`. */
void detect_findings(struct summary *summary, const struct site_table *sites,
                     const struct execution_info *execution, const struct saved_findings *saved);
