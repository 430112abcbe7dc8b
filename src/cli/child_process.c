#include "cli/child_process.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/signals.h"
#include "offlog/error.h"
#include "util/alloc.h"
#include "util/message.h"

void job_create_pipe(struct job *job)
{
    int pipe_ends[2];
    job->original_stdin = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (job->original_stdin < 0 || pipe2(pipe_ends, O_CLOEXEC) != 0 ||
        dup2(pipe_ends[0], STDIN_FILENO) < 0)
        die(format_message("cannot create a pipe for '%s': %s", job->argv[0], strerror(errno)));
    close(pipe_ends[0]);
    job->pipe_write_end = pipe_ends[1];
}

char *find_in_path(const char *name)
{
    const char *directory = getenv("PATH");
    for (directory = directory ? directory : _PATH_DEFPATH;; directory++) {
        int length = (int)strcspn(directory, ":");
        char *path = xasprintf("%.*s%s/%s", length, directory, length ? "" : ".", name);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return path;
        free(path);
        directory += length;
        if (!*directory)
            return NULL;
    }
}

/* Returns whether the first line of the file at `path` has no NUL byte. Shells use this test to
 * distinguish a script from a binary, even one for another architecture. */
static bool is_text_file(const char *path)
{
    char head[128];
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t length = read(descriptor, head, sizeof head);
    close(descriptor);
    if (length < 0)
        return false;
    const char *newline = memchr(head, '\n', (size_t)length);
    return !memchr(head, '\0', (size_t)(newline ? newline - head : length));
}

/* Runs a script that has no #! line with /bin/sh. Returns 0 or an errno value. */
static int spawn_script(struct job *job, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes)
{
    size_t argument_count = 1;
    while (job->argv[argument_count])
        argument_count++;
    char *name = job->argv[0];
    char *path = strchr(name, '/') ? check_allocation(strdup(name)) : find_in_path(name);
    char **shell_argv = xcalloc(argument_count + 3, sizeof *shell_argv);
    shell_argv[0] = _PATH_BSHELL;
    shell_argv[1] = "--";
    shell_argv[2] = path;
    memcpy(shell_argv + 3, job->argv + 1, (argument_count - 1) * sizeof *shell_argv);
    int error = path && is_text_file(path)
                    ? posix_spawn(&job->pid, _PATH_BSHELL, actions, attributes, shell_argv, environ)
                    : ENOEXEC;
    free(shell_argv);
    free(path);
    return error;
}

int job_start(struct job *job, bool captures_stdout)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, job->original_stdin, STDIN_FILENO);
    if (captures_stdout)
        posix_spawn_file_actions_adddup2(&actions, job->pipe_write_end, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, job->pipe_write_end, STDERR_FILENO);
    /* offlog ignores these signals, and the job must not inherit that. */
    sigset_t default_signals;
    sigemptyset(&default_signals);
    sigaddset(&default_signals, SIGPIPE);
    sigaddset(&default_signals, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &default_signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    install_signal_handlers(true);
    int error = posix_spawnp(&job->pid, job->argv[0], &actions, &attributes, job->argv, environ);
    if (error == ENOEXEC)
        error = spawn_script(job, &actions, &attributes);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    close(job->pipe_write_end);
    close(job->original_stdin);
    if (error)
        report_error("cannot run '%s': %s", job->argv[0], strerror(error));
    else
        set_signal_target(job->pid);
    return error;
}

int job_wait(struct job *job)
{
    if (job->pid == 0)
        return job->wait_status;
    /* Stop forwarding signals before reaping: afterwards, another process may get the same pid. */
    siginfo_t info;
    while (waitid(P_PID, (id_t)job->pid, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    set_signal_target(0);
    if (waitpid(job->pid, &job->wait_status, 0) < 0)
        die("cannot get the exit status of the program");
    job->pid = 0;
    return job->wait_status;
}

void job_set_status(struct job *job, int wait_status)
{
    job->pid = 0;
    job->wait_status = wait_status;
}
