"""Detection of the time-step loop from the launches, and selection of steps with --steps."""

import random

import pytest
from helpers import (
    IS_FULL_RUN,
    assert_fails_with,
    run_offlog,
    run_summary_json,
    run_text,
    summarize_stdin,
)
from log_lines import LAUNCH, add_rank_label, format_cray_block, format_cray_launch
from samples import (
    ANTIPATTERNS_DIR,
    GPU_DIR,
    HEAT_PATH,
    RECORDED_DIR,
    SYNTHETIC_DIR,
    generate_log,
    read_log,
)
from summaries import METRICS, get_counts

pytestmark = pytest.mark.portable

HEAT_STEP_TOTALS = [3, 2, 24, 2, 24, 1, 8, 1]


def format_launches(sequence):
    """Returns a launch for each letter of `sequence`, at the source line ord(letter)."""
    return "".join(format_cray_launch(ord(letter)) for letter in sequence)


def get_phase_totals(report, name):
    return [report["time_loop"][name][metric] for metric in METRICS]


def scale_totals(count, totals):
    return [count * total for total in totals]


def make_solver_sequence(steps):
    """Returns steps with two stages, a variable-length inner loop, and output in even steps."""
    return "xyz" + "".join(
        "st" + "abcdddef" * 2 + "g" + "hi" * (1 + step % 3) + "jk" + "op" * (step % 2 == 0)
        for step in range(1, steps + 1)
    )


def make_varying_sequence(make_step, count=50):
    """Joins `count` results of `make_step`, whose argument returns a random repeat count."""
    lengths = random.Random(1)
    return "".join(make_step(lambda: lengths.randint(1, 9)) for _ in range(count))


