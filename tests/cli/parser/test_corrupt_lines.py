"""Lines with unknown prefixes, and lines that a filter or a launcher has wrapped, split or merged."""

import json
import subprocess

import pytest
from helpers import run_offlog, run_text, summarize_stdin
from log_lines import LAUNCH, format_cray_block, format_cray_launch, format_upload
from samples import HEAT_PATH, SYNTHETIC_DIR, compute_heat_totals
from summaries import get_counts, get_note_ids, select_columns

HEAT_LOG = HEAT_PATH.read_text()
TIMING_TABLE = (SYNTHETIC_DIR / "nvhpc-time.log").read_text()


def add_prefix(log, prefix):
    lines = log.splitlines(keepends=True)
    return "".join(prefix.format(number) + line for number, line in enumerate(lines, 1))


@pytest.mark.parametrize("prefix", ["[default0]:", "[INFO]: mesh...", "[unclosed ", "[a] [b]: "])
def test_bracket_in_prefix_does_not_hide_record(prefix):
    assert summarize_stdin(add_prefix(HEAT_LOG, prefix))["totals"] == compute_heat_totals(20)


@pytest.mark.parametrize("name", ["nvhpc-time.log", "intel-profile.log", "apex-screen.log"])
@pytest.mark.parametrize(
    "prefix", ["app-1  | ", "Jan 10 08:22:01 n7 app[4{}]: ", "{}:", "{:6}\t", "job.out:{}:"]
)
def test_table_after_unknown_prefix_keeps_rows_and_names(name, prefix):
    log = (SYNTHETIC_DIR / name).read_text()
    clean, report = summarize_stdin(log), summarize_stdin(add_prefix(log, prefix))
    assert clean["totals"]["launches"] == 1
    for key in ("totals", "times", "kernels", "transfers", "ranks"):
        assert report[key] == clean[key], key


def test_failure_after_unknown_prefix_keeps_location():
    log = (
        "Failing in Thread:1\n"
        "Accelerator Fatal Error: call to cuStreamSynchronize returned error 700: Illegal address\n"
        " File: a.c\n Function: f:3\n Line: 9\n"
    )
    errors = summarize_stdin(add_prefix(log, "app-1  | "))["errors"]
    assert select_columns(errors, "kind", "file", "line") == [("device-fault", "a.c", 9)]


def test_prefixed_table_rows_without_title_give_lower_bounds():
    log = add_prefix(TIMING_TABLE[TIMING_TABLE.index("/home") :], "app-1  | ")
    report = summarize_stdin(log)
    assert (report["totals"]["h2d_count"], get_note_ids(report)[0]) == (None, "split-line")


@pytest.mark.parametrize("prefix", ["{}:", "{}: ", "{:4}: ", "7{:05}: "])
def test_increasing_line_numbers_are_not_ranks(prefix):
    report = summarize_stdin(add_prefix(HEAT_LOG, prefix))
    assert (report["ranks"], report["totals"]) == (1, compute_heat_totals(20))
    assert get_note_ids(report) == ["line-numbers"]


def test_rank_labels_after_line_numbers_are_kept():
    log = add_prefix((f"0: {LAUNCH}1: {LAUNCH}") * 5, "{}: ")
    assert select_columns(summarize_stdin(log)["per_rank"], "rank") == [(0,), (1,)]


@pytest.mark.parametrize("ranks", [range(16), [*range(1, 16), 1], range(1, 4)], ids=str)
def test_increasing_ranks_are_not_line_numbers(ranks):
    report = summarize_stdin("".join(f"{rank}: {LAUNCH}" for rank in ranks))
    assert (report["ranks"], get_note_ids(report)) == (len(set(ranks)), [])


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["P0 0: ", "P0  1: ", "P1 0: "], [0, 1, 1000000]),
        (["[rank0]: ", "[rank3]: "], [0, 3]),
    ],
)
def test_heterogeneous_job_and_torchrun_labels_give_ranks(labels, expected):
    report = summarize_stdin("".join(label + LAUNCH for label in labels) * 3)
    assert [rank["rank"] for rank in report["per_rank"]] == expected


