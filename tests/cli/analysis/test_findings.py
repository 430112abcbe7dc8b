"""Each finding appears for a recorded run of its antipattern, and not for the fixed program."""

import pytest
from helpers import run_summary_json, run_text, summarize_stdin
from log_lines import format_cray_block, format_cray_launch
from samples import ANTIPATTERNS_DIR, GPU_DIR, HEAT_PATH, RECORDED_DIR, SYNTHETIC_DIR, read_log
from summaries import get_finding_ids, select_columns


def summarize_antipattern(name, variant):
    """Returns the summary of the recorded log `name`. `variant` is "faulty" or "fixed"."""
    (path,) = ANTIPATTERNS_DIR.glob(f"{name}-{variant}.log*")
    return run_summary_json(path)


@pytest.mark.parametrize(
    ("name", "variable", "line", "count", "size", "fix"),
    [
        ("llvm19-repeated-transfer", "u[0:CELLS]", 32, 22, 22 * 8000, "omp target data"),
        ("llvm14-repeated-transfer", "u[0:CELLS]", 32, 22, 22 * 8000, "omp target data"),
        ("llvm19-round-trip", "u[0:CELLS]", 60, 24, 24 * 8000, "omp target update"),
        ("llvm19-repeated-allocation", "work[0:CELLS]", 40, 12, 12 * 8000, "map(alloc"),
        ("llvm19-unused-transfer", "u[0:CELLS]", 60, 12, 12 * 8000, "remove the transfer"),
        ("llvm19-unused-allocation", "work[0:CELLS]", 48, 1, 8000, "map clause"),
        ("llvm19-tiny-transfers", "u[0:CELLS]", 60, 120, 960, "omp target update"),
        ("llvm19-zero-byte-map", "cells[0:count]", 142, 1, 0, "map(tofrom"),
        ("llvm19-unmapped-update", "v[0:CELLS]", 154, 1, 8000, "enter data"),
        ("llvm19-memory-growth", "work[0:CELLS]", 48, 12, 12 * 8000, "exit data"),
        ("llvm19-still-mapped", "work[0:CELLS]", 48, 1, 8000, "exit data"),
        ("llvm19-rank-outlier", None, None, 36, 0, "--rank 2"),
    ],
)
def test_finding_appears_for_faulty_log_and_not_for_fixed_log(
    name, variable, line, count, size, fix
):
    finding_id = name.split("-", 1)[1]
    faulty = summarize_antipattern(name, "faulty")
    assert get_finding_ids(faulty, "warning") == (
        [] if finding_id == "still-mapped" else [finding_id]
    )
    first = faulty["findings"][0]
    assert select_columns([first], "id", "name", "line", "count", "bytes") == [
        (finding_id, variable, line, count, size)
    ]
    assert fix in first["fix"]
    assert "acc " not in first["fix"]
    expected_fixed_ids = ["still-mapped"] if finding_id == "memory-growth" else []
    assert get_finding_ids(summarize_antipattern(name, "fixed")) == expected_fixed_ids


@pytest.mark.parametrize(
    "log",
    [
        *RECORDED_DIR.glob("llvm1?-[ahio]*.log"),
        *RECORDED_DIR.glob("gcc*"),
        *GPU_DIR.glob("*-steps.log*"),
    ],
    ids=lambda path: path.name,
)
def test_correct_program_has_no_findings(log):
    assert get_finding_ids(run_summary_json(log)) == []


def test_long_run_of_small_transfers_has_no_warning():
    lines = HEAT_PATH.read_text().splitlines(keepends=True)
    ends = [i + 1 for i, line in enumerate(lines) if line.startswith("step ")]
    report = summarize_stdin(
        "".join(lines[: ends[0]] + lines[ends[0] : ends[1]] * 2000 + lines[ends[-1] :])
    )
    assert (report["steps"], get_finding_ids(report, "warning")) == (2001, [])
    assert get_finding_ids(report) == ["tiny-transfers"]


def test_whole_halo_buffer_exchange_is_not_round_trip():
    step = format_cray_launch(5) + format_cray_block(6, ("copy to host", "halo", 4000))
    step += format_cray_block(7, ("copy to acc", "halo", 4000))
    log = format_cray_block(1, ("allocate", "u", 800000), ("allocate", "halo", 4000)) + step * 20
    assert get_finding_ids(summarize_stdin(log), "warning") == []


def test_data_for_unlogged_library_call_has_no_unused_warning():
    log = format_cray_launch(1) + format_cray_block(
        2, ("allocate, copy to acc", "a", 8000), ("allocate", "c", 8000)
    )
    log += format_cray_block(3, ("free", "a", 8000), ("copy to host, free", "c", 8000))
    assert select_columns(summarize_stdin(log)["findings"], "id", "severity") == [
        ("unused-transfer", "info")
    ]


