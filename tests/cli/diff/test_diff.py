"""offlog diff: site matching, first divergence, exclusions and exit status."""

import json
import random
import re

import pytest
from helpers import assert_fails_with, run_offlog, run_summary_json, summarize_stdin
from log_lines import LAUNCH, format_cray_block, format_cray_launch, format_upload
from samples import (
    ANTIPATTERNS_DIR,
    GPU_DIR,
    HEAT_PATH,
    RECORDED_DIR,
    SYNTHETIC_DIR,
    UNLABELED_SAMPLES,
    generate_log,
)
from summaries import get_exclusions, get_finding_ids


@pytest.fixture
def run_diff(tmp_path):
    """Returns a function that diffs two logs, each a path or text, and checks the exit status."""

    def run_with_inputs(good, bad, *options, status):
        paths = []
        for name, log in (("good", good), ("bad", bad)):
            if isinstance(log, str):
                (tmp_path / name).write_text(log)
            paths.append(tmp_path / name if isinstance(log, str) else log)
        result = run_offlog("--format", "json", *options, *paths, command="diff")
        assert result.returncode == status, result.stdout.decode() + result.stderr.decode()
        return json.loads(result.stdout) if result.stdout else result.stderr.decode()

    return run_with_inputs


def get_changes(report):
    def get_site_name(site):
        return site.get("variable") or site["function"]

    return [
        (change["change"], change["kind"], get_site_name(change["bad"] or change["good"]))
        for change in report["changes"]
    ]


def format_launch(line, function="f", grid=8):
    return LAUNCH.replace("function=f line=3", f"function={function} line={line}").replace(
        "grid=8", f"grid={grid}"
    )


@pytest.mark.parametrize("log", UNLABELED_SAMPLES, ids=lambda path: path.name)
def test_diff_of_identical_logs_has_no_changes(log, run_diff):
    has_no_totals = set(run_summary_json(log)["totals"].values()) == {None}
    assert run_diff(log, log, status=2 if has_no_totals else 0)["changes"] == []


def test_diff_ignores_addresses_timestamps_directories_and_hashes(run_diff):
    log = HEAT_PATH.read_text()
    other = re.sub(r"0x0000[0-9a-f]{4}", "0x00001234", log)
    other = re.sub(r"offloading_\w+?_\w+?_", "offloading_77_abcdef_", other)
    other = other.replace(" heat.c", " /another/build/heat.c")
    other = "".join(
        f"2027-01-02T03:04:05.{i:06}Z {line}" for i, line in enumerate(other.splitlines(True))
    )
    report = run_diff(log, other, status=0)
    assert report["verdict"] == "SAME: the same operations in the same order"


def test_diff_ignores_order_of_ranks(run_diff, tmp_path):
    log, _ = generate_log(tmp_path, "--style cray --ranks 5 --labels srun --steps 4")
    by_rank = sorted(log.read_text().splitlines(True), key=lambda line: -int(line.split(":")[0]))
    assert run_diff(log, "".join(by_rank), status=0)["first_differences"] == []


def test_diff_ignores_order_of_identified_threads(run_diff):
    first_thread, second_thread = (
        format_launch(3),
        format_launch(9).replace("threadid=1", "threadid=2"),
    )
    assert (
        run_diff(
            (first_thread + second_thread) * 3, second_thread * 3 + first_thread * 3, status=0
        )["first_differences"]
        == []
    )


def test_diff_excludes_order_of_transfers_without_thread_id(run_diff):
    first_thread, second_thread = (
        format_launch(3),
        format_launch(9).replace("threadid=1", "threadid=2"),
    )
    report = run_diff(
        first_thread + format_upload(8) + second_thread,
        second_thread + format_upload(8) + first_thread,
        status=0,
    )
    assert "the order of transfers and allocations" in get_exclusions(report)


def test_diff_excludes_order_of_unidentified_threads(run_diff):
    report = run_diff(
        RECORDED_DIR / "llvm19-threads.log", RECORDED_DIR / "llvm19-threads.log", status=0
    )
    assert report["first_differences"] is None
    assert "order" in get_exclusions(report)
    assert "same order" not in report["verdict"]


