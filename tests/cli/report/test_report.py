"""The text summary: layout, terminal output, output files and filters."""

import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
import unicodedata

import pytest
from helpers import (
    OFFLOG,
    assert_fails_with,
    run_offlog,
    run_summary_json,
    run_text,
    summarize_stdin,
)
from log_lines import LAUNCH, format_upload
from samples import HEAT_PATH, RECORDED_DIR, SYNTHETIC_DIR
from summaries import get_counts, select_columns


def run_on_terminal(*arguments, columns=80, **environment):
    controller, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    process = subprocess.Popen([OFFLOG, "summarize", *arguments], stdout=terminal, env=env)
    os.close(terminal)
    output = b""
    try:
        while chunk := os.read(controller, 4096):
            output += chunk
    except OSError:
        pass  # Linux returns EIO once the other end of a pseudo-terminal is closed
    os.close(controller)
    assert process.wait() == 0
    return output.decode()


def get_section_rows(report, heading):
    lines = next(part for part in report.split("\n\n") if part.startswith(heading)).splitlines()
    return [re.split("  +", line.strip()) for line in lines[1:]]


def test_unlogged_metric_shows_its_logging_variable():
    actual = get_section_rows(run_text(stdin=LAUNCH), "Totals")
    assert ["Host-to-device transfers", "not recorded"] in actual
    assert ["For transfers: set NVCOMPILER_ACC_NOTIFY=3."] in actual


def test_log_without_offload_lines_shows_logging_help():
    report = run_text(stdin="hello\n")
    assert report.startswith("stdin: no offload lines in 1 line\n")
    for setting in ("2>&1", "CRAY_ACC_DEBUG", "GOMP_DEBUG", "LIBOMPTARGET_INFO", "ACC_NOTIFY"):
        assert setting in report
    assert set(summarize_stdin("hello\n")["totals"].values()) == {None}


def test_failure_is_reported_first():
    assert (
        run_text(RECORDED_DIR / "llvm19-absent.log")
        .split("\n\n")[1]
        .startswith("FAILED: not-present")
    )


def test_zero_launches_are_reported():
    assert "no kernel launch" in run_text(stdin="ACC: Get Device 0\n")
    assert "no kernel launch" not in run_text(stdin=format_upload(8))


def test_internal_transfers_have_separate_section():
    report = run_text(SYNTHETIC_DIR / "nvhpc-notify31.log")
    assert "descriptor" not in str(get_section_rows(report, "Transfers"))
    internal_rows = get_section_rows(report, "Runtime-internal transfers")
    assert internal_rows[1][:4] == ["128 B", "1", "H2D", "descriptor"]


def test_top_and_sort_options_select_rows():
    log = format_upload(4096, "big") + format_upload(8, "often") * 3 + format_upload(64, "also")

    def get_names(heading, *options):
        return [row[3] for row in get_section_rows(run_text(*options, stdin=log), heading)[1:]]

    assert get_names("Transfers by bytes") == ["big", "also", "often"]
    assert get_names("Transfers by bytes (1 of 3)", "--top", "1") == ["big"]
    assert get_names("Transfers by count (1 of 3)", "--top", "1") == ["often"]
    assert get_names("Transfers by name", "--sort", "name") == ["also", "big", "often"]
    assert len(summarize_stdin(log, "--top", "1")["transfers"]) == 3


@pytest.mark.parametrize(
    ("size", "expected_text"),
    [(1023, "1023 B"), (1024, "1.0 KiB"), (2**20 - 1, "1.0 MiB"), (3 * 2**29, "1.5 GiB")],
)
def test_sizes_use_binary_units(size, expected_text):
    assert ["Host-to-device transfers", "1", expected_text] in get_section_rows(
        run_text(stdin=format_upload(size)), "Totals"
    )


def test_rank_section_and_outlier_finding_have_same_median():
    launch_counts = [10] * 9 + [16] * 8 + [100]  # the two middle values are 10 and 16
    log = "".join(f"{rank}: {LAUNCH}" * count for rank, count in enumerate(launch_counts))
    report = run_text(stdin=log)
    assert ["median", "16"] in get_section_rows(report, "Across 18 ranks")
    assert "against a median of 16" in report


