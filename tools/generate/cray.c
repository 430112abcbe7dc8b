/* Writes the log of Cray's runtime for CRAY_ACC_DEBUG levels 1 to 3. */
#include <inttypes.h>
#include <stdio.h>

#include "log_format.h"

static unsigned get_logged_metrics(unsigned level)
{
    return LOGS_LAUNCHES | LOGS_TRANSFER_BYTES |
           (level > 1 ? LOGS_TRANSFER_COUNTS | LOGS_ALLOCATIONS : 0);
}

static void write_preamble(const struct log_writer *writer)
{
    if (writer->level > 1)
        write_line(writer, "ACC: Version 6.0 of HIP already initialized, runtime version 60032831\n"
                           "ACC: Get Device 0\n"
                           "ACC: Set Thread Context");
}

static void write_level2_item(const struct log_writer *writer, const struct data_item *item,
                              unsigned actions, bool is_entry)
{
    static const char *const verbs[] = {
        [ACTION_ALLOCATE] = "allocate",
        [ACTION_ALLOCATE | ACTION_COPY_IN] = "allocate, copy to acc",
        [ACTION_COPY_IN] = "copy to acc",
        [ACTION_COPY_OUT] = "copy to host",
        [ACTION_COPY_OUT | ACTION_FREE] = "copy to host, free",
        [ACTION_FREE] = "free",
    };
    write_line(writer, "ACC:       %s '%s(:)' (%" PRIu64 " bytes)",
               actions    ? verbs[actions]
               : is_entry ? "present"
                          : "release present",
               item->name, item->bytes);
}

static void write_item_header(const struct log_writer *writer, const struct data_item *item,
                              unsigned actions, bool is_entry)
{
    bool has_descriptor = item->name[0] != 't'; /* all but the tmp_ items */
    write_line(writer, "ACC:       Simple transfer of '%s(:)' (%" PRIu64 " bytes)", item->name,
               has_descriptor ? 72 : item->bytes);
    write_line(writer, "ACC:            host ptr %" PRIx64 "\nACC:            acc  ptr 0",
               item->host_address);
    write_line(writer, "ACC:            flags:%s%s%s %s REG_PRESENT",
               has_descriptor ? " DOPE_VECTOR DV_ONLY_DATA" : "",
               actions & ACTION_COPY_IN ? " COPY_HOST_TO_ACC" : "",
               actions & ACTION_COPY_OUT ? " COPY_ACC_TO_HOST" : "",
               is_entry ? "ALLOCATE ACQ_PRESENT" : "FREE REL_PRESENT");
    if (has_descriptor)
        write_line(writer,
                   "ACC:            Transferring dope vector\n"
                   "ACC:              DV base_addr=0x%" PRIx64 "\n"
                   "ACC:              DV size=%" PRIu64 " (dim:1 extent:%" PRIu64
                   " stride_mult:1 scale:8 elem_size:8)\n"
                   "ACC:              total mem size=%" PRIu64 " (dv:0 obj:%" PRIu64 ")",
                   item->host_address, item->bytes, item->bytes / 8, item->bytes, item->bytes);
}

/* The misspellings at level 3 ("interal", and "theads" in write_kernel()) are the runtime's. */
static void write_level3_item(const struct log_writer *writer, const struct data_item *item,
                              unsigned actions, bool is_entry)
{
    uint64_t host_address = item->host_address;
    uint64_t device_address = item->device_address;
    unsigned table_index = (unsigned)(device_address >> 9) % 64;
    write_item_header(writer, item, actions, is_entry);
    if (actions & ACTION_ALLOCATE)
        write_line(writer,
                   "ACC:            memory not found in present table\n"
                   "ACC:            allocate (%" PRIu64 " bytes)\n"
                   "ACC:              get existing reusable memory, best match\n"
                   "ACC:            new allocated ptr (%" PRIx64 ")\n"
                   "ACC:            add to present table index %u: host %" PRIx64 " to %" PRIx64
                   ", acc %" PRIx64,
                   item->bytes, device_address, table_index, host_address,
                   host_address + item->bytes, device_address);
    else
        write_line(writer,
                   "ACC:            host region %" PRIx64 " to %" PRIx64
                   " found in present table index %u (ref count 2)",
                   host_address, host_address + item->bytes, table_index);
    if (actions & ACTION_COPY_IN)
        write_line(writer,
                   "ACC:            copy host to acc (%" PRIx64 " to %" PRIx64 ")\n"
                   "ACC:                internal copy host to acc (host %" PRIx64 " to acc %" PRIx64
                   ") size = %" PRIu64,
                   host_address, device_address, host_address, device_address, item->bytes);
    if (actions & ACTION_COPY_OUT)
        write_line(writer,
                   "ACC:            copy acc to host (%" PRIx64 " to %" PRIx64 ")\n"
                   "ACC:                interal copy acc to host (acc %" PRIx64 " to host %" PRIx64
                   ") size = %" PRIu64,
                   device_address, host_address, device_address, host_address, item->bytes);
    if (actions & ACTION_FREE)
        write_line(writer, "ACC:            remove acc %" PRIx64 " from present table index %u",
                   device_address, table_index);
    else if (!is_entry)
        write_line(writer,
                   "ACC:            release acc %" PRIx64
                   " from present table index %u (ref_count 1)\n"
                   "ACC:            release present (acc %" PRIx64 ")",
                   device_address, table_index, device_address);
    write_line(writer,
               "ACC:            new acc ptr %" PRIx64 "\nACC: ", is_entry ? device_address : 0);
}

