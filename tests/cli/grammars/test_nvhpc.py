"""The NVHPC grammar: NVCOMPILER_ACC_NOTIFY lines and errors."""

import pytest
from helpers import run_summary_json, summarize_stdin
from log_lines import LAUNCH, format_upload
from samples import SYNTHETIC_DIR
from summaries import get_counts, make_totals, select_columns

pytestmark = pytest.mark.portable


def format_memory_line(action, size, address=None, line=3):
    device = f"devaddr=0x{address:x} " if address else ""
    return f"{action} CUDA data  {device}bytes={size} file=a.c function=f line={line} device=0\n"


def summarize_allocations(*lines):
    totals = summarize_stdin("".join(lines))["totals"]
    return totals["alloc_count"], totals["alloc_bytes"], totals["free_count"]


def test_full_notify_mask_gives_all_totals():
    report = run_summary_json(SYNTHETIC_DIR / "nvhpc-notify31.log")
    assert get_counts(report) == [1, 2, 4128, 2, 4016, 2, 8000, 2]
    assert select_columns(report["kernels"], "name", "function", "file", "line") == [
        (None, "diffuse", "/home/user/my rod/rod.f90", 31)
    ]
    assert report["notes"] == []


def test_notify_bits_enable_metrics_independently():
    assert summarize_stdin(LAUNCH)["totals"] == make_totals(launches=1)
    assert summarize_stdin(format_upload(8))["totals"] == make_totals(
        h2d_count=1, h2d_bytes=8, d2h_count=0, d2h_bytes=0
    )


def test_recorded_option_declares_logged_metrics():
    totals = summarize_stdin(LAUNCH, "--recorded", "launches,transfers")["totals"]
    assert totals == make_totals(launches=1, h2d_count=0, h2d_bytes=0, d2h_count=0, d2h_bytes=0)


def test_geometry_is_multiplied_and_gives_range():
    launch = "launch CUDA kernel file=a.c function=f line=3 device=0 host-threadid=0 num_teams=-1 "
    report = summarize_stdin(
        launch
        + "kernelname=nvkernel_f_F1L3_2 grid=<<<5,1,1>>> block=<<<32,4,2>>> shmem=0b\n"
        + launch
        + "kernelname=nvkernel_f_F1L3_2 grid=<<<7,1,1>>> block=<<<16,4,2>>> shmem=0b\n"
        + LAUNCH.replace("grid=8 block=32", "grid=3x4 block=32x2 shared memory=256 novel=1")
    )
    assert select_columns(report["kernels"], "name", "grid", "block") == [
        ("nvkernel_f_F1L3_2", {"min": 5, "max": 7}, {"min": 128, "max": 256}),
        (None, {"min": 12, "max": 12}, {"min": 64, "max": 64}),
    ]


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("descriptor", "descriptor"),
        ("x$sd2(:)", "descriptor"),
        (".attach.", "pointer"),
        (".detach.", "pointer"),
        ("a[:n * n]", "data"),
    ],
)
def test_transfer_role_follows_from_name(name, role):
    assert select_columns(
        summarize_stdin(format_upload(8, name))["transfers"], "variable", "role"
    ) == [(name, role)]


def test_size_above_double_precision_is_exact():
    assert summarize_stdin(format_upload(2**62 + 1) * 3)["totals"]["h2d_bytes"] == 3 * 2**62 + 3


@pytest.mark.parametrize("size", ["12x", "-400", 2**64 - 400])
def test_invalid_size_is_unknown(size):
    totals = summarize_stdin(format_upload(8) + format_upload(size))["totals"]
    assert (totals["h2d_count"], totals["h2d_bytes"]) == (2, None)


def test_total_overflow_is_error():
    report = run_summary_json(stdin=format_upload(2**63) * 2, status=2)
    assert (report["totals"]["h2d_bytes"], report["complete"]) == (None, False)


def test_create_and_alloc_count_as_one_allocation():
    create, alloc = format_memory_line("create", 128), format_memory_line("alloc ", 512, 0xA00)
    assert summarize_allocations(create, alloc) == (1, 128, 0)
    assert summarize_allocations(create, create) == (2, 256, 0)
    assert summarize_allocations(create, alloc, format_memory_line("alloc ", 1024, 0xC00)) == (
        2,
        1152,
        0,
    )


def test_create_and_alloc_match_across_interleaved_ranks():
    lines = [format_memory_line("create", 128), format_memory_line("create", 4000, line=9), LAUNCH]
    lines += [
        format_memory_line("alloc ", 512, 0xA00),
        format_memory_line("alloc ", 4096, 0xC00, line=9),
    ]
    assert summarize_allocations(*lines) == (2, 4128, 0)


def test_free_after_delete_is_not_counted():
    lines = [format_memory_line("alloc ", 512, 0xA00), format_memory_line("alloc ", 512, 0xC00)]
    lines += [format_memory_line("delete", 512, 0xA00), format_memory_line("free  ", 512, 0xA00)]
    assert summarize_allocations(*lines) == (2, 1024, 1)
    assert summarize_allocations(*lines, format_memory_line("free  ", 512, 0xC00)) == (2, 1024, 2)


FAULT = """\
Failing in Thread:1
Accelerator Fatal Error: call to cuStreamSynchronize returned error 700: Illegal address during kernel execution
 File: /src/rod.cpp
 Function: _ZN3rod7diffuseEv:20
 Line: 31
"""


def test_repeated_failure_is_one_error():
    errors = summarize_stdin(FAULT * 3)["errors"]
    assert select_columns(errors, "kind", "function", "file", "line", "log_line", "count") == [
        ("device-fault", "rod::diffuse", "/src/rod.cpp", 31, 1, 3)
    ]


def test_partly_present_message_and_dump_are_one_error():
    report = summarize_stdin(
        "u lives at 0x1000 size 800 partially present\n"
        "Present table dump for device[1]: NVIDIA Tesla GPU 0, compute capability 9.0, threadid=1\n"
        "host:0x1000 device:0x7f00 size:400 presentcount:1+0 line:12 name:u\n"
        "FATAL ERROR: variable in data clause is partially present on the device: name=u\n"
        " file:/src/rod.f90 diffuse line:31\n"
    )
    assert select_columns(report["errors"], "kind", "line", "log_line") == [
        ("partly-present", 31, 1)
    ]


def test_similar_program_output_is_not_nvhpc():
    report = summarize_stdin("FATAL ERROR: bad mesh\n File: in.dat\nWait for it\nEnter a number\n")
    assert (report["runtimes"], report["errors"]) == ([], [])


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        (
            "FATAL ERROR: data in update host clause was not found on device 1: name=u",
            "not-present",
        ),
        ("FATAL ERROR: data in a later clause was rejected", "other"),
        ("Accelerator Fatal Error: a message of a later release", "other"),
        (
            "The accelerator does not match the profile for which this program was compiled",
            "no-device",
        ),
        ("FATAL ERROR: negative density", None),
        ("FATAL ERROR: bad device list", None),
        ("Fatal error: cannot open mesh.dat", None),
    ],
)
def test_fatal_marker_is_error_only_with_runtime_message(line, kind):
    errors = summarize_stdin(f"{format_upload(8)}{line}\n")["errors"]
    assert select_columns(errors, "kind", "message") == ([(kind, line)] if kind else [])
