"""Directories, appended runs, and a log combined with the profile of the same run."""

import gzip
import json
import os
import random

import pytest
from helpers import assert_fails_with, run_offlog, run_summary_json, run_text, summarize_stdin
from log_lines import LAUNCH, LLVM_PREFIX, format_llvm_copy, format_llvm_entry, format_upload
from samples import (
    ANTIPATTERNS_DIR,
    GPU_DIR,
    HEAT_PATH,
    RECORDED_DIR,
    compute_heat_totals,
    read_log,
)
from summaries import get_finding_ids, get_note_ids, select_columns

HEAT_LOG = HEAT_PATH.read_text()
PROFILE = (RECORDED_DIR / "llvm19-profile.log").read_text()  # 3 steps of heat.c


def write_files(directory, contents):
    for name, content in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return directory


def get_launches_by_rank(report):
    return {rank["rank"]: rank["totals"]["launches"] for rank in report["per_rank"]}


def test_file_reached_by_several_paths_counts_once(tmp_path):
    write_files(tmp_path, {"logs/job.log": LAUNCH})
    (tmp_path / "current.log").symlink_to("logs/job.log")
    (tmp_path / "more").symlink_to("logs")
    for inputs in ([tmp_path], [tmp_path / "current.log", tmp_path / "logs/job.log"]):
        report = run_summary_json(*inputs)
        assert (report["totals"]["launches"], get_note_ids(report)) == (1, ["duplicate-file"])
        assert report["inputs"][0]["name"].endswith("logs/job.log")


def test_hard_links_are_separate_ranks(tmp_path):
    write_files(tmp_path, {"0.log": LAUNCH})
    os.link(tmp_path / "0.log", tmp_path / "1.log")
    assert run_summary_json(tmp_path)["ranks"] == 2


BINARY_FILE = b"\x7fELF\2\1\0\0" + random.Random(1).randbytes(3000) + b"\nSegmentation fault\n"


@pytest.mark.parametrize(
    "content", [BINARY_FILE, gzip.compress(BINARY_FILE)], ids=["plain", "gzip"]
)
def test_binary_file_in_directory_is_skipped_with_note(tmp_path, content):
    report = run_summary_json(write_files(tmp_path, {"app": content, "job.log": LAUNCH}))
    assert (report["errors"], len(report["inputs"]), get_note_ids(report)) == (
        [],
        1,
        ["binary-file"],
    )
    assert report["notes"][0]["message"].endswith(str(tmp_path / "app"))


def test_log_with_nul_bytes_is_not_binary(tmp_path):
    report = run_summary_json(write_files(tmp_path, {"job.log": "\0" * 9000 + "\033[1m" + LAUNCH}))
    assert (report["totals"]["launches"], get_note_ids(report)) == (1, [])


def test_directory_of_only_binary_files_is_error(tmp_path):
    result = run_offlog(write_files(tmp_path, {"app": BINARY_FILE}))
    assert_fails_with(result, "it is a binary file")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["out.1", "out.4"], [1, 4]),
        (["job7/1/rank.0/stderr", "job7/1/rank.3/stderr"], [0, 3]),
        (["node1.rank500.log", "node2.rank777.log.gz"], [500, 777]),
        (["log.2.31337", "log.5.31338"], [2, 5]),
        (["slurm-4100.out", "slurm-4200.out"], [0, 1]),
        (["a/rank0.log", "b/rank0.log"], [0, 1]),
        (["a.log", "out.0", "out.1"], [2, 0, 1]),
    ],
)
def test_ranks_are_numbered_by_file_name(tmp_path, names, expected):
    write_files(tmp_path, {name: LAUNCH * (i + 1) for i, name in enumerate(names)})
    launches = {rank: i + 1 for i, rank in enumerate(expected)}
    assert get_launches_by_rank(run_summary_json(tmp_path)) == launches
    assert run_summary_json(tmp_path, "--rank", str(expected[-1]))["totals"]["launches"] == len(
        names
    )


