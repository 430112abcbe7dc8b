"""Severity and kind of the messages of libgomp and LLVM's offload library. All logs are synthetic."""

import pytest
from helpers import run_offlog, summarize_stdin
from log_lines import (
    LLVM_PREFIX,
    format_gomp_launch,
    format_llvm_debug_lines,
    format_llvm_header,
    format_llvm_launch,
)
from summaries import get_note_ids, select_columns

GOMP_LAUNCH = format_gomp_launch("f")
LLVM_LAUNCH = format_llvm_header(5) + format_llvm_launch(5)
MANDATORY_OFFLOAD_ERROR = (
    "omptarget fatal error 1: failure of target construct while offloading is mandatory\n"
)
GCN_ALLOCATION = "GCN debug: Allocating {} bytes on device 0\n"
GCN_OUT_OF_MEMORY = "\nlibgomp: GCN fatal error: Could not allocate device memory\n"


def get_gate_status(log, *arguments):
    return run_offlog(*arguments, stdin=log, command="gate").returncode


def get_error_kinds(log):
    return [error["kind"] for error in summarize_stdin(log)["errors"]]


@pytest.mark.parametrize(
    "warning",
    [
        "libgomp: Number of places reduced from 8 to 2 because some places didn't contain any",
        "libgomp: Trying to remove a non-existing place from list of places",
        "libgomp: Out of memory while trying to parse environment variable OMP_NUM_THREADS",
        "libgomp: error directive encountered: out of memory soon",
        "libgomp: failed to pin 4096 bytes of memory (ulimit too low?)",
        "GCN warning: a message of a later release",
        "omptarget message: The __tgt_register_requires function has been removed.",
        "AMDGPU message: Scratch memory size will be set to 131056.",
        "LEVEL_ZERO message: a message of a later release",
        '"PluginInterface" error: WARNING VA mapping failed, fallback to heuristic: (Error: x)',
        "CUDA device 0 info: Warning: The current flags are not CU_CTX_SCHED_BLOCKING_SYNC",
        "Libomptarget warning: a message of a later release",
    ],
)
def test_warning_is_note_and_hides_no_failure(warning):
    log = f"{GOMP_LAUNCH}{LLVM_LAUNCH}{warning}\n"
    assert get_note_ids(summarize_stdin(log)) == ["warning"]
    assert get_gate_status(log, "--min", "launches=2") == 0
    for failure in ("libgomp: ", "omptarget fatal error 1: "):
        errors = summarize_stdin(f"{log}{failure}out of memory\n")["errors"]
        assert select_columns(errors, "kind", "message") == [("out-of-memory", "out of memory")]


@pytest.mark.parametrize(
    "message",
    [
        "Launching kernel 0x00005600a0b0c0d0...",
        "Submitted kernel 0x00005600a0b0c0d0 to device 0",
        "Team sizes = {32, 1, 1}",
        "Device 0: Loading binary from 0x00005600a0b0c0d0",
        "Base L0 module compilation options: -cl-std=CL2.0",
        "XNACK is disabled.",
        "Application configured to run in zero-copy using auto zero-copy.",
        "Prefaulted 0x00007f0000001000 Size=64 on GPU page table",
    ],
)
@pytest.mark.parametrize("component", ["LEVEL_ZERO", "AMDGPU"])
def test_informational_line_changes_nothing(component, message):
    report = summarize_stdin(f"{LLVM_LAUNCH}{component} device 0 info: {message}\n")
    assert (report["totals"]["launches"], report["notes"], report["errors"]) == (1, [], [])


@pytest.mark.parametrize(
    "line",
    [
        "CUDA warning: from the program's library",
        "OPENCL error: -5",
        "LEVEL0 error: 1.5e-9",
        "DeviceID: 3 of 4",
        "GCN debug: GCN Kernel exited with value: 0",
    ],
)
def test_similar_line_is_not_failure(line):
    report = summarize_stdin(f"{GOMP_LAUNCH}{line}\n")
    assert (report["runtimes"], report["notes"], report["errors"]) == (["gomp"], [], [])


