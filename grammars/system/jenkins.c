/* Jenkins, with its Pipeline and Build Timeout plugins. */
#include "grammars/system/crash.h"

const struct rule jenkins_rules[] = {
    {"ERROR: script returned exit code #", CRASH_ANYWHERE(parse_exit_code)},
    {"script returned exit code #", CRASH(parse_exit_code)},
    {"Build step '*' marked build as failure", CRASH_ANYWHERE(record_failed_exit)},
    {"Cancelling nested steps due to timeout", CRASH_ANYWHERE(record_time_limit)},
    {"Timeout has been exceeded", CRASH(record_time_limit)},
    {"Build timed out (after # minutes)...", CRASH_ANYWHERE(record_time_limit)},

    /* The last line of every build, whatever its cause. */
    {"Finished: FAILURE", CRASH(record_failed_exit)},
    {"Finished: ABORTED", CRASH(record_cleanup)},
    {"Finished: UNSTABLE", WARNING},
    {0},
};
