#include "cli/signal_probe.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/clock.h"

enum { BROADCAST_WINDOW_MS = 200, POLL_INTERVAL_MS = 2 };

static pid_t probe_pid;
static uint64_t received_at_ms[NSIG]; /* by signal; 0 if not received, or already matched */

/* Runs in the forked child: restores the default signal actions, and executes sleep(1). */
static _Noreturn void exec_probe(pid_t parent_pid)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Unlike 0, a limit of 1 also disables core dumps that are piped to a program. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1});
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        close(descriptor);
    for (int signal_number = 1; signal_number < NSIG; signal_number++) {
        struct sigaction action;
        if (sigaction(signal_number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            signal(signal_number, SIG_DFL);
    }
    sigset_t no_signals;
    sigemptyset(&no_signals);
    sigprocmask(SIG_SETMASK, &no_signals, NULL);
    if (getppid() == parent_pid)
        execve("/bin/sleep", (char *[]){"sleep", "2147483647", NULL}, (char *[]){NULL});
    _exit(EXIT_FAILURE);
}

void signal_probe_start(void)
{
    pid_t parent_pid = getpid();
    probe_pid = fork();
    if (probe_pid == 0)
        exec_probe(parent_pid);
}

void signal_probe_stop(void)
{
    if (probe_pid > 0 && kill(probe_pid, SIGKILL) == 0)
        waitpid(probe_pid, NULL, 0);
    probe_pid = 0;
}

void signal_probe_poll(void)
{
    int status;
    if (probe_pid <= 0 || waitpid(probe_pid, &status, WNOHANG) != probe_pid)
        return;
    probe_pid = 0;
    if (!WIFSIGNALED(status))
        return;
    int signal_number = WTERMSIG(status);
    received_at_ms[signal_number] = get_monotonic_ms();
    /* Restart only after a signal that offlog handles, or a crashing probe would loop forever. */
    struct sigaction action;
    if (sigaction(signal_number, NULL, &action) == 0 && action.sa_flags & SA_SIGINFO)
        signal_probe_start();
}

bool signal_probe_has_received(int signal_number)
{
    if (signal_number == SIGURG) /* ignored by default, so it does not terminate the probe */
        return false;
    uint64_t start_ms = get_monotonic_ms();
    for (;; poll(NULL, 0, POLL_INTERVAL_MS)) {
        signal_probe_poll();
        if (received_at_ms[signal_number] &&
            received_at_ms[signal_number] + BROADCAST_WINDOW_MS >= start_ms) {
            received_at_ms[signal_number] = 0;
            return true;
        }
        if (probe_pid <= 0 || get_monotonic_ms() >= start_ms + BROADCAST_WINDOW_MS)
            return false;
    }
}