def test_log_without_launches_has_no_unused_finding():
    lines = (
        (ANTIPATTERNS_DIR / "llvm19-repeated-transfer-faulty.log")
        .read_text()
        .splitlines(keepends=True)
    )
    log = "".join(line for line in lines if "map entry" in line or "Copying" in line)
    assert get_finding_ids(summarize_stdin(log)) == ["repeated-transfer"]


def test_log_without_transfers_has_no_unmapped_update():
    assert get_finding_ids(run_summary_json(RECORDED_DIR / "llvm19-info1.log")) == []


def test_leak_freed_at_exit_is_memory_growth():
    log = "".join(
        format_cray_block(4, ("allocate", "w", 800)) + format_cray_launch(5) for _ in range(30)
    )
    report = summarize_stdin(log + format_cray_block(9, ("free", "w", 800)) * 30)
    assert (get_finding_ids(report), report["totals"]["live_bytes"]) == (["memory-growth"], 0)


def test_crashed_run_has_no_leak_or_still_mapped_finding():
    report = summarize_antipattern("llvm19-removed-early", "faulty")
    assert (get_finding_ids(report), report["totals"]["live_bytes"]) == ([], 8000)


def format_nvhpc_line(action, line, fields):
    return f"{action} file=a.c function=f line={line} device=0 threadid=1 {fields}\n"


@pytest.mark.parametrize(("upload_line", "expected"), [(7, "repeated-transfer"), (5, "round-trip")])
def test_location_distinguishes_map_from_update_without_allocations(upload_line, expected):
    step = format_nvhpc_line("upload CUDA data ", upload_line, "variable=u bytes=8000")
    step += format_nvhpc_line("launch CUDA kernel ", 7, "num_gangs=8 grid=8 block=128")
    step += format_nvhpc_line("download CUDA data ", 9, "variable=u bytes=8000")
    (finding,) = summarize_stdin(step * 10)["findings"]
    assert (finding["id"], finding["bytes"]) == (expected, 18 * 8000)
    assert "`acc " in finding["fix"]
    assert "omp" not in finding["fix"]


def test_fix_for_unknown_programming_model_names_both():
    step = "ACC: Transfer 1 items (to acc 8000 bytes, to host 0 bytes) from a.f90:5\n"
    (finding,) = summarize_stdin((step + format_cray_launch(5)) * 10)["findings"]
    assert (finding["id"], finding["bytes"]) == ("repeated-transfer", 9 * 8000)
    assert "`acc data` (OpenACC) or `omp target data` (OpenMP)" in finding["fix"]


def test_repeated_transfers_of_threads_are_one_finding():
    (finding,) = run_summary_json(RECORDED_DIR / "llvm19-threads.log")["findings"]
    assert (finding["id"], finding["count"]) == ("repeated-transfer", 4 * 2 * 24)


def test_scalar_register_spill_has_info_severity():
    log = read_log(SYNTHETIC_DIR / "llvm-amd-trace.log")
    assert get_finding_ids(summarize_stdin(log), "warning") == ["register-spill"]
    log = log.replace(b"vgpr_spill_count:2", b"vgpr_spill_count:0")
    assert select_columns(summarize_stdin(log)["findings"], "id", "severity") == [
        ("register-spill", "info")
    ]


def test_findings_sort_by_severity_then_cost():
    def format_remapped_launch(line, name, size):
        return (
            format_cray_block(line, ("allocate, copy to acc", name, size))
            + format_cray_launch(line)
            + format_cray_block(line, ("free", name, size))
        )

    log = (format_remapped_launch(1, "small", 1000) + format_remapped_launch(2, "large", 10**9)) * 5
    log += format_cray_block(3, ("allocate", "p", 0))
    assert select_columns(summarize_stdin(log)["findings"], "name") == [
        ("p",),
        ("large",),
        ("small",),
    ]
    report = run_text("--top", "2", stdin=log)
    assert "Findings (2 of 3)" in report
    assert "warning: zero-byte-map (line 72 of stdin)" in report
    assert select_columns(summarize_stdin(log, "--variable", "small")["findings"], "name") == [
        ("small",)
    ]


@pytest.mark.parametrize("build", ["llvm16", "llvm19", "gcc12-openacc", "gcc12-openmp"])
def test_single_block_kernel_on_gpu_is_serial_kernel(build):
    """test_correct_program_has_no_findings covers the parallel kernels of the same builds."""
    (log,) = GPU_DIR.glob(f"{build}-queues.log*")
    report = run_summary_json(log)
    (finding,) = [item for item in report["findings"] if item["id"] == "serial-kernel"]
    (kernel,) = [item for item in report["kernels"] if item["name"] == finding["name"]]
    assert (finding["count"], kernel["grid"]["max"]) == (kernel["launches"], 1)


@pytest.mark.parametrize("build", ["gcc12-openacc", "gcc12-openmp"])
def test_run_with_hidden_gpu_is_host_fallback(build):
    assert get_finding_ids(run_summary_json(GPU_DIR / f"{build}-hidden.log"), "warning") == [
        "host-fallback"
    ]
