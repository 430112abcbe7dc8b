"""Generated, concatenated and truncated logs give their expected totals, however they are read."""

import functools
import gzip
import json
import platform
import resource
import subprocess

import pytest
from helpers import (
    IS_FULL_RUN,
    IS_INSTRUMENTED,
    OFFLOG,
    run_offlog,
    run_summary_json,
    summarize_stdin,
)
from log_lines import LAUNCH, format_upload
from samples import GPU_DIR, SYNTHETIC_DIR, UNLABELED_SAMPLES, generate_log, read_log
from summaries import METRICS, get_note_ids

SETTINGS = [
    *(f"--style cray --level {level}" for level in (1, 2, 3)),
    *(f"--style nvhpc-acc --level {mask}" for mask in (1, 2, 16, 31)),
    "--style nvhpc-omp",
    *(f"--style llvm19 --level {mask}" for mask in (1, 8, 16, 17, 32, 57)),
    "--style llvm14 --level 47",
    "--style llvm22",
    "--style gomp-acc",
    "--style gomp-omp",
]
CONDITIONS = [
    "--steps 5",
    "--steps 5 --vary --timestamps --noise 2 --seed 2",
    "--steps 2 --ranks 12 --labels srun --timestamps --seed 3",
    "--steps 2 --ranks 3 --labels openmpi5 --timestamps --vary --seed 4",
    "--steps 2 --ranks 5 --labels openmpi4 --timestamps --noise 1 --seed 5",
    "--steps 2 --ranks 5 --labels hydra --noise 1 --seed 6",
    "--steps 2 --ranks 6 --vary --seed 7",
]
SCANNERS = {"x86_64": ["sse2"], "aarch64": ["neon"]}.get(platform.machine(), []) + ["portable"]


