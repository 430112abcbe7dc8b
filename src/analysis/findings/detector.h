/* The interface that each row of model/findings.def implements, and what its detector may use. */
#pragma once

#include "analysis/findings/findings.h"

/* The inputs and the output of all detectors. */
struct finding_context {
    const struct summary *summary;
    const struct site_table *sites;
    const struct execution_info *execution;
    const struct saved_findings *saved;
    struct finding_map findings; /* detected so far */

    /* The sites with operations from logs, in log order. Saved summaries have their own
     * findings. */
    VECTOR(const struct site_entry *) entries;

    /* Statistics over all sites, including those that filters exclude. */
    uint64_t max_array_bytes;      /* the highest mean size of any site's operations */
    uint64_t max_launch_count;     /* of any one kernel site */
    uint64_t max_block;            /* threads per block, of any launch */
    struct hash_map launch_counts; /* make_location_key() -> uint64_t */

    /* What the log gives for every kernel that was launched. */
    bool has_kernel_files;
    bool has_kernel_grids;
    bool has_kernel_spills;
};

/* For each finding NAME:
 *
 * can_detect_NAME() is its precondition. It returns whether the log has all that is needed to rule
 * the finding out, and so decides summary.checked_findings.
 *
 * detect_NAME() adds its findings to the context. It runs whether or not the precondition holds,
 * since a partial log may still prove a finding. */
#define FINDING(id, name, key, flags)                                                              \
    bool can_detect_##name(const struct finding_context *context);                                 \
    void detect_##name(struct finding_context *context);
#include "model/findings.def"
#undef FINDING

/* Computes `entries`, the site statistics and the `has_kernel_*` flags from `context->sites`. */
void finding_context_collect_sites(struct finding_context *context);

/* Frees all that `context` owns, except the array of its findings. */
void finding_context_release(struct finding_context *context);

/* Adds `operations` at the site of `entry` to a finding of `id`. One variable or kernel makes one
 * finding for all of its locations in a file. Returns the finding, for the caller to set its
 * parameters; the pointer is valid until the next addition. */
struct finding *add_site_finding(struct finding_context *context, enum finding_id id,
                                 bool is_warning, const struct site_entry *entry,
                                 struct redundant_operations operations);

/* Adds a `finding` about the whole run. There must be no other with its id. */
void add_run_finding(struct finding_context *context, struct finding finding);

/* Returns whether a finding of `id` has been detected so far, or is in a saved summary. */
bool has_finding(const struct finding_context *context, enum finding_id id);

/* Returns `count` divided by the number of processes in the logs. */
uint64_t get_mean_per_process(const struct finding_context *context, uint64_t count);

/* Returns the number of launches at the file and line of `site`, or 0 if it has no file. */
uint64_t get_launch_count_at(const struct finding_context *context, const struct site *site);

/* Returns whether a present runtime has runtime_info.logs_construct_arguments. */
bool has_construct_arguments(const struct finding_context *context);

static inline struct redundant_operations get_all_operations(const struct site *site)
{
    return (struct redundant_operations){site->count, site->bytes, site->input, site->log_line};
}

/* Returns whether the number of launches is known. */
static inline bool has_launch_total(const struct finding_context *context)
{
    return summary_has_known_metrics(context->summary, LAUNCH_METRICS);
}

/* Returns whether the log shows which launches lie between any two data operations. */
static inline bool has_launch_order(const struct finding_context *context)
{
    return has_launch_total(context) && !context->execution->is_out_of_order;
}

/* Returns whether the log shows how much memory is mapped at its end. */
static inline bool has_live_bytes(const struct finding_context *context)
{
    return context->summary->memory.totals.live_bytes != UNKNOWN;
}

/* Returns whether the log shows when each mapping is created and removed. */
static inline bool has_mapping_lifetimes(const struct finding_context *context)
{
    return summary_has_known_metrics(context->summary, ALLOCATION_METRICS) &&
           !context->execution->has_mixed_processes && has_live_bytes(context);
}

/* Returns whether the run was logged to its end, without a failure. Otherwise it is normal that
 * data is still mapped and that ranks differ. */
static inline bool has_run_succeeded(const struct finding_context *context)
{
    return context->summary->failures.count == 0 && context->summary->is_complete;
}

/* Returns whether `entry` is an allocation site whose mappings are reliably paired with frees. */
static inline bool is_tracked_allocation(const struct finding_context *context,
                                         const struct site_entry *entry)
{
    return entry->site.kind == EVENT_ALLOC && !context->execution->has_mixed_processes;
}

/* The number of times that an array must be mapped to count as mapped repeatedly. */
enum { MIN_REPEAT_COUNT = 3 };

/* Returns whether the allocation site of `entry` maps the same array repeatedly. */
static inline bool is_repeatedly_mapped(const struct site_entry *entry)
{
    return entry->redundancy.max_generation >= MIN_REPEAT_COUNT && entry->site.count > 1;
}

/* Returns whether the allocation site of `entry` also transfers that array each time. */
static inline bool is_repeatedly_transferred(const struct site_entry *entry)
{
    return is_repeatedly_mapped(entry) && entry->redundancy.repeated_transfers.count > 0;
}
