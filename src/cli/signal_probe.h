/* Distinguishes a signal that was sent to offlog alone from one that was broadcast to its process
 * group or to every process of a batch job; siginfo_t is the same for both.
 *
 * The probe is an idle child process that a broadcast terminates. It runs sleep(1), so that
 * `pkill offlog` does not match it. Without a probe, no signal counts as a broadcast.
 *
 * All functions are async-signal-safe, and must be called with all signals blocked. */
#pragma once

#include <stdbool.h>

void signal_probe_start(void);
void signal_probe_stop(void);

/* Handles SIGCHLD: records the signal that terminated the probe, if one did, and restarts it. */
void signal_probe_poll(void);

/* Returns whether the probe receives `signal_number` within 200 ms before or after this call, which
 * may block for that long. */
bool signal_probe_has_received(int signal_number);
