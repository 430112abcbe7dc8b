/* The findings about transfers. */
#include "analysis/findings/detector.h"

enum {
    MIN_ROUND_TRIP_COUNT = 2, /* per process */
    /* A halo is far smaller than its array, so a round trip counts only if its size is at least
     * that of the largest array divided by this. */
    ROUND_TRIP_SIZE_DIVISOR = 4,

    TINY_TRANSFER_BYTES = 1024,     /* a site is tiny if its mean size is below this */
    MIN_TINY_COUNT_AT_SITE = 64,    /* per process */
    MIN_TINY_COUNT_PER_LAUNCH = 8,  /* of the most frequently launched kernel */
    MIN_TINY_COUNT_IN_TOTAL = 1000, /* per process */
};

static bool has_transfer_totals(const struct finding_context *context)
{
    return summary_has_known_metrics(context->summary, TRANSFER_METRICS);
}

/* In a log without allocations, a host-to-device transfer at a kernel's own source line belongs to
 * that kernel's construct, and so stands for a mapping. Returns how often `site` maps an array in
 * that way if it does so repeatedly, and otherwise 0. */
static uint64_t infer_h2d_mapping_count(const struct finding_context *context,
                                        const struct site *site)
{
    if (site->kind != EVENT_H2D || site->role != ROLE_DATA || site->bytes == UNKNOWN ||
        context->summary->known_metrics & ALLOCATION_METRICS)
        return 0;
    uint64_t launch_count = get_launch_count_at(context, site);
    uint64_t count = site->count == UNKNOWN ? launch_count : site->count;
    bool is_repeated = launch_count > 0 &&
                       get_mean_per_process(context, count) >= MIN_REPEAT_COUNT &&
                       site->bytes / count > MAX_SCALAR_BYTES;
    return is_repeated ? count : 0;
}

/* Returns a key that is equal for both directions of one variable in one function. Transfers
 * without a name are paired by source line. */
static struct hash_key make_variable_key(const struct site_entry *entry)
{
    return (struct hash_key){
        {(uintptr_t)entry->variable, (uintptr_t)entry->site.file,
         entry->variable ? (uintptr_t)entry->site.function : entry->site.line}};
}

/* Returns a map from make_variable_key() to each nonzero infer_h2d_mapping_count(). */
static struct hash_map index_inferred_mappings(const struct finding_context *context)
{
    struct hash_map mapping_counts;
    hash_map_init(&mapping_counts, sizeof(uint64_t));
    for (size_t i = 0; i < context->entries.count; i++) {
        const struct site_entry *entry = context->entries.items[i];
        uint64_t count = infer_h2d_mapping_count(context, &entry->site);
        if (count > 0)
            *(uint64_t *)hash_map_find_or_insert(&mapping_counts, make_variable_key(entry)) = count;
    }
    return mapping_counts;
}

/* Returns the number of inferred mappings that the transfers of `entry` begin or end, or 0.
 * `mapping_counts` is from index_inferred_mappings(). */
static uint64_t infer_mapping_count(const struct finding_context *context,
                                    const struct hash_map *mapping_counts,
                                    const struct site_entry *entry)
{
    const struct site *site = &entry->site;
    if (site->kind != EVENT_D2H)
        return infer_h2d_mapping_count(context, site);
    const uint64_t *h2d_count = hash_map_find(mapping_counts, make_variable_key(entry));
    bool ends_mappings = h2d_count && site->bytes != UNKNOWN &&
                         (site->count == *h2d_count || site->count == UNKNOWN);
    return ends_mappings ? *h2d_count : 0;
}

/* Calls `check_site` for each transfer site that repeated-transfer does not report. */
static void check_transfer_sites(struct finding_context *context,
                                 void (*check_site)(struct finding_context *context,
                                                    const struct site_entry *entry))
{
    struct hash_map mapping_counts = index_inferred_mappings(context);
    for (size_t i = 0; i < context->entries.count; i++) {
        const struct site_entry *entry = context->entries.items[i];
        if (is_transfer_kind(entry->site.kind) &&
            infer_mapping_count(context, &mapping_counts, entry) == 0)
            check_site(context, entry);
    }
    hash_map_release(&mapping_counts);
}

/* unmapped-update: an update transferred nothing, because its data was not mapped. */

bool can_detect_unmapped_update(const struct finding_context *context)
{
    return has_transfer_totals(context) && has_launch_order(context) && context->has_kernel_files &&
           has_construct_arguments(context);
}

void detect_unmapped_update(struct finding_context *context)
{
    if (!(context->summary->known_metrics & TRANSFER_METRICS) ||
        context->execution->is_out_of_order)
        return;
    for (size_t i = 0; i < context->entries.count; i++) {
        const struct site_entry *entry = context->entries.items[i];
        if (entry->site.kind == EVENT_EMPTY_UPDATE)
            add_site_finding(context, FINDING_UNMAPPED_UPDATE, true, entry,
                             get_all_operations(&entry->site));
    }
}

/* repeated-transfer: an array is mapped and transferred repeatedly, for lack of a data region. */

bool can_detect_repeated_transfer(const struct finding_context *context)
{
    if (!summary_has_known_metrics(context->summary, TRANSFER_BYTE_METRICS))
        return false;
    return summary_has_known_metrics(context->summary, ALLOCATION_METRICS)
               ? has_mapping_lifetimes(context)
               : has_launch_total(context) && context->has_kernel_files;
}

/* Reports the transfers of `entry`, of which there is one for each of `mapping_count` inferred
 * mappings, except the one that each process needs. */