def test_merged_summaries_keep_ranks_of_file_names(tmp_path):
    for rank in (0, 3):
        write_files(
            tmp_path, {f"saved/{rank}.json": json.dumps(summarize_stdin(LAUNCH * (rank + 1)))}
        )
    merged = run_summary_json(tmp_path / "saved")
    assert get_launches_by_rank(merged) == {0: 1, 3: 4}
    write_files(tmp_path, {"merged.json": json.dumps(merged), "extra.log": LAUNCH})
    report = run_summary_json(tmp_path / "merged.json", tmp_path / "extra.log")
    assert get_launches_by_rank(report) == {0: 1, 3: 4, 4: 1}


def test_directory_shared_by_all_inputs_gives_no_rank(tmp_path):
    logs = write_files(tmp_path / "logs", {"0.log": LAUNCH, "3.log": LAUNCH * 4})
    files = {"merged.json": json.dumps(run_summary_json(logs)), "extra.log": LAUNCH * 2}
    directory = write_files(tmp_path / "job_rank0", files)
    report = run_summary_json(directory / "merged.json", directory / "extra.log")
    assert get_launches_by_rank(report) == {0: 1, 3: 4, 4: 2}


def format_saved_run(log, label=""):
    lines = [
        "offlog run: format 1, settings LIBOMPTARGET_INFO=57 NVCOMPILER_ACC_NOTIFY=19\n",
        *log.splitlines(keepends=True),
        "offlog run: ended with exit code 0\n",
    ]
    return "".join(f"[1798859045.123456{label}] {line}" for line in lines)


@pytest.mark.parametrize("label", ["", " r2"])
def test_appended_runs_are_summed_without_cross_run_findings(label):
    report = summarize_stdin(format_saved_run(HEAT_LOG, label) * 12)
    assert (report["totals"], get_finding_ids(report, "warning")) == (
        compute_heat_totals(20, ranks=12),
        [],
    )


def test_table_does_not_duplicate_earlier_run():
    table = "Accelerator Kernel Timing data\na.c\n  f  NVIDIA  devicenum=0\n  3: kernel launched 1 time\n"
    assert summarize_stdin(format_saved_run(LAUNCH + table))["totals"]["launches"] == 1
    assert (
        summarize_stdin(format_saved_run(LAUNCH) + format_saved_run(table))["totals"]["launches"]
        == 2
    )


def test_header_settings_do_not_make_totals_zero():
    assert summarize_stdin(format_saved_run(LAUNCH))["totals"]["h2d_bytes"] is None
    assert summarize_stdin(format_saved_run(format_upload(8)))["totals"]["launches"] is None


def get_kernel_times(report):
    return sorted(select_columns(report["kernels"], "line", "launches", "host_time_ns"))


def truncate_heat_log(step_count):
    """Returns HEAT_LOG with only its first `step_count` steps, and its teardown."""
    lines = HEAT_LOG.splitlines(keepends=True)
    ends = [i + 1 for i, line in enumerate(lines) if line.startswith("step ")]
    return "".join(lines[: ends[step_count - 1]] + lines[ends[-1] :])


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": PROFILE, "b.log": truncate_heat_log(3)},
        {"a.log": truncate_heat_log(3), "b.json": PROFILE},
        {"a.json.gz": gzip.compress(PROFILE.encode()), "b.log": truncate_heat_log(3)},
        {"both.log": truncate_heat_log(3) + PROFILE},
    ],
    ids=lambda files: "+".join(files),
)
def test_log_and_profile_merge_into_one_run(tmp_path, files):
    report, profile = run_summary_json(write_files(tmp_path, files)), summarize_stdin(PROFILE)
    assert (report["ranks"], report["totals"]) == (1, compute_heat_totals(3))
    assert (report["times"], get_note_ids(report)) == (profile["times"], ["matched-profile"])
    assert get_kernel_times(report) == get_kernel_times(profile)
    events = run_text("--to", "jsonl", tmp_path, command="convert").splitlines()
    assert (
        sum(event["count"] for event in map(json.loads, events) if event["kind"] == "launch") == 9
    )


def test_saved_summary_and_profile_merge_into_one_run(tmp_path):
    write_files(
        tmp_path, {"p.json": PROFILE, "s.json": json.dumps(summarize_stdin(truncate_heat_log(3)))}
    )
    report = run_summary_json(tmp_path)
    assert (report["ranks"], report["totals"]) == (1, compute_heat_totals(3))
    assert get_kernel_times(report) == get_kernel_times(summarize_stdin(PROFILE))