def test_shifted_source_lines_are_moved_sites(run_diff):
    log = HEAT_PATH.read_text()
    moved = re.sub(r"(heat\.c:|_l)(\d+)", lambda match: f"{match[1]}{int(match[2]) + 7}", log)
    report = run_diff(log, moved, status=0)
    assert {change["change"] for change in report["changes"]} == {"moved"}
    assert {change["bad"]["line"] - change["good"]["line"] for change in report["changes"]} == {7}
    assert report["first_differences"] == []


def test_kernel_added_among_moved_sites_is_only_new_site(run_diff):
    good = format_launch(10, grid=1) + format_launch(20, grid=2) * 2
    bad = format_launch(12, grid=1) + format_launch(17, grid=5) * 7 + format_launch(26, grid=2) * 2
    changes = [
        (change["change"], change["bad"]["line"])
        for change in run_diff(good, bad, status=1)["changes"]
    ]
    assert sorted(changes) == [("moved", 12), ("moved", 26), ("new", 17)]


def test_missing_data_region_reports_variable_and_line(run_diff):
    pair = (
        ANTIPATTERNS_DIR / f"llvm19-repeated-transfer-{variant}.log"
        for variant in ("fixed", "faulty")
    )
    report = run_diff(*pair, status=1)
    (finding,) = report["bad"]["own_findings"]
    assert (finding["id"], report["good"]["own_findings"]) == ("repeated-transfer", [])
    assert ("new", "h2d", finding["name"]) in get_changes(report)
    assert f"at antipatterns.c:{finding['line']} is new" in report["verdict"]


def test_small_new_site_is_listed_despite_larger_changes(tmp_path):
    for name, size, extra in (("good", 1000, ""), ("bad", 9000, format_upload(24, "dope"))):
        log = LAUNCH + "".join(format_upload(size, f"v{i}") for i in range(30)) + extra
        (tmp_path / name).write_text(log)
    report = run_offlog(tmp_path / "good", tmp_path / "bad", command="diff").stdout.decode()
    assert re.search(r"new +H2D +dope +a.c:3 +1 +24 B", report)
    assert "20 more sites changed" in report


def test_map_resized_to_zero_is_reported(run_diff):
    def format_log(size):
        return format_cray_block(5, ("allocate, copy to acc", "x(:)", size)) + format_cray_launch(5)

    report = run_diff(format_log(800), format_log(0), status=1)
    assert [item["id"] for item in report["bad"]["own_findings"]] == ["zero-byte-map"]
    assert report["first_differences"][0]["bad"]["bytes"] == 0


def test_changed_grid_is_difference(run_diff):
    report = run_diff(
        format_launch(3) * 3, format_launch(3) * 2 + format_launch(3, grid=1), status=1
    )
    assert report["changes"][0]["bad"]["grid"] == {"min": 1, "max": 8}
    assert report["first_differences"][0]["equal_operations"] == 2


def test_changed_register_count_is_difference(run_diff):
    log = (GPU_DIR / "gcc12-openacc-steps.log").read_text()
    report = run_diff(log, re.sub(r"used (\d\d) reg", r"used 1\1 reg", log), status=1)
    kernels = summarize_stdin(log)["kernels"]
    assert {
        change["bad"]["function"]: change["bad"]["resources"]["registers"]
        for change in report["changes"]
    } == {kernel["function"]: kernel["resources"]["registers"] + 100 for kernel in kernels}


def test_changed_order_is_difference(run_diff):
    report = run_diff(format_upload(8) + LAUNCH, LAUNCH + format_upload(8), status=1)
    assert report["verdict"].startswith(
        "DIFFERENT: the same totals, but another order of operations"
    )


def test_failure_on_one_side_is_difference(run_diff):
    report = run_diff(LAUNCH, LAUNCH + "Segmentation fault (core dumped)\n", status=1)
    assert [error["kind"] for error in report["bad"]["own_errors"]] == ["segmentation-fault"]


def test_truncated_run_is_reported_as_prefix(run_diff):
    log = HEAT_PATH.read_text()
    report = run_diff(log, "".join(log.splitlines(True)[:200]), status=1)
    assert "the bad run is a prefix of the good one" in report["verdict"]
    assert report["first_differences"][0]["bad"] is None


