/* The findings about kernels. */
#include "analysis/findings/detector.h"

static bool is_launched_kernel(const struct site *site)
{
    return site->kind == EVENT_LAUNCH && site->count > 0;
}

static struct redundant_operations get_launches(const struct site *site)
{
    return (struct redundant_operations){site->count, 0, site->input, site->log_line};
}

/* host-fallback: a target region ran on the host. */

bool can_detect_host_fallback(const struct finding_context *context)
{
    return has_launch_total(context);
}

void detect_host_fallback(struct finding_context *context)
{
    const struct summary *summary = context->summary;
    if (!(summary->note_flags & NOTE_HOST_FALLBACK) || has_finding(context, FINDING_HOST_FALLBACK))
        return;
    struct log_reference first_line = summary->note_lines[get_note_index(NOTE_HOST_FALLBACK)];
    struct occurrence occurrence = {
        .name = first_line.text,
        .line = UNKNOWN,
        .input = first_line.input,
        .log_line = first_line.text ? first_line.log_line : UNKNOWN,
    };
    add_run_finding(context, (struct finding){FINDING_HOST_FALLBACK, true, occurrence});
}

/* serial-kernel: every launch of a kernel has one thread, or one block of a fixed grid. */

bool can_detect_serial_kernel(const struct finding_context *context)
{
    return has_launch_total(context) && context->has_kernel_grids;
}

static bool is_serial_kernel(const struct finding_context *context, const struct site *site)
{
    bool ran_on_host = runtime_infos[site->runtime]->has_host_device && context->max_block == 1;
    return site->grid.min == 1 && site->grid.max == 1 && !ran_on_host &&
           (site->block.max == 1 || site->flags & EVENT_FLAG_FIXED_GRID);
}

void detect_serial_kernel(struct finding_context *context)
{
    for (size_t i = 0; i < context->entries.count; i++) {
        const struct site_entry *entry = context->entries.items[i];
        const struct site *site = &entry->site;
        if (!is_launched_kernel(site) || !is_serial_kernel(context, site))
            continue;
        struct finding *finding =
            add_site_finding(context, FINDING_SERIAL_KERNEL, true, entry, get_launches(site));
        finding->block = site->block.max;
    }
}

/* register-spill: a kernel needs more registers than it has. */

bool can_detect_register_spill(const struct finding_context *context)
{
    return has_launch_total(context) && context->has_kernel_spills;
}

static bool uses_resource(const struct resources *resources, enum resource resource)
{
    return resources->values[resource] > 0 && resources->values[resource] != UNKNOWN;
}

void detect_register_spill(struct finding_context *context)
{
    for (size_t i = 0; i < context->entries.count; i++) {
        const struct site_entry *entry = context->entries.items[i];
        const struct site *site = &entry->site;
        const struct resources *resources =
            is_launched_kernel(site) ? site_table_get_resources(context->sites, site->name) : NULL;
        if (!resources)
            continue;
        /* AMD's scalar registers spill to vector registers, which is too cheap for a warning. */
        bool spills_to_memory = uses_resource(resources, RESOURCE_SPILLED_BYTES) ||
                                uses_resource(resources, RESOURCE_SPILLED_VECTOR_REGISTERS);
        if (!spills_to_memory && !uses_resource(resources, RESOURCE_SPILLED_REGISTERS))
            continue;
        struct finding *finding = add_site_finding(context, FINDING_REGISTER_SPILL,
                                                   spills_to_memory, entry, get_launches(site));
        finding->resources = *resources;
    }
}
