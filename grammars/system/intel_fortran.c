/* The runtime of Intel Fortran: `forrtl: SEVERITY (NUMBER): TEXT`. */
#include "grammars/system/crash.h"

static bool parse_runtime_error(struct parser *parser)
{
    static const struct cause_pattern cause_patterns[] = {
        {"SIGSEGV", CAUSE_SEGMENTATION_FAULT},
        {"SIGTERM", CAUSE_TERMINATED},
        {"Abort trap signal", CAUSE_ABORT},
        {"IOT trap signal", CAUSE_ABORT},
        {"insufficient virtual memory", CAUSE_HOST_OUT_OF_MEMORY},
        {"(SIG", CAUSE_SIGNAL},
        {"floating ", CAUSE_SIGNAL},
        {0},
    };
    return record_crash(
        parser, find_failure_cause(parser->remaining, cause_patterns, CAUSE_LAUNCHER_OTHER));
}

const struct rule intel_fortran_rules[] = {
    {"forrtl: warning ...", WARNING_ANYWHERE},
    {"forrtl: info ...", WARNING_ANYWHERE},
    /* The runtime fills the field with asterisks and continues. */
    {"forrtl: error (#): output conversion error...", WARNING_ANYWHERE},
    {"forrtl: *: ...", CRASH_ANYWHERE(parse_runtime_error)},
    /* The operating system's description of an error, before the runtime's own line. */
    {"forrtl: ...", CRASH_ANYWHERE(record_failed_exit)},
    {0},
};
