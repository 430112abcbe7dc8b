"""Attribution of transfers, grids and times to directives and kernels for LLVM, GCC and Intel.

Inline logs are synthetic.
"""

import json
import random

import pytest
from helpers import run_summary_json, summarize_stdin
from log_lines import (
    GOMP_CONSTRUCT,
    LLVM_PREFIX,
    format_gomp_launch,
    format_llvm_copy,
    format_llvm_create,
    format_llvm_header,
    format_llvm_launch,
    interleave_logs,
)
from samples import GPU_DIR, RECORDED_DIR, SYNTHETIC_DIR, read_log
from summaries import METRICS, get_note_ids, select_columns

GCN_LOG = (SYNTHETIC_DIR / "gomp-gcn.log").read_text()
RANK_COUNT = 3
SEEDS = range(4)


def format_construct(title, *arguments):
    lines = [f"{title} at a.c:5:1 with {len(arguments)} arguments:", *arguments]
    return "".join(f"{LLVM_PREFIX}{line}\n" for line in lines)


def format_llvm_upload(size, name="u"):
    return LLVM_PREFIX + format_llvm_copy(0x1000, 0x9000, size, name)


def format_llvm_download(size, name="u"):
    addresses = "TgtPtr=0x9000, HstPtr=0x1000"
    return f"{LLVM_PREFIX}Copying data from device to host, {addresses}, Size={size}, Name={name}\n"


KERNEL, UPDATE = "Entering OpenMP kernel", "Updating OpenMP data"
ENTER, EXIT = "Entering OpenMP data region", "Exiting OpenMP data region"
CREATE = format_llvm_create(0x1000, 0x9000, 800, "u")
REMOVE = f"{LLVM_PREFIX}Removing map entry with HstPtrBegin=0x1000, TgtPtrBegin=0x9000, Size=800, Name=u\n"
UPLOAD, DOWNLOAD = format_llvm_upload(800), format_llvm_download(800)


@pytest.mark.parametrize(
    ("log", "expected_lines"),
    [
        (format_construct(KERNEL, "use_address(u)[0]") + format_llvm_launch(5) + DOWNLOAD, [None]),
        (format_construct(KERNEL, "to(u)[800]") + format_llvm_launch(5) + UPLOAD, [None]),
        (
            CREATE
            + format_construct(KERNEL, "tofrom(u)[800] (implicit)")
            + format_llvm_launch(5)
            + DOWNLOAD,
            [None],
        ),
        # A map clause with `always` transfers data that is already mapped.
        (
            CREATE
            + format_construct(KERNEL, "tofrom(u)[800]")
            + format_llvm_launch(5)
            + DOWNLOAD * 2,
            [5, None],
        ),
        (
            format_construct(KERNEL, "from(u)[800]")
            + CREATE
            + format_llvm_launch(5)
            + DOWNLOAD
            + REMOVE
            + DOWNLOAD,
            [5, None],
        ),
        (format_construct(ENTER, "alloc(u)[800]") + CREATE + UPLOAD, [None]),
        (format_construct(ENTER, "tofrom(u)[800]") + CREATE + UPLOAD + DOWNLOAD, [5, None]),
        (
            format_construct(ENTER, "to(u)[800]") + UPLOAD + format_llvm_upload(96, "unknown"),
            [5, None],
        ),
        (format_construct(UPDATE, "from(u)[800]") + DOWNLOAD * 2, [5, None]),
        (format_construct(EXIT, "from(u)[800]") + DOWNLOAD + REMOVE + DOWNLOAD, [5, None]),
        # A mapper adds an entry that is not an argument.
        (format_construct(ENTER, "to(v)[16]") + CREATE + UPLOAD, [5]),
    ],
)
def test_api_transfer_has_no_directive_location(log, expected_lines):
    transfers = summarize_stdin(log)["transfers"]
    lines = [transfer["line"] for transfer in transfers for _ in range(transfer["count"])]
    assert sorted(lines, key=lambda line: line is None) == expected_lines


