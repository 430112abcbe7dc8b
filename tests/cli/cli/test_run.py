"""offlog run and offlog env: logging variables, streams, signals, saved logs and ranks."""

import gzip
import json
import os
import pty
import re
import signal
import subprocess
import time

import pytest
from helpers import OFFLOG, PIPES, TIMEOUT, assert_fails_with, run_offlog, run_summary_json
from log_lines import LAUNCH, format_upload
from samples import (
    COMPAT_DIR,
    HEAT_PATH,
    RECORDED_DIR,
    UNLABELED_SAMPLES,
    compute_heat_totals,
    read_log,
)
from summaries import get_operations, select_columns

PRINT_LAUNCH = f"printf '{LAUNCH}' >&2"


def run_script(script, *options, **process_options):
    return run_offlog(*options, "--", "sh", "-c", script, command="run", **process_options)


def start_script(script, *options, **process_options):
    return subprocess.Popen([OFFLOG, "run", *options, "--", "sh", "-c", script], **process_options)


def get_logging_variables(*options, env=None):
    """Returns the logging variables of the child process, except those that pytest inherited."""
    lines = run_script("env", *options, env=env).stdout.decode().splitlines()
    pairs = (
        line.split("=", 1)
        for line in lines
        if re.match("CRAY|NV|PGI|LIBOMP|GOMP|GCN|OMP_T|ACC_", line)
    )
    return {name: value for name, value in pairs if name not in os.environ}


def assert_gate_is_inconclusive(path):
    result = run_offlog(path, command="gate")
    assert result.returncode == 2, result.stderr
    assert result.stdout.startswith(b"UNSETTLED:")


DEFAULT_VARIABLES = {
    "CRAY_ACC_DEBUG": "2",
    "LIBOMPTARGET_INFO": "57",
    "GOMP_DEBUG": "1",
    "GCN_DEBUG": "1",
}
NOTIFY_VARIABLES = dict.fromkeys(["NVCOMPILER_ACC_NOTIFY", "NV_ACC_NOTIFY", "PGI_ACC_NOTIFY"], "19")


def test_run_sets_only_unset_logging_variables():
    assert get_logging_variables() == DEFAULT_VARIABLES | NOTIFY_VARIABLES
    user_variables = {"PGI_ACC_NOTIFY": "1", "CRAY_ACC_DEBUG": "3"}
    assert get_logging_variables(env=user_variables) == DEFAULT_VARIABLES | user_variables


@pytest.mark.parametrize(
    ("option", "settings"),
    [
        ("--detail=low", {"CRAY_ACC_DEBUG": "1"}),
        (
            "--detail=high",
            {"CRAY_ACC_PRESENT_DUMP_SAVE_NAMES": "1", "CRAY_ACC_FORCE_EARLY_INIT": "1"},
        ),
        ("--times", {"NVCOMPILER_ACC_TIME": "1"}),
        ("--profile=it's %r.json", {"LIBOMPTARGET_PROFILE": "it's 0.json"}),
        ("--offload=mandatory", {"OMP_TARGET_OFFLOAD": "mandatory"}),
        ("--offload=disabled", {"OMP_TARGET_OFFLOAD": "disabled", "ACC_DEVICE_TYPE": "host"}),
    ],
)
@pytest.mark.parametrize("evaluation", ['eval "$(CMD)"', "eval $(CMD)"])
def test_env_prints_variables_that_run_sets(option, settings, evaluation):
    variables = get_logging_variables(option)
    assert settings.items() <= variables.items()
    script = evaluation.replace("CMD", f'{OFFLOG} env "$0"') + "; env"
    lines = subprocess.check_output(["sh", "-c", script, option], text=True).splitlines()
    assert {f"{name}={value}" for name, value in variables.items()} <= set(lines)


@pytest.mark.parametrize(
    "assignment",
    [
        "LIBOMPTARGET_INFO=0x10",
        "LIBOMPTARGET_INFO=all",
        "LIBOMPTARGET_INFO=4294967295",
        "GOMP_DEBUG=0",
        "LIBOMPTARGET_DEBUG=1",
        "CRAY_ACC_DEBUG_FILE=process",
    ],
)
def test_invalid_logging_variable_gives_warning(assignment):
    env = dict([assignment.split("=")])
    for result in (run_script("true", env=env), run_offlog(command="env", env=env)):
        assert result.returncode == 0, result.stderr
        assert result.stderr.startswith(f"offlog: warning: {assignment} ".encode())
    assert run_offlog(command="env", env={"LIBOMPTARGET_INFO": "-1"}).stderr == b""


def test_run_preserves_streams_and_prints_summary_last():
    result = run_script(
        f"cat; echo '[1.5] mine' >&2; {PRINT_LAUNCH}; printf 'no end' >&2", stdin="input"
    )
    assert (result.returncode, result.stdout) == (0, b"input")
    assert result.stderr.startswith(b"[1.5] mine\nno end\nsh: NVIDIA HPC SDK, 1 rank")


