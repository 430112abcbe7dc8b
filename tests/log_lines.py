"""Builds synthetic log lines in the format of each runtime.

Names without a runtime are in NVHPC's format, which tests use where the runtime is irrelevant.
"""


# NVHPC

LAUNCH = "launch CUDA kernel  file=a.c function=f line=3 device=0 threadid=1 grid=8 block=32\n"
OTHER_LAUNCH = LAUNCH.replace("function=f line=3", "function=g line=9")


def format_upload(size, name="u"):
    return f"upload CUDA data  file=a.c function=f line=3 device=0 variable={name} bytes={size}\n"


def format_download(size, name="u"):
    return format_upload(size, name).replace("upload", "download")


# Cray


def format_cray_block(line, *items):
    """Returns a CRAY_ACC_DEBUG=2 transfer block. Each item is (actions, name, size)."""
    lines = [f"ACC: Start transfer {len(items)} items from a.f90:{line}"]
    lines += [f"ACC:       {actions} '{name}' ({size} bytes)" for actions, name, size in items]
    h2d_bytes, d2h_bytes = (
        sum(size for actions, _, size in items if direction in actions)
        for direction in ("to acc", "to host")
    )
    lines.append(f"ACC: End transfer (to acc {h2d_bytes} bytes, to host {d2h_bytes} bytes)")
    return "\n".join(lines) + "\n"


def format_cray_launch(line, options=" async(auto)"):
    return f"ACC: Execute kernel k{line}_$ck_L{line}_1 blocks:8 threads:64{options} from a.f90:{line}\n"


# LLVM

LLVM_PREFIX = "omptarget device 0 info: "


def format_llvm_header(line):
    return f"{LLVM_PREFIX}Entering OpenMP kernel at a.c:{line}:1 with 0 arguments:\n"


def format_llvm_launch(line, function="f", geometry="4 blocks and 32 threads"):
    name = f"__omp_offloading_fd02_1a_{function}_l{line}"
    return (
        f'"PluginInterface" device 0 info: Launching kernel {name} with {geometry} in SPMD mode\n'
    )


def format_llvm_copy(host_address, device_address, size, name):
    """Returns a host-to-device message without LLVM_PREFIX, which the runtime writes separately."""
    addresses = f"HstPtr=0x{host_address:016x}, TgtPtr=0x{device_address:016x}"
    return f"Copying data from host to device, {addresses}, Size={size}, Name={name}\n"


def format_llvm_create(
    host_address, device_address, size, name, reference_counts="DynRefCount=1, HoldRefCount=0"
):
    addresses = f"HstPtrBegin=0x{host_address:016x}, TgtPtrBegin=0x{device_address:016x}"
    fields = f"{addresses}, Size={size}, {reference_counts}, Name={name}"
    return f"{LLVM_PREFIX}Creating new map entry with {fields}\n"


def format_llvm_entry(action, name, address, size, device=0):
    """`action` is Creating or Removing. The device address is `address` + 2**44."""
    action_text = "Creating new" if action == "Creating" else action
    reference_count = "RefCount=1, " if action == "Creating" else ""
    return (
        f"omptarget device {device} info: {action_text} map entry with HstPtrBegin=0x{address:016x}, "
        f"TgtPtrBegin=0x{address + (1 << 44):016x}, Size={size}, {reference_count}Name={name}\n"
    )


def format_llvm_debug_lines(*messages):
    """Returns a LIBOMPTARGET_DEBUG line for each of `messages`."""
    return "".join(f"omptarget --> {message}\n" for message in messages)


# GCC

GOMP_CONSTRUCT = "GOACC_parallel_keyed: mapnum=2, hostaddrs=0x1, size=0x2, kinds=0x3\n"


def format_gomp_launch(function):
    return (
        f"  GOMP_OFFLOAD_run: kernel {function}$_omp_fn$2: launch "
        "[(teams: 16), 1, 1] [(lanes: 32), (threads: 4), 1]\n"
    )


# Several ranks


def add_rank_label(rank, log):
    """Returns `log` with the label of `srun --label` for `rank` on every line."""
    return "".join(f"{rank}: {line}" for line in log.splitlines(keepends=True))


def interleave_logs(generator, logs):
    """Merges `logs` in runs of 1 to 4 lines that `generator` picks, as a launcher does."""
    queues = [log.splitlines(keepends=True) for log in logs]
    lines = []
    while queues := [queue for queue in queues if queue]:
        queue, line_count = generator.choice(queues), generator.randint(1, 4)
        lines += queue[:line_count]
        del queue[:line_count]
    return "".join(lines)


def format_steps_marked_by_rank_0(rank_1_launch_counts):
    """Returns a two-rank log in which only rank 0 prints the marker line `Step N`.

    In step N, rank 0 launches once and rank 1 launches rank_1_launch_counts[N - 1] times.
    """
    return "".join(
        add_rank_label(0, f"Step {step}\n" + LAUNCH) + add_rank_label(1, LAUNCH * launch_count)
        for step, launch_count in enumerate(rank_1_launch_counts, 1)
    )
