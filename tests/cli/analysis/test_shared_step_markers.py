"""Steps of ranks that print no step marker line, and so share the lines of another rank."""

from helpers import assert_fails_with, run_offlog, summarize_stdin
from log_lines import LAUNCH, OTHER_LAUNCH, add_rank_label

MARKER = "0: Step\n"


def count_launches_by_rank(log, steps):
    report = summarize_stdin(log, "--step", "^Step", "--steps", steps)
    return [rank["totals"]["launches"] for rank in report["per_rank"]]


def test_rank_without_first_kernel_begins_its_loop_with_the_printing_rank():
    step = add_rank_label(0, LAUNCH) + add_rank_label(1, OTHER_LAUNCH * 2) + MARKER
    log = add_rank_label(1, OTHER_LAUNCH) + step * 5
    assert count_launches_by_rank(log, "1") == [1, 2]
    assert count_launches_by_rank(log, "2:4") == [3, 6]


def test_second_printing_rank_does_not_add_shared_steps():
    step = MARKER + "2: Step\n" + "".join(add_rank_label(rank, LAUNCH) for rank in range(3))
    assert count_launches_by_rank(step * 5, "2:4") == [3, 3, 3]


def test_gate_checks_each_step_of_a_rank_that_shares_markers():
    log = "".join(
        MARKER + add_rank_label(0, LAUNCH) + add_rank_label(1, LAUNCH * launch_count)
        for launch_count in [1, 1, 3, 1, 1]
    )
    result = run_offlog("--step", "^Step", "--max", "launches/step=2", stdin=log, command="gate")
    assert result.returncode == 1
    assert b"3 in step 3 on rank 1" in result.stdout


def test_ranks_that_share_markers_do_not_each_scan_the_printing_rank():
    """Scanning 400,000 operations for each of 100,000 ranks would exceed the timeout."""
    step = MARKER + add_rank_label(0, LAUNCH) * 100_000
    other_ranks = "".join(add_rank_label(rank, LAUNCH) for rank in range(1, 100_000))
    log = step * 3 + other_ranks + step
    result = run_offlog("--step", "^Step", "--steps", "3:", stdin=log)
    assert result.returncode == 0
    assert b"299,999" in result.stdout


def test_unwritable_temporary_directory_is_an_error_for_steps(tmp_path):
    log_path = tmp_path / "run.log"
    log_path.write_text((MARKER + add_rank_label(0, LAUNCH) * 150_000) * 4)
    result = run_offlog(
        "--step", "^Step", "--steps", "2", log_path, env={"TMPDIR": str(tmp_path / "missing")}
    )
    assert_fails_with(result, "missing")