@pytest.mark.parametrize(
    "marker",
    [
        "libgomp:",
        "omptarget fatal error 7:",
        "omptarget error:",
        "PluginInterface error:",
        "LEVEL_ZERO fatal error 1:",
        "LEVEL_ZERO error:",
        "LEVEL0 fatal error 1:",
        "OFFLOAD ERROR:",
    ],
)
def test_unknown_fatal_message_is_quoted(marker):
    log = f"{LLVM_LAUNCH}{marker} a message of a later release\n"
    assert select_columns(summarize_stdin(log)["errors"], "kind", "message") == [
        ("other", "a message of a later release")
    ]
    assert get_gate_status(log) == 1


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("libgomp: device 3 out of range", "no-device"),
        ("libgomp: cuInit error: unknown error", "no-device"),
        ("libgomp: 0x7f10 is not a mapped block", "not-present"),
        ("libgomp: [0x7f10,64] surrounds 0x7f20", "partly-present"),
        ("libgomp: cuStreamQuery error: misaligned address", "device-fault"),
        ("libgomp: GCN fatal error: Unsupported ISA in GCN code object.", "wrong-architecture"),
        ("libgomp: fatal error: error directive encountered: x not mapped", "other"),
        ("GCN warning: GCN Kernel received unknown signal", "device-fault"),
        ("GCN Kernel aborted", "device-fault"),
        ("GCN debug: GCN Kernel exited with value: 3", "other"),
        ("AMDGPU fatal error 1: in queue 0x1: HSA_STATUS_ERROR_MEMORY_FAULT", "device-fault"),
        ("AMDGPU fatal error 1: in queue 0x1: HSA_STATUS_ERROR_OUT_OF_RESOURCES", "out-of-memory"),
        ("PluginInterface --> Failure to allocate device memory: no pool", "out-of-memory"),
        ("PluginInterface error: Failure to initialize device 2: busy", "no-device"),
        ("Possible gpu arch mismatch: gfx906, please check compiler", "wrong-architecture"),
    ],
)
def test_failure_message_maps_to_kind(line, kind):
    assert get_error_kinds(line + "\n") == [kind]


def test_link_failure_is_not_architecture_mismatch():
    log = (
        "PluginInterface error: Failure to load binary image 0x1 on device 0: Module link failed\n"
        "omptarget fatal error 0: failed to load images on device '0'\n"
    )
    assert get_error_kinds(log) == ["other"]


def test_trap_report_is_one_error_with_or_without_second_line():
    kernel = "OFFLOAD ERROR: Kernel 'omp target in f @ 5 (__omp_offloading_fd02_1a_f_l5)'\n"
    trap = "execution interrupted by hardware trap instruction"
    errors = summarize_stdin(f"{kernel}OFFLOAD ERROR: {trap}\n")["errors"]
    assert select_columns(errors, "kind", "message") == [("device-fault", trap)]
    assert get_error_kinds(kernel) == ["other"]


def test_api_error_does_not_hide_later_failure():
    log = (
        "omptarget error: Call to omp_target_memcpy with invalid arguments\n"
        "CUDA error: misaligned address\n" + MANDATORY_OFFLOAD_ERROR
    )
    report = summarize_stdin(log)
    assert select_columns(report["errors"], "message") == [("misaligned address",)]
    assert get_note_ids(report) == ["survived-error"]


def test_gomp_allocation_error_is_fatal_unless_program_continues():
    error = "\nlibgomp: nvptx_alloc error: out of memory\n"
    report = summarize_stdin(error + GOMP_LAUNCH)
    assert (report["errors"], get_note_ids(report)) == ([], ["survived-error"])
    next_run = "GOMP_NVPTX_JIT: <Not defined>\nLink complete: 0.0ms\n" + GOMP_LAUNCH
    for ending in ("", "\nlibgomp: device memory allocation fail\n" + GOMP_LAUNCH, next_run):
        assert get_error_kinds(GOMP_LAUNCH + error + ending) == ["out-of-memory"]


