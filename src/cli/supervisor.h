/* Isolates a running job from failures of the analysis.
 *
 * The process that the user started becomes the supervisor. It reads the job's pipe, writes the
 * --save file, handles signals and waits for the job, in constant memory and without parsing. The
 * command continues in a child process, which reads from a relay. If that process exits early, for
 * any reason, the supervisor echoes the rest of the job's output. */
#pragma once

#include "cli/child_process.h"
#include "io/run_log_writer.h"
#include "offlog/pipeline.h"

struct supervisor_options {
    const struct pipeline *pipeline; /* filters the echo after the analysis has exited */
    const char *save_path;           /* or NULL */
    bool should_echo;                /* whether the job's own output is written to stderr */
    struct job *job;                 /* the running job if offlog started it, or NULL */
    /* If not NULL, the output becomes a run log, and the supervisor exits with the job's status. */
    const struct run_log_options *run_log;
    /* If not NULL, is called in the supervisor if the analysis is killed or exits with an error. */
    void (*on_analysis_failure)(void);
};

/* Forks, and returns the relay in the child; the parent never returns. The process must have one
 * thread, and standard input must be the job's pipe. */
struct relay *start_supervisor(struct supervisor_options options);
