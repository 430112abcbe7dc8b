/* Intel's GPU driver, the Compute Runtime. */
#include "grammars/system/crash.h"

const struct rule intel_gpu_rules[] = {
    {"Segmentation fault from GPU at ...", CRASH_ANYWHERE(record_device_fault)},
    {"Unexpected page fault from GPU at ...", CRASH_WITH_LEADING_TEXT(record_device_fault)},
    {"ERROR: GPU HANG detected!", CRASH_ANYWHERE(record_device_fault)},
    {"AssertHandler::printMessage", CRASH_ANYWHERE(record_device_fault)},
    /* The driver's message for every unrecoverable state. The next line names its source file. */
    {"Abort was called at # line in file:...", CRASH_ANYWHERE(record_other_device_error)},
    {0},
};