def test_runs_of_different_lengths_are_compared_per_step(run_diff):
    step = format_upload(8) + format_launch(3) + format_launch(9, "g")
    report = run_diff(step * 10, (format_upload(16, "v") + step) * 30, status=1)
    assert [report[side]["per_step"]["h2d_bytes"] for side in ("good", "bad")] == [8, 24]
    assert [change["change"] for change in report["changes"] if not change["in_proportion"]] == [
        "new"
    ]


@pytest.mark.parametrize(
    ("good", "bad", "exclusion"),
    [
        (
            RECORDED_DIR / "llvm19-all.log",
            RECORDED_DIR / "llvm19-info16.log",
            "transfers (not recorded)",
        ),
        (
            RECORDED_DIR / "llvm19-all.log",
            RECORDED_DIR / "llvm19-info32.log",
            "launches (not recorded)",
        ),
        (RECORDED_DIR / "llvm19-all.log", RECORDED_DIR / "llvm14-all.log", "grids"),
        (
            RECORDED_DIR / "gcc12-openmp.log.gz",
            RECORDED_DIR / "gcc12-openmp.log.gz",
            "transfers (not recorded)",
        ),
        (
            SYNTHETIC_DIR / "cray-level1.log",
            SYNTHETIC_DIR / "cray-level3.log",
            "allocations (not recorded)",
        ),
    ],
)
def test_verdict_names_exclusions(good, bad, exclusion, run_diff):
    assert exclusion in run_diff(good, bad, status=0)["verdict"].partition("not compared: ")[2]


def test_staging_chunks_are_not_compared_with_transfer_counts(run_diff):
    report = run_diff(
        SYNTHETIC_DIR / "nvhpc-notify31.log", SYNTHETIC_DIR / "nvhpc-time.log", status=0
    )
    assert report["totals"]["h2d_count"]["compared"] is False


@pytest.mark.parametrize("bad", [RECORDED_DIR / "llvm19-info32.log", "hello\n"])
def test_logs_without_common_metric_are_not_comparable(bad, run_diff):
    assert run_diff(RECORDED_DIR / "llvm19-info16.log", bad, status=2)["result"] == "not-comparable"


