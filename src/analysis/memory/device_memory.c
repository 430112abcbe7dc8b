#include "analysis/memory/device_memory.h"

/* Linux on x86-64 places each process's executable and heap at a random address in `image_area`,
 * and its main stack at a random address in `stack_area`. So addresses that are farther apart
 * than the MAX_*_SPAN_BYTES of their area belong to different processes. */
static const struct range image_area = {UINT64_C(0x55) << 40, UINT64_C(0x57) << 40};
static const struct range stack_area = {UINT64_C(0x7ffc) << 32, UINT64_C(0x8000) << 32};
enum { MAX_IMAGE_SPAN_BYTES = INT32_MAX, MAX_STACK_SPAN_BYTES = 64 << 20 };

struct device_memory *device_memory_new(uint64_t device, const size_t *retained_count)
{
    struct device_memory *memory = xcalloc_aligned(sizeof *memory);
    memory->device = device;
    memory->image_addresses.min = memory->stack_addresses.min = UNKNOWN;
    memory->mappings.retained_count = retained_count;
    device_memory_reset_peak(memory, 1);
    return memory;
}

void device_memory_free(struct device_memory *memory)
{
    mapping_table_release(&memory->mappings);
    VECTOR_RELEASE(&memory->removed_since_peak);
    free(memory);
}

/* Makes the current usage the peak, as of `log_line`. */
static void set_peak(struct device_memory *memory, uint64_t log_line)
{
    memory->peak_bytes = device_memory_get_process_bytes(memory);
    memory->peak_log_line = max_u64(memory->peak_log_line, log_line);
    memory->peak_process_start_line =
        memory->previous_process_bytes ? memory->process_start_line : 0;
    memory->removed_since_peak.count = 0;
}

void device_memory_reset_peak(struct device_memory *memory, uint64_t log_line)
{
    set_peak(memory, log_line - 1);
    memory->column = 0;
    memory->column_peak_bytes = device_memory_get_process_bytes(memory);
    memory->first_log_line = log_line;
    memory->lines_per_column = 1;
    memory->column_end_line = log_line + 1;
}

void device_memory_end_process(struct device_memory *memory, uint64_t log_line)
{
    memory->previous_process_bytes = memory->live_bytes;
    memory->process_start_line = log_line;
}

/* Completes the columns that end at or before `log_line`; each new one starts at `bytes`. The
 * length of the log is not known in advance, so a full plot is halved by merging pairs. */
static void fill_columns(struct device_memory *memory, uint64_t log_line, uint64_t bytes)
{
    while (log_line >= memory->column_end_line) {
        memory->plot[memory->column++] = memory->column_peak_bytes;
        memory->column_peak_bytes = bytes;
        if (memory->column == MAX_PLOT_COLUMNS) {
            for (size_t i = 0; i < MAX_PLOT_COLUMNS / 2; i++)
                memory->plot[i] = max_u64(memory->plot[2 * i], memory->plot[2 * i + 1]);
            memory->column /= 2;
            memory->lines_per_column *= 2;
        }
        memory->column_end_line += memory->lines_per_column;
    }
}

void device_memory_advance_plot(struct device_memory *memory, uint64_t log_line)
{
    fill_columns(memory, log_line, device_memory_get_process_bytes(memory));
}

void device_memory_finish_plot(struct device_memory *memory, uint64_t last_log_line,
                               struct memory_usage *usage)
{
    /* If the last process crashed, the plot still shows its memory. Limiting that to the peak
     * excludes what earlier crashes have left. */
    uint64_t final_bytes = device_memory_get_process_bytes(memory);
    if (final_bytes == 0)
        final_bytes = min_u64(memory->previous_process_bytes, memory->peak_bytes);
    fill_columns(memory, last_log_line, final_bytes);
    memory->plot[memory->column] = memory->column_peak_bytes;
    memcpy(usage->plot, memory->plot, sizeof usage->plot);
    usage->column_count = memory->column + 1;
    usage->first_log_line = memory->first_log_line;
    usage->last_log_line = last_log_line;
}

