#include "cli/supervisor.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/clock.h"
#include "cli/diagnostics.h"
#include "cli/signal_probe.h"
#include "cli/signals.h"
#include "io/relay.h"
#include "io/source.h"
#include "io/tee_writer.h"
#include "offlog/error.h"
#include "util/blocking_io.h"
#include "util/path.h"

enum { BACKGROUND_TIMEOUT_MS = 1000, SIGNAL_EXIT_CODE_BASE = 128 };

static struct {
    struct supervisor_options options;
    struct relay *relay;     /* NULL if it could not be created */
    pid_t consumer_pid;      /* the relay's reader; 0 if output is echoed unfiltered */
    bool has_analysis;       /* the consumer is the analysis, and not an echo filter */
    uint64_t filter_offset;  /* the checkpoint at which the echo filter started */
    bool filter_uses_prefix; /* cleared if an echo filter fails without progress */
    int analysis_exit_code;
    enum run_log_state run_log_state; /* of unfiltered output */

    uint64_t job_end_offset;       /* bytes written to the pipe when the job exited, or UNKNOWN */
    uint64_t deadline_ms;          /* for background processes; 0 until `job_end_offset` is read */
    uint64_t job_event_count;      /* events parsed up to `job_end_offset` */
    bool has_background_processes; /* some still had the pipe open at `deadline_ms` */
    const char *stop_reason;       /* why the input is incomplete, or NULL */
} supervisor;

static char unfiltered_buffer[SOURCE_BLOCK_SIZE];

/* Reads standard input to its end without allocating, and echoes it unless that is disabled. */
static void copy_stdin_to_stderr(void)
{
    for (ssize_t length; (length = read(STDIN_FILENO, unfiltered_buffer, SOURCE_BLOCK_SIZE));) {
        if (length < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
        else if (length < 0 && errno != EINTR)
            return;
        else if (length > 0 && supervisor.options.should_echo)
            write_all(STDERR_FILENO, unfiltered_buffer, (size_t)length);
    }
}

/* Writes `bytes` to stderr, debug lines included, without the timestamps of a run log. */
static void echo_unfiltered(struct string_view bytes)
{
    if (!supervisor.options.should_echo)
        return;
    while (supervisor.options.run_log && !view_is_empty(bytes)) {
        struct string_view line = run_log_strip_timestamp(&supervisor.run_log_state, &bytes);
        write_all(STDERR_FILENO, line.start, view_length(line));
    }
    write_all(STDERR_FILENO, bytes.start, view_length(bytes));
}

/* Forks a consumer of the relay, which dies with the supervisor. Returns what fork() returns. */
static pid_t fork_consumer(void)
{
    pid_t supervisor_pid = getpid();
    block_signals();
    pid_t pid = supervisor.relay ? relay_fork_consumer(supervisor.relay) : -1;
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != supervisor_pid)
            _exit(EXIT_ERROR);
        ignore_handled_signals();
        set_fatal_cleanup(NULL);
    }
    supervisor.consumer_pid = pid > 0 ? pid : 0;
    set_analysis_process(supervisor.consumer_pid);
    restore_signal_mask();
    return pid;
}

static struct source *open_relay(void *relay, struct spool *spool)
{
    return source_open_relay(relay, spool);
}

/* The consumer that replaces the analysis. It echoes in the same way, so that debug lines stay off
 * stderr, but computes nothing. */
static _Noreturn void run_echo_filter(void)
{
    mute_diagnostics(); /* the analysis has already reported the failure */
    const struct pipeline_io io = {
        .thread_count = 1,
        .open_stdin = open_relay,
        .open_stdin_context = supervisor.relay,
        .echo_stream = stderr,
        .strip_echo_timestamps = supervisor.options.run_log != NULL,
    };
    pipeline_echo(supervisor.options.pipeline, &io, supervisor.filter_uses_prefix);
    _exit(EXIT_OK);
}

static void record_analysis_exit(int wait_status)
{
    supervisor.has_analysis = false;
    supervisor.analysis_exit_code = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : EXIT_ERROR;
    if (wait_status != 0 && supervisor.options.on_analysis_failure)
        supervisor.options.on_analysis_failure();
    if (WIFSIGNALED(wait_status))
        report_error("the analysis process was terminated by signal %d (%s)", WTERMSIG(wait_status),
                     strsignal(WTERMSIG(wait_status)));
}

