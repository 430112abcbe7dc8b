"""Inputs that are repeated, compressed and invalid, or named as an output."""

import gzip
import json

import pytest
from helpers import TIMEOUT, assert_fails_with, run_offlog, start_offlog
from log_lines import LAUNCH


@pytest.mark.parametrize("second_path", ["-", "/dev/stdin"])
def test_repeated_stdin_is_read_and_saved_once(tmp_path, second_path):
    log_path, save_path = tmp_path / "app.log", tmp_path / "saved.log"
    log_path.write_text(LAUNCH * 5)
    for save_options in ([], ["--save", save_path]):
        with log_path.open() as log:
            process = start_offlog(
                "summarize", "--format=json", *save_options, "-", second_path, stdin=log
            )
            stdout, stderr = process.communicate(timeout=TIMEOUT)
        assert process.returncode == 0, stderr
        assert json.loads(stdout)["totals"]["launches"] == 5
    assert save_path.read_text() == LAUNCH * 5


@pytest.mark.parametrize("suffix", [".gz", ".zst"])
@pytest.mark.parametrize("export_format", ["csv", "chrome"])
def test_convert_rejects_compressed_summary(tmp_path, suffix, export_format):
    summary_path = tmp_path / f"summary.json{suffix}"
    assert run_offlog("--format=json", "-o", summary_path, stdin=LAUNCH).returncode == 0
    result = run_offlog("--to", export_format, summary_path, command="convert")
    assert_fails_with(result, "it is a summary")


def test_directory_with_only_a_compressed_binary_file_is_rejected(tmp_path):
    (tmp_path / "core.gz").write_bytes(gzip.compress(bytes(range(256))))
    assert_fails_with(run_offlog(tmp_path), "it is a binary file")


@pytest.mark.parametrize(("option", "contents"), [("--baseline", LAUNCH), ("--rules", "{}")])
def test_profile_does_not_overwrite_gate_input(tmp_path, option, contents):
    input_path = tmp_path / "input"
    input_path.write_text(contents)
    job = ["sh", "-c", 'echo overwritten > "$LIBOMPTARGET_PROFILE"']
    result = run_offlog(option, input_path, "--profile", input_path, "--", *job, command="gate")
    assert_fails_with(result, "--profile would overwrite")
    assert input_path.read_text() == contents