void device_memory_update_peak(struct device_memory *memory, uint64_t log_line)
{
    memory->column_peak_bytes = device_memory_get_process_bytes(memory);
    if (memory->column_peak_bytes > memory->peak_bytes)
        set_peak(memory, log_line);
    if (memory->live_bytes == UNKNOWN)
        memory->unknown_reasons |= MEMORY_UNKNOWN_UNPAIRED;
}

static struct mapping_info make_mapping_info(const struct mapping *mapping)
{
    return (struct mapping_info){mapping->site, mapping->bytes, mapping->log_line,
                                 mapping->mapped_at_launch};
}

/* Returns whether the live `mapping` is part of the peak. */
static bool is_in_peak(const struct device_memory *memory, const struct mapping *mapping)
{
    return mapping->log_line <= memory->peak_log_line &&
           mapping->log_line >= memory->peak_process_start_line && get_tracked_bytes(mapping) > 0;
}

void device_memory_record_old_removal(struct device_memory *memory, const struct mapping *mapping)
{
    if (mapping->log_line < memory->process_start_line) { /* so that process had not ended */
        memory->previous_process_bytes = memory->process_start_line = 0;
        if (memory->live_bytes > memory->column_peak_bytes)
            device_memory_update_peak(memory, memory->column_end_line - 1);
    }
    if (is_in_peak(memory, mapping))
        *VECTOR_APPEND(&memory->removed_since_peak) = make_mapping_info(mapping);
}

/* Widens `addresses` to include `address`, if that is in `area`. */
static void record_address(struct range *addresses, struct range area, uint64_t address)
{
    if (address >= area.min && address < area.max)
        widen_range(addresses, address);
}

struct mapping *device_memory_insert(struct device_memory *memory, struct mapping_key key,
                                     const struct mapping *shadowed)
{
    /* One process cannot map an address twice. */
    if (shadowed && key.kind != MAPPING_KEY_VARIABLE &&
        shadowed->log_line > memory->process_start_line && shadowed->bytes > 0)
        memory->unknown_reasons |= MEMORY_UNKNOWN_MIXED;
    if (key.kind == MAPPING_KEY_HOST_ADDRESS) {
        record_address(&memory->image_addresses, image_area, key.value);
        record_address(&memory->stack_addresses, stack_area, key.value);
    }
    memory->has_allocations = true;
    return mapping_table_insert(&memory->mappings, key);
}

bool device_memory_has_one_process(const struct device_memory *memory)
{
    struct range image = memory->image_addresses;
    struct range stack = memory->stack_addresses;
    bool has_image = image.min != UNKNOWN;
    bool has_stack = stack.min != UNKNOWN;
    return (has_image || has_stack) &&
           (!has_image || image.max - image.min < MAX_IMAGE_SPAN_BYTES) &&
           (!has_stack || stack.max - stack.min < MAX_STACK_SPAN_BYTES);
}

struct mapping_info_list device_memory_list_live(const struct device_memory *memory,
                                                 uint64_t first_line)
{
    struct mapping_info_list list = {0};
    for (size_t i = 0; i < memory->mappings.count; i++) {
        const struct mapping *mapping = &memory->mappings.items[i];
        if (mapping->is_live && mapping->log_line >= first_line && get_tracked_bytes(mapping) > 0)
            *VECTOR_APPEND(&list) = make_mapping_info(mapping);
    }
    return list;
}

struct mapping_info_list device_memory_list_at_peak(const struct device_memory *memory)
{
    struct mapping_info_list list = {0};
    for (size_t i = 0; i < memory->removed_since_peak.count; i++)
        *VECTOR_APPEND(&list) = memory->removed_since_peak.items[i];
    for (size_t i = 0; i < memory->mappings.count; i++) {
        const struct mapping *mapping = &memory->mappings.items[i];
        if (mapping->is_live && is_in_peak(memory, mapping))
            *VECTOR_APPEND(&list) = make_mapping_info(mapping);
    }
    return list;
}
