/* PBS Professional, OpenPBS and Torque. */
#include "grammars/system/crash.h"

static bool parse_kill_reason(struct parser *parser)
{
    static const struct cause_pattern resources[] = {
        {"walltime ", CAUSE_TIME_LIMIT},
        {"cput ", CAUSE_TIME_LIMIT},
        {"mem ", CAUSE_HOST_OUT_OF_MEMORY},
        {0},
    };
    return record_crash(parser,
                        find_failure_cause(parser->remaining, resources, CAUSE_LAUNCHER_OTHER));
}

const struct rule pbs_rules[] = {
    {"=>> PBS: {?job killed: }...", CRASH_ANYWHERE(parse_kill_reason)},
    {"PBS: job killed: ...", CRASH_ANYWHERE(parse_kill_reason)},
    {"Cgroup mem{?~} limit exceeded: ...", CRASH_ANYWHERE(record_host_out_of_memory)},
    {0},
};