def test_profile_with_extra_launches_is_separate_run(tmp_path):
    report = run_summary_json(
        write_files(tmp_path, {"a.log": truncate_heat_log(2), "b.json": PROFILE})
    )
    assert (report["ranks"], report["totals"]["launches"]) == (2, 15)
    assert (report["totals"]["h2d_bytes"], get_note_ids(report)) == (None, ["one-thread-profile"])
    for line in (13, 21, 30):
        assert (
            sum(kernel["launches"] for kernel in report["kernels"] if kernel["line"] == line) == 5
        )


def format_copy(host_address, device_address, size, name):
    return LLVM_PREFIX + format_llvm_copy(host_address, device_address, size, name)


@pytest.mark.parametrize("name", ["u", "unknown"])
def test_transfer_outside_mappings_makes_memory_lower_bound(name):
    inside = format_llvm_entry("Creating", name, 0x1000, 8000) + format_copy(
        0x1100, 0x1100 + (1 << 44), 800, name
    )
    assert summarize_stdin(inside)["totals"]["peak_bytes"] == 8000

    log = inside + format_copy(0x9000, 0x7F0000, 1 << 20, "unknown")
    for source in (log, json.dumps(summarize_stdin(log))):
        report = summarize_stdin(source)
        assert (report["totals"]["peak_bytes"], report["totals"]["live_bytes"]) == (None, None)
        assert (report["memory"]["peak_mapped_bytes"], get_note_ids(report)) == (
            8000,
            ["unlogged-allocations"],
        )
        assert "peak: at least 7.8 KiB" in run_text(stdin=source)
        for limit, status in (("1kB", 1), ("1MB", 2)):
            options = ["--allow", "no-launches", "--max", f"peak_bytes={limit}"]
            assert run_offlog(*options, stdin=source, command="gate").returncode == status


def test_interrupted_transfer_line_counts_without_size():
    copy = format_copy(0x1000, 0x2000, 64, "u")
    report = summarize_stdin(copy[: copy.index("ze=")] + copy)
    assert (report["totals"]["h2d_count"], report["totals"]["h2d_bytes"]) == (2, None)


@pytest.mark.parametrize(
    "path",
    [*ANTIPATTERNS_DIR.glob("llvm*-faulty.log*"), GPU_DIR / "gcc12-openacc-hidden.log"],
    ids=lambda path: path.name,
)
def test_merged_findings_equal_findings_from_logs(tmp_path, path):
    saved = run_offlog("--format", "json", path).stdout
    for rank in range(3):
        write_files(tmp_path, {f"logs/{rank}.log": read_log(path), f"saved/{rank}.json": saved})
    keys = ("id", "severity", "message", "fix", "count", "bytes", "parameters")
    from_logs, merged = run_summary_json(tmp_path / "logs"), run_summary_json(tmp_path / "saved")
    assert select_columns(merged["findings"], *keys) == select_columns(from_logs["findings"], *keys)


def test_finding_saved_without_parameters_keeps_message(tmp_path):
    saved = run_summary_json(ANTIPATTERNS_DIR / "llvm19-round-trip-faulty.log")
    del saved["findings"][0]["parameters"]
    write_files(tmp_path, {"0.json": json.dumps(saved), "1.json": json.dumps(saved)})
    message = run_summary_json(tmp_path)["findings"][0]["message"]
    assert message == saved["findings"][0]["message"] + " Also in 1 other summary."


def test_disabled_nvptx_with_working_gcn_is_not_fallback():
    disabled = "Disabling nvptx offloading; cuInit: no CUDA-capable device is detected\n"
    dispatch = "GCN debug: Going to dispatch kernel f._omp_fn.0 on device 0\n"
    assert get_finding_ids(summarize_stdin(disabled)) == ["host-fallback"]
    assert get_finding_ids(summarize_stdin(disabled + dispatch)) == []


def test_header_only_launches_match_profile_in_same_file():
    lines = truncate_heat_log(3).splitlines(keepends=True)
    log = "".join(line for line in lines if "Entering OpenMP kernel" in line)
    assert summarize_stdin(log + PROFILE)["totals"]["launches"] == 9
