"""The files that offlog run and offlog gate execute, write, or must leave unchanged."""

import gzip
import json
import os
import subprocess

import pytest
from helpers import OFFLOG, TIMEOUT, assert_fails_with, run_offlog, run_summary_json
from log_lines import LAUNCH

SCRIPT = "#!/bin/sh\ntouch ran\n"
OUTPUT_OPTIONS = [
    ("run", "--save"),
    ("run", "--summary"),
    ("run", "--profile"),
    ("gate", "--save"),
    ("gate", "-o"),
    ("gate", "--profile"),
]


def write_executable(path, contents):
    path.parent.mkdir(exist_ok=True)
    path.write_text(contents)
    path.chmod(0o755)


@pytest.mark.parametrize(("command", "option"), OUTPUT_OPTIONS)
@pytest.mark.parametrize(
    "argv",
    [
        ["bin/app"],
        ["app"],
        ["./link"],
        ["env", "app"],
        ["sh", "./bin/../bin/app"],
        ["true", "--input=bin/app"],
        ["true", "-ibin/app"],
        ["sh", "-c", "true <bin/app; touch ran"],
    ],
    ids=" ".join,
)
def test_output_named_in_command_is_rejected(command, option, argv, tmp_path):
    write_executable(tmp_path / "bin/app", SCRIPT)
    (tmp_path / "link").symlink_to("bin/app")
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    result = run_offlog(option, "bin/app", "--", *argv, command=command, env=env, cwd=tmp_path)
    assert_fails_with(result, "which the command names")
    assert ((tmp_path / "bin/app").read_text(), (tmp_path / "ran").exists()) == (SCRIPT, False)


def test_output_created_by_command_is_rejected(tmp_path):
    result = run_offlog("--summary=out", "--", "touch", "./out", command="run", cwd=tmp_path)
    assert_fails_with(result, "which the command names")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("command", "inputs"), [("diff", ["-", "good.log"]), ("gate", ["--baseline", "good.log"])]
)
@pytest.mark.parametrize("invalid_options", [[], ["--top", "x"]], ids=["valid", "invalid"])
def test_save_never_overwrites_other_input(command, inputs, invalid_options, tmp_path):
    (tmp_path / "good.log").write_text(LAUNCH)
    arguments = [*inputs, "--save", "good.log", *invalid_options]
    result = run_offlog(*arguments, stdin=LAUNCH * 2, command=command, cwd=tmp_path)
    assert_fails_with(result, "'x' for --top" if invalid_options else "'good.log'")
    assert (tmp_path / "good.log").read_text() == LAUNCH


def test_output_equal_to_stdin_is_rejected(tmp_path):
    path = tmp_path / "input"
    path.write_text("data")
    with path.open() as stdin:
        arguments = [OFFLOG, "run", "--save", path, "--", "cat"]
        result = subprocess.run(arguments, stdin=stdin, capture_output=True, timeout=TIMEOUT)
    assert_fails_with(result, path.name)
    assert path.read_text() == "data"


@pytest.mark.parametrize("path", ["true", "other/input", "/dev/null"])
def test_output_with_similar_name_is_accepted(path, tmp_path):
    argv = ["true", "input", "/dev/null", "."]
    assert run_offlog("--save", path, "--", *argv, command="run", cwd=tmp_path).returncode == 0


def test_gate_output_dash_means_stdout():
    result = run_offlog("-o", "-", "--", "cat", "-", command="gate", stdin=LAUNCH)
    assert (result.returncode, result.stdout[:6]) == (0, b"PASSED")


def test_diff_rejects_save_over_other_input(tmp_path):
    (tmp_path / "good").write_text(LAUNCH)
    result = run_offlog("--save=good", "-", "good", command="diff", stdin="output\n", cwd=tmp_path)
    assert_fails_with(result, "'good'")
    assert result.stderr.endswith(b"output\n")
    assert (tmp_path / "good").read_text() == LAUNCH


@pytest.mark.parametrize(("command", "option"), OUTPUT_OPTIONS)
@pytest.mark.parametrize("name", ["output", "symlink"])
def test_output_preserves_other_hard_links(command, option, name, tmp_path):
    (tmp_path / "baseline").write_text("old")
    os.link(tmp_path / "baseline", tmp_path / "output")
    (tmp_path / "symlink").symlink_to("output")
    script = f"printf '{LAUNCH}' >&2; echo new >\"${{LIBOMPTARGET_PROFILE:-/dev/null}}\""
    result = run_offlog(option, name, "--", "sh", "-c", script, command=command, cwd=tmp_path)
    assert (result.returncode, (tmp_path / "baseline").read_text()) == (0, "old")
    assert (tmp_path / "output").read_text() not in ("", "old")
    assert (tmp_path / "symlink").is_symlink()


@pytest.mark.parametrize("command", ["run", "gate"])
def test_profile_is_per_rank_and_its_directory_is_created(command, tmp_path):
    env = {"PMI_RANK": "1", "PMI_SIZE": "2"}
    job = ["--", "sh", "-c", f"printf '{LAUNCH}' >&2; touch $LIBOMPTARGET_PROFILE"]
    result = run_offlog("--profile=p.json", *job, command=command, env=env, cwd=tmp_path)
    assert_fails_with(result, "%r")
    assert list(tmp_path.iterdir()) == []
    run_offlog("--profile=a/b/%r.json", *job, command=command, env=env, cwd=tmp_path)
    assert (tmp_path / "a/b/1.json").exists()


def test_profile_and_summary_in_one_file_are_rejected(tmp_path):
    result = run_offlog("--profile=p", "--summary=./p", "--", "true", command="run", cwd=tmp_path)
    assert_fails_with(result, "both name")


@pytest.mark.parametrize("command", ["run", "gate"])
@pytest.mark.parametrize("name", ["bin/job", "job"])
def test_script_without_shebang_runs(command, name, tmp_path):
    write_executable(tmp_path / "bin/job", f"printf '{LAUNCH}' >&2; echo \"$# $1\" >&2\n")
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    result = run_offlog("--", name, "a b", "c", command=command, env=env, cwd=tmp_path)
    assert (result.returncode, result.stderr.splitlines()[0]) == (0, b"2 a b")


def test_unknown_binary_is_not_run_as_script(tmp_path):
    write_executable(tmp_path / "job", "\x7fELF\0\0\ntouch ran\n")
    result = run_offlog("--", "./job", command="run", cwd=tmp_path)
    assert_fails_with(result, "Exec format error", status=126)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("suffix", ["gz", "zst"])
def test_output_suffix_selects_compression(suffix, tmp_path):
    def decompress(path):
        if suffix == "gz":
            return gzip.decompress(path.read_bytes())
        return subprocess.check_output(["zstd", "-dc", path])

    report, log = tmp_path / f"s.json.{suffix}", tmp_path / f"log.{suffix}"
    run_offlog("--summary", report, "--", "sh", "-c", "cat >&2", command="run", stdin=LAUNCH)
    assert json.loads(decompress(report))["totals"]["launches"] == 1
    run_offlog("--to=jsonl", "-o", report, "--save", log, command="convert", stdin=LAUNCH * 5000)
    assert (decompress(report).count(b"\n"), decompress(log).decode()) == (5000, LAUNCH * 5000)
    assert run_summary_json(log)["totals"]["launches"] == 5000