@pytest.mark.parametrize(
    ("sequence", "steps", "marker"),
    [
        *((make_solver_sequence(steps), steps, "s") for steps in (2, 3, 4, 7, 50, 51)),
        ("a" * 30, 30, "a"),
        ("xy" + "abc" * 40 + "z", 40, "a"),
        ("b" + "abc" * 40 + "z", 40, "a"),
        ("abc" * 40 + "a", 40, "b"),
        ("n" + "abc" * 40 + "n", 40, "a"),
        ("xy" * 20 + "abc" * 100, 100, "a"),
        (("ab" * 10 + "o") * 5, 50, "a"),
        ("o" + ("abc" * 10 + "o") * 5, 50, "a"),
        ("abco" + ("abc" * 2 + "o") * 20, 41, "a"),
        (("abc" * 3 + "d") * 20, 20, "d"),
        (("s" + "ab" * 20 + "t") * 6, 6, "s"),
        (("s" + "ab" * 20) * 6, 6, "s"),
        ("abc" * 20 + "abcd" * 20, 40, "a"),
        (make_varying_sequence(lambda get_count: "abcd" * get_count() + "u"), 50, "u"),
        (make_varying_sequence(lambda get_count: "s" + "ab" * get_count()), 50, "s"),
        (make_varying_sequence(lambda get_count: "ab" * get_count() + "cd" * get_count()), 50, "c"),
        ("aabb" * 25, 25, "b"),
        ("abcdefgh", None, None),
        ("abcabc", None, None),
        ("".join(random.Random(2).choices("abcdefgh", k=500)), None, None),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else None,
)
def test_loop_detection_selects_outermost_cycle(sequence, steps, marker):
    report = summarize_stdin(format_launches(sequence))
    assert report["steps"] == steps
    if steps:
        assert report["time_loop"]["marker"]["line"] == ord(marker)
        assert sum(
            get_phase_totals(report, name)[0] for name in ("setup", "loop", "teardown")
        ) == len(sequence)
        step_launch_counts = [
            summarize_stdin(format_launches(sequence), "--steps", f"{step}")["totals"]["launches"]
            for step in range(1, steps + 1)
            if steps < 10
        ]
        assert steps >= 10 or sum(step_launch_counts) == get_phase_totals(report, "loop")[0]
    else:
        assert report["time_loop"] is None


@pytest.mark.parametrize(
    ("log", "steps"),
    [(HEAT_PATH, 20), (GPU_DIR / "llvm19-steps.log", 20), (RECORDED_DIR / "llvm14-all.log", 3)],
    ids=["host", "gpu", "headers only"],
)
def test_phase_totals_separate_setup_loop_and_teardown(log, steps):
    report = run_summary_json(log)
    assert report["steps"] == steps
    assert get_phase_totals(report, "setup") == [0, 1, 8000, 0, 0, 2, 16000, 0]
    assert get_phase_totals(report, "teardown") == [0, 0, 0, 1, 8000, 0, 0, 2]
    if log.parent != GPU_DIR:  # on a GPU, the runtime adds a transfer for each reduction
        assert get_phase_totals(report, "loop") == scale_totals(steps, HEAT_STEP_TOTALS)


def test_loop_detection_handles_inner_loops_and_periodic_output():
    log = read_log(RECORDED_DIR / "llvm19-solver.log.gz")
    report = summarize_stdin(log)
    assert (report["steps"], report["time_loop"]["marker"]["function"]) == (50, "save_state")
    assert get_phase_totals(report, "setup")[:2] == [3, 23]
    assert get_phase_totals(report, "teardown") == [0, 0, 0, 0, 0, 0, 0, 44]
    assert summarize_stdin(log, "--step", "Time step")["steps"] == 50


def test_text_report_gives_step_totals_and_marker():
    report = run_text(HEAT_PATH)
    assert (
        "20 steps, average per step: 3 launches, 2 host-to-device transfers (24 B), "
        "2 device-to-host transfers (24 B),"
    ) in report
    assert "Step boundary: diffuse at heat.c:13" in report


@pytest.mark.parametrize("log", ["llvm19", "llvm14"])
def test_transfers_before_first_kernel_belong_to_step(log):
    path = ANTIPATTERNS_DIR / f"{log}-repeated-transfer-faulty.log"
    step_totals = [1, 1, 8000, 1, 8000, 1, 8000, 1]
    assert get_phase_totals(run_summary_json(path), "loop") == scale_totals(12, step_totals)
    for steps, count in [("1", 1), ("12", 1), ("3:7", 5), ("1:", 12)]:
        assert get_counts(run_summary_json("--steps", steps, path)) == scale_totals(
            count, step_totals
        )


def test_step_with_trailing_upload_excludes_setup_upload():
    step = format_cray_launch(5) + format_cray_block(6, ("copy to acc", "halo", 16))
    log = format_cray_block(1, ("allocate, copy to acc", "u", 8000)) + step * 10
    assert get_phase_totals(summarize_stdin(log), "loop")[:3] == [10, 10, 160]
    assert get_counts(summarize_stdin(log, "--steps", "1:10"))[:3] == [10, 10, 160]


@pytest.mark.parametrize("style", ["cray", "nvhpc-acc", "llvm19", "llvm14 --level 47", "gomp-omp"])
@pytest.mark.parametrize("ranks", ["", f"--ranks {12 if IS_FULL_RUN else 3} --labels srun"])
def test_step_ranges_of_generated_log_sum_to_total(tmp_path, style, ranks):
    log, _ = generate_log(tmp_path, f"--style {style} --steps 30 --vary --seed 11 {ranks}")
    assert run_summary_json(log)["steps"] == 30
    range_totals = [
        get_counts(run_summary_json("--steps", steps, log))
        for steps in (":10", "11", "12:", "1:30")
    ]
    for *partial_totals, full_total in zip(*range_totals, strict=True):
        assert (
            partial_totals == [None] * 3
            if full_total is None
            else sum(partial_totals) == full_total
        )


@pytest.mark.parametrize(
    "marker", [None, "total_heat", "advance", "^step [0-9]+:", "heat [0-9.]+$"]
)
@pytest.mark.parametrize(("steps", "count"), [("1", 1), ("20", 1), ("2:6", 5), ("15:99", 6)])
def test_step_range_is_exact_with_any_marker(marker, steps, count):
    report = run_summary_json("--steps", steps, *(["--step", marker] if marker else []), HEAT_PATH)
    assert (report["steps"], get_counts(report)) == (count, scale_totals(count, HEAT_STEP_TOTALS))
    assert (report["totals"]["peak_bytes"], report["totals"]["live_bytes"]) == (16008, 16000)
    assert get_phase_totals(report, "loop") == get_counts(report)


def test_marker_line_of_one_rank_splits_all_ranks():
    log = add_rank_label(0, format_launches("x")) + add_rank_label(1, format_launches("x"))
    for step in range(1, 6):
        log += f"0: Step {step}\n" + "".join(
            add_rank_label(rank, format_launches("ab" * step)) for rank in (0, 1)
        )
    assert summarize_stdin(log, "--step", "^Step")["steps"] == 5
    for steps, count in [("1", 4), ("5", 20), ("2:3", 20)]:
        assert (
            summarize_stdin(log, "--step", "^Step", "--steps", steps)["totals"]["launches"] == count
        )


def test_buffered_marker_lines_give_step_count_but_no_totals():
    log = format_launches("ab" * 5) + "step\n" * 5
    report = summarize_stdin(log, "--step", "step")
    assert (report["steps"], get_phase_totals(report, "loop")) == (5, [None] * 8)
    assert_fails_with(run_offlog("--step", "step", "--steps", "2", stdin=log), "flush")


def test_steps_option_on_pipe_echoes_and_saves_once(tmp_path):
    result = run_offlog("--steps", "2:3", "--save", tmp_path / "log", stdin=HEAT_PATH.read_bytes())
    assert result.returncode == 0, result.stderr
    assert b"only --steps '2:3'" in result.stdout
    assert result.stderr.count(b"step 7:") == 1
    assert (tmp_path / "log").read_bytes() == HEAT_PATH.read_bytes()


def test_rank_without_marker_makes_step_totals_unknown(tmp_path):
    (tmp_path / "0.log").write_text(format_launches("ab" * 5))
    (tmp_path / "1.log").write_text(format_launches("c"))
    assert run_summary_json("--steps", "2", tmp_path)["totals"]["launches"] is None


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        (["--steps", "21", HEAT_PATH], "the run has only 20"),
        (["--steps", "2", "--step", "nothing", HEAT_PATH], "--step matches no kernel"),
        (["--steps", "2", RECORDED_DIR / "llvm19-threads.log"], "mixes threads"),
        (["--steps", "2", SYNTHETIC_DIR / "nvhpc-time.log"], "does not give the order"),
        *(
            (["--steps", value, HEAT_PATH], "invalid value")
            for value in ("0", "3:2", "x", "1:x", "1:2:3", "")
        ),
        (["--step", "(", HEAT_PATH], "invalid pattern"),
    ],
)
def test_unavailable_step_range_is_rejected(arguments, expected_error):
    result = run_offlog(*arguments)
    assert_fails_with(result, expected_error)
    assert result.stdout == b""


def test_steps_option_on_pipe_fails_without_temporary_directory(tmp_path):
    result = run_offlog(
        "--steps", "2", stdin=HEAT_PATH.read_bytes(), env={"TMPDIR": str(tmp_path / "no")}
    )
    assert_fails_with(result, "set TMPDIR")
    assert result.stdout == b""


@pytest.mark.parametrize("device", ["0", "1"])
def test_step_range_counts_steps_of_selected_device(device):
    log = (LAUNCH + LAUNCH.replace("device=0", "device=1")) * 10
    assert summarize_stdin(log, "--device", device, "--steps", "2:3")["totals"]["launches"] == 2
