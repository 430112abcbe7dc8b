/* Maps signal numbers, signal descriptions and exit statuses to failure causes. The numbers are
 * those of Linux, since a log may come from another machine. */
#pragma once

#include "pattern/grammar.h"

enum failure_cause get_signal_cause(uint64_t signal);

/* Returns the signal's cause if `status` is 128 plus a signal number, or else CAUSE_EXIT_STATUS. */
enum failure_cause get_exit_status_cause(uint64_t status);

/* If `text` starts with glibc's or zsh's description of a fatal signal, such as "Bus error",
 * advances past it, sets `*cause` and returns true. SIGPIPE is not included. */
bool consume_signal_description(struct string_view *text, enum failure_cause *cause);

/* Returns the cause for the signal description that `text` starts with, or `fallback`. */
enum failure_cause get_described_cause(struct string_view text, enum failure_cause fallback);
