"""Runs the programs in the build directory that OFFLOG_BUILD names, and checks their results."""

import json
import os
import re
import resource
import select
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / os.environ.get("OFFLOG_BUILD", "build")
OFFLOG = BUILD / "offlog"
TIMEOUT = 60  # seconds; turns a hang into a failure, and measures nothing
PIPES = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
IS_FULL_RUN = bool(os.environ.get("OFFLOG_TEST_ALL"))  # set by `tools/test --all`


def is_instrumented_build():
    """True if OFFLOG has a sanitizer runtime, or is a script that starts an emulator."""
    if not OFFLOG.exists():
        return False
    program = OFFLOG.read_bytes()
    return program.startswith(b"#!") or bool(re.search(rb"__[amt]san_init", program))


IS_INSTRUMENTED = is_instrumented_build()

requires_external_tools = pytest.mark.skipif(
    not IS_FULL_RUN, reason="needs browsers, compilers or shells: tools/test --all"
)
requires_uninstrumented_build = pytest.mark.skipif(
    IS_INSTRUMENTED, reason="sanitizers and emulators reserve more memory than the limit allows"
)


def make_limit_setter(resource_id, limit):
    """Returns a `preexec_fn` that sets the soft and hard limits of `resource_id` to `limit`."""
    return lambda: resource.setrlimit(resource_id, (limit, limit))


def run_offlog(*arguments, stdin=b"", env=None, command="summarize", **options):
    """Runs `offlog COMMAND ARGUMENTS` with `stdin` (str or bytes) in a pipe.

    `env` is added to the environment. `options` are those of subprocess.run().
    """
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("stderr", subprocess.PIPE)
    return subprocess.run(
        [OFFLOG, command, *arguments],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        env={**os.environ, **env} if env else None,
        timeout=TIMEOUT,
        check=False,
        **options,
    )


def run_summary_json(*arguments, stdin=b"", status=0):
    """Returns the parsed JSON summary, after checking that the exit status is `status`."""
    result = run_offlog("--format", "json", *arguments, stdin=stdin)
    assert result.returncode == status, result.stderr
    return json.loads(result.stdout)


def summarize_stdin(log, *arguments):
    """Returns the parsed JSON summary of `log` (str or bytes), which offlog reads from a pipe."""
    return run_summary_json(*arguments, stdin=log)


def run_text(*arguments, stdin=b"", command="summarize"):
    """Returns the decoded stdout of `command`, after checking that it succeeded."""
    result = run_offlog(*arguments, stdin=stdin, command=command)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


def assert_fails_with(result, message, status=2):
    """Checks that `result` has exit status `status` and `message` (str or bytes) in its stderr."""
    stderr = os.fsdecode(result.stderr)
    assert result.returncode == status, stderr
    assert os.fsdecode(message) in stderr, stderr


def start_offlog(*arguments, **options):
    """Starts offlog with unbuffered pipes, except where subprocess.Popen's `options` differ."""
    return subprocess.Popen([OFFLOG, *arguments], **{"bufsize": 0, **PIPES, **options})


def read_until(stream, expected):
    """Reads the descriptor of `stream` until the bytes `expected` arrive; returns all it read."""
    received = b""
    while expected not in received:
        assert select.select([stream], [], [], TIMEOUT)[0], received
        chunk = os.read(stream.fileno(), 65536)
        assert chunk, received
        received += chunk
    return received


def wait_until(condition):
    """Polls `condition` for up to TIMEOUT seconds, and returns its first true result."""
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result
