#include "analysis/findings/detector.h"

static int compare_entries(const void *left, const void *right)
{
    const struct site *a = &(*(const struct site_entry *const *)left)->site;
    const struct site *b = &(*(const struct site_entry *const *)right)->site;
    int order = compare_log_positions(a->input, a->log_line, b->input, b->log_line);
    return order ? order : compare_u64(a->kind, b->kind); /* any fixed order will do */
}

/* Adds the kernel site `entry` to the launch statistics and `has_kernel_*` flags of `context`. */
static void add_kernel_to_context(struct finding_context *context, const struct site_entry *entry)
{
    const struct site *site = &entry->site;
    uint64_t count = add_or_unknown(site->count, entry->site_filtered_launch_count);
    context->max_launch_count = max_ignoring_unknown(context->max_launch_count, count);
    context->max_block = max_ignoring_unknown(context->max_block, site->block.max);
    uint64_t *location_total =
        hash_map_find_or_insert(&context->launch_counts, make_location_key(site->file, site->line));
    *location_total = add_or_unknown(*location_total, count);

    if (!entry->is_used || site->count == 0)
        return;
    const struct resources *resources = site_table_get_resources(context->sites, site->name);
    context->has_kernel_files &= site->file != NULL;
    context->has_kernel_grids &= site->grid.min != UNKNOWN;
    context->has_kernel_spills &=
        resources && (resources->values[RESOURCE_SPILLED_REGISTERS] != UNKNOWN ||
                      resources->values[RESOURCE_SPILLED_BYTES] != UNKNOWN);
}

void finding_context_collect_sites(struct finding_context *context)
{
    hash_map_init(&context->launch_counts, sizeof(uint64_t));
    context->has_kernel_files = context->has_kernel_grids = context->has_kernel_spills = true;
    HASH_MAP_FOR_EACH (struct site_entry *, slot, &context->sites->entries) {
        const struct site_entry *entry = *slot;
        if (entry->site.kind == EVENT_LAUNCH)
            add_kernel_to_context(context, entry);
        else
            context->max_array_bytes =
                max_u64(context->max_array_bytes, site_get_mean_bytes(&entry->site));
        if (entry->is_used && !entry->is_saved)
            *VECTOR_APPEND(&context->entries) = entry;
    }
    VECTOR_SORT(&context->entries, compare_entries);
}

void finding_context_release(struct finding_context *context)
{
    hash_map_release(&context->findings.index_by_key);
    hash_map_release(&context->launch_counts);
    VECTOR_RELEASE(&context->entries);
}

struct finding *add_site_finding(struct finding_context *context, enum finding_id id,
                                 bool is_warning, const struct site_entry *entry,
                                 struct redundant_operations operations)
{
    struct site site = entry->site;
    clear_unreliable_location(&site, context->summary);
    struct occurrence occurrence =
        make_occurrence_at_site(&site, operations.input, operations.log_line, operations.bytes);
    occurrence.count = operations.count;

    bool is_new;
    struct finding *finding =
        ORDERED_MAP_FIND_OR_APPEND(&context->findings, make_finding_key(id, &occurrence), &is_new);
    if (is_new) {
        unsigned models = site_get_models(&site);
        *finding = (struct finding){
            .id = id,
            .is_warning = is_warning,
            .occurrence = occurrence,
            .location_count = 1,
            .models = models ? models : context->summary->models,
        };
        return finding;
    }
    uint64_t count = add_or_unknown(finding->occurrence.count, operations.count);
    uint64_t bytes = add_or_unknown(finding->occurrence.bytes, operations.bytes);
    if (operations.bytes > finding->occurrence.bytes)
        finding->occurrence = occurrence;
    finding->occurrence.count = count;
    finding->occurrence.bytes = bytes;
    finding->location_count += site.file != NULL;
    finding->is_warning |= is_warning;
    return finding;
}

void add_run_finding(struct finding_context *context, struct finding finding)
{
    finding.models = context->summary->models;
    merge_finding(&context->findings, &finding);
}

static bool map_has_finding(const struct finding_map *map, enum finding_id id)
{
    for (size_t i = 0; i < map->count; i++) {
        if (map->items[i].id == id)
            return true;
    }
    return false;
}

bool has_finding(const struct finding_context *context, enum finding_id id)
{
    return map_has_finding(&context->findings, id) ||
           map_has_finding(&context->saved->findings, id);
}

uint64_t get_mean_per_process(const struct finding_context *context, uint64_t count)
{
    uint64_t process_count = context->summary->rank_count + context->execution->extra_process_count;
    return process_count ? count / process_count : count;
}

uint64_t get_launch_count_at(const struct finding_context *context, const struct site *site)
{
    const uint64_t *count =
        hash_map_find(&context->launch_counts, make_location_key(site->file, site->line));
    return site->file && count ? *count : 0;
}

bool has_construct_arguments(const struct finding_context *context)
{
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (context->summary->coverage[runtime].is_present &&
            runtime_infos[runtime]->logs_construct_arguments)
            return true;
    }
    return false;
}
