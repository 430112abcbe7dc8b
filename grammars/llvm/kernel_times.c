/* Matches AMD's kernel times with the lines that logged their launches. */
#include "grammars/llvm/state.h"

enum { MAX_RUNNING_KERNELS = 64 * 1024 };

/* The DEVID lines with one device and launch id, whose times have not been logged yet. */
struct running_kernel {
    const char *name; /* NULL if unlabeled ranks use this id for different kernels */
    const struct source_location *location;
    uint64_t count;
};

static struct hash_key make_launch_key(const struct event *event, uint64_t launch_id)
{
    return (struct hash_key){{event->device, launch_id}};
}

void kernel_times_add_launch(struct llvm_state *state, const struct event *launch,
                             uint64_t launch_id, const struct emitter *out)
{
    struct hash_map *running_kernels = &state->kernel_times.running_kernels;
    if (running_kernels->count == MAX_RUNNING_KERNELS) /* the log lacks their times */
        hash_map_release(running_kernels);
    if (!running_kernels->slots)
        hash_map_init(running_kernels, sizeof(struct running_kernel));
    struct running_kernel *kernel =
        hash_map_find_or_insert(running_kernels, make_launch_key(launch, launch_id));
    if (kernel->count++ == 0) {
        kernel->name = launch->name;
        kernel->location = launch->location;
        return;
    }
    llvm_report_interleaving(state, out);
    if (kernel->name != launch->name)
        *kernel = (struct running_kernel){.count = kernel->count};
}

/* Removes the launch id from `timing`. If `timing` has no name, it gets the name and location of
 * the DEVID line with that id. */
static void resolve_launch_id(struct hash_map *running_kernels, struct event *timing)
{
    uint64_t launch_id = draft_pop_launch_id(timing);
    struct running_kernel *kernel =
        running_kernels->slots ? hash_map_find(running_kernels, make_launch_key(timing, launch_id))
                               : NULL;
    if (!kernel)
        return;
    if (!timing->name) {
        timing->name = kernel->name;
        timing->location = kernel->location;
    }
    if (--kernel->count == 0)
        hash_map_remove(running_kernels, kernel);
}

void kernel_times_add_time(struct llvm_state *state, struct event *timing,
                           const struct emitter *out)
{
    struct kernel_times *times = &state->kernel_times;
    resolve_launch_id(&times->running_kernels, timing);
    timing->time_kind = TIME_DEVICE;

    const struct launch_matcher *matcher = &state->matcher;
    uint64_t launch_line_count =
        state->logged_counts[EVENT_LAUNCH] - matcher->unmatched_headers.count;
    bool repeats_launch_line = matcher->has_launch_lines &&
                               times->timed_launch_count < launch_line_count &&
                               (!timing->name || llvm_may_have_seen(state, timing));
    const struct kernel_header *header = launch_matcher_find_header(matcher, timing->location);
    if (repeats_launch_line) {
        times->timed_launch_count++;
        llvm_locate_kernel(state, timing);
    } else if (header) { /* the header counts as the launch, and has no kernel name */
        timing->name = NULL;
        timing->location = header->location;
    } else {
        /* This line is printed at completion, so later transfers may have been logged before it. */
        timing->flags |= EVENT_FLAG_UNORDERED;
        emit_event(out, timing);
        return;
    }
    if (!timing->name && !timing->location)
        timing->grid = timing->block = UNKNOWN;
    emit_time(out, *timing, TIME_DEVICE, timing->duration_ns);
}
