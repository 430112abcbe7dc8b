/* What the later stages know about GCC's libgomp: its settings, advice and capabilities. */
#include "pattern/grammar.h"

/* Decodes a `name` of the form FUNCTION$_omp_fn$N, or FUNCTION._omp_fn.N on GCN. N is the index of
 * an outlined region in its source file, not a line number. */
static struct kernel_origin decode_kernel_name(struct string_view name)
{
    const char *marker = view_find(name, "$_omp_fn$");
    marker = marker ? marker : view_find(name, "._omp_fn.");
    return (struct kernel_origin){.function = {name.start, marker ? marker : name.start},
                                  .line = UNKNOWN};
}

static const struct env_variable env_variables[] = {
    {{"GOMP_DEBUG"}, {"1", "1", "1"}, "GCC on NVIDIA GPUs: launches; it cannot log transfers"},
    {{"GCN_DEBUG"}, {"1", "1", "1"}, "GCC on AMD GPUs: launches, transfers and allocations"},
    {{NULL}},
};

static const struct fix_suggestion fix_suggestions[] = {
    {"Link error log",
     "The driver could not compile the device code. Build with -fno-stack-protector -fcf-protection=none, and declare each function that a kernel calls for the device."},
    {"cuLink",
     "The driver could not link the device code. Declare each function that a kernel calls for the device."},
    {"Pointer target", "Map the data that a pointer refers to before the pointer is attached."},
    {0},
};

static const struct note_advice note_advice[] = {
    {NOTE_TRANSFER_WITHOUT_DIRECTION, "GCC logs asynchronous transfers this way."},
    {0},
};

const struct runtime_info gomp_runtime_info = {
    .name = "gomp",
    .title = "GCC",
    .launch_setting = "GOMP_DEBUG=1 (for OpenMP, with GCC 11 or later)",
    .full_setting = "GOMP_DEBUG=1 GCN_DEBUG=1",
    .unsupported_message = "GCC logs this only for AMD GPUs, under GCN_DEBUG=1",
    .logs_driver_calls = true,
    .synchronize_advice = "remove the async and nowait clauses",
    .architecture_advice = "-foffload-options=-march=ARCH",
    .env_variables = env_variables,
    .fix_suggestions = fix_suggestions,
    .note_advice = note_advice,
    .decode_kernel_name = decode_kernel_name,
    .interleaving_mixes_geometry = true,
};
