#include "cli/status_line.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/clock.h"
#include "messages/labels.h"
#include "util/format_number.h"
#include "util/string_buffer.h"

enum {
    INITIAL_DELAY_MS = 500,
    REDRAW_INTERVAL_MS = 250,
    IDLE_DISPLAY_MS = 2000, /* the age from which the last operation's age is shown */
    MIN_TERMINAL_ROWS = 3,
    DEFAULT_TERMINAL_ROWS = 24,
    MAX_LABEL_BYTES = 300,
};

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define RESET_SCROLL_REGION SAVE_CURSOR "\033[r" RESTORE_CURSOR "\033[J"

static volatile sig_atomic_t was_suspended;

/* The handler of SIGTSTP, which gives the shell the whole terminal before stopping. */
static void handle_suspend(int signal_number)
{
    (void)signal_number;
    (void)!write(STDERR_FILENO, RESET_SCROLL_REGION, sizeof RESET_SCROLL_REGION - 1);
    was_suspended = true;
    raise(SIGSTOP);
}

/* Limits scrolling to all but the last of `terminal_rows`. */
static void reserve_status_row(struct status_line *status, unsigned terminal_rows)
{
    /* Moving down and up again scrolls if the cursor is on the last row. */
    fprintf(stderr, "\033D\033M" SAVE_CURSOR "\033[1;%ur" RESTORE_CURSOR, terminal_rows - 1);
    status->terminal_rows = terminal_rows;
    was_suspended = false;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = handle_suspend, .sa_flags = SA_RESTART},
              NULL);
}

static const char *get_operation_label(struct status_line *status,
                                       const struct occurrence *operation)
{
    const char *scope = operation->file ? operation->file : operation->function;
    struct hash_key key = {{(uintptr_t)operation->name, (uintptr_t)scope,
                            operation->line << CHAR_BIT | operation->kind}};
    const char **label = hash_map_find_or_insert(&status->labels, key);
    if (!*label)
        *label = truncate_utf8(format_operation_label(operation), MAX_LABEL_BYTES);
    return *label;
}

static void append_status(struct string_buffer *text, struct status_line *status,
                          const struct pipeline_progress *progress, uint64_t now_ms)
{
    struct occurrence last_operation;
    struct metric_totals totals = pipeline_get_running_totals(progress, &last_operation);
    if (last_operation.log_line != status->last_log_line)
        status->last_operation_ms = now_ms;
    status->last_log_line = last_operation.log_line;
    if (last_operation.count == 0) {
        buffer_printf(text, "offlog: no operations yet");
        return;
    }

    uint64_t launch_count = totals.values[METRIC_LAUNCHES];
    buffer_printf(text, "%s launch%s", format_count(launch_count).text,
                  launch_count == 1 ? "" : "es");
    /* Zero sizes are omitted, because the log may never give any. */
    uint64_t h2d_bytes = totals.values[METRIC_H2D_BYTES];
    uint64_t d2h_bytes = totals.values[METRIC_D2H_BYTES];
    if (h2d_bytes > 0 || d2h_bytes > 0)
        buffer_printf(text, ", %s H2D, %s D2H", format_bytes(h2d_bytes).text,
                      format_bytes(d2h_bytes).text);
    buffer_printf(text, "; last");
    uint64_t idle_ms = now_ms - status->last_operation_ms;
    if (idle_ms >= IDLE_DISPLAY_MS)
        buffer_printf(text, ", %s s ago", format_count(idle_ms / 1000).text);
    buffer_printf(text, ": %s", get_operation_label(status, &last_operation));
}

static bool is_in_background(void)
{
    pid_t foreground_group = tcgetpgrp(STDERR_FILENO);
    return foreground_group > 0 && foreground_group != getpgrp();
}

static void update_status_line(void *context, const struct pipeline_progress *progress)
{
    struct status_line *status = context;
    uint64_t now_ms = get_monotonic_ms();
    if (status->next_draw_ms == 0)
        status->next_draw_ms = now_ms + INITIAL_DELAY_MS;
    if (now_ms < status->next_draw_ms)
        return;
    status->next_draw_ms = now_ms + REDRAW_INTERVAL_MS;

    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    unsigned terminal_rows = size.ws_row ? size.ws_row : DEFAULT_TERMINAL_ROWS;
    if (is_in_background() || terminal_rows < MIN_TERMINAL_ROWS)
        return;
    if (terminal_rows != status->terminal_rows || was_suspended)
        reserve_status_row(status, terminal_rows);
    struct string_buffer text = {0};
    append_status(&text, status, progress, now_ms);
    /* With line wrapping disabled, the terminal truncates the text to its width. */
    fprintf(stderr, SAVE_CURSOR "\033[%u;1H\033[?7l\033[2K\033[7m%s\033[0m\033[?7h" RESTORE_CURSOR,
            terminal_rows, buffer_get_cstr(&text));
    buffer_release(&text);
}

void reset_scroll_region(void)
{
    fputs(RESET_SCROLL_REGION, stderr);
}

static void clear_status_line(void *context)
{
    struct status_line *status = context;
    if (status->terminal_rows > 0)
        reset_scroll_region();
    status->terminal_rows = 0;
}

struct progress_listener status_line_start(struct status_line *status)
{
    *status = (struct status_line){0};
    hash_map_init(&status->labels, sizeof(const char *));
    return (struct progress_listener){update_status_line, clear_status_line, status};
}

void status_line_release(struct status_line *status)
{
    hash_map_release(&status->labels);
}
