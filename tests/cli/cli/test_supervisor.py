"""The job's output, saved log and exit status survive any failure of the analysis.

All logs here are synthetic.
"""

import functools
import gzip
import os
import pty
import re
import resource
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import (
    OFFLOG,
    PIPES,
    TIMEOUT,
    assert_fails_with,
    make_limit_setter,
    read_until,
    requires_uninstrumented_build,
    run_offlog,
    run_summary_json,
    start_offlog,
    wait_until,
)
from log_lines import LAUNCH, format_upload

COPY_TO_STDERR = ["--", "sh", "-c", "cat >&2; exit 7"]
# For each mode of reading a job's output: the command, the arguments after its options, and the
# exit status after a failure of the analysis.
MODES = {
    "pipe": ("summarize", [], 2),
    "gate": ("gate", COPY_TO_STDERR, 2),
    "run": ("run", COPY_TO_STDERR, 7),
}
BACKTRACKING_PATTERN = "^(a+)+$"
BACKTRACKING_LINE = "a" * 60 + "!\n"


def decompress_zstd(data):
    return subprocess.check_output(["zstd", "-dc"], input=data)


DECODERS = {"log": bytes, "log.gz": gzip.decompress, "log.zst": decompress_zstd}


def list_children(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def find_children_named(pid, name):
    return [
        child
        for child in list_children(pid)
        if Path(f"/proc/{child}/comm").read_text().strip() == name
    ]


def find_consumer(process):
    """Returns the PID of the analysis process or of the echo filter."""
    wait_until(lambda: find_children_named(process.pid, "sleep"))
    name = Path(f"/proc/{process.pid}/comm").read_text().strip()
    return wait_until(lambda: find_children_named(process.pid, name))[0]


def remove_diagnostics(stderr):
    return re.sub(r"offlog: .*\n", "", stderr.decode())


def assert_saved_log_equals(path, mode, expected):
    saved = DECODERS[path.name](path.read_bytes()).decode()
    if mode == "run":
        saved = re.sub(r"(?m)^\[[0-9.]+\] ", "", saved).split("\n", 1)[1]
        expected += "offlog run: ended with exit code 7\n"
    assert saved.splitlines() == expected.splitlines()


@pytest.mark.parametrize("log_name", DECODERS)
@pytest.mark.parametrize("mode", MODES)
def test_match_limit_failure_loses_no_output(mode, log_name, tmp_path):
    command, job, expected_status = MODES[mode]
    lines = [
        f"line {index}\n" for index in range(60_000)
    ]  # with the launches, larger than the ring buffer
    lines[20_000] = BACKTRACKING_LINE
    log = LAUNCH.join(lines)
    options = ["--step", BACKTRACKING_PATTERN, "--save", tmp_path / log_name]
    result = run_offlog(*options, *job, command=command, stdin=log)
    assert (result.returncode, result.stderr.count(b"cannot match pattern")) == (expected_status, 1)
    assert remove_diagnostics(result.stderr).splitlines(True) == lines
    assert_saved_log_equals(tmp_path / log_name, mode, log)


def test_match_limit_failure_in_prefix_loses_no_compressed_output():
    log = f"first\n{LAUNCH}{BACKTRACKING_LINE}{LAUNCH}last\n"
    result = run_offlog("--prefix", BACKTRACKING_PATTERN, stdin=gzip.compress(log.encode()))
    assert (result.returncode, remove_diagnostics(result.stderr)) == (2, log.replace(LAUNCH, ""))


@functools.cache
def make_log_with_many_sites():
    return "".join(f"{format_upload(8, f'v{index}')}line {index}\n" for index in range(150_000))


@requires_uninstrumented_build
@pytest.mark.parametrize("limit_mib", [12, 18, 40])
@pytest.mark.parametrize("mode", MODES)
def test_out_of_memory_loses_no_output(mode, limit_mib, tmp_path):
    """The lower limits leave no memory for an echo filter, so debug lines may pass through too."""
    command, job, expected_status = MODES[mode]
    log = make_log_with_many_sites()
    result = run_offlog(
        *("--save", tmp_path / "log", *job),
        command=command,
        stdin=log,
        preexec_fn=make_limit_setter(resource.RLIMIT_AS, limit_mib << 20),
    )
    assert_fails_with(result, "memory", expected_status)
    echoed = re.findall(r"(?m)^line (\d+)$", remove_diagnostics(result.stderr))
    assert echoed == [str(index) for index in range(150_000)]
    assert_saved_log_equals(tmp_path / "log", mode, log)


@pytest.mark.parametrize("mode", MODES)
def test_killed_analysis_loses_no_unparsed_output(mode, tmp_path):
    command, job, expected_status = MODES[mode]
    before, after = f"{LAUNCH}name? ", f"me\n{LAUNCH}last\n"
    with start_offlog(command, "--save", tmp_path / "log", *job) as process:
        process.stdin.write(before.encode())
        stderr = read_until(process.stderr, b"name? ")
        analysis_pid = find_consumer(process)
        wait_until(lambda: ") S " in Path(f"/proc/{analysis_pid}/stat").read_text())
        os.kill(analysis_pid, signal.SIGSTOP)
        process.stdin.write(after.encode())
        wait_until(lambda: b"last" in (tmp_path / "log").read_bytes())
        os.kill(analysis_pid, signal.SIGKILL)
        stderr += process.communicate(timeout=TIMEOUT)[1]
    assert process.returncode == expected_status, stderr
    assert b"terminated by signal 9" in stderr
    assert remove_diagnostics(stderr) == "name? me\nlast\n"
    assert_saved_log_equals(tmp_path / "log", mode, before + after)


def test_failure_loses_no_partial_line_of_a_rank():
    with start_offlog("summarize", "--step", BACKTRACKING_PATTERN) as process:
        process.stdin.write(b"[1,0]<stderr>:partial line[1,1]<stderr>:ready\n")
        assert b"partial" not in read_until(process.stderr, b"ready\n")
        stderr = process.communicate(BACKTRACKING_LINE.encode(), TIMEOUT)[1]
    assert remove_diagnostics(stderr) == "[1,0]<stderr>:partial line\n" + BACKTRACKING_LINE


def test_quiet_pipe_stays_quiet_after_failure():
    result = run_offlog(
        "-q", "--step", BACKTRACKING_PATTERN, stdin=BACKTRACKING_LINE + "output\n" * 1_000_000
    )
    assert (result.returncode, remove_diagnostics(result.stderr)) == (2, "")


def test_third_interrupt_kills_blocked_analysis():
    with start_offlog("summarize") as process:
        process.stdin.write(b"ready\n")
        read_until(process.stderr, b"ready\n")
        os.kill(find_consumer(process), signal.SIGSTOP)
        wait_until(lambda: process.terminate() or process.poll() is not None)
        stderr = process.stderr.read()
    assert process.returncode == 2, stderr
    assert b"terminated by signal" in stderr


# Background processes


@pytest.mark.parametrize("command", ["run", "gate"])
@pytest.mark.parametrize("activity", ["sleep 0.02", "echo tick >&2; sleep 0.02"])
def test_background_process_outlives_offlog_and_keeps_its_output(command, activity, tmp_path):
    background = f"until [ -e resume ]; do {activity}; done; echo late >&2"
    script = f"printf '{LAUNCH}' >&2; ({background}) >/dev/null &"
    with start_offlog(command, "--save=log", "--", "sh", "-c", script, cwd=tmp_path) as process:
        try:
            assert process.wait(TIMEOUT) == 0
        finally:
            (tmp_path / "resume").touch()
        assert process.communicate(timeout=TIMEOUT)[1].endswith(b"late\n")
    assert run_summary_json(tmp_path / "log")["totals"]["launches"] == 1


@pytest.mark.parametrize(("command", "expected_status"), [("run", 0), ("gate", 2)])
def test_background_process_that_logs_operations_makes_log_incomplete(
    command, expected_status, tmp_path
):
    script = f"(until [ -e resume ]; do printf '{LAUNCH}' >&2; sleep 0.02; done) &"
    with start_offlog(command, "--save=log", "--", "sh", "-c", script, cwd=tmp_path) as process:
        try:
            assert process.wait(TIMEOUT) == expected_status
        finally:
            (tmp_path / "resume").touch()
        assert b"still logging" in process.communicate(timeout=TIMEOUT)[1]
    if command == "run":
        assert run_summary_json(tmp_path / "log", status=2)["complete"] is False


def test_operations_through_background_filter_are_counted():
    script = f"printf '{LAUNCH}' | (sleep 0.1; cat) &"
    assert run_offlog("--min=launches=1", "--", "sh", "-c", script, command="gate").returncode == 0


# Signals

# Prints the name of each signal that it receives, and exits on SIGALRM.
SIGNAL_PRINTER = """
import os, signal, sys
if sys.argv[1] == "new-group":
    os.setpgid(0, 0)
numbers = {signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGALRM}
signal.pthread_sigmask(signal.SIG_BLOCK, numbers)
os.write(2, b"ready\\n")
while (number := signal.sigwait(numbers)) != signal.SIGALRM:
    os.write(2, f"{number.name}\\n".encode())
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
@pytest.mark.parametrize("target", ["every-process", "same-group", "new-group", "by-name"])
def test_signal_reaches_program_once(target, number):
    job = ["--", sys.executable, "-c", SIGNAL_PRINTER, target]
    with start_offlog("run", "--summary=/dev/null", *job, start_new_session=True) as process:
        read_until(process.stderr, b"ready\n")
        analysis_pid = find_consumer(process)
        if target == "every-process":
            for pid in [*list_children(process.pid), process.pid]:
                os.kill(pid, number)
        elif target == "by-name":
            os.kill(analysis_pid, number)
            process.send_signal(number)
        else:
            os.killpg(process.pid, number)
        stderr = read_until(process.stderr, b"\n")
        process.send_signal(signal.SIGALRM)
        stderr += process.communicate(timeout=TIMEOUT)[1]
    assert (process.returncode, stderr.decode()) == (0, f"{number.name}\n")


@pytest.mark.parametrize(
    ("command", "expected_text"),
    [
        ("offlog run -- JOB", b"no offload"),
        ("offlog gate -- JOB", b"interrupted"),
        ("JOB 2>&1 | offlog summarize", b"no offload"),
    ],
)
def test_ctrl_c_stops_shell_loop_after_report(command, expected_text):
    job = "sh -c 'echo ready >&2; exec sleep 60'"
    command = command.replace("offlog", str(OFFLOG)).replace("JOB", job)
    controller, terminal = pty.openpty()
    with (
        open(controller, "r+b", buffering=0) as console,
        subprocess.Popen(
            ["setsid", "--ctty", "bash", "-c", f"for i in 1 2; do {command}; done"],
            **dict.fromkeys(PIPES, terminal),
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as shell,
    ):
        read_until(console, b"ready")
        console.write(b"\x03")
        assert shell.wait(TIMEOUT) == -signal.SIGINT
        read_until(console, expected_text)
    os.close(terminal)


# Non-blocking streams


@pytest.mark.parametrize(
    ("arguments", "stream", "line"),
    [
        (["run", "--summary=/dev/null", "--", "sh", "-c", "cat >&2"], "stderr", "output\n"),
        (["gate", "--", "cat"], "stderr", "output\n"),
        (["convert", "--to=jsonl"], "stdout", LAUNCH),
    ],
    ids=["run", "gate", "convert"],
)
def test_nonblocking_stream_loses_no_output(arguments, stream, line, tmp_path):
    (tmp_path / "input").write_text(line * 50_000)
    read_end, write_end = os.pipe()
    os.set_blocking(write_end, False)
    with (
        (tmp_path / "input").open() as stdin,
        start_offlog(*arguments, stdin=stdin, **{stream: write_end}),
        open(read_end, "rb") as reader,
    ):
        wait_until(lambda: not select.select([], [write_end], [], 0)[1])
        os.close(write_end)
        assert reader.read().count(b"\n") == 50_000