@pytest.mark.parametrize("log", UNLABELED_SAMPLES[::3], ids=lambda path: path.name)
@pytest.mark.parametrize("env", [{}, {"PMI_RANK": "0", "PMI_SIZE": "1"}], ids=["alone", "rank"])
def test_run_timestamps_preserve_operations_and_echo(log, env, tmp_path):
    piped = run_offlog("--format=json", stdin=read_log(log))
    result = run_script("cat >&2", "--summary", tmp_path / "s.json", stdin=read_log(log), env=env)
    actual, expected = json.loads((tmp_path / "s.json").read_text()), json.loads(piped.stdout)
    for key in ("runtimes", "kernels", "transfers", "allocations", "unrecognized_lines"):
        assert actual[key] == expected[key]
    assert select_columns(actual["errors"], "kind", "message") == select_columns(
        expected["errors"], "kind", "message"
    )
    assert result.stderr.strip() == piped.stderr.strip()


@pytest.mark.parametrize(
    ("exit_command", "status", "errors"),
    [("exit 0", 0, []), ("exit 3", 3, ["exit-status"]), ("kill -KILL $$", 137, ["killed"])],
)
def test_run_returns_and_saves_program_exit_status(exit_command, status, errors, tmp_path):
    files = ["--summary", tmp_path / "s.json", "--save", tmp_path / "run.log.gz"]
    result = run_script(f"cat {HEAT_PATH} >&2; {exit_command}", *files)
    assert result.returncode == status, result.stderr
    assert b"Totals" not in result.stderr
    saved, direct = (
        run_summary_json(tmp_path / "run.log.gz"),
        json.loads((tmp_path / "s.json").read_text()),
    )
    assert (saved["totals"], [error["kind"] for error in saved["errors"]]) == (
        compute_heat_totals(20),
        errors,
    )
    assert get_operations(saved) == get_operations(direct)
    assert run_offlog(tmp_path / "run.log.gz", command="gate").returncode == bool(status)


@pytest.mark.parametrize(
    ("arguments", "status", "expected_error"),
    [
        (["--", "/absent"], 127, "'/absent': No such file"),
        (["--", "/"], 126, "'/': Permission denied"),
        (["true"], 2, "after --"),
        (["--detail=9", "--", "true"], 2, "'9' for --detail"),
    ],
)
def test_run_reports_program_that_cannot_start(arguments, status, expected_error):
    assert_fails_with(run_offlog(*arguments, command="run"), expected_error, status)


def test_header_lists_requested_and_inherited_settings(tmp_path):
    run_script(PRINT_LAUNCH, "--save", tmp_path / "log", env={"NVCOMPILER_ACC_NOTIFY": "1"})
    header = (tmp_path / "log").read_text().splitlines()[0]
    assert {"CRAY_ACC_DEBUG=2", "NVCOMPILER_ACC_NOTIFY=1"} <= set(header.split())


def test_run_timestamps_lines_on_arrival(tmp_path):
    start_time = time.time()
    run_script(
        f"{PRINT_LAUNCH}; echo go >&2; sleep 0.5; {PRINT_LAUNCH}", "--save", tmp_path / "log"
    )
    lines = run_offlog("--to=jsonl", tmp_path / "log", command="convert").stdout.splitlines()
    first, second = (json.loads(line)["time_ns"] / 1e9 for line in lines)
    assert start_time <= first <= second <= time.time()
    assert second >= start_time + 0.5
    trace = run_offlog("--to=chrome", tmp_path / "log", command="convert").stdout
    assert b"rank 0 (arrival times)" in trace


def test_run_echoes_prompt_before_input():
    with start_script("printf 'name? ' >&2; read -r name; echo $name >&2", **PIPES) as process:
        assert process.stderr.read(6) == b"name? "
        assert process.communicate(b"me\n", TIMEOUT)[1].startswith(b"me\nsh: ")


@pytest.mark.parametrize("name", ["INT", "TERM", "HUP", "QUIT", "USR1", "USR2"])
def test_run_forwards_signal_to_program(name):
    script = f'trap "{PRINT_LAUNCH}; exit 9" {name}; echo ready >&2; while :; do sleep 0.02; done'
    with start_script(script, "--format=json", **PIPES) as process:
        assert process.stderr.readline() == b"ready\n"
        process.send_signal(signal.Signals[f"SIG{name}"])
        report = json.loads(process.communicate(timeout=TIMEOUT)[1])
    assert (process.returncode, report["complete"], report["totals"]["launches"]) == (9, True, 1)


@pytest.mark.parametrize("name", ["run.log", "run.log.gz", "run.log.zst"])
def test_saved_log_of_killed_run_is_readable_and_incomplete(name, tmp_path):
    (tmp_path / "old.json").write_text("from an earlier run")
    files = ["--save", tmp_path / name, "--summary", tmp_path / "old.json"]
    with start_script(f"{PRINT_LAUNCH}; echo ready >&2; read -r x", *files, **PIPES) as process:
        assert process.stderr.readline() == b"ready\n"
        process.kill()
    report = run_summary_json(tmp_path / name, status=2)
    assert (report["complete"], report["totals"]["launches"]) == (False, 1)
    assert_gate_is_inconclusive(tmp_path / name)
    assert not (tmp_path / "old.json").exists()


