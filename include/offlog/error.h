/* How the library reports errors. It never prints or exits: the program does, in its handlers.
 * Messages start in lower case, quote their subject and have no final period. */
#pragma once

#include <stdbool.h>

/* As in diff(1). */
enum exit_code {
    EXIT_OK = 0,
    EXIT_CHECK_FAILED = 1, /* the runs differ, or a gate check has failed */
    EXIT_ERROR = 2,
};

/* Any thread may call these. */
struct error_handlers {
    void (*on_error)(const char *message);
    void (*on_fatal_error)(const char *message); /* must not allocate or return */
};

/* Without handlers, report_error() does nothing and die() aborts. */
void set_error_handlers(struct error_handlers handlers);

/* Passes an error to `on_error` at once. The caller continues, so that one run reports all invalid
 * options, and a failed --save does not stop the reading of a job's output. */
void report_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Passes `message` to `on_fatal_error`. It is for exhausted memory and resource limits. */
_Noreturn void die(const char *message);
