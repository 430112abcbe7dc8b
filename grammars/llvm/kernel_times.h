/* AMD's LIBOMPTARGET_KERNEL_EXE_TIME: a line with the device time of each kernel that completes.
 * The line names the kernel, or in older releases repeats the launch id of a DEVID line. */
#pragma once

#include "grammars/llvm/llvm.h"
#include "util/hash_map.h"

/* Starts zeroed. */
struct kernel_times {
    struct hash_map running_kernels; /* device and launch id -> struct running_kernel */
    uint64_t timed_launch_count;     /* the launch lines whose time has been emitted */
};

struct llvm_state;

/* Stores the name and location of `launch`, a DEVID line, until the time for `launch_id` comes. */
void kernel_times_add_launch(struct llvm_state *state, const struct event *launch,
                             uint64_t launch_id, const struct emitter *out);

/* Emits `timing`, the draft of an LLVM_KERNEL_TIME: only its time if another line has logged the
 * launch, and as a launch otherwise. */
void kernel_times_add_time(struct llvm_state *state, struct event *timing,
                           const struct emitter *out);