def test_rank_section_lists_few_ranks_and_aggregates_many():
    def format_job(ranks):
        return "".join(f"{rank}: {LAUNCH}" * (rank + 1) for rank in range(ranks))

    assert get_section_rows(run_text(stdin=format_job(2)), "Ranks") == [
        ["Rank", "Launches"],
        ["0", "1"],
        ["1", "2"],
    ]
    rows = get_section_rows(run_text(stdin=format_job(21)), "Across 21 ranks")
    assert rows[1:] == [["min", "1"], ["median", "11"], ["max", "21"]]
    assert len(get_section_rows(run_text("--top", "all", stdin=format_job(21)), "Ranks")) == 22


@pytest.mark.parametrize("columns", [40, 60, 80])
def test_report_fits_terminal_width(tmp_path, columns):
    log = tmp_path / "wide.log"
    log.write_text(
        format_upload(8, "温度" * 60) + LAUNCH.replace("a.c", "long" * 40 + ".c") + "ACC: x"
    )
    lines = run_on_terminal(log, "--color", "never", columns=columns).splitlines()
    widths = [sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) for line in lines]
    assert columns - 2 <= max(widths) <= columns
    assert any(".c:3" in line and ".." in line for line in lines)


def test_color_defaults_to_terminal_only():
    assert "\033[" in run_on_terminal(HEAT_PATH)
    assert "\033" not in run_on_terminal(HEAT_PATH, NO_COLOR="1")
    assert "\033" not in run_on_terminal(HEAT_PATH, TERM="dumb")
    assert "\033" not in run_text(HEAT_PATH)
    assert "\033[" in run_text(HEAT_PATH, "--color", "always")


def test_control_bytes_in_name_are_escaped():
    log = format_upload(8, 'é"\\\a\x9b').encode().replace(b"\\", b"\\\xff\1")
    assert select_columns(summarize_stdin(log)["transfers"], "variable") == [
        ('é"\\\\xff\\x01\\x07\\xc2\\x9b',)
    ]
    assert run_text(stdin=log).replace("\n", "").isprintable()


def test_output_replaces_file_and_keeps_symlink_and_mode(tmp_path):
    (tmp_path / "report").touch(0o600)
    (tmp_path / "link").symlink_to("report")
    assert run_text(HEAT_PATH, "-o", tmp_path / "link") == ""
    assert (tmp_path / "report").read_text() == run_text(HEAT_PATH)
    assert (tmp_path / "report").stat().st_mode & 0o777 == 0o600


def test_output_never_overwrites_log(tmp_path):
    log = tmp_path / "run.log"
    log.write_text(LAUNCH)
    assert_fails_with(run_offlog(tmp_path, "-o", log), "run.log")
    assert log.read_text() == LAUNCH
    for log_path in (log, tmp_path / "new.log"):
        result = run_offlog("--save", log_path, "-o", f"{tmp_path}/./{log_path.name}", stdin=LAUNCH)
        assert_fails_with(result, log_path.name)
        assert log_path.read_text() == LAUNCH


def test_report_to_full_disk_fails():
    with open("/dev/full", "wb") as full:
        result = run_offlog(HEAT_PATH, stdout=full)
    assert_fails_with(result, "No space left on device")
    assert_fails_with(run_offlog(HEAT_PATH, "-o", "/dev/full"), "cannot write '/dev/full'")


def test_kernel_and_variable_filters_apply_to_own_kind():
    actual = run_summary_json(HEAT_PATH, "--kernel", "^(diffuse|advance)$", "--variable", "^sum$")
    assert get_counts(actual) == [40, 20, 160, 20, 160, 20, 160, 20]


def test_location_rank_and_device_filters_apply_to_all_kinds():
    other = LAUNCH.replace("a.c function=f", "b.c function=g").replace("device=0", "device=2")
    log = f"0: {LAUNCH}0: {format_upload(8)}1: {other}5: {other}"

    def summarize_filtered(*options):
        report = summarize_stdin(log, *options)
        return report["ranks"], report["totals"]["launches"], report["totals"]["h2d_bytes"]

    assert summarize_filtered("--file", r"b\.c") == (3, 2, 0)
    assert summarize_filtered("--function", "^f$") == (3, 1, 8)
    assert summarize_filtered("--device", "1-2") == (3, 2, 0)
    assert summarize_filtered("--rank", "0,4-7") == (2, 2, 8)


def test_filter_on_unlogged_field_gives_unknown_total():
    report = run_summary_json(SYNTHETIC_DIR / "cray-level1.log", "--variable", "u")
    assert (report["totals"]["launches"], report["totals"]["h2d_bytes"]) == (1, None)
    assert "filter" in report["not_recorded"]["h2d_bytes"]