/* Returns whether a new echo filter may get further than the one that failed: that one made
 * progress, or it did not ignore --prefix, which may be the cause and is ignored from now on. */
static bool prepare_filter_retry(void)
{
    if (relay_get_checkpoint_offset(supervisor.relay) > supervisor.filter_offset)
        return true;
    bool used_prefix = supervisor.filter_uses_prefix;
    supervisor.filter_uses_prefix = false;
    return used_prefix;
}

/* Waits for the consumer to exit. An echo filter then continues from its last checkpoint, or, if
 * none can run, the rest of the relay is echoed unfiltered. */
static void replace_consumer(void)
{
    struct relay *relay = supervisor.relay;
    int wait_status = 0;
    TEMP_FAILURE_RETRY(waitpid(supervisor.consumer_pid, &wait_status, 0));
    set_analysis_process(supervisor.consumer_pid = 0);
    bool can_filter = supervisor.has_analysis || prepare_filter_retry();
    if (supervisor.has_analysis)
        record_analysis_exit(wait_status);
    if (!supervisor.options.should_echo)
        return;

    struct string_view held_lines = relay_pop_held_lines(relay);
    write_all(STDERR_FILENO, held_lines.start, view_length(held_lines));
    supervisor.filter_offset = relay_get_checkpoint_offset(relay);
    if (can_filter && !relay_is_finished(relay) && fork_consumer() == 0)
        run_echo_filter();
    supervisor.run_log_state =
        relay_is_at_line_start(relay) ? RUN_LOG_IN_TIMESTAMP : RUN_LOG_IN_TEXT;
    for (struct string_view bytes;
         !supervisor.consumer_pid && !view_is_empty(bytes = relay_pop_bytes(relay));)
        echo_unfiltered(bytes);
}

static bool pipe_has_writers(void)
{
    struct pollfd request = {.fd = STDIN_FILENO};
    return poll(&request, 1, 0) != 1;
}

/* Waits until the consumer has parsed all input so far, and returns the number of events in it. */
static uint64_t count_events(void)
{
    return supervisor.consumer_pid ? relay_wait_until_parsed(supervisor.relay) : 0;
}

/* Returns whether the job's background processes, such as a tee, have kept the pipe open for
 * BACKGROUND_TIMEOUT_MS after all of the job's own output was read. `read_offset` is the number of
 * bytes read from the pipe. */
static bool has_background_timeout_expired(uint64_t read_offset)
{
    int pending_length = 0;
    if (supervisor.job_end_offset == UNKNOWN && has_job_exited() &&
        ioctl(STDIN_FILENO, FIONREAD, &pending_length) == 0)
        supervisor.job_end_offset = read_offset + (uint64_t)pending_length;
    if (read_offset < supervisor.job_end_offset || !pipe_has_writers())
        return false;
    if (supervisor.deadline_ms == 0) {
        supervisor.job_event_count = count_events();
        supervisor.deadline_ms = get_monotonic_ms() + BACKGROUND_TIMEOUT_MS;
    }
    return get_monotonic_ms() >= supervisor.deadline_ms;
}

/* Returns whether to end the input early: after a second stop request if offlog did not start the
 * job, and otherwise after the background timeout. */
static bool should_stop_reading(uint64_t read_offset)
{
    if (!supervisor.options.job) {
        if (get_stop_request_count() > 1)
            supervisor.stop_reason = "interrupted before end of input";
        return supervisor.stop_reason;
    }
    if (!has_background_timeout_expired(read_offset))
        return false;
    supervisor.has_background_processes = true;
    report_error("the program has ended; not waiting for its background processes");
    if (count_events() > supervisor.job_event_count)
        supervisor.stop_reason = "a background process was still logging offload operations";
    return true;
}

/* Waits for the job and sets `*wait_status`. Returns false if the run log is incomplete. */
static bool get_final_status(int *wait_status)
{
    *wait_status = job_wait(supervisor.options.job);
    return !supervisor.stop_reason;
}

/* Reads `source` to its end, and hands each block to the consumer, or echoes it if there is
 * none. */
