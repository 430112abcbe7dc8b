#include "cli/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/signal_probe.h"
#include "util/alloc.h"
#include "util/blocking_io.h"

enum { KILL_ANALYSIS_REQUEST_COUNT = 3 };

static const struct handled_signal {
    int signal_number;
    bool requests_stop; /* false for those that batch systems send to request a checkpoint */
    bool needs_job;     /* handled only if offlog starts the job */
} handled_signals[] = {
    {SIGINT, .requests_stop = true},
    {SIGTERM, .requests_stop = true},
    {SIGHUP, .requests_stop = true},
    {SIGUSR1},
    {SIGUSR2},
    {SIGQUIT, .requests_stop = true, .needs_job = true},
    {SIGALRM, .requests_stop = true, .needs_job = true},
    {SIGURG, .needs_job = true},
    {SIGXCPU, .requests_stop = true, .needs_job = true},
};

static bool starts_job; /* the argument of install_signal_handlers() */
static sigset_t caught_signals, stop_signals, saved_mask;
static atomic_int stop_request_count;
static atomic_int early_signal; /* received before the job was started */
static atomic_bool is_sigint_broadcast;
static _Atomic pid_t target_pid, analysis_pid;

bool has_job_exited(void)
{
    siginfo_t status = {0};
    pid_t pid = target_pid;
    return pid && waitid(P_PID, (id_t)pid, &status, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           status.si_pid;
}

static void count_stop_request(void)
{
    static const char message[] = "offlog: reading until end of input; interrupt again to stop\n";
    if (++stop_request_count == 1 && !starts_job)
        write_all(STDERR_FILENO, message, sizeof message - 1);
    if (stop_request_count >= KILL_ANALYSIS_REQUEST_COUNT && analysis_pid &&
        (!target_pid || has_job_exited()))
        kill(analysis_pid, SIGKILL);
}

/* Sends the signal to the job, unless the job has received it too, or has sent it. */
static void forward_signal(int signal_number, const siginfo_t *info)
{
    bool is_from_kernel = info->si_code == SI_KERNEL;
    bool is_from_keyboard = is_from_kernel && (signal_number == SIGINT || signal_number == SIGQUIT);
    bool is_broadcast = signal_probe_has_received(signal_number) || is_from_keyboard;
    if (signal_number == SIGINT && is_broadcast)
        is_sigint_broadcast = true;

    pid_t pid = target_pid;
    if (!pid) {
        early_signal = signal_number;
        return;
    }
    /* A broadcast to offlog's process group misses a job that has left it. */
    bool has_reached_job = is_broadcast && getpgid(pid) == getpgrp();
    bool is_own_cpu_limit = is_from_kernel && signal_number == SIGXCPU;
    if (!has_reached_job && !is_own_cpu_limit && info->si_pid != pid)
        kill(pid, signal_number);
}

static void handle_signal(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    int saved_errno = errno;
    if (signal_number == SIGCHLD) {
        signal_probe_poll();
    } else {
        if (sigismember(&stop_signals, signal_number))
            count_stop_request();
        if (starts_job || signal_number == SIGINT)
            forward_signal(signal_number, info);
    }
    errno = saved_errno;
}

void install_signal_handlers(bool has_job)
{
    starts_job = has_job;
    struct sigaction action = {.sa_sigaction = handle_signal,
                               .sa_flags = SA_RESTART | SA_SIGINFO | SA_NOCLDSTOP};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        const struct handled_signal *handled = &handled_signals[i];
        struct sigaction inherited_action;
        sigaction(handled->signal_number, NULL, &inherited_action);
        if (inherited_action.sa_handler == SIG_IGN || (handled->needs_job && !has_job))
            continue;
        sigaddset(&caught_signals, handled->signal_number);
        if (handled->requests_stop)
            sigaddset(&stop_signals, handled->signal_number);
        sigaction(handled->signal_number, &action, NULL);
    }
    /* SIGCHLD is handled even if it was inherited as ignored, which would discard exit statuses. */
    sigaction(SIGCHLD, &action, NULL);
}

void set_signal_target(pid_t job_pid)
{
    target_pid = job_pid;
    if (job_pid && early_signal)
        kill(job_pid, early_signal);
}

void set_analysis_process(pid_t pid)
{
    analysis_pid = pid;
}

void block_signals(void)
{
    sigset_t all_signals;
    sigfillset(&all_signals);
    sigprocmask(SIG_BLOCK, &all_signals, &saved_mask);
}

void restore_signal_mask(void)
{
    sigprocmask(SIG_SETMASK, &saved_mask, NULL);
}

void ignore_handled_signals(void)
{
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        if (sigismember(&caught_signals, handled_signals[i].signal_number))
            signal(handled_signals[i].signal_number, SIG_IGN);
    }
    signal(SIGCHLD, SIG_DFL);
}

int get_stop_request_count(void)
{
    return stop_request_count;
}

bool was_sigint_broadcast(void)
{
    return is_sigint_broadcast;
}
