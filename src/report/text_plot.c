/* Draws a bar for each terminal column, with a resolution of one eighth of a row. */
#include "report/text_plot.h"

#include <inttypes.h>

#include "util/format_number.h"
#include "util/message.h"

enum { ROW_COUNT = 4, LEVELS_PER_ROW = 8, Y_AXIS_WIDTH = 14 };

/* Returns the height in levels of bar `bar_index` of `bar_count`: the maximum of the samples that
 * it covers. A nonzero sample is at least one level high. */
static uint64_t compute_bar_height(const struct memory_usage *memory, size_t bar_index,
                                   size_t bar_count)
{
    size_t first = bar_index * memory->column_count / bar_count;
    size_t end = (bar_index + 1) * memory->column_count / bar_count;
    uint64_t max_bytes = memory->plot[first];
    for (size_t i = first + 1; i < end; i++)
        max_bytes = max_u64(max_bytes, memory->plot[i]);
    if (max_bytes == 0)
        return 0;
    double fraction = (double)max_bytes / (double)memory->totals.peak_bytes;
    return max_u64(1, (uint64_t)(fraction * ROW_COUNT * LEVELS_PER_ROW + 0.5));
}

/* Writes the part of each bar that lies in `row`, where row 0 is the lowest. */
static void write_plot_row(FILE *out, const struct memory_usage *memory, size_t row,
                           size_t bar_count)
{
    static const char *const glyphs[LEVELS_PER_ROW + 1] = {" ", "▁", "▂", "▃", "▄",
                                                           "▅", "▆", "▇", "█"};
    if (row == ROW_COUNT - 1)
        fprintf(out, "  %10s |", format_bytes(memory->totals.peak_bytes).text);
    else
        fprintf(out, "  %10s |", row == 0 ? "0" : "");
    uint64_t row_base = row * LEVELS_PER_ROW;
    int pending_spaces = 0; /* deferred, so that no line has trailing spaces */
    for (size_t i = 0; i < bar_count; i++) {
        uint64_t height = compute_bar_height(memory, i, bar_count);
        if (height <= row_base) {
            pending_spaces++;
            continue;
        }
        fprintf(out, "%*s%s", pending_spaces, "",
                glyphs[min_u64(height - row_base, LEVELS_PER_ROW)]);
        pending_spaces = 0;
    }
    fputc('\n', out);
}

void write_text_plot(FILE *out, const struct memory_usage *memory, size_t max_width)
{
    size_t bar_count = min_u64(max_width - Y_AXIS_WIDTH, MAX_PLOT_COLUMNS);
    for (size_t row = ROW_COUNT; row-- > 0;)
        write_plot_row(out, memory, row, bar_count);
    const char *left_label = format_message("line %" PRIu64, memory->first_log_line);
    const char *right_label = format_message("%" PRIu64, memory->last_log_line);
    if (strlen(left_label) + strlen(right_label) < bar_count)
        fprintf(out, "%*s%s%*s\n", Y_AXIS_WIDTH, "", left_label,
                (int)(bar_count - strlen(left_label)), right_label);
}