def get_child_cpu_seconds():
    """Returns the CPU time of all finished child processes; other load does not change it."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def assert_matches_expected(report, expected_fields):
    assert {key: report[key] for key in expected_fields} == expected_fields
    assert report["unrecognized_lines"] == 0


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("setting", SETTINGS)
def test_generated_log_gives_expected_totals(tmp_path, setting, condition):
    log, expected_fields = generate_log(tmp_path, f"{setting} {condition}")
    report = run_summary_json(log)
    assert_matches_expected(report, expected_fields)

    def sum_column(items, key):
        return sum(item[key] for item in items)

    actual = report["totals"]
    if actual["launches"] is not None:
        assert sum_column(report["kernels"], "launches") == actual["launches"]
    if actual["h2d_bytes"] is not None:
        assert sum_column(report["transfers"], "bytes") == actual["h2d_bytes"] + actual["d2h_bytes"]
    if actual["alloc_count"] is not None:
        assert sum_column(report["allocations"], "count") == actual["alloc_count"]


def test_thousand_ranks_give_expected_totals(tmp_path):
    log, expected_fields = generate_log(
        tmp_path, "--style nvhpc-acc --level 3 --ranks 1024 --labels srun"
    )
    assert_matches_expected(run_summary_json(log), expected_fields)


@pytest.mark.parametrize(
    "options",
    [
        "--style cray --vary --ranks 4 --labels hydra --noise 1",
        "--style llvm19 --level 59 --ranks 16 --labels openmpi4 --timestamps",
        "--style nvhpc-omp --vary --ranks 3",
        "--style gomp-acc --ranks 100 --labels srun --noise 1",
    ],
)
@pytest.mark.threads
def test_output_is_independent_of_threads_input_kind_and_scanner(tmp_path, options):
    log, expected_fields = generate_log(
        tmp_path, options + " --megabytes 26"
    )  # enough for 7 threads
    assert_matches_expected(run_summary_json(log), expected_fields)
    for report in (["--format", "json"], ["--top", "all"]):
        with log.open("rb") as file:
            command = [OFFLOG, "summarize", *report, "--threads", "1"]
            expected = subprocess.run(
                command, stdin=file, stdout=subprocess.PIPE, check=True
            ).stdout
        name = b"-" if "json" in report else b"stdin"
        for threads in ("1", "2", "7"):
            assert (
                run_offlog(*report, "--threads", threads, log).stdout.replace(bytes(log), name)
                == expected
            )
        assert run_offlog(*report, stdin=log.read_bytes()).stdout == expected
    assert run_offlog(*report, stdin=gzip.compress(log.read_bytes(), 1)).stdout == expected
    for scanner in SCANNERS:
        actual = run_offlog(*report, log, env={"OFFLOG_SIMD": scanner}).stdout
        assert actual.replace(bytes(log), name) == expected


def test_template_cache_overflow_keeps_totals():
    log = "".join(format_upload(i, f"v{i}") for i in range(30000)) * 2
    report = summarize_stdin(log)
    assert report["totals"]["h2d_bytes"] == 2 * sum(range(30000))
    assert len(report["transfers"]) == 30000


# In each pair, the second log is a table or trace that could describe the run of the first, so
# offlog treats its operations as duplicates.
AMBIGUOUS_PAIRS = [
    ("nvhpc-notify31.log", "nvhpc-time.log"),
    ("llvm-debug.log", "llvm-amd-trace.log"),
    ("llvm-debug.log", "intel-profile.log"),
    ("llvm-amd-trace.log", "intel-profile.log"),
    ("llvm19-info8.log", "intel-profile.log"),
    ("llvm19-info32.log", "intel-profile.log"),
    ("llvm16-start.log", "intel-profile.log"),
    ("llvm19-start.log", "intel-profile.log"),
]


UNCOMPRESSED_SAMPLES = [path for path in UNLABELED_SAMPLES if path.suffix != ".gz"]


@functools.cache
def summarize_sample(path):
    return summarize_stdin(read_log(path))


@pytest.mark.parametrize("first", UNCOMPRESSED_SAMPLES, ids=lambda path: path.name)
def test_concatenated_logs_give_sum_of_totals(first):
    """A full run joins every ordered pair of samples.

    The default run appends a GPU log only to itself and to the synthetic logs, which cover every
    runtime.
    """
    for second in UNCOMPRESSED_SAMPLES:
        is_sampled = second.parent != GPU_DIR or second == first or first.parent == SYNTHETIC_DIR
        if (first.name, second.name) in AMBIGUOUS_PAIRS or not (is_sampled or IS_FULL_RUN):
            continue
        reports = [summarize_sample(first), summarize_sample(second)]
        joined = summarize_stdin(read_log(first) + read_log(second))
        if "matched-profile" in get_note_ids(joined):
            # `second` is a profile of the same program, so its launches are duplicates.
            log_launches, profile_launches = (report["totals"]["launches"] for report in reports)
            assert joined["totals"]["launches"] == log_launches >= profile_launches, second
            continue
        for metric in METRICS:
            totals = [report["totals"][metric] for report in reports]
            if None not in totals:
                assert joined["totals"][metric] == sum(totals), (second, metric)
        assert len(joined["errors"]) >= max(len(report["errors"]) for report in reports), second


@pytest.mark.parametrize("name", ["cray-level1", "cray-level2", "nvhpc-notify31"])
def test_truncated_last_line_gives_no_wrong_value(name):
    def get_site_values(report):
        return {
            (item[key], key)
            for item in report["kernels"] + report["transfers"] + report["allocations"]
            for key in ("name", "variable", "file", "line", "bytes")
            if item.get(key) is not None
        } | {(str(kernel["block"]), "block") for kernel in report["kernels"] if kernel["block"]}

    log = (SYNTHETIC_DIR / f"{name}.log").read_bytes()
    start = 0
    for line in log.splitlines(keepends=True):
        allowed = get_site_values(summarize_stdin(log[:start])) | get_site_values(
            summarize_stdin(log[: start + len(line)])
        )
        for end in range(start + len(line) - 1, start, -3):
            assert get_site_values(summarize_stdin(log[:end])) <= allowed, log[start:end]
        start += len(line)


def test_truncated_size_is_omitted_with_note():
    report = summarize_stdin(format_upload(8) + format_upload(4096)[:-2])
    assert (report["totals"]["h2d_count"], report["totals"]["h2d_bytes"]) == (None, None)
    assert (report["transfers"][0]["bytes"], get_note_ids(report)) == (8, ["cut-line"])
    assert report["unrecognized_lines"] == 0


def test_record_after_overlong_output_is_counted_and_output_is_echoed(tmp_path):
    dots = "." * 3_000_000
    log = tmp_path / "long.log"
    log.write_text(dots + LAUNCH + LAUNCH)
    report = run_summary_json(log)
    assert (report["totals"]["launches"], get_note_ids(report)) == (2, ["overlong-line"])
    assert run_offlog(stdin=log.read_bytes()).stderr.decode() == dots + "\n"


def test_overlong_line_count_survives_saved_summary(tmp_path):
    log = ("." * 3_000_000 + "\n" + LAUNCH) * 2 + LAUNCH.replace("\n", " ") * 100 + "\n"
    report = summarize_stdin(log, "-q")
    assert report["overlong_lines"] == 3
    assert "in part: 3." in report["notes"][0]["message"]
    (tmp_path / "counted").write_text(json.dumps(report))
    assert run_summary_json(tmp_path / "counted", "-", stdin=log)["overlong_lines"] == 6
    del report["overlong_lines"]
    assert summarize_stdin(json.dumps(report))["overlong_lines"] is None


@pytest.mark.parametrize(
    "fragment", ["ACC: ", "omptarget device 0 info: ", "[1] ", "[1,0]<stderr>:", "file= ", " ", "1"]
)
def test_backtracking_line_is_parsed_in_bounded_time(fragment):
    """The CPU limit is about ten times the cost of linear matching, and far below quadratic."""
    line = fragment * (900_000 // len(fragment))
    log = f"{line}\nupload CUDA data {line}\nACC: Execute kernel k\n"
    start_seconds = get_child_cpu_seconds()
    report = summarize_stdin(log, "-q")
    assert get_child_cpu_seconds() - start_seconds < (20 if IS_INSTRUMENTED else 2)
    assert report["kernels"][0]["name"] == "k"
