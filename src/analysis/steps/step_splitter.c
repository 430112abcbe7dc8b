/* The rules for where a step begins and where the loop ends. */
#include "analysis/steps/step_splitter.h"

#include "analysis/site_table.h"

unsigned get_kernel_roles(const struct time_loop *loop, const struct event *launch)
{
    struct hash_key key = make_site_key(&(struct event){.kind = EVENT_LAUNCH,
                                                        .runtime = launch->runtime,
                                                        .name = launch->name,
                                                        .location = launch->location});
    bool is_marker = is_kernel_marker(loop->marker_kind) && hash_keys_equal(key, loop->marker_key);
    return (hash_keys_equal(key, loop->first_kernel_key) ? KERNEL_ROLE_FIRST : 0) |
           (is_marker ? KERNEL_ROLE_MARKER : 0) |
           (hash_keys_equal(key, loop->last_kernel_key) ? KERNEL_ROLE_LAST : 0);
}

void step_splitter_begin_step(struct step_splitter *splitter, uint64_t log_line)
{
    splitter->step++;
    splitter->step_first_line = log_line;
    splitter->has_marker_launch = false;
    splitter->loop_last_line = UNKNOWN;
}

/* Returns the first log line of the prologue of a step whose first kernel is at `launch_line`: the
 * operations just before the launch, up to `loop->prologue_counts` of each kind. */
static uint64_t find_prologue_start(const struct step_splitter *splitter,
                                    const struct time_loop *loop, uint64_t launch_line)
{
    uint64_t remaining_counts[COUNTED_KIND_COUNT];
    memcpy(remaining_counts, loop->prologue_counts, sizeof remaining_counts);
    uint64_t first_line = launch_line;
    size_t max_distance = min_u64(splitter->operations_since_launch, MAX_PROLOGUE_OPERATIONS);
    for (size_t distance = 1; distance <= max_distance; distance++) {
        size_t index = (splitter->operations_since_launch - distance) % MAX_PROLOGUE_OPERATIONS;
        if (remaining_counts[splitter->recent_operations[index].kind]-- == 0)
            break;
        first_line = min_u64(first_line, splitter->recent_operations[index].log_line);
    }
    return first_line;
}

bool step_splitter_add_launch(struct step_splitter *splitter, const struct time_loop *loop,
                              unsigned roles, uint64_t log_line)
{
    /* The first kernel may run several times in a step, so the marker must have run in between. */
    bool begins_step = roles & KERNEL_ROLE_FIRST && loop->marker_kind != MARKER_START_LINE &&
                       (splitter->step == 0 || splitter->has_marker_launch);
    if (begins_step)
        step_splitter_begin_step(splitter, find_prologue_start(splitter, loop, log_line));
    splitter->has_marker_launch |= (roles & KERNEL_ROLE_MARKER) != 0;

    splitter->operations_since_launch = 0;
    memset(splitter->remaining_epilogue_counts, 0, sizeof splitter->remaining_epilogue_counts);
    if (roles & KERNEL_ROLE_LAST) {
        memcpy(splitter->remaining_epilogue_counts, loop->epilogue_counts,
               sizeof splitter->remaining_epilogue_counts);
        splitter->loop_last_line = log_line;
    }
    return begins_step;
}

bool step_splitter_add_marker_line(struct step_splitter *splitter, const struct time_loop *loop,
                                   uint64_t log_line)
{
    if (is_kernel_marker(loop->marker_kind))
        return false;
    splitter->marker_line_count++;
    if (splitter->step == 0 && loop->marker_kind == MARKER_END_LINE)
        splitter->step++;
    step_splitter_begin_step(splitter, log_line + 1);
    return true;
}
