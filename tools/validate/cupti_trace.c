/* Writes every kernel launch and memory transfer that CUPTI reports to the file that
 * CUPTI_TRACE_FILE names. The driver loads this library when CUDA_INJECTION64_PATH names it.
 *
 *   kernel NAME GRID BLOCK REGISTERS SHARED_BYTES
 *   copy h2d|d2h|other BYTES
 *   end                                    only if no record was lost */
#include <cupti.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { BUFFER_BYTES = 1 << 20 };

static FILE *trace_file;

/* Uses _Exit() because it can be called from an atexit() handler. */
static _Noreturn void die(const char *reason)
{
    fprintf(stderr, "cupti_trace: %s\n", reason);
    _Exit(EXIT_FAILURE);
}

static void check_cupti_result(CUptiResult result)
{
    const char *reason = "CUPTI failed";
    if (result == CUPTI_SUCCESS)
        return;
    cuptiGetResultString(result, &reason);
    die(reason);
}

static void write_kernel(const CUpti_ActivityKernel9 *kernel)
{
    fprintf(trace_file, "kernel %s %" PRId64 " %" PRId32 " %d %" PRId32 "\n", kernel->name,
            (int64_t)kernel->gridX * kernel->gridY * kernel->gridZ,
            kernel->blockX * kernel->blockY * kernel->blockZ, kernel->registersPerThread,
            kernel->staticSharedMemory);
}

static void write_transfer(const CUpti_ActivityMemcpy5 *transfer)
{
    const char *direction = "other";
    if (transfer->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD)
        direction = "h2d";
    else if (transfer->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH)
        direction = "d2h";
    fprintf(trace_file, "copy %s %" PRIu64 "\n", direction, transfer->bytes);
}

static void allocate_activity_buffer(uint8_t **buffer, size_t *size, size_t *record_limit)
{
    *buffer = malloc(BUFFER_BYTES);
    if (!*buffer)
        die("out of memory");
    *size = BUFFER_BYTES;
    *record_limit = 0;
}

static void write_activity_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                  size_t used_bytes)
{
    (void)size;
    CUpti_Activity *record = NULL;
    while (cuptiActivityGetNextRecord(buffer, used_bytes, &record) == CUPTI_SUCCESS) {
        if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
            write_transfer((const CUpti_ActivityMemcpy5 *)record);
        else
            write_kernel((const CUpti_ActivityKernel9 *)record);
    }
    free(buffer);

    size_t dropped_count = 0;
    check_cupti_result(cuptiActivityGetNumDroppedRecords(context, stream, &dropped_count));
    if (dropped_count)
        die("CUPTI dropped records");
}

static void finish_trace(void)
{
    check_cupti_result(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    fputs("end\n", trace_file);
    if (fflush(trace_file) || ferror(trace_file))
        die("cannot write CUPTI_TRACE_FILE");
}

/* LLVM ends a failed run by calling abort(). The signal is therefore synchronous, and the handler
 * can use stdio. */
static void handle_abort(int signal_number)
{
    (void)signal_number;
    finish_trace();
}

/* The entry point that the driver calls. Returns nonzero on success. */
int InitializeInjection(void)
{
    const char *path = getenv("CUPTI_TRACE_FILE");
    trace_file = path ? fopen(path, "w") : NULL;
    if (!trace_file)
        die("cannot open CUPTI_TRACE_FILE");
    check_cupti_result(
        cuptiActivityRegisterCallbacks(allocate_activity_buffer, write_activity_buffer));
    check_cupti_result(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
    check_cupti_result(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY));
    atexit(finish_trace);
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = handle_abort}, NULL);
    return 1;
}
