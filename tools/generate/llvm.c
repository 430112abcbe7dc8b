/* Writes the log of LLVM's libomptarget. The writer's variant is LLVM's major version. */
#include <inttypes.h>

#include "log_format.h"

/* Bits of LIBOMPTARGET_INFO. */
enum {
    HEADER_BIT = 1,
    MAPPING_EXISTS_BIT = 2,
    MAPPING_TABLE_BIT = 4,
    MAP_ENTRY_BIT = 8,
    LAUNCH_BIT = 16,
    TRANSFER_BIT = 32,
};

#define INFO_PREFIX "%s device 0 info: "
#define POINTER_FORMAT "0x%016" PRIx64

static const char *get_library_name(const struct log_writer *writer)
{
    return writer->variant < 18 ? "Libomptarget" : "omptarget";
}

static unsigned get_logged_metrics(unsigned mask)
{
    return (mask & (HEADER_BIT | LAUNCH_BIT) ? LOGS_LAUNCHES : 0) |
           (mask & TRANSFER_BIT ? LOGS_TRANSFER_BYTES | LOGS_TRANSFER_COUNTS : 0) |
           (mask & MAP_ENTRY_BIT ? LOGS_ALLOCATIONS : 0);
}

static void write_header(const struct log_writer *writer, const struct program_construct *construct)
{
    /* Column 0 is for versions before 18, and column 1 for version 18 and later. */
    static const char *const titles[][2] = {
        [CONSTRUCT_ENTER_DATA] = {"Entering OpenMP data region",
                                  "Entering OpenMP data region with being_mapper"},
        [CONSTRUCT_EXIT_DATA] = {"Exiting OpenMP data region",
                                 "Exiting OpenMP data region with end_mapper"},
        [CONSTRUCT_UPDATE] = {"Updating OpenMP data",
                              "Updating data within the OpenMP data region with update_mapper"},
        [CONSTRUCT_KERNEL] = {"Entering OpenMP kernel", "Entering OpenMP kernel"},
    };
    static const char *const map_types[] = {[0] = "alloc",
                                            [ACTION_COPY_IN] = "to",
                                            [ACTION_COPY_OUT] = "from",
                                            [ACTION_COPY_IN | ACTION_COPY_OUT] = "tofrom"};
    write_line(writer, INFO_PREFIX "%s at %s.c:%u:1 with %zu arguments:", get_library_name(writer),
               titles[construct->kind][writer->variant >= 18], construct->file, construct->line,
               construct->item_count);
    for (size_t i = 0; i < construct->item_count; i++) {
        const struct data_item *item = &construct->items[i];
        write_line(writer, INFO_PREFIX "%s(%s[0:n])[%" PRIu64 "] ", get_library_name(writer),
                   map_types[item->actions & (ACTION_COPY_IN | ACTION_COPY_OUT)], item->name,
                   item->bytes);
    }
}

static void write_existing_mapping(const struct log_writer *writer, const struct data_item *item,
                                   const char *refcount_change)
{
    if (!(item->actions & ACTION_ALLOCATE) && writer->level & MAPPING_EXISTS_BIT)
        write_line(writer,
                   INFO_PREFIX "Mapping exists with HstPtrBegin=" POINTER_FORMAT
                               ", TgtPtrBegin=" POINTER_FORMAT ", Size=%" PRIu64
                               ", DynRefCount=2 (%s), HoldRefCount=0, Name=%s[0:n]",
                   get_library_name(writer), item->host_address, item->device_address, item->bytes,
                   refcount_change, item->name);
}

