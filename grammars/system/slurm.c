/* Slurm's srun, salloc and slurmstepd. */
#include "grammars/system/crash.h"
#include "grammars/system/signals.h"

/* `srun: error: HOST: tasks 0-3: REASON` */
static bool parse_task_exit(struct parser *parser)
{
    set_reported_rank(parser,
                      view_find(get_matched_text(parser), ": tasks ") ? ": tasks" : ": task");
    if (match_pattern(parser, "Exited with exit code ..."))
        return parse_exit_code(parser);
    if (match_pattern(parser, "Out Of Memory..."))
        return record_host_out_of_memory(parser);
    bool is_broken_pipe = view_starts_with(parser->remaining, "Broken pipe");
    return record_crash(parser,
                        get_described_cause(parser->remaining,
                                            is_broken_pipe ? CAUSE_SIGNAL : CAUSE_LAUNCHER_OTHER));
}

static bool parse_fatal_message(struct parser *parser)
{
    static const struct cause_pattern cause_patterns[] = {
        {"DUE TO TIME LIMIT", CAUSE_TIME_LIMIT},
        {"DUE TO TASK FAILURE", CAUSE_TERMINATED},
        {"NOT ENDING WITH SIGNALS", CAUSE_TERMINATED},
        {"STEPD TERMINATED", CAUSE_LAUNCHER_OTHER},
        {"DUE TO ", CAUSE_CANCELLED},
        {"CANCELLED AT", CAUSE_TERMINATED}, /* also with "DUE to SIGNAL", in lower case */
        {"*** REASON: ", CAUSE_TERMINATED},
        {"Timed out waiting for job step", CAUSE_TERMINATED},
        {"Node failure on", CAUSE_CANCELLED},
        {"oom_kill", CAUSE_HOST_OUT_OF_MEMORY},
        {"oom-kill", CAUSE_HOST_OUT_OF_MEMORY},
        {"memory limit", CAUSE_HOST_OUT_OF_MEMORY},
        {0},
    };
    return record_crash(
        parser, find_failure_cause(get_matched_text(parser), cause_patterns, CAUSE_LAUNCHER_OTHER));
}

/* Parses a message at the error level, which is fatal unless it is known not to be. */
static bool parse_error(struct parser *parser)
{
    /* Slurm logs these at the error level, and then runs the job. */
    static const char *const nonfatal_substrings[] = {
        "Ignoring ",         "ignoring ",           " ignored",
        "disregarding",      "TIOCGWINSZ", /* --pty without a terminal */
        "default instead",   "/tmp instead",        "TMPDIR",
        "Can't propagate",   ", retrying",          "skipping cleanup",
        "for a second time", "limit at some point", NULL,
    };
    return view_contains_any(parser->remaining, nonfatal_substrings) ? record_warning(parser)
                                                                     : parse_fatal_message(parser);
}

/* From 25.05 on, slurmstepd prints `[2026-01-31T12:00:00.123] ` in place of its name. */
static bool is_after_daemon_timestamp(const struct parser *parser)
{
    struct timestamp_text timestamp = parser->timestamp;
    return view_length(timestamp.fraction) == 3 &&
           timestamp.fraction.end + strlen("] ") == parser->body &&
           *timestamp.fraction.end == ']' && view_find(timestamp.seconds, "T");
}

static bool parse_timestamped_failure(struct parser *parser)
{
    return is_after_daemon_timestamp(parser) && parse_fatal_message(parser);
}

/* A program's logger can have the same timestamp format, so this alone does not prove a failure. */
static bool parse_timestamped_error(struct parser *parser)
{
    return is_after_daemon_timestamp(parser) && set_record_warning(parser);
}

const struct rule slurm_rules[] = {
    {"srun: error: ~: task{?s} ~: ...", CRASH_ANYWHERE(parse_task_exit)},
    {"srun: error: ...", CRASH_ANYWHERE(parse_error)},
    {"srun: fatal: ...", CRASH_ANYWHERE(parse_fatal_message)},
    {"srun: Job step aborted...", CRASH_ANYWHERE(record_cleanup)},
    {"srun: Exceeded job memory limit", CRASH_ANYWHERE(record_host_out_of_memory)},
    {"srun: ?arning: ...", WARNING_ANYWHERE},

    {"salloc: Job # has exceeded its time limit...", CRASH_ANYWHERE(record_time_limit)},
    {"salloc: error: ...", CRASH_ANYWHERE(parse_error)},

    {"slurmstepd~ error: ...", CRASH_ANYWHERE(parse_error)},
    {"slurmstepd~ fatal: ...", CRASH_ANYWHERE(parse_fatal_message)},
    {"slurmstepd~ warning: ...", WARNING_ANYWHERE},

    {"error: \\*\\*\\* JOB #...", CRASH_ANYWHERE(parse_fatal_message)},
    {"error: \\*\\*\\* {?EXTERN }STEP {?FOR }{?StepId=}#* \\*\\*\\*",
     CRASH_ANYWHERE(parse_fatal_message)},
    {"error: Detected # oom~kill ...", CRASH_ANYWHERE(parse_fatal_message)},
    {"error: StepId=~ exceeded {?virtual }memory limit ...", CRASH_ANYWHERE(parse_fatal_message)},
    {"error: execve(): ...", CRASH_ANYWHERE(parse_fatal_message)},
    {"error: \\*\\*\\* ...", CRASH(parse_timestamped_failure)},
    {"fatal: ...", CRASH(parse_timestamped_failure)},
    {"error: ...", RECORD_NOTE, .on_match = parse_timestamped_error},
    {0},
};
