/* A stub libcuda.so.1 that lets GCC 12's nvptx plugin run and log without a GPU. Device memory is
 * host memory, and kernels do nothing. Unused trailing parameters are omitted. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Values from cuda.h. */
enum { CUDA_ERROR_INVALID_CONTEXT = 201 };
enum { CU_JIT_INFO_LOG_BUFFER = 3, CU_JIT_ERROR_LOG_BUFFER = 5 };
enum { CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0 };
enum {
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
    CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
    CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = 12,
    CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13,
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39,
    CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR = 82,
};

/* The size reported for every allocation, so that the plugin's bounds checks pass. */
enum { REPORTED_ALLOCATION_BYTES = 1 << 30 };

/* Nonzero once a context exists. Its address serves as every handle. */
static int context;

#define STUB_NO_OP(name)                                                                           \
    int name(void)                                                                                 \
    {                                                                                              \
        return 0;                                                                                  \
    }

/* Defines a function that stores `value` through its first argument. */
#define STUB_GETTER(name, type, value)                                                             \
    int name(__typeof__(type) *result)                                                             \
    {                                                                                              \
        *result = (value);                                                                         \
        return 0;                                                                                  \
    }

#define STUB_MEMCPY(name)                                                                          \
    int name(void *destination, const void *source, size_t size)                                   \
    {                                                                                              \
        memcpy(destination, source, size);                                                         \
        return 0;                                                                                  \
    }

/* clang-format off */
STUB_NO_OP(cuInit) STUB_NO_OP(cuCtxDestroy_v2) STUB_NO_OP(cuCtxPushCurrent_v2)
STUB_NO_OP(cuCtxPopCurrent_v2) STUB_NO_OP(cuCtxSynchronize) STUB_NO_OP(cuDeviceGetName)
STUB_NO_OP(cuDeviceTotalMem_v2) STUB_NO_OP(cuDriverGetVersion) STUB_NO_OP(cuEventCreate)
STUB_NO_OP(cuEventDestroy_v2) STUB_NO_OP(cuEventElapsedTime) STUB_NO_OP(cuEventQuery)
STUB_NO_OP(cuEventRecord) STUB_NO_OP(cuEventSynchronize) STUB_NO_OP(cuGetErrorString)
STUB_NO_OP(cuLinkAddData) STUB_NO_OP(cuLinkAddData_v2)
STUB_NO_OP(cuLinkComplete) STUB_NO_OP(cuLinkCreate) STUB_NO_OP(cuLinkDestroy)
STUB_NO_OP(cuMemAllocHost_v2) STUB_NO_OP(cuMemFree_v2) STUB_NO_OP(cuMemFreeHost)
STUB_NO_OP(cuMemGetInfo_v2) STUB_NO_OP(cuMemHostGetDevicePointer_v2) STUB_NO_OP(cuModuleLoad)
STUB_NO_OP(cuModuleLoadData) STUB_NO_OP(cuModuleUnload) STUB_NO_OP(cuStreamAddCallback)
STUB_NO_OP(cuStreamCreate) STUB_NO_OP(cuStreamDestroy_v2) STUB_NO_OP(cuStreamQuery)
STUB_NO_OP(cuStreamSynchronize) STUB_NO_OP(cuStreamWaitEvent)

STUB_GETTER(cuDeviceGetCount, int, 1) STUB_GETTER(cuDeviceGet, int, 0)
STUB_GETTER(cuCtxGetCurrent, void *, context ? &context : NULL)
STUB_GETTER(cuModuleGetFunction, void *, &context)

STUB_MEMCPY(cuMemcpy) STUB_MEMCPY(cuMemcpyHtoD_v2) STUB_MEMCPY(cuMemcpyDtoH_v2)
STUB_MEMCPY(cuMemcpyHtoDAsync_v2) STUB_MEMCPY(cuMemcpyDtoHAsync_v2)
STUB_MEMCPY(cuMemcpyDtoDAsync_v2)

int cuCtxCreate_v2(void **handle)
/* clang-format on */
{
    context = 1;
    *handle = &context;
    return 0;
}

/* Appends one line per launch to the file that LAUNCH_TRACE_FILE names, if it is set. */
int cuLaunchKernel(void)
{
    const char *path = getenv("LAUNCH_TRACE_FILE");
    FILE *trace = path ? fopen(path, "a") : NULL;
    return trace && (fputs("kernel\n", trace) < 0 || fclose(trace) != 0);
}

int cuCtxGetDevice(int *device)
{
    *device = 0;
    return context ? 0 : CUDA_ERROR_INVALID_CONTEXT;
}

int cuDeviceGetAttribute(int *value, int attribute)
{
    static const int values[] = {
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_DEVICE_ATTRIBUTE_WARP_SIZE] = 32,
        [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK] = 65536,
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = 1000000,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 8,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
        [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR] = 65536,
    };
    *value = attribute < (int)(sizeof values / sizeof *values) ? values[attribute] : 0;
    return 0;
}

int cuFuncGetAttribute(int *value, int attribute)
{
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 32;
    return 0;
}

/* Empties the log buffers in `values`, which the plugin prints but does not initialize. */
int cuLinkCreate_v2(unsigned count, const int *options, char **values)
{
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER)
            values[i][0] = '\0';
    }
    return 0;
}

int cuMemAlloc_v2(void **address, size_t size)
{
    *address = calloc(1, size);
    return !*address;
}

int cuMemGetAddressRange_v2(void **start, size_t *size, void *address)
{
    *start = address;
    *size = REPORTED_ALLOCATION_BYTES;
    return 0;
}

int cuModuleGetGlobal_v2(void **address, size_t *size)
{
    if (size)
        *size = sizeof(int);
    return cuMemAlloc_v2(address, sizeof(int));
}
