/* Writes the log of the NVIDIA HPC SDK's runtime. */
#include <inttypes.h>
#include <stdio.h>

#include "log_format.h"

/* Bits of NVCOMPILER_ACC_NOTIFY. */
enum { LAUNCH_BIT = 1, TRANSFER_BIT = 2, REGION_BIT = 4, WAIT_BIT = 8, MEMORY_BIT = 16 };

#define SOURCE_PATH_FORMAT "/home/user/flow/src/%s.F90"

static unsigned get_logged_metrics(unsigned mask)
{
    return (mask & LAUNCH_BIT ? LOGS_LAUNCHES : 0) |
           (mask & TRANSFER_BIT ? LOGS_TRANSFER_BYTES | LOGS_TRANSFER_COUNTS : 0) |
           (mask & MEMORY_BIT ? LOGS_ALLOCATIONS : 0);
}

static void write_item(const struct log_writer *writer, const struct data_item *item,
                       unsigned actions, const char *location)
{
    uint64_t padded_bytes = (item->bytes + 511) / 512 * 512;
    if (actions & ACTION_ALLOCATE && writer->level & MEMORY_BIT) {
        write_line(writer, "create CUDA data  bytes=%" PRIu64 " %s", item->bytes, location);
        if (item->device_address >> 9 & 1) /* half of the items; the others reuse pooled memory */
            write_line(writer, "alloc  CUDA data  devaddr=0x%" PRIx64 " bytes=%" PRIu64 " %s",
                       item->device_address, padded_bytes, location);
    }
    if (actions & (ACTION_COPY_IN | ACTION_COPY_OUT) && writer->level & TRANSFER_BIT)
        write_line(writer, "%s CUDA data  %s variable=%s(:) bytes=%" PRIu64,
                   actions & ACTION_COPY_IN ? "upload" : "download", location, item->name,
                   item->bytes);
    if (actions & ACTION_FREE && writer->level & MEMORY_BIT)
        write_line(writer, "delete CUDA data  devaddr=0x%" PRIx64 " bytes=%" PRIu64 " %s",
                   item->device_address, padded_bytes, location);
}

static void write_region_exit(const struct log_writer *writer,
                              const struct program_construct *construct, const char *construct_name)
{
    if (writer->level & REGION_BIT)
        write_line(writer, "Leave %s " SOURCE_PATH_FORMAT " %s:%u device=0 threadid=1",
                   construct_name, construct->file, construct->function, construct->line);
}

static void write_data_construct(const struct log_writer *writer,
                                 const struct program_construct *construct, const char *location,
                                 const char *construct_name, unsigned action_mask)
{
    if (writer->level & REGION_BIT)
        write_line(writer, "Enter %s construct %s", construct_name, location);
    for (size_t i = 0; i < construct->item_count; i++)
        write_item(writer, &construct->items[i], construct->items[i].actions & action_mask,
                   location);
    if (action_mask & ACTION_COPY_OUT && writer->level & WAIT_BIT)
        write_line(writer, "Implicit wait  %s queue=acc_async_sync", location);
    write_region_exit(writer, construct, construct_name);
}

static void write_kernel(const struct log_writer *writer, const struct program_construct *kernel,
                         const char *location)
{
    if (writer->variant == VARIANT_OPENMP) {
        if (writer->level & LAUNCH_BIT)
            write_line(
                writer,
                "launch CUDA kernel file=" SOURCE_PATH_FORMAT
                " function=%s line=%u device=0 host-threadid=0 "
                "num_teams=0 thread_limit=0 kernelname=nvkernel_%s__F1L%u_2_ grid=<<<%u,1,1>>> "
                "block=<<<%u,1,1>>> shmem=0b",
                kernel->file, kernel->function, kernel->line, kernel->function, kernel->line,
                kernel->grid, kernel->block);
        return;
    }
    if (writer->level & REGION_BIT)
        write_line(writer, "Enter compute region %s", location);
    if (writer->level & LAUNCH_BIT)
        write_line(
            writer,
            "launch CUDA kernel  %s num_gangs=%u num_workers=1 vector_length=%u grid=%u block=%u",
            location, kernel->grid, kernel->block, kernel->grid, kernel->block);
    write_region_exit(writer, kernel, "compute");
}

static void write_construct(const struct log_writer *writer,
                            const struct program_construct *construct)
{
    char location[160];
    snprintf(location, sizeof location,
             "file=" SOURCE_PATH_FORMAT " function=%s line=%u device=0 threadid=1", construct->file,
             construct->function, construct->line);
    if (construct->kind == CONSTRUCT_UPDATE) {
        write_data_construct(writer, construct, location, "update",
                             ACTION_COPY_IN | ACTION_COPY_OUT);
        return;
    }
    if (construct->kind != CONSTRUCT_EXIT_DATA)
        write_data_construct(writer, construct, location, "enter data",
                             ACTION_ALLOCATE | ACTION_COPY_IN);
    if (construct->kind == CONSTRUCT_KERNEL)
        write_kernel(writer, construct, location);
    if (construct->kind != CONSTRUCT_ENTER_DATA)
        write_data_construct(writer, construct, location, "exit data",
                             ACTION_COPY_OUT | ACTION_FREE);
}

const struct log_format nvhpc_log_format = {
    .runtime_key = "nvhpc",
    .max_level = 31,
    .get_logged_metrics = get_logged_metrics,
    .write_construct = write_construct,
};