def format_kernel_name(line):
    return f"__omp_offloading_fd02_1a_f_l{line}"


def format_devid(launch_id, line):
    return (
        f"DEVID:  0 LaunchId: {launch_id} SGN:2 ConstWGSize:32 args: 1 teamsXthrds:(   4X  32) "
        f"reqd:(   0X   0) lds_usage:0B tripcount:9 n:{format_kernel_name(line)}\n"
    )


def format_time(launch_id, duration_ns, line=None):
    fields = f"LaunchID: {launch_id:2} TeamsXthrds:(   4X  32) Duration(ns): {duration_ns}"
    if line is None:
        return f"DeviceID:  0 {fields}\n"
    return f"AMDGPU device 0 info: {fields} n:{format_kernel_name(line)}\n"


NAMED_TIMES = format_time(1, 700, line=7) + format_time(0, 500, line=5)
NUMBERED_TIMES = format_time(1, 700) + format_time(0, 500)


@pytest.mark.parametrize(
    "log",
    [
        format_devid(0, 5) + format_devid(1, 7) + NUMBERED_TIMES,
        "".join(
            format_llvm_header(n) + format_llvm_launch(n) + format_devid(i, n)
            for i, n in enumerate([5, 7])
        )
        + NUMBERED_TIMES,
        NAMED_TIMES,
        format_llvm_header(5) + format_llvm_header(7) + NAMED_TIMES,
        format_llvm_launch(5) + format_llvm_launch(7) + NAMED_TIMES,
        format_llvm_header(5)
        + format_llvm_launch(5)
        + format_llvm_header(7)
        + format_llvm_launch(7)
        + NAMED_TIMES,
    ],
)
def test_rocm_times_are_attributed_to_kernels(log):
    report = summarize_stdin(log * 2)
    assert select_columns(report["kernels"], "line", "launches", "device_time_ns") == [
        (5, 2, 1000),
        (7, 2, 1400),
    ]
    assert report["notes"] == []


def test_ambiguous_launch_id_is_attributed_to_no_kernel():
    report = summarize_stdin(
        format_devid(0, 5) + format_devid(0, 7) + format_time(0, 700) + format_time(0, 500)
    )
    assert select_columns(report["kernels"], "line", "device_time_ns") == [(5, None), (7, None)]
    assert (report["times"]["launch"]["device_time_ns"], get_note_ids(report)) == (
        1200,
        ["interleaved"],
    )


def test_launch_calls_out_of_order_reveal_unlabeled_ranks():
    call = "Call launch_kernel: 10us 0 ( 0, 0x{:x}, 0x1, 0x2)\n"
    in_order = format_devid(0, 5) + call.format(0x50) + format_devid(1, 7) + call.format(0x70)
    swapped = format_devid(2, 5) + format_devid(3, 7) + call.format(0x70) + call.format(0x50)
    report = summarize_stdin(in_order + swapped)
    assert select_columns(report["kernels"], "line", "host_time_ns") == [(5, None), (7, None)]
    assert (report["times"]["launch"]["host_time_ns"], get_note_ids(report)) == (
        40000,
        ["interleaved"],
    )


