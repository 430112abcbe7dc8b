/* What the later stages know about the NVIDIA HPC SDK: its settings, advice and capabilities. */
#include "pattern/grammar.h"

static const struct env_variable env_variables[] = {
    {{"NVCOMPILER_ACC_NOTIFY", "NV_ACC_NOTIFY", "PGI_ACC_NOTIFY"},
     {"3", "19", "31"},
     "NVIDIA and PGI: the sum of the bits 1 (launches), 2 (transfers), 4 (regions), 8 (waits) and 16 (allocations)"},
    {{"NVCOMPILER_ACC_TIME", "NV_ACC_TIME", "PGI_ACC_TIME"},
     {"1", "1", "1"},
     "NVIDIA and PGI: prints a table of device times at exit; it slows the program",
     ENV_TIMES},
    {{NULL}},
};

static const struct fix_suggestion fix_suggestions[] = {
    {"Invalid value",
     "A transfer had an invalid pointer or size. Check the bounds in the clause, and that the data is allocated."},
    {"Invalid handle",
     "The call was made in another thread or context than the one that initialized the device."},
    {"Map failed", "Too many processes may be sharing one GPU."},
    {"Could not run target region", "Check that the program is linked with -mp=gpu."},
    {0},
};

static const struct note_advice note_advice[] = {
    {NOTE_UNSUPPORTED_TRACE, "Use NVCOMPILER_ACC_NOTIFY=19 instead of NVCOMPILER_ACC_DEBUG."},
    {0},
};

const struct runtime_info nvhpc_runtime_info = {
    .name = "nvhpc",
    .title = "NVIDIA HPC SDK",
    .launch_setting = "NVCOMPILER_ACC_NOTIFY=1",
    .transfer_setting = "NVCOMPILER_ACC_NOTIFY=3",
    .allocation_setting = "NVCOMPILER_ACC_NOTIFY=19",
    .full_setting = "NVCOMPILER_ACC_NOTIFY=19",
    .table_counts_chunks = true,
    .synchronize_advice = "set NVCOMPILER_ACC_SYNCHRONOUS=1",
    .architecture_advice = "-gpu=ccNN",
    .env_variables = env_variables,
    .fix_suggestions = fix_suggestions,
    .note_advice = note_advice,
};
