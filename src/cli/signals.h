/* The supervisor's signal handling. If the reader of a pipe exits, the job gets SIGPIPE, so signals
 * do not terminate the supervisor: it counts them as stop requests, and forwards them to the
 * job. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Installs the handlers. Set `has_job` if offlog starts the job itself, and then call
 * set_signal_target(). A signal that is ignored, as under nohup, stays ignored. */
void install_signal_handlers(bool has_job);

/* Forwards signals to `job_pid`, or to no process for 0. */
void set_signal_target(pid_t job_pid);

/* Sets the process that a third stop request kills once no job is running, or none for 0. */
void set_analysis_process(pid_t pid);

/* Blocks all signals until restore_signal_mask(), so that no handler runs in a forked child. */
void block_signals(void);
void restore_signal_mask(void);

/* Makes a forked child ignore the signals that the supervisor handles. */
void ignore_handled_signals(void);

/* Returns how many signals have requested a stop, such as SIGINT, SIGTERM and SIGHUP. */
int get_stop_request_count(void);

/* Returns whether a SIGINT was sent to other processes too, as by Ctrl-C. */
bool was_sigint_broadcast(void);

/* Returns whether the target of set_signal_target() has exited. Does not reap it. */
bool has_job_exited(void);
