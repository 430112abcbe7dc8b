"""Files, directories, pipes and compressed input, and the errors in reading them."""

import gzip
import os
import subprocess
import threading

import pytest
from helpers import assert_fails_with, run_offlog, run_summary_json, run_text
from log_lines import LAUNCH
from samples import HEAT_PATH, compute_heat_totals
from summaries import select_columns

HEAT_BYTES = HEAT_PATH.read_bytes()


def test_directory_files_become_ranks_in_natural_order(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "more" / "fifo")
    (tmp_path / "rank10.log").write_text(LAUNCH * 10)
    (tmp_path / "rank2.log.gz").write_bytes(gzip.compress(LAUNCH.encode() * 2))
    (tmp_path / "more" / "rank1.log").write_text(LAUNCH)
    (tmp_path / "job.sh").write_text("srun ./app\n")
    (tmp_path / ".rank2.log.swp").write_text(LAUNCH)
    report = run_summary_json(tmp_path)
    assert report["ranks"] == 3
    assert [rank["totals"]["launches"] for rank in report["per_rank"]] == [1, 2, 10]
    assert run_summary_json(tmp_path, "--rank", "2")["totals"]["launches"] == 2


def test_file_and_stdin_combine(tmp_path):
    (tmp_path / "a.log").write_text("from the file\n" + LAUNCH)
    result = run_offlog(tmp_path / "a.log", "-", stdin="from the job\n" + LAUNCH)
    assert b"2 ranks" in result.stdout
    assert result.stderr == b"from the job\n"


def test_named_pipe_is_read(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    threading.Thread(target=(tmp_path / "fifo").write_bytes, args=[HEAT_BYTES], daemon=True).start()
    assert run_summary_json(tmp_path / "fifo")["totals"] == compute_heat_totals(20)


def test_gzip_members_split_mid_line_and_padded_are_read():
    members = [gzip.compress(part) for part in (HEAT_BYTES[:1001], b"", HEAT_BYTES[1001:])]
    assert run_summary_json(stdin=b"".join(members) + bytes(700))["totals"] == compute_heat_totals(
        20
    )


@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: data[:-3], "truncated"),
        (lambda data: data[:-8] + bytes(4) + data[-4:], "corrupt"),
        (lambda data: data + b"plain text\n", "corrupt"),
    ],
)
def test_corrupt_gzip_gives_partial_summary_and_error(tmp_path, corrupt, cause):
    path = tmp_path / "run.log.gz"
    path.write_bytes(corrupt(gzip.compress(HEAT_BYTES * 20)))
    report = run_summary_json(path, status=2)
    assert report["complete"] is False
    assert 0 < sum(kernel["launches"] for kernel in report["kernels"]) <= 1200
    result = run_offlog(path)
    assert result.stderr.decode() == f"offlog: cannot read '{path}': the gzip data is {cause}\n"
    assert b"INCOMPLETE" in result.stdout


def compress_zstd(data, *options):
    return subprocess.run(["zstd", *options], input=data, stdout=subprocess.PIPE, check=True).stdout


def test_zstd_frames_split_mid_line_are_read(tmp_path):
    skippable = b"\x50\x2a\x4d\x18\x04\0\0\0size"
    (tmp_path / "log").write_bytes(
        skippable
        + compress_zstd(HEAT_BYTES[:1001])
        + compress_zstd(HEAT_BYTES[1001:] + HEAT_BYTES * 29)
    )
    assert run_summary_json(tmp_path / "log")["totals"] == compute_heat_totals(20, ranks=30)
    assert run_summary_json(stdin=compress_zstd(HEAT_BYTES))["totals"] == compute_heat_totals(20)


@pytest.mark.parametrize(
    ("make_input", "cause"),
    [
        (lambda: compress_zstd(HEAT_BYTES)[:-9], b"the zstd data is truncated"),
        (lambda: compress_zstd(HEAT_BYTES)[:-4] + bytes(4), b"the zstd data is corrupt"),
        (lambda: compress_zstd(HEAT_BYTES, "--long=30"), b"zstd -dc --long=31"),
    ],
)
def test_unreadable_zstd_is_reported(make_input, cause):
    result = run_offlog(stdin=make_input())
    assert_fails_with(result, cause)


def test_missing_file_does_not_stop_other_inputs(tmp_path):
    report = run_summary_json(tmp_path / "none.log", HEAT_PATH, status=2)
    assert (report["complete"], report["totals"]) == (False, compute_heat_totals(20))
    assert select_columns(report["inputs"], "problem") == [
        (f"cannot read '{tmp_path}/none.log': No such file or directory",),
        (None,),
    ]


def test_read_error_is_reported():
    result = run_offlog("/proc/self/mem")
    assert_fails_with(result, "cannot read '/proc/self/mem': Input/output error")


@pytest.mark.parametrize(
    ("magic_bytes", "advice"),
    [
        (b"\xfd7zXZ\0", b"xz -dc"),
        (b"BZh9", b"bzip2 -dc"),
        (b"PK\3\4", b"unzip -p"),
        (LAUNCH.encode("utf-16"), b"iconv -f UTF-16"),
    ],
)
def test_unsupported_format_error_gives_conversion_command(magic_bytes, advice):
    result = run_offlog(stdin=magic_bytes + bytes(100))
    assert_fails_with(result, advice)


def test_empty_log_is_accepted_and_empty_directory_is_rejected(tmp_path):
    assert run_text().startswith("stdin: no offload lines")
    result = run_offlog(tmp_path)
    assert_fails_with(result, "contains no files")


def test_control_codes_in_file_name_are_escaped(tmp_path):
    result = run_offlog(tmp_path / "a\033[2Jb")
    assert b"\033" not in result.stdout + result.stderr
    assert b"a\\x1b[2Jb" in result.stderr
