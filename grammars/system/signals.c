#include "grammars/system/signals.h"

enum {
    SIGNAL_ABORT = 6,
    SIGNAL_KILL = 9,
    SIGNAL_SEGV = 11,
    SIGNAL_TERM = 15,
    SIGNAL_XCPU = 24,
    MAX_STANDARD_SIGNAL = 31,
    SIGNAL_STATUS_OFFSET = 128,
};

static const struct cause_pattern descriptions[] = {
    /* glibc's strsignal. */
    {"Aborted", CAUSE_ABORT},
    {"Alarm clock", CAUSE_SIGNAL},
    {"Bad system call", CAUSE_SIGNAL},
    {"Bus error", CAUSE_SIGNAL},
    {"CPU time limit exceeded", CAUSE_TIME_LIMIT},
    {"File size limit exceeded", CAUSE_SIGNAL},
    {"Floating point exception", CAUSE_SIGNAL},
    {"Hangup", CAUSE_SIGNAL},
    {"I/O possible", CAUSE_SIGNAL},
    {"Illegal instruction", CAUSE_SIGNAL},
    {"Interrupt", CAUSE_SIGNAL},
    {"Killed", CAUSE_KILLED},
    {"Power failure", CAUSE_SIGNAL},
    {"Profiling timer expired", CAUSE_SIGNAL},
    {"Quit", CAUSE_SIGNAL},
    {"Real-time signal ", CAUSE_SIGNAL},
    {"Segmentation fault", CAUSE_SEGMENTATION_FAULT},
    {"Stack fault", CAUSE_SIGNAL},
    {"Terminated", CAUSE_TERMINATED},
    {"Trace/breakpoint trap", CAUSE_SIGNAL},
    {"Unknown signal ", CAUSE_SIGNAL},
    {"User defined signal ", CAUSE_SIGNAL},
    {"Virtual timer expired", CAUSE_SIGNAL},

    /* zsh. */
    {"IOT instruction", CAUSE_ABORT},
    {"abort", CAUSE_ABORT},
    {"alarm", CAUSE_SIGNAL},
    {"bus error", CAUSE_SIGNAL},
    {"cpu limit exceeded", CAUSE_TIME_LIMIT},
    {"file size limit exceeded", CAUSE_SIGNAL},
    {"floating point exception", CAUSE_SIGNAL},
    {"hangup", CAUSE_SIGNAL},
    {"illegal hardware instruction", CAUSE_SIGNAL},
    {"interrupt", CAUSE_SIGNAL},
    {"invalid system call", CAUSE_SIGNAL},
    {"killed", CAUSE_KILLED},
    {"pollable event occurred", CAUSE_SIGNAL},
    {"power fail", CAUSE_SIGNAL},
    {"profile signal", CAUSE_SIGNAL},
    {"quit", CAUSE_SIGNAL},
    {"segmentation fault", CAUSE_SEGMENTATION_FAULT},
    {"terminated", CAUSE_TERMINATED},
    {"trace trap", CAUSE_SIGNAL},
    {"user-defined signal ", CAUSE_SIGNAL},
    {"virtual time alarm", CAUSE_SIGNAL},
    {0},
};

enum failure_cause get_signal_cause(uint64_t signal)
{
    switch (signal) {
    case SIGNAL_ABORT:
        return CAUSE_ABORT;
    case SIGNAL_KILL:
        return CAUSE_KILLED;
    case SIGNAL_SEGV:
        return CAUSE_SEGMENTATION_FAULT;
    case SIGNAL_TERM:
        return CAUSE_TERMINATED;
    case SIGNAL_XCPU:
        return CAUSE_TIME_LIMIT;
    default:
        return CAUSE_SIGNAL;
    }
}

enum failure_cause get_exit_status_cause(uint64_t status)
{
    return status > SIGNAL_STATUS_OFFSET && status <= SIGNAL_STATUS_OFFSET + MAX_STANDARD_SIGNAL
               ? get_signal_cause(status - SIGNAL_STATUS_OFFSET)
               : CAUSE_EXIT_STATUS;
}

bool consume_signal_description(struct string_view *text, enum failure_cause *cause)
{
    if (view_is_empty(*text) || !is_letter(*text->start))
        return false;
    for (const struct cause_pattern *description = descriptions; description->substring;
         description++) {
        if (*text->start != *description->substring ||
            !view_skip_prefix(text, description->substring))
            continue;
        if (is_blank(text->start[-1]))
            view_consume_while(text, is_digit);
        *cause = description->cause;
        return true;
    }
    return false;
}

enum failure_cause get_described_cause(struct string_view text, enum failure_cause fallback)
{
    consume_signal_description(&text, &fallback);
    return fallback;
}
