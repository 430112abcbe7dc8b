/* GitLab Runner. */
#include "grammars/system/crash.h"

static bool parse_job_failure(struct parser *parser)
{
    static const struct cause_pattern cause_patterns[] = {
        {"execution took longer than", CAUSE_TIME_LIMIT},
        {"canceled", CAUSE_CANCELLED},
        {"OOMKilled", CAUSE_HOST_OUT_OF_MEMORY},
        {0},
    };
    static const char *const status_keys[] = {"exit code:", "exit code", "exit status", NULL};
    for (const char *const *key = status_keys; *key; key++) {
        uint64_t status = parse_number_after(parser->remaining, *key);
        if (status != UNKNOWN && status != 0)
            return record_exit_status(parser, status);
    }
    return record_crash(
        parser, find_failure_cause(parser->remaining, cause_patterns, CAUSE_LAUNCHER_OTHER));
}

const struct rule gitlab_rules[] = {
    {"ERROR: Job failed{? (system failure)}: ...", CRASH_ANYWHERE(parse_job_failure)},
    {0},
};
