#include "cli/progress_bar.h"

#include "cli/clock.h"
#include "cli/terminal.h"
#include "util/format_number.h"

enum {
    INITIAL_DELAY_MS = 300,
    REDRAW_INTERVAL_MS = 100,
    MAX_BAR_COLUMNS = 40,
    LABEL_COLUMNS = 34, /* for the brackets, the percentage and both sizes */
};

static void update_bar(void *context, const struct pipeline_progress *progress)
{
    struct progress_bar *bar = context;
    uint64_t now_ms = get_monotonic_ms();
    if (now_ms < bar->next_draw_ms || progress->total_bytes == 0)
        return;
    bar->next_draw_ms = now_ms + REDRAW_INTERVAL_MS;
    bar->is_visible = true;

    double fraction = (double)min_u64(progress->read_bytes, progress->total_bytes) /
                      (double)progress->total_bytes;
    size_t terminal_columns = get_terminal_width(stderr);
    if (terminal_columns <= LABEL_COLUMNS) {
        fprintf(stderr, "\r%3.0f%%\033[K", 100 * fraction);
        return;
    }
    size_t bar_columns = min_u64(terminal_columns - LABEL_COLUMNS, MAX_BAR_COLUMNS);
    char filled_part[MAX_BAR_COLUMNS + 1] = "";
    memset(filled_part, '#', (size_t)(fraction * (double)bar_columns));
    fprintf(stderr, "\r[%-*s] %3.0f%% %s of %s\033[K", (int)bar_columns, filled_part,
            100 * fraction, format_bytes(progress->read_bytes).text,
            format_bytes(progress->total_bytes).text);
}

static void clear_bar(void *context)
{
    struct progress_bar *bar = context;
    if (bar->is_visible)
        fputs("\r\033[K", stderr);
    bar->is_visible = false;
}

struct progress_listener progress_bar_start(struct progress_bar *bar)
{
    *bar = (struct progress_bar){.next_draw_ms = get_monotonic_ms() + INITIAL_DELAY_MS};
    return (struct progress_listener){update_bar, clear_bar, bar};
}