def test_failed_gcn_allocation_is_not_counted():
    report = summarize_stdin(
        GCN_ALLOCATION.format(64) + GCN_ALLOCATION.format(2**40) + GCN_OUT_OF_MEMORY
    )
    assert (report["totals"]["alloc_count"], report["totals"]["alloc_bytes"]) == (1, 64)
    assert select_columns(report["errors"], "kind") == [("out-of-memory",)]


@pytest.mark.parametrize("completed_kernel", [format_llvm_header(5), LLVM_LAUNCH])
@pytest.mark.parametrize(
    "failure",
    [
        format_llvm_header(7)
        + "omptarget error: Host pointer 0x10 does not have a matching target pointer.\n"
        + MANDATORY_OFFLOAD_ERROR,
        format_llvm_header(7).replace("device 0", "device 6")
        + "omptarget fatal error 6: Device number '6' out of range, only 4 devices available\n",
        # The header is complete, and a later API call or data construct fails.
        "omptarget fatal error 6: Device number '6' out of range, only 4 devices available\n",
        f"{LLVM_PREFIX}Entering OpenMP data region at a.c:9:1 with 0 arguments:\n"
        "omptarget fatal error 0: Failed to load images on device '0'\n",
    ],
)
def test_only_kernel_stopped_by_failure_is_not_counted(completed_kernel, failure):
    assert select_columns(
        summarize_stdin(completed_kernel + failure)["kernels"], "line", "launches"
    ) == [(5, 1)]


@pytest.mark.parametrize(
    ("reason", "launch_count"),
    [("Mismatch of kernel arguments size", 0), ("ZE_RESULT_ERROR_DEVICE_LOST", 1)],
)
def test_launch_rejected_by_any_plugin_is_not_counted(reason, launch_count):
    log = (
        LLVM_LAUNCH
        + "AMDGPU device 0 info: #Args: 1 Teams x Thrds:    4x  32 (MaxFlatWorkGroupSize: 256)\n"
        + f"PluginInterface error: Failure to run target region 0x1 in device 0: {reason}\n"
    )
    assert summarize_stdin(log)["totals"]["launches"] == launch_count


HOST_ACCEPTS = "Image 0x20 is compatible with RTL x86_64 device 0!"
GPU_ACCEPTS = "Image 0x10 is compatible with RTL CUDA device 0!"
GPU_REJECTS = "Image 0x20 is NOT compatible with RTL libomptarget.rtl.cuda.so!"


@pytest.mark.parametrize(
    ("messages", "is_fallback"),
    [
        ([GPU_REJECTS, HOST_ACCEPTS], True),
        ([GPU_REJECTS, HOST_ACCEPTS, "Image 0x20 is compatible with RTL 0x5600a0!"], True),
        (["No RTLs found for image 0x10!", HOST_ACCEPTS], True),
        (["Skipping plugin AMDGPU with no visible devices", HOST_ACCEPTS], True),
        ([GPU_REJECTS, HOST_ACCEPTS, "Deinit offload library!", "Loading RTLs", GPU_ACCEPTS], True),
        ([GPU_ACCEPTS, GPU_REJECTS, HOST_ACCEPTS], False),  # an image for each plugin
        (["No RTL found for image 0x30!", GPU_ACCEPTS], False),  # an extra image for another GPU
        (["Image 0x20 is NOT compatible with RTL libomptarget.rtl.ppc64.so!", HOST_ACCEPTS], False),
    ],
)
def test_image_without_gpu_plugin_is_host_fallback(messages, is_fallback):
    report = summarize_stdin(format_llvm_debug_lines(*messages))
    assert select_columns(report["findings"], "id") == [("host-fallback",)] * is_fallback