API_CALLS = "".join(
    f"omptarget --> {message}\n"
    for size in range(100, 600, 100)
    for message in [
        "Entering target region for device 0 with entry point 0x1",
        f"Launching target execution {format_kernel_name(5)} with pointer 0x1 (index=0).",
        f"Call to omp_target_alloc for device 0 requesting {size} bytes",
        f"omp_target_alloc returns device ptr 0x{size}",
        f"Call to omp_target_memcpy, dst device 0, src device 4, dst addr 0x1, length {size + 1}",
        "copy from host to device",
        f"Call to omp_target_memcpy, dst device 4, src device 0, dst addr 0x1, length {size + 2}",
        "copy from device to host",
    ]
)
SAMPLES = {
    "nvptx-openacc": read_log(GPU_DIR / "gcc12-openacc-steps.log").decode(),
    "nvptx-openmp": read_log(GPU_DIR / "gcc12-openmp-steps.log.gz").decode(),
    "gcn": GCN_LOG + GCN_LOG[GCN_LOG.index("GCN debug: Allocating") :] * 3,
    "llvm-headers-only": (RECORDED_DIR / "llvm14-all.log").read_text(),
    "llvm-not-present": (GPU_DIR / "llvm19-absent.log").read_text(),
    "llvm-debug": "omptarget --> Loading RTLs...\nomptarget --> RTLs loaded!\n" + API_CALLS,
    "rocm-times": "".join(format_devid(i, 5 + i % 3) + format_time(i, 10 + i) for i in range(20)),
    "intel-table": (SYNTHETIC_DIR / "intel-profile.log").read_text(),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_summary_is_independent_of_interleaving(name):
    single = summarize_stdin(SAMPLES[name])
    assert "interleaved" not in get_note_ids(single)
    assert "interleaved" not in get_note_ids(summarize_stdin(SAMPLES[name] * 2))
    expected_totals = [
        single["totals"][metric] and RANK_COUNT * single["totals"][metric] for metric in METRICS
    ]
    details = set()
    for seed in SEEDS:
        report = summarize_stdin(interleave_logs(random.Random(seed), [SAMPLES[name]] * RANK_COUNT))
        assert "interleaved" in get_note_ids(report)
        assert [report["totals"][metric] for metric in METRICS] == expected_totals
        details.add(json.dumps([report[key] for key in ("kernels", "transfers", "times")]))
    assert len(details) == 1


def test_gcn_grid_is_never_attributed_to_other_rank():
    other = GCN_LOG.replace("diffuse", "advance").replace("[4, 64, 2]", "[9, 64, 2]")
    for seed in range(10):
        kernels = summarize_stdin(interleave_logs(random.Random(seed), [GCN_LOG, other]))["kernels"]
        grids = dict(select_columns(kernels, "function", "grid"))
        assert grids["rod_m::diffuse"] in (None, {"min": 4, "max": 4})
        assert grids["rod_m::advance"] in (None, {"min": 9, "max": 9})


def test_openacc_threads_are_detected_without_startup_lines():
    kernel = "  nvptx_exec: kernel f$_omp_fn$0: launch gangs=8, workers=1, vectors=32\n"
    assert get_note_ids(summarize_stdin(kernel + (GOMP_CONSTRUCT + kernel) * 2)) == []
    assert get_note_ids(summarize_stdin(GOMP_CONSTRUCT * 2 + kernel * 2)) == ["interleaved"]


@pytest.mark.parametrize(
    "log",
    [
        "GOMP_NVPTX_JIT: <Not defined>\n" * 2
        + format_gomp_launch("f")
        + format_gomp_launch("g")
        + "libgomp: cuLaunchKernel error: invalid argument\n",
        format_llvm_header(5) * 2
        + format_llvm_launch(5) * 2
        + "CUDA error: Error returned from cuLaunchKernel\n",
    ],
)
def test_rejected_launch_of_unidentified_rank_makes_total_unknown(log):
    assert summarize_stdin(log)["totals"]["launches"] is None


@pytest.mark.parametrize(("profile_count", "event_count"), [(100, 1), (20, 3000)])
def test_concatenated_profiles_are_summed(tmp_path, profile_count, event_count):
    events = [{"dur": 2, "name": "Kernel Target"}] * event_count
    profile = json.dumps({"traceEvents": events, "beginningOfTime": 1}, separators=(",", ":"))
    log = tmp_path / "profiles.json"
    log.write_text(profile * profile_count)
    for report in (run_summary_json(log), summarize_stdin(log.read_text())):
        assert report["totals"]["launches"] == profile_count * event_count
        assert get_note_ids(report) == ["one-thread-profile"]