/* Writes the lines for `item` at the start of a construct. */
static void write_item_mapping(const struct log_writer *writer, const struct data_item *item)
{
    write_existing_mapping(writer, item, "incremented");
    if (item->actions & ACTION_ALLOCATE && writer->level & MAP_ENTRY_BIT && writer->variant < 15)
        write_line(writer,
                   INFO_PREFIX "Creating new map entry with HstPtrBegin=" POINTER_FORMAT
                               ", TgtPtrBegin=" POINTER_FORMAT ", Size=%" PRIu64
                               ", DynRefCount=1, HoldRefCount=0, Name=%s[0:n]",
                   get_library_name(writer), item->host_address, item->device_address, item->bytes,
                   item->name);
    else if (item->actions & ACTION_ALLOCATE && writer->level & MAP_ENTRY_BIT)
        write_line(writer,
                   INFO_PREFIX "Creating new map entry with HstPtrBase=" POINTER_FORMAT
                               ", HstPtrBegin=" POINTER_FORMAT ", TgtAllocBegin=" POINTER_FORMAT
                               ", TgtPtrBegin=" POINTER_FORMAT ", Size=%" PRIu64
                               ", DynRefCount=1, HoldRefCount=0, Name=%s[0:n]",
                   get_library_name(writer), item->host_address, item->host_address,
                   item->device_address, item->device_address, item->bytes, item->name);
    if (item->actions & ACTION_COPY_IN && writer->level & TRANSFER_BIT)
        write_line(writer,
                   INFO_PREFIX "Copying data from host to device, HstPtr=" POINTER_FORMAT
                               ", TgtPtr=" POINTER_FORMAT ", Size=%" PRIu64 ", Name=%s[0:n]",
                   get_library_name(writer), item->host_address, item->device_address, item->bytes,
                   item->name);
}

/* Writes the lines for `item` at the end of a construct. */
static void write_item_unmapping(const struct log_writer *writer, const struct data_item *item)
{
    write_existing_mapping(writer, item, "decremented");
    if (item->actions & ACTION_COPY_OUT && writer->level & TRANSFER_BIT)
        write_line(writer,
                   INFO_PREFIX "Copying data from device to host, TgtPtr=" POINTER_FORMAT
                               ", HstPtr=" POINTER_FORMAT ", Size=%" PRIu64 ", Name=%s[0:n]",
                   get_library_name(writer), item->device_address, item->host_address, item->bytes,
                   item->name);
    if (item->actions & ACTION_FREE && writer->level & MAP_ENTRY_BIT)
        write_line(writer,
                   INFO_PREFIX "Removing map entry with HstPtrBegin=" POINTER_FORMAT
                               ", TgtPtrBegin=" POINTER_FORMAT ", Size=%" PRIu64 ", Name=%s[0:n]",
                   get_library_name(writer), item->host_address, item->device_address, item->bytes,
                   item->name);
}

static void write_launch(const struct log_writer *writer, const struct program_construct *kernel)
{
    const char *dimension_prefix = writer->variant < 20 ? "" : "[";
    const char *dimension_suffix = writer->variant < 20 ? "" : ",1,1]";
    write_line(
        writer,
        INFO_PREFIX
        "Launching kernel __omp_offloading_fd02_1a05004_%s_l%u with %s%u%s blocks and %s%u%s "
        "threads in SPMD mode",
        writer->variant < 16 ? "CUDA" : "\"PluginInterface\"", kernel->function, kernel->line,
        dimension_prefix, kernel->grid, dimension_suffix, dimension_prefix, kernel->block,
        dimension_suffix);
}

static void write_mapping_table(const struct log_writer *writer,
                                const struct program_construct *construct)
{
    write_line(writer, INFO_PREFIX "OpenMP Host-Device pointer mappings after block at %s.c:%u:1:",
               get_library_name(writer), construct->file, construct->line);
    write_line(
        writer,
        INFO_PREFIX
        "Host Ptr           Target Ptr         Size (B) DynRefCount HoldRefCount Declaration",
        get_library_name(writer));
    for (size_t i = 0; i < ARRAY_COUNT; i++) {
        const struct data_item *array = &writer->program->arrays[i];
        write_line(writer,
                   INFO_PREFIX POINTER_FORMAT " " POINTER_FORMAT " %-8" PRIu64
                                              " 1           0            %s[0:n] at main.c:%zu:11",
                   get_library_name(writer), array->host_address, array->device_address,
                   array->bytes, array->name, 20 + i);
    }
}

static void write_construct(const struct log_writer *writer,
                            const struct program_construct *construct)
{
    if (writer->level & HEADER_BIT)
        write_header(writer, construct);
    for (size_t i = 0; i < construct->item_count; i++)
        write_item_mapping(writer, &construct->items[i]);
    if (construct->kind == CONSTRUCT_KERNEL && writer->level & LAUNCH_BIT)
        write_launch(writer, construct);
    for (size_t i = 0; i < construct->item_count; i++)
        write_item_unmapping(writer, &construct->items[i]);
    if (writer->level & MAPPING_TABLE_BIT)
        write_mapping_table(writer, construct);
}

const struct log_format llvm_log_format = {
    .runtime_key = "llvm",
    .max_level = 63,
    .get_logged_metrics = get_logged_metrics,
    .write_construct = write_construct,
};