/* Writes one transfer block, with those actions of each item that are in `action_mask`. */
static void write_transfer(const struct log_writer *writer,
                           const struct program_construct *construct, unsigned action_mask)
{
    if (writer->level > 1)
        write_line(writer, "ACC: Start transfer %zu items from %s.F90:%u%s", construct->item_count,
                   construct->file, construct->line,
                   writer->level > 2 ? "\nACC:   flags:\nACC: " : "");
    uint64_t h2d_bytes = 0;
    uint64_t d2h_bytes = 0;
    for (size_t i = 0; i < construct->item_count; i++) {
        const struct data_item *item = &construct->items[i];
        unsigned actions = item->actions & action_mask;
        h2d_bytes += actions & ACTION_COPY_IN ? item->bytes : 0;
        d2h_bytes += actions & ACTION_COPY_OUT ? item->bytes : 0;
        if (writer->level == 2) {
            write_level2_item(writer, item, actions, action_mask & ACTION_COPY_IN);
        } else if (writer->level > 2) {
            write_line(writer, "ACC:   Trans %zu", i + 1);
            write_level3_item(writer, item, actions, action_mask & ACTION_COPY_IN);
        }
    }
    if (writer->level > 1)
        write_line(writer,
                   "ACC: End transfer (to acc %" PRIu64 " bytes, to host %" PRIu64 " bytes)%s",
                   h2d_bytes, d2h_bytes, writer->level > 2 ? "\nACC: " : "");
    else
        write_line(writer,
                   "ACC: Transfer %zu items (to acc %" PRIu64 " bytes, to host %" PRIu64
                   " bytes) from %s.F90:%u",
                   construct->item_count, h2d_bytes, d2h_bytes, construct->file, construct->line);
}

static void write_kernel(const struct log_writer *writer, const struct program_construct *kernel)
{
    char geometry[48] = "";
    if (writer->level == 2)
        snprintf(geometry, sizeof geometry, " blocks:%u threads:%u", kernel->grid, kernel->block);
    write_line(writer, "ACC: %s kernel %s$%s_$ck_L%u_1%s async(auto) from %s.F90:%u",
               writer->level > 2 ? "Start" : "Execute", kernel->function, kernel->file,
               kernel->line, geometry, kernel->file, kernel->line);
    if (writer->level > 2)
        write_line(writer,
                   "ACC:        flags: CACHE_MOD CACHE_FUNC AUTO_ASYNC\n"
                   "ACC:    mod cache:  0x3059740\n"
                   "ACC: kernel cache:  0x%x\n"
                   "ACC:   async info:  0x152518b0c9d0\n"
                   "ACC:    arguments: GPU argument info\n"
                   "ACC:            param size:  %zu\n"
                   "ACC:         param pointer:  0x7ffe5c88e640\n"
                   "ACC:       blocks:  %u\n"
                   "ACC:      threads:  %u\n"
                   "ACC:     event id:  0\n"
                   "ACC:    using cached func\n"
                   "ACC:     kernel information\n"
                   "ACC:               num registers :       %u\n"
                   "ACC:        max theads per block :     1024\n"
                   "ACC:                 shared size :        0 bytes\n"
                   "ACC:                  const size :        0 bytes\n"
                   "ACC:                  local size :        0 bytes\n"
                   "ACC: \n"
                   "ACC:     launching kernel new\n"
                   "ACC: End kernel\n"
                   "ACC: ",
                   0x1bfb540 + 64 * kernel->line, 8 * kernel->item_count, kernel->grid,
                   kernel->block, 16 + kernel->line % 80);
    write_line(writer, "ACC: %s async(auto) from %s.F90:%u%s",
               writer->level > 2 ? "Start wait" : "Wait", kernel->file, kernel->line + 4,
               writer->level > 2
                   ? "\nACC:   async_info: 0x152518b0c9d0\n"
                     "ACC:    Freeing delayed free for async(auto)\nACC: End wait\nACC: "
                   : "");
}

static void write_construct(const struct log_writer *writer,
                            const struct program_construct *construct)
{
    if (construct->kind == CONSTRUCT_UPDATE) {
        write_transfer(writer, construct, ACTION_COPY_IN | ACTION_COPY_OUT);
        return;
    }
    if (construct->kind != CONSTRUCT_EXIT_DATA)
        write_transfer(writer, construct, ACTION_ALLOCATE | ACTION_COPY_IN);
    if (construct->kind == CONSTRUCT_KERNEL)
        write_kernel(writer, construct);
    if (construct->kind != CONSTRUCT_ENTER_DATA)
        write_transfer(writer, construct, ACTION_COPY_OUT | ACTION_FREE);
}

const struct log_format cray_log_format = {
    .runtime_key = "cray",
    .max_level = 3,
    .get_logged_metrics = get_logged_metrics,
    .write_preamble = write_preamble,
    .write_construct = write_construct,
};
