/* The inputs of a command: connects a pipeline to standard input, --save and the terminal.
 *
 * If standard input is a pipe, a job is writing to it, and must neither get SIGPIPE nor lose its
 * output. The input set then starts a supervisor, and the command continues in its child
 * process. */
#pragma once

#include "cli/common_options.h"
#include "cli/supervisor.h"

struct input_set {
    struct pipeline *pipeline;
    struct pipeline_result result; /* set by input_set_run() */
    bool has_summary;              /* `result.summary` is valid */
    bool save_failed;              /* the --save file is incomplete */
    bool reads_pipe;               /* standard input is among the inputs, and is a pipe */

    /* The remaining members are private. */
    struct common_options options; /* `save` is cleared if it would overwrite an input */
    size_t thread_count;
    struct job *job;                /* the job that offlog starts, or NULL */
    struct relay *relay;            /* NULL unless standard input has a supervisor */
    struct tee_writer *save_writer; /* for --save without a supervisor, or NULL */
    bool reads_run_log;             /* the supervisor adds the timestamps of `offlog run` */
    bool needs_draining;            /* an unread pipe on standard input is this set's to drain */
};

/* Lists `paths`, or standard input if there are none, and checks `options`. Reports each error and
 * returns false; `inputs` must be released in either case.
 *
 * If `job` is not NULL, its pipe replaces standard input. The caller then starts the job and calls
 * input_set_supervise_job(). */
bool input_set_init(struct input_set *inputs, struct operands paths,
                    const struct common_options *options, struct job *job);

/* Initializes `inputs` for a separate `path`, which is not standard input, with the options of a
 * valid `primary` set, except --save. Call input_set_protect_path() on `primary` first. */
bool input_set_init_secondary(struct input_set *inputs, const struct input_set *primary,
                              const char *path);

/* Reports an error and returns false if -o or --save would overwrite `path` or a file below it,
 * and then cancels --save. Call it even if `inputs` is invalid, since a pipe is still saved. */
bool input_set_protect_path(struct input_set *inputs, const char *path);

/* Starts the supervisor of the running job, and returns in the analysis process. The arguments are
 * optional, and are described in struct supervisor_options. */
void input_set_supervise_job(struct input_set *inputs, const struct run_log_options *run_log,
                             void (*on_analysis_failure)(void));

/* Runs the pipeline, and returns `inputs->has_summary`. If `progress` is NULL, a progress bar is
 * shown where that is suitable. */
bool input_set_run(struct input_set *inputs, const struct pipeline_request *request,
                   const struct progress_listener *progress);

/* Runs `first` and `second` concurrently, each with half of the threads, so that a pipe does not
 * fill while the other input is read. Only `second` shows a progress bar. */
void input_set_run_pair(struct input_set *first, struct input_set *second,
                        const struct pipeline_request *request);

/* Returns whether all inputs were read to the end, and saved if --save was given. */
bool input_set_is_complete(const struct input_set *inputs);

/* After input_set_run(): returns whether a signal requested a stop while a pipe was read. */
bool input_set_was_interrupted(const struct input_set *inputs);

/* Frees the members of `inputs`, which may be zeroed. If the set was never run, as after a usage
 * error, a job's output on standard input is still echoed and saved until it ends. */
void input_set_release(struct input_set *inputs);

/* For a usage error that leaves no input set: treats a pipe as input_set_release() does. */
void drain_stdin(struct operands paths);
