"""A job that writes into offlog never gets SIGPIPE and loses no output."""

import gzip
import json
import os
import resource
import signal

import pytest
from helpers import (
    TIMEOUT,
    make_limit_setter,
    read_until,
    run_offlog,
    run_summary_json,
    start_offlog,
)
from log_lines import LAUNCH
from samples import HEAT_PATH, RECORDED_DIR, generate_log

PIPE_OVERFLOW_LINES = 40000  # launch lines that exceed the capacity of a pipe


def finish_job(process):
    """Writes more than the pipe's capacity and closes it. Raises BrokenPipeError unless drained."""
    with open(process.stdin.fileno(), "wb", closefd=False) as pipe:
        pipe.write(LAUNCH.encode() * PIPE_OVERFLOW_LINES + b"job done\n")
    return process.communicate(timeout=TIMEOUT)


def test_echo_omits_only_debug_lines():
    echoed = "\033[1mstep 1\033[0m\r\n\n\nACC: Mystery\nlibgomp: out of memory\n"
    log = LAUNCH + echoed + "ACC: Get Device 0\nACC: \nworking..." + LAUNCH + "no newline"
    assert run_offlog(stdin=log).stderr.decode() == echoed + "working...\nno newline\n"
    assert run_offlog("--quiet", stdin=log).stderr == b""


@pytest.mark.parametrize("labels", ["", "--ranks 9 --labels srun"])
@pytest.mark.threads
def test_echo_keeps_order_with_any_thread_count(tmp_path, labels):
    log, _ = generate_log(tmp_path, f"--style llvm19 --level 57 --noise 3 --megabytes 20 {labels}")
    program_output = b"".join(
        line for line in log.read_bytes().splitlines(True) if b"residual" in line
    )
    compressed = gzip.compress(
        log.read_bytes(), 1
    )  # so that input arrives faster than it is parsed
    for threads in ("1", "4"):
        assert run_offlog("--threads", threads, stdin=compressed).stderr == program_output


@pytest.mark.threads
def test_prompt_is_echoed_after_worker_threads_start():
    with start_offlog("summarize", "--threads=4", bufsize=-1) as process:
        process.stdin.write(LAUNCH.encode() * 500_000 + b"done\ngo on? ")
        process.stdin.flush()
        assert read_until(process.stderr, b"go on? ") == b"done\ngo on? "
        assert b"500,000" in process.communicate(timeout=TIMEOUT)[0]


def test_file_input_is_not_echoed():
    assert run_offlog(HEAT_PATH).stderr == b""


def test_echo_is_immediate_while_job_blocks():
    process = start_offlog("summarize")
    process.stdin.write(b"hi\n")
    assert read_until(process.stderr, b"hi\n") == b"hi\n"
    process.stdin.write(LAUNCH.encode() + b"Continue? ")
    assert read_until(process.stderr, b"Continue? ") == b"Continue? "
    assert process.communicate(b"yes\n", timeout=TIMEOUT)[1] == b"yes\n"


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        ("summarise", b"unknown command"),
        ("summarize --frmat json", b"unknown option '--frmat'"),
        ("summarize -x", b"unknown option '-x'"),
        ("summarize --top", b"needs a value"),
        ("summarize --top 1 --top 2", b"given twice"),
        ("summarize --format yaml", b"expected text, json, markdown"),
        ("summarize --kernel (", b"invalid pattern"),
        ("summarize --rank 3-1", b"invalid value"),
        ("summarize --threads 0", b"invalid value"),
        ("summarize --recorded launches,waits", b"invalid value 'waits'"),
        ("summarize -o /no/such/directory/out", b"cannot write"),
        ("summarize --save /no/such/directory/log", b"cannot save"),
        ("summarize --save /dev/full", b"No space left on device"),
    ],
)
def test_usage_error_is_reported_immediately_and_pipe_is_drained(arguments, expected_error):
    process = start_offlog(*arguments.split())
    process.stdin.write(b"starting\n")
    read_until(process.stderr, expected_error)
    assert finish_job(process)[1].endswith(b"job done\n")
    assert process.returncode == 2


