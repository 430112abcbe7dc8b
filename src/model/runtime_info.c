/* The environment settings of runtimes, programming models and GPU drivers. */
#include "model/runtime_info.h"

const struct programming_model_info openacc_model_info = {
    .require_device_setting = "ACC_DEVICE_TYPE=nvidia or radeon",
    .disable_offload_setting = "ACC_DEVICE_TYPE=host",
};

const struct programming_model_info openmp_model_info = {
    .require_device_setting = "OMP_TARGET_OFFLOAD=mandatory",
    .disable_offload_setting = "OMP_TARGET_OFFLOAD=disabled",
};

const char device_visibility_variables[] = "CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES";

const char *runtime_get_setting(const struct runtime_info *runtime, enum metric metric)
{
    if (METRIC_BIT(metric) & LAUNCH_METRICS)
        return runtime->launch_setting;
    if (METRIC_BIT(metric) & TRANSFER_METRICS)
        return runtime->transfer_setting;
    return METRIC_BIT(metric) & ALLOCATION_METRICS ? runtime->allocation_setting : NULL;
}

unsigned runtime_get_recordable_metrics(const struct runtime_info *runtime)
{
    unsigned metrics = 0; /* a profiler's settings are those of the runtime that it observes */
    for (enum metric metric = 0; metric < METRIC_COUNT && !runtime->is_profiler; metric++) {
        if (runtime_get_setting(runtime, metric))
            metrics |= METRIC_BIT(metric);
    }
    return metrics;
}
