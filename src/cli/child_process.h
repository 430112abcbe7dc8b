/* A job that offlog starts itself. A pipe from its stderr replaces offlog's standard input. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct job {
    char **argv;        /* NULL-terminated, with at least the program */
    pid_t pid;          /* 0 unless the job has been started and not yet reaped */
    int wait_status;    /* valid once it has been reaped */
    int original_stdin; /* a duplicate of offlog's standard input, which the job inherits */
    int pipe_write_end; /* closed by job_start() */
};

/* Replaces standard input with the read end of a new pipe. This is separate from job_start(), so
 * that the inputs can be validated before anything runs. */
void job_create_pipe(struct job *job);

/* Starts the job with its stderr on the pipe, and its stdout too if `captures_stdout` is set.
 * Returns 0, or reports an error and returns an errno value. */
int job_start(struct job *job, bool captures_stdout);

/* Waits for the job and returns its status, as waitpid() gives it. May be called repeatedly. */
int job_wait(struct job *job);

/* Sets the result of job_wait() in the analysis process, which is not the job's parent. */
void job_set_status(struct job *job, int wait_status);

/* Returns the executable that a shell would run for `name`, which has no slash, or NULL. The caller
 * frees the result. */
char *find_in_path(const char *name);