@pytest.mark.threads
def test_diff_accepts_pipe_directory_and_summary_on_either_side(tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs" / "0.log").write_bytes(HEAT_PATH.read_bytes())
    run_offlog("--format", "json", "-o", tmp_path / "saved.json", HEAT_PATH)
    for other, is_order_compared in ((tmp_path / "logs", True), (tmp_path / "saved.json", False)):
        for pair in (("-", other), (other, "-")):
            result = run_offlog("-q", *pair, command="diff", stdin=HEAT_PATH.read_bytes())
            assert result.returncode == 0, result.stderr
            assert (b"in the same order" in result.stdout) == is_order_compared


@pytest.mark.parametrize(
    ("inputs", "expected_error"),
    [
        *((inputs, "two inputs") for inputs in ([], [HEAT_PATH], [HEAT_PATH] * 3, ["-", "-"])),
        ([HEAT_PATH, "absent"], "'absent': No such file"),
    ],
)
def test_diff_requires_two_readable_inputs(inputs, expected_error):
    result = run_offlog(*inputs, command="diff")
    assert_fails_with(result, expected_error)
    assert result.stdout == b""


def test_steps_option_filters_both_inputs(run_diff):
    step = format_upload(8) + format_launch(3) + format_launch(9, "g")
    good, bad = (
        step * 10,
        step * 6 + format_upload(24) + format_launch(3) + format_launch(9, "g") + step * 3,
    )
    assert run_diff(good, bad, "--steps", "2:6", status=0)["first_differences"] == []
    divergence = run_diff(good, bad, "--steps", "6:8", status=1)["first_differences"][0]
    assert (divergence["equal_operations"], divergence["bad"]["log_line"]) == (3, 19)


def test_ranks_with_equal_divergence_are_grouped(run_diff):
    def format_job(format_last_line):
        return "".join(f"{rank}: {LAUNCH}{rank}: {format_last_line(rank)}" for rank in range(6))

    bad = format_job(
        lambda rank: {1: format_upload(9), 2: format_upload(9), 5: format_upload(9), 4: LAUNCH}.get(
            rank, format_upload(8)
        )
    )
    report = run_diff(format_job(lambda _: format_upload(8)), bad, status=1)
    assert [divergence["ranks"] for divergence in report["first_differences"]] == [[4], [1, 2, 5]]


INJECTED_CHANGES = {
    "resize": lambda line: re.sub(
        r"(bytes|Size)=(\d+)", lambda match: f"{match[1]}={int(match[2]) + 8}", line
    ),
    "double": lambda line: line * 2,
    "drop": lambda line: line.split(":")[0] + ": nothing\n",
}


@pytest.mark.parametrize("seed", range(1, 9))
@pytest.mark.parametrize("injected_change", INJECTED_CHANGES)
@pytest.mark.parametrize(
    ("style", "transfer_marker"),
    [("nvhpc-acc --level 3", "upload CUDA"), ("llvm19 --level 48", "host to device")],
)
def test_injected_change_is_located_exactly(
    style, transfer_marker, injected_change, seed, run_diff, tmp_path
):
    options = f"--style {style} --ranks 7 --labels srun --steps 40 --seed {seed}"
    lines = generate_log(tmp_path, options)[0].read_text().splitlines(True)
    good = "".join(lines)
    index = random.Random(seed).choice(
        [i for i, line in enumerate(lines) if transfer_marker in line]
    )
    rank = int(lines[index].split(":")[0])
    lines[index] = INJECTED_CHANGES[injected_change](lines[index])
    report = run_diff(good, "".join(lines), status=1)

    (divergence,) = report["first_differences"]
    assert (divergence["ranks"], report["unequal_ranks"]) == ([rank], 1)
    side, line = {"resize": ("bad", 1), "double": ("bad", 2), "drop": ("good", 1)}[injected_change]
    assert divergence[side]["log_line"] == index + line
    assert [change["kind"] for change in report["changes"]] == ["h2d"]


@pytest.mark.threads
def test_divergence_is_found_in_spooled_operation_log(run_diff):
    steps = (LAUNCH + format_upload(8)) * 350_000
    divergence = run_diff(steps + format_upload(8), steps + format_upload(9), status=1)[
        "first_differences"
    ][0]
    assert (divergence["equal_operations"], divergence["bad"]["log_line"]) == (700_000, 700_001)


def test_markdown_diff_escapes_names(tmp_path):
    (tmp_path / "good").write_text(LAUNCH + format_upload(8))
    bad = LAUNCH + format_upload(8) + format_upload(8, "<b>|[x](y)")
    report = run_offlog(
        "--format", "markdown", tmp_path / "good", "-", command="diff", stdin=bad
    ).stdout
    assert rb"| new | H2D | \<b\>\|\[x\](y) |" in report
    assert b"<b>" not in report


def test_overlong_line_is_listed_as_exclusion(run_diff):
    normal_exclusions = get_exclusions(run_diff(LAUNCH, "...\n" + LAUNCH, status=0))
    overlong_exclusions = get_exclusions(
        run_diff(LAUNCH, "." * 3_000_000 + "\n" + LAUNCH, status=2)
    )
    assert set(overlong_exclusions) - set(normal_exclusions) == {"some lines"}


def test_verdict_names_result_changing_finding_that_is_not_listed_first(run_diff):
    step = format_cray_block(1, ("allocate, copy to acc", "u(:)", 8_000_000))
    step += format_cray_launch(2) + format_cray_block(3, ("free", "u(:)", 8_000_000))
    # The zero-byte map of a Fortran array is no warning, so it follows repeated-transfer.
    bad = summarize_stdin(step * 20 + format_cray_block(4, ("allocate", "x(:)", 0)))
    assert get_finding_ids(bad) == ["repeated-transfer", "zero-byte-map"]
    good = {**bad, "findings": []}
    report = run_diff(json.dumps(good), json.dumps(bad), status=1)
    assert report["verdict"] == "DIFFERENT: only the bad run has zero-byte-map"