def test_xml_rank_is_found_among_other_attributes():
    log = "".join(
        f'<stderr jobid="1" rank="{rank}" host="n1">{LAUNCH.rstrip()}&#010; </stderr>\n'
        for rank in (0, 5)
    )
    assert select_columns(summarize_stdin(log)["per_rank"], "rank") == [(0,), (5,)]


def test_nul_bytes_do_not_hide_following_label():
    log = add_prefix(HEAT_LOG, "3: ")
    middle = log.index("\n", len(log) // 2) + 1
    report = summarize_stdin(log[:middle] + "\0" * 5000 + log[middle:])
    assert select_columns(report["per_rank"], "rank", "totals") == [(3, compute_heat_totals(20))]


@pytest.mark.parametrize("first_byte", [0x50, 0x57, 0x5F])
def test_zstd_leading_skippable_frame_is_accepted(first_byte):
    data = subprocess.run(["zstd"], input=HEAT_LOG.encode(), capture_output=True, check=True).stdout
    frame = bytes([first_byte]) + b"\x2a\x4d\x18\2\0\0\0ab"
    assert summarize_stdin(frame + data)["totals"] == compute_heat_totals(20)


def test_wrapped_transfer_counts_toward_lower_bound():
    log = format_upload(8) + format_upload(4096).replace(" variable", "\n    variable")
    report = summarize_stdin(log)
    assert (get_counts(report), get_note_ids(report)[0]) == ([None] * 8, "wrapped-line")
    assert "at least 2" in run_text(stdin=log)


@pytest.mark.parametrize("padding", [0, 20000])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_line_wrapped_inside_size_is_detected(padding, line_end):
    log = (
        format_upload(8) * padding
        + format_upload(409600).replace("600\n", "\n600\n")
        + format_upload(8) * padding
    )
    report = summarize_stdin(log.replace("\n", line_end))
    assert (report["totals"]["h2d_bytes"], get_note_ids(report)) == (None, ["wrapped-line"])


def test_number_printed_after_transfer_is_not_wrapped_line():
    report = summarize_stdin(format_upload(409) + "600\n" + LAUNCH)
    assert (report["totals"]["h2d_bytes"], get_note_ids(report)) == (409, [])


def test_line_tail_without_marker_is_detected():
    report = summarize_stdin("upl" + format_upload(8) + format_upload(16)[3:])
    assert (report["totals"]["h2d_count"], get_note_ids(report)[0]) == (None, "split-line")


def test_interrupted_cray_line_is_not_prefix():
    log = (
        "ACC: Transfer 1 items (to acc 40"
        + format_cray_launch(3)
        + format_cray_block(5, ("copy to acc", "u", 8))
    )
    report = summarize_stdin(log)
    assert (report["totals"]["launches"], report["totals"]["h2d_bytes"]) == (1, None)


@pytest.mark.parametrize("line_count", [1, 3000])
def test_uniq_counted_lines_give_lower_bounds(line_count):
    report = summarize_stdin(
        f"    120 {format_upload(8)}" * line_count + "progress 1 " + format_upload(8)
    )
    assert (report["totals"]["h2d_count"], get_note_ids(report)) == (None, ["uniq-counts"])


@pytest.mark.parametrize(
    ("message", "launches", "h2d_count"),
    [
        ("A message of a later release", 1, 1),
        ("Replay kernel graph 7", None, 1),
        ("Stream 64 bytes to the device", 1, None),
    ],
)
@pytest.mark.parametrize("prefix", ["", "app-1  | "])
def test_unknown_message_makes_affected_metrics_lower_bounds(message, launches, h2d_count, prefix):
    log = (
        format_cray_block(5, ("copy to acc", "u", 8)) + format_cray_launch(3) + f"ACC: {message}\n"
    )
    report = summarize_stdin(add_prefix(log, prefix))
    assert report["unrecognized_lines"] == 1
    assert (report["totals"]["launches"], report["totals"]["h2d_count"]) == (launches, h2d_count)
    saved = run_offlog("--format", "json", stdin=log).stdout
    assert summarize_stdin(saved)["not_recorded"] == summarize_stdin(log)["not_recorded"]


def test_program_line_with_marker_is_echoed_whole():
    line = "epoch 3 ACC: high\n"
    assert run_offlog(stdin=line).stderr.decode() == line


def test_interleaved_tables_keep_counts_and_lose_times():
    log = "".join(line * 2 for line in TIMING_TABLE.splitlines(keepends=True))
    report = summarize_stdin(log)
    assert (report["totals"]["launches"], report["totals"]["d2h_count"]) == (2, 4)
    assert report["times"]["launch"] == {"device_time_ns": None, "host_time_ns": None}
    assert select_columns(report["kernels"], "line", "function", "device_time_ns") == [
        (31, None, None)
    ]
    assert ": NVIDIA HPC SDK, unlabeled ranks or threads," in run_text(stdin=log)


def test_consecutive_tables_keep_times():
    report = summarize_stdin(TIMING_TABLE * 2)
    assert (report["times"]["launch"]["device_time_ns"], get_note_ids(report)) == (2408000, [])


def test_pool_free_does_not_match_block_of_other_rank():
    fields = "devaddr=0x7f00 bytes=512 file=a.c function=f line=3 device=0 threadid=1\n"
    actions = ["alloc ", "delete", "alloc ", "free  ", "delete", "free  "]
    report = summarize_stdin("".join(f"{action} CUDA data  {fields}" for action in actions))
    assert (report["totals"]["alloc_count"], report["totals"]["free_count"]) == (2, 2)


def test_numbered_script_output_does_not_hide_later_ranks():
    report = summarize_stdin("3:nx=64\n9:ny=64\n" + f"0: {LAUNCH}1: {LAUNCH}")
    assert (report["ranks"], get_note_ids(report)) == (2, [])


def test_program_line_ending_like_table_row_is_echoed():
    output = "using grid: [4]  block: [128]\nworker Killed\n"
    result = run_offlog("--format", "json", stdin=LAUNCH + output)
    assert (result.stderr.decode(), json.loads(result.stdout)["errors"]) == (output, [])


INTEL_TABLE = (SYNTHETIC_DIR / "intel-profile.log").read_text()
APEX_TABLE = (SYNTHETIC_DIR / "apex-screen.log").read_text()


@pytest.mark.parametrize(
    ("log", "program_line", "tail"),
    [
        (TIMING_TABLE, "solver launched 5 times", "el launched 5 times"),
        (TIMING_TABLE, "time in transfers: 3", "pyin transfers: 3"),
        (TIMING_TABLE, "timed out transfers: 3", "out transfers: 3"),
        (INTEL_TABLE, "Time (host): 1.25", "to Host): 1.25 1.00"),
        (INTEL_TABLE, "Time (Device): 1.25", "vice): 1.25 1.00"),
        (INTEL_TABLE, "Mesh Alloc: 1.25", "taAlloc: 1.25 1.00"),
        (APEX_TABLE, "Loading Target Data", "MP Target Data Op : 1 2 3"),
        (HEAT_LOG, "Allocated device ptr", "deallocated device ptr"),
    ],
    ids=lambda value: value[:24],
)
def test_program_line_is_distinguished_from_runtime_line_tail(log, program_line, tail):
    expected_totals = summarize_stdin(log)["totals"]
    report = summarize_stdin(f"{program_line}\n{log}")
    assert (report["totals"], report["unrecognized_lines"]) == (expected_totals, 0)
    for prefix in ("", "app-1  | "):
        report = summarize_stdin(f"{prefix}{tail}\n{log}")
        assert report["unrecognized_lines"] == 1
        assert report["totals"] != expected_totals
