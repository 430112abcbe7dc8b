/* Writes the log of GCC's libgomp for GOMP_DEBUG=1, with the NVIDIA plugin. */
#include <inttypes.h>

#include "log_format.h"

enum { PTX_FUNCTION_COUNT = 20 };

static unsigned get_logged_metrics(unsigned level)
{
    (void)level;
    return LOGS_LAUNCHES;
}

static void write_preamble(const struct log_writer *writer)
{
    write_line(writer,
               "GOMP_NVPTX_JIT: <Not defined>\nLoading:\n---\n// BEGIN PREAMBLE\n.version 6.0");
    for (unsigned i = 0; i < PTX_FUNCTION_COUNT; i++)
        write_line(writer,
                   ".visible .entry main$_omp_fn$%u (.param .u64 %%in_ar0)\n{\n.reg .u64 %%r%u;\n"
                   "ld.param.u64 %%r%u,[%%in_ar0];\nret;\n}",
                   i, 20 + i, 20 + i);
    write_line(writer, "\n---\nLinking\nLink complete: 0.000000ms\nLink log ");
}

static void write_construct(const struct log_writer *writer,
                            const struct program_construct *construct)
{
    if (construct->kind != CONSTRUCT_KERNEL)
        return;
    unsigned kernel_number = construct->line / 17;
    if (writer->variant == VARIANT_OPENMP) {
        write_line(writer,
                   "  GOMP_OFFLOAD_run: kernel __%s_MOD_%s$_omp_fn$%u: launch [(teams: %u), 1, 1] "
                   "[(lanes: 32), (threads: %u), 1]",
                   construct->file, construct->function, kernel_number, construct->grid,
                   construct->block / 32);
        return;
    }
    write_line(writer,
               "GOACC_parallel_keyed: mapnum=%zu, hostaddrs=0x%" PRIx64
               ", size=0x55fcbf5d8090, kinds=0x55fcbf5d8080\n"
               "  GOMP_OFFLOAD_openacc_exec: prepare mappings\n"
               "  nvptx_exec: kernel %s$_omp_fn$%u: launch gangs=%u, workers=%u, vectors=32\n"
               "  nvptx_exec: kernel %s$_omp_fn$%u: finished",
               construct->item_count, construct->items[0].host_address, construct->function,
               kernel_number, construct->grid, construct->block / 32, construct->function,
               kernel_number);
}

const struct log_format gomp_log_format = {
    .runtime_key = "gomp",
    .max_level = 1,
    .get_logged_metrics = get_logged_metrics,
    .write_preamble = write_preamble,
    .write_construct = write_construct,
};