@pytest.mark.parametrize("option", ["--save", "--summary"])
@pytest.mark.parametrize("path", ["/dev/full", "/dev/null/directory/file"])
def test_write_failure_preserves_program_exit_status(option, path):
    result = run_script(f"yes '{LAUNCH[:-1]}' | head -n 30000 >&2; exit 5", option, path)
    assert_fails_with(result, "offlog: cannot ", status=5)
    assert b"30,000" in result.stderr


def test_status_line_shows_totals_and_last_operation():
    controller, terminal = pty.openpty()
    script = f"{PRINT_LAUNCH}; printf '{format_upload(2048)}' >&2; read -r x"
    env = {**os.environ, "TERM": "xterm"}
    with start_script(script, stdin=subprocess.PIPE, stderr=terminal, env=env) as process:
        output = b""
        while b"a.c:3" not in output:
            output += os.read(controller, 4096)
        process.communicate(b"\n", TIMEOUT)
        while b"Totals" not in output:
            output += os.read(controller, 4096)
    assert b"1 launch, 2.0 KiB H2D, 0 B D2H; last: host-to-device transfer of u at a.c:3" in output
    assert output.rindex(b"\033[1;23r") < output.index(b"\033[r") < output.index(b"Totals")


# Jobs with several ranks

RANK_AND_SIZE_VARIABLES = [
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
    ("SLURM_PROCID", "SLURM_NTASKS"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("PALS_RANKID", "PMI_SIZE"),
    ("FLUX_TASK_RANK", "FLUX_JOB_SIZE"),
]


def run_job(directory, ranks, size, names=RANK_AND_SIZE_VARIABLES[0]):
    """Saves a summary for each of `ranks`. Rank N launches N kernels, so rank 0 logs nothing."""
    for rank in ranks:
        env = {"SLURM_PROCID": "0", names[0]: str(rank), names[1]: str(size)}
        script = "; ".join([PRINT_LAUNCH] * rank + ["true"])
        assert run_script(script, "--summary", directory / "%r.json", env=env).returncode == 0


@pytest.mark.parametrize("names", RANK_AND_SIZE_VARIABLES)
def test_rank_summaries_merge_for_each_launcher(names, tmp_path):
    run_job(tmp_path / "out", range(3), 3, names)
    report = run_summary_json(tmp_path / "out")
    assert (report["complete"], report["job_ranks"]) == (True, 3)
    assert [(rank["rank"], rank["totals"]["launches"]) for rank in report["per_rank"]] == [
        (0, 0),
        (1, 1),
        (2, 2),
    ]


@pytest.mark.parametrize("ranks", [[0, 1, 3], [3]])
def test_merge_with_missing_ranks_is_incomplete(ranks, tmp_path):
    run_job(tmp_path, ranks, 4)
    result = run_offlog("--format=json", tmp_path)
    assert (result.returncode, json.loads(result.stdout)["complete"]) == (2, False)
    assert f"lack {4 - len(ranks)} of the job's 4 ranks".encode() in result.stderr
    assert run_summary_json(tmp_path / "3.json")["complete"]
    assert run_summary_json("--rank=3", tmp_path)["complete"]
    assert_gate_is_inconclusive(tmp_path / "3.json")


def test_partial_merges_combine_into_complete_summary(tmp_path):
    for node, ranks in (("a", [0, 1]), ("b", [2, 3])):
        run_job(tmp_path / node, ranks, 4)
        run_offlog("--format=json", "-o", tmp_path / f"{node}.json", tmp_path / node)
    assert run_summary_json(tmp_path / "a.json", tmp_path / "b.json")["totals"]["launches"] == 6
    assert run_summary_json(tmp_path / "a.json", status=2)["complete"] is False


def test_merge_of_different_job_sizes_is_reported(tmp_path):
    run_job(tmp_path, range(3), 3)
    run_job(tmp_path, range(2), 2)
    assert_fails_with(run_offlog(tmp_path), "different sizes")


def test_save_path_shared_by_ranks_is_rejected(tmp_path):
    result = run_script("true", "--save", tmp_path / "log", env={"PMI_RANK": "1", "PMI_SIZE": "2"})
    assert_fails_with(result, "%r")


def test_batch_script_is_not_rank_0(tmp_path):
    env = {"SLURM_PROCID": "0", "SLURM_NTASKS": "64"}
    run_script(f"cat {RECORDED_DIR}/llvm19-hydra.log >&2", "--save", tmp_path / "log", env=env)
    assert get_operations(run_summary_json(tmp_path / "log")) == get_operations(
        run_summary_json(RECORDED_DIR / "llvm19-hydra.log")
    )


def test_run_log_format_1_opens_and_format_2_is_rejected():
    stored = COMPAT_DIR / "runs" / "format1.log.gz"
    report = run_summary_json(stored)
    assert (report["totals"], report["job_ranks"]) == (compute_heat_totals(3), 2)
    assert select_columns(report["per_rank"], "rank") == [(1,)]
    result = run_offlog(
        stdin=gzip.decompress(stored.read_bytes()).replace(b"format 1", b"format 2")
    )
    assert_fails_with(result, "newer")
