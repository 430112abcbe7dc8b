"""If other output splits or separates LLVM's lines, each total is exact, or is null with a note."""

import pytest
from helpers import summarize_stdin
from summaries import METRICS, get_note_ids

KERNEL = "__omp_offloading_fd02_b41c_diffuse_l31"
INFO_LAUNCH = (
    f'"PluginInterface" device 0 info: Launching kernel {KERNEL} '
    "with 4 blocks and 128 threads in SPMD mode\n"
)
KERNEL_HEADER = "omptarget device 0 info: Entering OpenMP kernel at heat.c:31:1 with 0 arguments:\n"
DEBUG_LAUNCH = (
    f"omptarget --> Launching target execution {KERNEL} with pointer 0x1b1f810 (index=0).\n"
)
ALLOC_REQUEST = "omptarget --> Call to omp_target_alloc for device 1 requesting 4000 bytes\n"
ALLOC_RESULT = "omptarget --> omp_target_alloc returns device ptr 0x14aa00201000\n"
FREE_REQUEST = "omptarget --> Call to omp_target_free for device 1 and address 0x14aa00201000\n"
FREE_RESULT = "omptarget --> omp_target_free deallocated device ptr\n"
MEMCPY_REQUEST = (
    "omptarget --> Call to omp_target_memcpy, dst device {}, src device {}, dst addr 0x1000, "
    "src addr 0x2000, dst offset 0, src offset 0, length {}\n"
)
H2D_REQUEST = MEMCPY_REQUEST.format(1, 4, 16)
H2D_RESULT = "omptarget --> copy from host to device\n"
D2H_REQUEST = MEMCPY_REQUEST.format(4, 1, 24)
D2H_RESULT = "omptarget --> copy from device to host\n"
D2D_REQUEST = MEMCPY_REQUEST.format(1, 2, 8)
D2D_RESULT = "omptarget --> copy from device to device\n"
DEBUG_LOG = "".join(
    [DEBUG_LAUNCH, ALLOC_REQUEST, ALLOC_RESULT, H2D_REQUEST, H2D_RESULT, FREE_REQUEST, FREE_RESULT]
)
PROGRAM_OUTPUT = "step 2: heat 2.222\n"


@pytest.mark.parametrize(
    ("log", "line"),
    [
        pytest.param(INFO_LAUNCH * 2, INFO_LAUNCH, id="info-launch"),
        pytest.param(KERNEL_HEADER * 2, KERNEL_HEADER, id="kernel-header"),
        pytest.param(DEBUG_LOG * 2, DEBUG_LAUNCH, id="debug-launch"),
        pytest.param(DEBUG_LOG * 2, ALLOC_REQUEST, id="alloc-request"),
        pytest.param(DEBUG_LOG * 2, ALLOC_RESULT, id="alloc-result"),
        pytest.param(DEBUG_LOG * 2, H2D_REQUEST, id="memcpy-request"),
        pytest.param(DEBUG_LOG * 2, FREE_RESULT, id="free-result"),
    ],
)
def test_program_output_at_any_column_gives_exact_or_null_totals(log, line):
    expected = summarize_stdin(log)["totals"]
    line_start = log.rindex(line)
    for offset in range(line_start, line_start + len(line)):
        report = summarize_stdin(log[:offset] + PROGRAM_OUTPUT + log[offset:])
        context = log[line_start:offset]
        for metric in METRICS:
            if report["totals"][metric] != expected[metric]:
                assert report["totals"][metric] is None, (metric, context)
                assert "unrecognized-lines" in get_note_ids(report), (metric, context)


@pytest.mark.parametrize(
    ("first_call", "second_call"),
    [
        pytest.param((ALLOC_REQUEST, ALLOC_RESULT), (FREE_REQUEST, FREE_RESULT), id="alloc-free"),
        pytest.param((ALLOC_REQUEST, ALLOC_RESULT), (H2D_REQUEST, H2D_RESULT), id="alloc-h2d"),
        pytest.param((H2D_REQUEST, H2D_RESULT), (D2H_REQUEST, D2H_RESULT), id="h2d-d2h"),
        pytest.param((D2D_REQUEST, D2D_RESULT), (ALLOC_REQUEST, ALLOC_RESULT), id="d2d-alloc"),
    ],
)
def test_overlapping_api_calls_keep_their_sizes(first_call, second_call):
    requests, results = zip(first_call, second_call, strict=True)
    serial = summarize_stdin(DEBUG_LAUNCH + "".join(first_call + second_call))
    report = summarize_stdin(DEBUG_LAUNCH + "".join(requests + results))
    assert "interleaved" not in get_note_ids(serial)
    assert "interleaved" in get_note_ids(report)
    for metric in METRICS:
        # The request of a device-to-device transfer could be paired with another transfer.
        if D2D_RESULT not in results or metric not in ("h2d_bytes", "d2h_bytes"):
            assert report["totals"][metric] == serial["totals"][metric], metric


@pytest.mark.parametrize(
    "message",
    [
        "Call to omp_target_alloc for device -10 requesting 64 bytes",
        "omp_target_alloc returns host ptr 0x000000000061a000",
        "omp_target_alloc returns NULL ptr",
        "omp_target_free deallocated host ptr",
    ],
)
def test_api_message_without_device_operation_is_ignored(message):
    report = summarize_stdin(f"{DEBUG_LOG}omptarget --> {message}\n")
    assert report["totals"] == summarize_stdin(DEBUG_LOG)["totals"]
    assert "unrecognized-lines" not in get_note_ids(report)


@pytest.mark.parametrize(
    "line", ["called with 2 arguments:", "solving with 4 blocks and 2 threads in fast mode"]
)
def test_program_output_that_resembles_a_fragment_changes_no_total(line):
    assert summarize_stdin(f"{INFO_LAUNCH}{line}\n")["totals"]["launches"] == 1
