/* What the later stages know about LLVM's libomptarget: its settings, advice and capabilities. */
#include <limits.h>
#include <stdlib.h>

#include "grammars/common/clang_kernel_name.h"
#include "pattern/grammar.h"

/* Returns a warning for a `value` of LIBOMPTARGET_INFO that std::stoi(), which the runtime uses,
 * rejects or parses only in part. Returns NULL otherwise. */
static const char *validate_info_mask(const char *value)
{
    char *end;
    long long mask = strtoll(value, &end, 10);
    if (end == value || mask > INT_MAX || mask < INT_MIN)
        return "makes LLVM's runtime abort; use a decimal sum such as 57, or -1";
    if (*end)
        return "is parsed as a decimal number, up to its first non-digit; use a sum such as 57";
    return NULL;
}

static const char *validate_debug_level(const char *value)
{
    return strcmp(value, "0") != 0 ? "disables LIBOMPTARGET_INFO in most builds of LLVM" : NULL;
}

static const struct env_variable env_variables[] = {
    {{"LIBOMPTARGET_INFO"},
     {"49", "57", "123"},
     "LLVM and AMD, in decimal: the sum of the bits 1 (constructs), 2 and 64 (lookups), 8 (mappings), 16 (launches) and 32 (transfers)",
     .validate = validate_info_mask},
    {{"LIBOMPTARGET_DEBUG"}, .purpose = ENV_NEVER, .validate = validate_debug_level},
    {{"LIBOMPTARGET_PROFILE"},
     {NULL},
     "LLVM: writes a profile with times to this file at exit",
     ENV_PROFILE},
    {{"LIBOMPTARGET_PROFILE_GRANULARITY"},
     {"0", "0", "0"},
     "LLVM: keeps short events in the profile",
     ENV_PROFILE},
    {{NULL}},
};

static const struct fix_suggestion fix_suggestions[] = {
    {"offloading is mandatory",
     "LLVM gives no cause when it sees no GPU. Check the allocation and CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES, and that the program was built with --offload-arch."},
    {"Mismatch of kernel arguments",
     "The compiler and the runtime library disagree. Use the library that came with the compiler."},
    {"out of range, only", "Keep device numbers below omp_get_num_devices()."},
    {"hsa_amd_memory_async_copy",
     "The transfer of the device image failed, so the driver may be incompatible with this ROCm release."},
    {0},
};

static const struct note_advice note_advice[] = {
    {NOTE_ONE_THREAD_PROFILE,
     "LIBOMPTARGET_INFO=57 logs the launches that LIBOMPTARGET_PROFILE misses."},
    {0},
};

const struct runtime_info llvm_runtime_info = {
    .name = "llvm",
    .title = "LLVM",
    .launch_setting = "LIBOMPTARGET_INFO=57",
    .transfer_setting = "LIBOMPTARGET_INFO=57",
    .allocation_setting = "LIBOMPTARGET_INFO=57",
    .full_setting = "LIBOMPTARGET_INFO=57",
    .model = EVENT_FLAG_OPENMP,
    .has_host_device = true,
    .synchronize_advice = "remove the nowait clauses",
    .architecture_advice = "--offload-arch=native",
    .history_advice = "host addresses are logged, and variable names need -g",
    .env_variables = env_variables,
    .fix_suggestions = fix_suggestions,
    .note_advice = note_advice,
    .decode_kernel_name = decode_clang_kernel_name,
    .logs_construct_arguments = true,
};
