/* The findings about device allocations. */
#include "analysis/findings/detector.h"

/* Each is a mean per process, for one site. */
enum {
    MIN_SHORT_LIVED_COUNT = 8,         /* short-lived mappings that make a repeated-allocation */
    MIN_WARNING_ALLOCATION_COUNT = 10, /* allocations that make a repeated-allocation a warning */
};

/* zero-byte-map: a variable or a pointer was mapped without any data. */

bool can_detect_zero_byte_map(const struct finding_context *context)
{
    return summary_has_known_metrics(context->summary, ALLOCATION_METRICS) &&
           (context->has_kernel_files || !has_construct_arguments(context));
}

void detect_zero_byte_map(struct finding_context *context)
{
    for (size_t i = 0; i < context->entries.count; i++) {
        const struct site_entry *entry = context->entries.items[i];
        const struct site *site = &entry->site;
        if (site->kind == EVENT_EMPTY_MAP) {
            add_site_finding(context, FINDING_ZERO_BYTE_MAP, true, entry, get_all_operations(site));
        } else if (site->kind == EVENT_ALLOC && entry->redundancy.empty_mappings.count > 0) {
            /* An empty Fortran array is normal; a C pointer without an array section is not. */
            bool is_c_pointer = site->name && !strchr(site->name, '(');
            add_site_finding(context, FINDING_ZERO_BYTE_MAP, is_c_pointer, entry,
                             entry->redundancy.empty_mappings);
        }
    }
}

/* memory-growth: a site's live mappings accumulate throughout the run. */

bool can_detect_memory_growth(const struct finding_context *context)
{
    const struct summary *summary = context->summary;
    return has_mapping_lifetimes(context) &&
           (summary->loop.step_count != UNKNOWN || summary->memory.totals.live_bytes == 0);
}

void detect_memory_growth(struct finding_context *context)
{
    for (size_t i = 0; i < context->entries.count && has_live_bytes(context); i++) {
        const struct site_entry *entry = context->entries.items[i];
        if (is_tracked_allocation(context, entry) && entry->redundancy.leaks.count > 0)
            add_site_finding(context, FINDING_MEMORY_GROWTH, true, entry, entry->redundancy.leaks);
    }
}

/* repeated-allocation: a site allocates and frees device memory repeatedly. */

bool can_detect_repeated_allocation(const struct finding_context *context)
{
    return has_mapping_lifetimes(context);
}

static bool is_repeated_allocation(const struct finding_context *context,
                                   const struct site_entry *entry)
{
    const struct redundancy_stats *stats = &entry->redundancy;
    /* These sites are reported as repeated-transfer, memory-growth or unused-allocation. */
    bool is_mostly_unused =
        has_launch_order(context) && 2 * stats->unused.count >= entry->site.count;
    if (is_repeatedly_transferred(entry) || stats->leaks.count > 0 || is_mostly_unused)
        return false;
    return (is_repeatedly_mapped(entry) && entry->site.count >= MIN_REPEAT_COUNT) ||
           get_mean_per_process(context, stats->short_lived_count) >= MIN_SHORT_LIVED_COUNT;
}

void detect_repeated_allocation(struct finding_context *context)
{
    for (size_t i = 0; i < context->entries.count; i++) {
        const struct site_entry *entry = context->entries.items[i];
        if (!is_tracked_allocation(context, entry) || !is_repeated_allocation(context, entry))
            continue;
        bool is_warning =
            get_mean_per_process(context, entry->site.count) >= MIN_WARNING_ALLOCATION_COUNT;
        add_site_finding(context, FINDING_REPEATED_ALLOCATION, is_warning, entry,
                         get_all_operations(&entry->site));
    }
}

/* unused-allocation: no kernel ran while an array was mapped. */

bool can_detect_unused_allocation(const struct finding_context *context)
{
    return has_launch_order(context) && has_mapping_lifetimes(context);
}

void detect_unused_allocation(struct finding_context *context)
{
    for (size_t i = 0; i < context->entries.count && has_launch_order(context); i++) {
        const struct site_entry *entry = context->entries.items[i];
        if (is_tracked_allocation(context, entry) && entry->redundancy.unused.count > 0)
            add_site_finding(context, FINDING_UNUSED_ALLOCATION,
                             !context->execution->has_unlogged_kernels, entry,
                             entry->redundancy.unused);
    }
}

/* still-mapped: data is mapped when a successful run ends. */

bool can_detect_still_mapped(const struct finding_context *context)
{
    return has_live_bytes(context) && has_run_succeeded(context);
}

void detect_still_mapped(struct finding_context *context)
{
    const struct summary *summary = context->summary;
    const struct occurrence_list *mappings = &summary->memory.at_end;
    if (!has_run_succeeded(context) || mappings->count == 0 ||
        summary->filter_expressions[FILTER_STEPS] || has_finding(context, FINDING_MEMORY_GROWTH))
        return;
    struct finding finding = {
        .id = FINDING_STILL_MAPPED,
        .occurrence = mappings->items[0],
        .location_count = mappings->count,
    };
    finding.occurrence.bytes = summary->memory.totals.live_bytes;
    for (size_t i = 1; i < mappings->count; i++)
        finding.occurrence.count += mappings->items[i].count;
    add_run_finding(context, finding);
}