static void relay_blocks(struct source *source)
{
    for (struct source_block block = {0}; !block.is_last;) {
        char *bytes = supervisor.consumer_pid ? relay_reserve(supervisor.relay) : unfiltered_buffer;
        if (!bytes) {
            replace_consumer();
            continue;
        }
        block = source_read(source, bytes);
        if (!supervisor.consumer_pid)
            echo_unfiltered((struct string_view){bytes, bytes + block.length});
        else if (!relay_publish(supervisor.relay, block))
            replace_consumer();
    }
}

/* Relays and saves standard input, and records in `metadata` how it and the job ended. */
static void relay_input(struct relay_metadata *metadata)
{
    const struct supervisor_options *options = &supervisor.options;
    bool may_save = supervisor.consumer_pid ? relay_wait_for_start(supervisor.relay) : true;
    struct tee_targets tee_targets = {
        .save = may_save && options->save_path ? tee_writer_open(options->save_path) : NULL,
        .run_log = options->run_log ? run_log_new(*options->run_log, get_final_status) : NULL,
        .should_stop = should_stop_reading,
    };
    struct source *source = source_open(STDIN_PATH, tee_targets);
    metadata->is_summary = source_is_summary(source);
    relay_blocks(source);

    const char *error = source_get_error(source);
    if (supervisor.stop_reason)
        error = supervisor.stop_reason;
    source_set_error(source, error);
    snprintf(metadata->error_message, sizeof metadata->error_message, "%s", error ? error : "");
    free(source_close(source, true));
    metadata->save_failed = tee_targets.save && !tee_writer_close(tee_targets.save);
    metadata->job_wait_status = options->job ? job_wait(options->job) : 0;
    metadata->was_interrupted = get_stop_request_count() > 0;
}

/* Forks a process that echoes the output of the job's background processes until they close the
 * pipe, so that they get no SIGPIPE. */
static void detach_background_processes(void)
{
    if (fork() != 0)
        return;
    ignore_handled_signals();
    restore_signal_mask();
    close(STDOUT_FILENO);
    copy_stdin_to_stderr();
    _exit(EXIT_OK);
}

/* Exits with the status of the job if there is a run log, and otherwise with that of the
 * analysis. */
static _Noreturn void exit_supervisor(void)
{
    int exit_code = supervisor.analysis_exit_code;
    bool raises_sigint = true;
    if (supervisor.options.run_log) {
        int wait_status = job_wait(supervisor.options.job);
        exit_code = WIFSIGNALED(wait_status) ? SIGNAL_EXIT_CODE_BASE + WTERMSIG(wait_status)
                                             : WEXITSTATUS(wait_status);
        raises_sigint = WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGINT;
    }
    block_signals();
    signal_probe_stop();
    if (supervisor.has_background_processes)
        detach_background_processes();
    /* A shell ends a loop or script on Ctrl-C only if its child is terminated by the signal. */
    if (raises_sigint && was_sigint_broadcast()) {
        signal(SIGINT, SIG_DFL);
        restore_signal_mask();
        raise(SIGINT);
    }
    _exit(exit_code);
}

/* Called by die() if the supervisor itself cannot allocate its few buffers. */
static void handle_fatal_error(void)
{
    copy_stdin_to_stderr();
    supervisor.analysis_exit_code = EXIT_ERROR;
    exit_supervisor();
}

struct relay *start_supervisor(struct supervisor_options options)
{
    supervisor.options = options;
    supervisor.filter_uses_prefix = true;
    supervisor.job_end_offset = UNKNOWN;
    supervisor.analysis_exit_code = EXIT_ERROR;
    set_fatal_cleanup(handle_fatal_error);
    if (!options.job)
        install_signal_handlers(false);
    block_signals();
    signal_probe_start();
    restore_signal_mask();

    supervisor.relay = relay_new();
    pid_t pid = fork_consumer();
    if (pid == 0)
        return supervisor.relay;
    supervisor.has_analysis = pid > 0;
    if (pid < 0)
        report_error("cannot start the analysis process: %s", strerror(errno));

    struct relay_metadata unused_metadata;
    relay_input(supervisor.relay ? relay_get_metadata(supervisor.relay) : &unused_metadata);
    if (supervisor.relay)
        relay_close(supervisor.relay);
    while (supervisor.consumer_pid)
        replace_consumer();
    exit_supervisor();
}