static void add_inferred_repeats(struct finding_context *context, const struct site_entry *entry,
                                 uint64_t mapping_count)
{
    const struct site *site = &entry->site;
    struct redundant_operations repeats = get_all_operations(site);
    repeats.count = mapping_count - mapping_count / get_mean_per_process(context, mapping_count);
    repeats.bytes = site->bytes / mapping_count * repeats.count;
    struct finding *finding =
        add_site_finding(context, FINDING_REPEATED_TRANSFER, true, entry, repeats);
    if (site->kind == EVENT_H2D)
        finding->mapping_count += mapping_count;
    else if (finding->location_count > 1) /* both directions belong to one construct */
        finding->location_count--;
}

void detect_repeated_transfer(struct finding_context *context)
{
    struct hash_map mapping_counts = index_inferred_mappings(context);
    for (size_t i = 0; i < context->entries.count; i++) {
        const struct site_entry *entry = context->entries.items[i];
        uint64_t inferred_count = infer_mapping_count(context, &mapping_counts, entry);
        if (inferred_count > 0) {
            add_inferred_repeats(context, entry, inferred_count);
        } else if (is_tracked_allocation(context, entry) && is_repeatedly_transferred(entry)) {
            struct finding *finding = add_site_finding(context, FINDING_REPEATED_TRANSFER, true,
                                                       entry, entry->redundancy.repeated_transfers);
            finding->mapping_count += entry->site.count;
        }
    }
    hash_map_release(&mapping_counts);
}

/* round-trip: an array goes to the host and back, with no kernel in between. */

bool can_detect_round_trip(const struct finding_context *context)
{
    return has_transfer_totals(context) && has_launch_order(context);
}

/* Adds a round-trip finding for `entry` if its round trips are frequent and large enough. */
static void check_round_trips(struct finding_context *context, const struct site_entry *entry)
{
    struct redundant_operations round_trips = entry->redundancy.round_trips;
    if (get_mean_per_process(context, round_trips.count) < MIN_ROUND_TRIP_COUNT ||
        round_trips.bytes / round_trips.count < context->max_array_bytes / ROUND_TRIP_SIZE_DIVISOR)
        return;
    round_trips.count *= 2; /* one transfer in each direction */
    round_trips.bytes = multiply_or_unknown(round_trips.bytes, 2);
    add_site_finding(context, FINDING_ROUND_TRIP, true, entry, round_trips);
}

void detect_round_trip(struct finding_context *context)
{
    if (has_launch_order(context))
        check_transfer_sites(context, check_round_trips);
}

/* unused-transfer: data sent to the device is overwritten or unmapped before any kernel runs. */

bool can_detect_unused_transfer(const struct finding_context *context)
{
    return has_transfer_totals(context) && has_launch_order(context) &&
           has_mapping_lifetimes(context);
}

static void check_unused_transfers(struct finding_context *context, const struct site_entry *entry)
{
    if (entry->redundancy.unused.count > 0)
        add_site_finding(context, FINDING_UNUSED_TRANSFER,
                         !context->execution->has_unlogged_kernels, entry,
                         entry->redundancy.unused);
}

void detect_unused_transfer(struct finding_context *context)
{
    if (has_launch_order(context))
        check_transfer_sites(context, check_unused_transfers);
}

/* tiny-transfers: many transfers are so small that latency dominates their cost. */

bool can_detect_tiny_transfers(const struct finding_context *context)
{
    return has_transfer_totals(context) && has_launch_total(context);
}

static bool has_tiny_transfers(const struct site *site)
{
    return is_transfer_kind(site->kind) && site->count != UNKNOWN && site->bytes != UNKNOWN &&
           !site->rounded && site->bytes / TINY_TRANSFER_BYTES < site->count;
}

/* Adds a tiny-transfers finding for `entry` if its tiny transfers far outnumber the launches. */
static void check_tiny_transfers(struct finding_context *context, const struct site_entry *entry)
{
    const struct site *site = &entry->site;
    if (has_tiny_transfers(site) && site->name && site->role == ROLE_DATA &&
        get_mean_per_process(context, site->count) >= MIN_TINY_COUNT_AT_SITE &&
        site->count / MIN_TINY_COUNT_PER_LAUNCH >= context->max_launch_count)
        add_site_finding(context, FINDING_TINY_TRANSFERS, true, entry, get_all_operations(site));
}

/* Each scalar, halo and descriptor may be necessary, but together they can be most of the cost.
 * Reports their sum at the most frequent site, if they are at least half of all transfers. */
static void check_total_tiny_transfers(struct finding_context *context)
{
    const struct site_entry *most_frequent = NULL;
    struct redundant_operations sum = {0};
    for (size_t i = 0; i < context->entries.count; i++) {
        const struct site_entry *entry = context->entries.items[i];
        if (!has_tiny_transfers(&entry->site))
            continue;
        if (!most_frequent || entry->site.count > most_frequent->site.count)
            most_frequent = entry;
        sum.count = add_or_unknown(sum.count, entry->site.count);
        sum.bytes = add_or_unknown(sum.bytes, entry->site.bytes);
    }
    const uint64_t *totals = context->summary->totals;
    if (!most_frequent || get_mean_per_process(context, sum.count) < MIN_TINY_COUNT_IN_TOTAL ||
        sum.count < add_or_unknown(totals[METRIC_H2D_COUNT], totals[METRIC_D2H_COUNT]) / 2)
        return;
    sum.input = most_frequent->site.input;
    sum.log_line = most_frequent->site.log_line;
    add_site_finding(context, FINDING_TINY_TRANSFERS, false, most_frequent, sum);
}

void detect_tiny_transfers(struct finding_context *context)
{
    if (has_launch_total(context))
        check_transfer_sites(context, check_tiny_transfers);
    if (!has_finding(context, FINDING_TINY_TRANSFERS))
        check_total_tiny_transfers(context);
}