@pytest.mark.parametrize("start_of_stream", [b"BZh9", b"\x1f\x8b damaged"])
def test_unreadable_stream_is_drained(start_of_stream):
    process = start_offlog("summarize")
    process.stdin.write(start_of_stream)
    read_until(process.stderr, b"cannot read standard input")
    finish_job(process)
    assert process.returncode == 2


def test_stdin_is_not_drained_with_file_operand():
    process = start_offlog("summarize", "--bogus", HEAT_PATH)
    assert process.wait(TIMEOUT) == 2
    assert b"'--bogus'" in process.communicate()[1]


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_closed_output_pipe_is_not_error(stream):
    reader, writer = os.pipe()
    os.close(reader)
    process = start_offlog("summarize", **{stream: writer})
    os.close(writer)
    process.stdin.write(b"output\n")
    finish_job(process)
    assert process.returncode == 0


def test_closed_stdout_is_reported_and_saved_log_is_intact(tmp_path):
    process = start_offlog("summarize", "--save", tmp_path / "log", preexec_fn=lambda: os.close(1))
    read_until(process.stderr, b"cannot write to standard output")
    finish_job(process)
    assert process.returncode == 2
    assert (tmp_path / "log").read_text() == LAUNCH * PIPE_OVERFLOW_LINES + "job done\n"


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2"])
def test_first_signal_keeps_reading_until_eof(name):
    process = start_offlog("summarize", "--format", "json")
    process.stdin.write(b"ready\n")
    read_until(process.stderr, b"ready\n")
    process.send_signal(getattr(signal, name))
    report = json.loads(finish_job(process)[0])
    assert (process.returncode, report["totals"]["launches"]) == (0, PIPE_OVERFLOW_LINES)


def test_second_signal_prints_partial_report():
    process = start_offlog("summarize", "--format", "json")
    process.stdin.write(LAUNCH.encode() + b"ready\n")
    read_until(process.stderr, b"ready\n")
    process.send_signal(signal.SIGTERM)
    read_until(process.stderr, b"interrupt again")
    process.send_signal(signal.SIGTERM)
    assert process.wait(TIMEOUT) == 2
    report = json.loads(process.communicate()[0])
    assert (report["complete"], report["totals"]["launches"]) == (False, 1)


@pytest.mark.parametrize(("name", "decode"), [("run.log", bytes), ("run.log.gz", gzip.decompress)])
def test_save_keeps_every_byte(tmp_path, name, decode):
    log = (RECORDED_DIR / "llvm19-openmpi4.log").read_bytes() + b"\0\xff unfinished"
    piped = run_summary_json("--save", tmp_path / name, stdin=log)
    assert decode((tmp_path / name).read_bytes()) == log
    assert run_summary_json(tmp_path / name)["totals"] == piped["totals"]


def test_saved_log_survives_sigkill(tmp_path):
    process = start_offlog("summarize", "--save", tmp_path / "log")
    process.stdin.write(LAUNCH.encode() + b"ready\n")
    read_until(process.stderr, b"ready\n")
    process.kill()
    process.communicate()
    assert (tmp_path / "log").read_text() == LAUNCH + "ready\n"


def test_file_size_limit_sends_report_to_stdout(tmp_path):
    (tmp_path / "report").write_text("the old report")
    process = start_offlog(
        *("summarize", "--save", tmp_path / "log", "-o", tmp_path / "report"),
        preexec_fn=make_limit_setter(resource.RLIMIT_FSIZE, 100),
    )
    stdout, stderr = finish_job(process)
    assert (process.returncode, stderr.count(b"File too large")) == (2, 2)
    assert b"40,000" in stdout
    assert (tmp_path / "report").read_text() == "the old report"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log", "report"]
