/* Adds rank labels and timestamps to the ranks' output, and splits lines as launchers do. */
#include "launcher.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "random.h"

enum {
    MAX_BURST_LINES = 12,
    BURSTS_PER_SPLIT_LINE = 16,
    START_UNIX_TIME = 1799085497,
    NANOSECONDS_PER_SECOND = 1000000000
};

/* Advances the clock and prints it. Returns the number of bytes written. */
static int write_timestamp(struct simulated_launcher *launcher)
{
    launcher->elapsed_ns += 200 + get_random_below(&launcher->random_state, 20000);
    time_t seconds = START_UNIX_TIME + (time_t)(launcher->elapsed_ns / NANOSECONDS_PER_SECOND);
    if (launcher->labels != LABELS_OPENMPI4 && launcher->labels != LABELS_OPENMPI5)
        return printf("%lld.%06" PRIu64 " ", (long long)seconds,
                      launcher->elapsed_ns % NANOSECONDS_PER_SECOND / 1000);
    char date[32];
    struct tm calendar_time;
    strftime(date, sizeof date, "%a %b %e %T %Y", gmtime_r(&seconds, &calendar_time));
    return printf(launcher->labels == LABELS_OPENMPI4 ? "%s" : "[%s]", date);
}

/* Prints the label of `rank`. Returns the number of bytes written. */
static int write_label(const struct simulated_launcher *launcher, size_t rank)
{
    switch (launcher->labels) {
    case LABELS_SRUN:
        return printf("%*zu: ", snprintf(NULL, 0, "%zu", launcher->rank_count - 1), rank);
    case LABELS_OPENMPI5:
        return printf("[1,%zu]<stderr>: ", rank);
    case LABELS_OPENMPI4:
        return printf("[1,%zu]<stderr>:", rank);
    case LABELS_HYDRA:
        return printf("[%zu] ", rank);
    default:
        return 0;
    }
}

static bool can_split_lines(enum label_format labels)
{
    return labels == LABELS_OPENMPI4 || labels == LABELS_HYDRA;
}

size_t launcher_forward(struct simulated_launcher *launcher, size_t rank,
                        struct string_view pending)
{
    bool splits_last_line = can_split_lines(launcher->labels) &&
                            get_random_below(&launcher->random_state, BURSTS_PER_SPLIT_LINE) == 0;
    struct string_view remaining = pending;
    for (uint64_t remaining_line_count =
             1 + get_random_below(&launcher->random_state, MAX_BURST_LINES);
         remaining_line_count > 0 && !view_is_empty(remaining); remaining_line_count--) {
        size_t length = 1 + (size_t)(view_find(remaining, "\n") - remaining.start);
        if (remaining_line_count == 1 && splits_last_line)
            length =
                1 + get_random_below(&launcher->random_state, UINT32_MAX) * length / UINT32_MAX;
        /* Hydra prints no timestamps. These imitate ts(1), which adds them only at line starts. */
        if (launcher->has_timestamps &&
            (launcher->labels != LABELS_HYDRA || !launcher->is_mid_line))
            launcher->bytes_written += (uint64_t)write_timestamp(launcher);
        launcher->bytes_written += (uint64_t)write_label(launcher, rank);
        launcher->bytes_written += fwrite(remaining.start, 1, length, stdout);
        remaining.start += length;
        launcher->is_mid_line = remaining.start[-1] != '\n';
    }
    return (size_t)(remaining.start - pending.start);
}
