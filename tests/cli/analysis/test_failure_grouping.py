"""The lines of one failure are one error, and secondary failures are omitted.

All logs here are synthetic.
"""

import json

import pytest
from helpers import run_summary_json, summarize_stdin
from log_lines import LAUNCH, format_cray_launch, format_llvm_entry
from summaries import select_columns

EXITED = "srun: error: n01: task 1: Exited with exit code 3\n"
KILLED = "srun: error: n01: task 0: Killed\n"
ABORTED = "srun: error: n01: task 1: Aborted\n"
SEGFAULT = "srun: error: n01: task 1: Segmentation fault\n"
CANCELED = "[2027-01-04T18:02:40.123] error: *** STEP 9.0 ON n01 CANCELLED AT 18:02 DUE {} ***\n"
FORTRAN_ERROR = "Fortran runtime error: End of file\n"
MPI_ERROR = "Fatal error in PMPI_Send: Invalid rank, error stack:\n"
ASSERTION = "app: a.c:12: main: Assertion `n > 0' failed.\n"
MEMORY_FAULT = "Memory access fault by GPU node-2 (Agent handle: 0x10) on address 0x20. Reason: x\n"
WAVE = "wave_{}: pc=0x7f20 (stopped, reason: MEMORY_VIOLATION)\n"
BAD_ACCESS = "========= Invalid __global__ write of size 4 bytes\n"
RUNTIME_FAULT = (
    "Accelerator Fatal Error: call to cuStreamSynchronize returned error 700: Illegal address"
    " during kernel execution\n File: a.c\n Function: f:1\n Line: 3\n"
)


@pytest.mark.parametrize(
    ("lines", "expected_kinds"),
    [
        (EXITED + CANCELED.format("TO TASK FAILURE") + KILLED, ["exit-status"]),
        (EXITED + CANCELED.format("to SIGNAL Killed"), ["exit-status"]),
        (EXITED + CANCELED.format("TO TIME LIMIT") + KILLED, ["exit-status", "time-limit"]),
        (KILLED + EXITED, ["killed"]),
        (FORTRAN_ERROR + "Error termination. Backtrace:\n" + EXITED + KILLED, ["other"]),
        (FORTRAN_ERROR + MPI_ERROR + KILLED, ["other", "other"]),
        (KILLED + MPI_ERROR, ["killed", "other"]),
        (EXITED + MPI_ERROR, ["exit-status", "other"]),
        (MPI_ERROR + SEGFAULT, ["other", "segmentation-fault"]),
        (
            "MPICH ERROR [Rank 1] [job id 9.0] [nid01] - Abort(7) (rank 1 in comm 0): "
            f"{MPI_ERROR}aborting job:\n{MPI_ERROR}{ABORTED}",
            ["other"],
        ),
        (
            SEGFAULT + "[proxy:0:0@n01] cmd_cb (cb.c:88): assert (!closed) failed\n"
            "[mpiexec@n01] main (mpiexec.c:33): process manager error waiting for completion\n",
            ["segmentation-fault"],
        ),
        (
            "prterun noticed that process rank 3 with PID 9 on node n01 exited on\n"
            "signal 9 (Killed).\n",
            ["killed"],
        ),
        (
            "MPI_ABORT was invoked on rank 1 in communicator MPI_COMM_WORLD\n"
            "prterun has exited due to process rank 1 with PID 0 on node n01 calling\n",
            ["abort"],
        ),
        ("forrtl: error (78): process killed (SIGTERM)\n" + EXITED, ["exit-status"]),
        (
            "terminate called after throwing an instance of 'std::bad_alloc'\n" + ABORTED,
            ["host-out-of-memory"],
        ),
        (ABORTED + ASSERTION + ABORTED + KILLED, ["abort"]),
        (ASSERTION + ASSERTION.replace("a.c", "b.c") + ABORTED, ["abort", "abort"]),
        (MEMORY_FAULT + ASSERTION + ABORTED, ["device-fault"]),
        (ASSERTION + MEMORY_FAULT, ["abort", "device-fault"]),
        (WAVE.format(1) + WAVE.format(2) + MEMORY_FAULT + ABORTED, ["device-fault"]),
        ("0: " + WAVE.format(1) + "1: " + WAVE.format(2), ["device-fault"]),
        (BAD_ACCESS + LAUNCH + MEMORY_FAULT, ["device-fault", "device-fault"]),
        (
            "Segmentation fault from GPU at 0x10, ctx_id: 1\nAbort was called at 30 line in file:\n",
            ["device-fault"],
        ),
    ],
)
def test_secondary_failures_are_omitted_from_log_and_saved_summary(lines, expected_kinds, tmp_path):
    report = summarize_stdin(LAUNCH + lines)
    assert [error["kind"] for error in report["errors"]] == expected_kinds
    saved_path = tmp_path / "summary.json"
    saved_path.write_text(json.dumps(report))
    keys = ("origin", "kind", "message", "count", "file", "line")
    assert select_columns(run_summary_json(saved_path)["errors"], *keys) == select_columns(
        report["errors"], *keys
    )


def test_unknown_message_on_many_ranks_is_one_error():
    log = LAUNCH + "".join(f"{rank}: ERROR STOP {rank + 1}\n" for rank in range(4))
    assert select_columns(summarize_stdin(log)["errors"], "message", "count") == [
        ("ERROR STOP 1", 4)
    ]


def test_many_distinct_messages_are_all_kept():
    messages = [f"srun: error: plugin p{index} failed" for index in range(3000)]
    report = summarize_stdin(LAUNCH + "".join(message + "\n" + KILLED for message in messages))
    assert [error["message"] for error in report["errors"]] == messages


def test_runtime_error_adds_its_location_to_sanitizer_report():
    errors = summarize_stdin(LAUNCH + BAD_ACCESS + RUNTIME_FAULT)["errors"]
    assert select_columns(errors, "kind", "file", "line", "log_line") == [
        ("device-fault", "a.c", 3, 2)
    ]
    assert "The candidate kernel is" in errors[0]["explanation"][0]


def test_fault_line_adds_its_address_to_wave_dump():
    (error,) = summarize_stdin(LAUNCH + WAVE.format(1) + MEMORY_FAULT)["errors"]
    assert "0x20 is a null pointer" in error["explanation"][-1]


def test_assertion_has_location_and_no_runtime_hint():
    errors = summarize_stdin(format_cray_launch(5) + ASSERTION)["errors"]
    assert select_columns(errors, "file", "line", "fix") == [("a.c", 12, None)]


def test_wave_dump_preserves_mapping_at_fault_address():
    mapping = "".join(
        format_llvm_entry(verb, "u", 0x1000, 8000) for verb in ("Creating", "Removing")
    )
    fault = (
        "Memory access fault by GPU node-2 (Agent handle: 0x1) on address "
        f"0x{0x1000 + (1 << 44):x}. Reason: Unknown.\n"
    )
    (without_dump,) = summarize_stdin(mapping + fault)["errors"]
    (after_dump,) = summarize_stdin(mapping + WAVE.format(1) + fault)["errors"]
    assert any("removed" in sentence for sentence in without_dump["explanation"])
    assert after_dump["explanation"] == without_dump["explanation"]


def test_srun_pty_without_terminal_is_warning():
    report = summarize_stdin(
        "srun: error: ioctl(TIOCGWINSZ): Inappropriate ioctl for device\n" + LAUNCH
    )
    assert (report["errors"], [note["id"] for note in report["notes"]]) == ([], ["warning"])
