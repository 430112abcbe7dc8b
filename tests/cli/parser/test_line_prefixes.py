"""Rank labels, timestamps, CI prefixes and encodings do not change the operations of a log."""

import functools
import json
import re

import pytest
from helpers import assert_fails_with, run_offlog, run_summary_json, summarize_stdin
from log_lines import LAUNCH, format_upload
from samples import (
    RECORDED_DIR,
    UNLABELED_SAMPLES,
    compute_heat_totals,
    read_log_for_sweep,
)
from summaries import get_note_ids, get_operations, select_columns

COLOR_CODE = re.compile(rb"\033\[\d*m")
DATE = "Mon Jan  4 17:58:11 2027"
RANK_LABELS = [
    "3: ",
    "  3: ",
    "[3] ",
    "[1,3]<stderr>:",
    "[1,3]<stdout>: ",
    f"{DATE}[1,3]<stderr>:",
    f"[{DATE}][1,3]<stderr>: ",
    "[1,3][node01:26536]<stderr>: ",
    "[prterun-node01-26540@1,3]<stderr>: ",
    "[3]<stderr>: ",
    "x3005c0s31b1n0.hsn.example.org 3: ",
    "2027-01-04T17:58:17.3350410Z 3: ",
    "3: 1799085497.442075 ",
    "7: 3: ",
    "7: [1,3]<stderr>:",
    "> 3: ",
    "[2027-01-04T06:56:23.475Z] [gpu branch] [3] ",
]
OTHER_PREFIXES = [
    f"{DATE}<stderr>:",
    f"[{DATE}]<stderr>: ",
    "2591277.8371 ",
    "Jan 04 17:58:17 ",
    "00:00:07 ",
    "[2027-01-04T06:56:23.475Z] ",
    "2027-01-04T17:58:17.463962 ",
    "    ",
    "> ",
    "> > ",
    "06:56:23  ",
    "[gpu branch] ",
    "2027-01-04T17:58:17.3350410Z ##[group]",
    "build (ubuntu, 2)\tRun the tests\t2027-01-04T17:58:17.3350410Z ",
    "2027-01-04T17:58:17.000000Z 01E ",
]


def enclose_lines(log, before="", after=""):
    """Returns the bytes `log` with `before` and `after` around the text of each line."""
    return b"".join(before.encode() + line + after.encode() + b"\n" for line in log.splitlines())


@functools.cache
def load_sample(path):
    log = read_log_for_sweep(path)
    return log, get_operations(summarize_stdin(log))


@pytest.fixture(params=UNLABELED_SAMPLES, ids=lambda path: path.name)
def sample(request):
    """Returns each unlabeled sample log, and the operations in its summary."""
    return load_sample(request.param)


def test_rank_label_gives_rank_and_preserves_operations(sample):
    log, clean = sample
    for label in RANK_LABELS:
        report = summarize_stdin(enclose_lines(log, label))
        assert get_operations(report) == clean, label
        assert select_columns(report["per_rank"], "rank") == [(3,)], label


def test_timestamp_ci_and_quote_prefixes_preserve_operations(sample):
    log, clean = sample
    for prefix in OTHER_PREFIXES:
        report = summarize_stdin(enclose_lines(log, prefix))
        assert get_operations(report) == clean, prefix
        assert select_columns(report["per_rank"], "rank") == [(0,)], prefix


def test_record_after_partial_program_line_is_counted(sample):
    log, clean = sample
    if b"APEX" in log or b"PLUGIN_PROFILE" in log or b"Timing data" in log:
        log = (
            b"\n" + log.split(b"\n", 1)[1]
        )  # a table is one write: only its first line can follow output
        variants = [b"progress...." + log]
    else:
        variants = [enclose_lines(log, prefix) for prefix in ("step 12: ", "progress....")]
    for variant in variants:
        assert summarize_stdin(variant)["totals"] == clean["totals"]


@pytest.mark.parametrize(
    "leading_text",
    ["app-{} | ", "\033[36mapp-{} |\033[0m ", "{}: step 1: ", "[1,{}]<stderr>:working..."],
)
def test_cached_and_uncached_parsing_agree_after_leading_text(sample, leading_text):
    log = b"".join(enclose_lines(sample[0], leading_text.format(number)) for number in (1, 2, 1))
    cached = run_offlog("--format", "json", stdin=log)
    # Under --prefix, a line with a color code bypasses the cache.
    uncached = run_offlog("--format", "json", "--prefix", "^", stdin=enclose_lines(log, "\033[0m"))
    assert (cached.returncode, cached.stdout) == (uncached.returncode, uncached.stdout)
    assert COLOR_CODE.sub(b"", cached.stderr) == COLOR_CODE.sub(b"", uncached.stderr)


def test_unknown_prefix_is_echoed_and_records_are_counted():
    result = run_offlog(
        "--format", "json", stdin="".join(f"n{n} | {format_upload(n)}" for n in range(10, 50))
    )
    assert json.loads(result.stdout)["totals"]["h2d_bytes"] == sum(range(10, 50))
    assert result.stderr.decode() == "".join(f"n{n} | \n" for n in range(10, 50))


def test_open_mpi_xml_preserves_operations(sample):
    log, clean = sample
    escaped = log.replace(b"&", b"&amp;").replace(b"<", b"&lt;").replace(b">", b"&gt;")
    report = summarize_stdin(enclose_lines(escaped, '<stderr rank="3">', "&#010;\0</stderr>"))
    assert (get_operations(report), select_columns(report["per_rank"], "rank")) == (clean, [(3,)])


def test_gitlab_continuation_lines_are_joined(sample):
    log, clean = sample
    start, continuation = b"2027-01-04T17:58:17.000000Z 01E ", b"\n2027-01-04T17:58:18.000000Z 01E+"
    lines = (start + line[:-2] + continuation + line[-2:] + b"\n" for line in log.splitlines())
    assert get_operations(summarize_stdin(b"".join(lines))) == clean


@pytest.mark.parametrize("threads", ["1", "3"])
def test_gitlab_continuations_are_joined_across_blocks(tmp_path, threads):
    start, continuation = "2027-01-04T17:58:17.000000Z 01E ", "\n2027-01-04T17:58:18.000000Z 01E+"
    intact, continued = start + format_upload(123), start + format_upload(f"1{continuation}23")
    log = tmp_path / "job.log"
    log.write_text((intact * 2 + continued + start + "step\n" + continued) * 20000)
    report = run_summary_json("--threads", threads, log)
    assert select_columns(report["transfers"], "count", "bytes") == [(80000, 80000 * 123)]


def test_ctest_number_is_not_rank(sample):
    log, clean = sample
    report = summarize_stdin(
        b"    Start 7: heat\n\n7: Test command: ./heat\n" + enclose_lines(log, "7: ")
    )
    assert (get_operations(report), select_columns(report["per_rank"], "rank")) == (clean, [(0,)])


def test_custom_prefix_gives_rank_and_preserves_operations(sample):
    log, clean = sample
    pattern = r"<(?<time>[\d.]+)\|\w+#(?<rank>\d+)> "
    for color in ("", "\033[1m"):
        report = summarize_stdin(enclose_lines(log, color + "<12.5|n01#3> "), "--prefix", pattern)
        assert (get_operations(report), select_columns(report["per_rank"], "rank")) == (
            clean,
            [(3,)],
        )


def test_custom_prefix_gives_timestamp_and_is_optional():
    log = f"x\nt=12.5 r=3 libgomp: out of memory\n{LAUNCH}"
    options = ["--prefix", r"t=(?<time>\S+) r=(?<rank>\d+) "]
    report = summarize_stdin(log, *options)
    assert select_columns(report["errors"], "rank", "time_ns") == [(3, 12_500_000_000)]
    assert len(report["kernels"]) == 1
    assert run_offlog(*options, stdin=log).stderr.decode() == log.removesuffix(LAUNCH)
    assert_fails_with(run_offlog("--prefix", "(", stdin=log), "missing closing parenthesis")


def test_parallel_ctest_tests_keep_separate_state():
    start = "{0}: Test command: ./a\n{0}: ACC: Start transfer 1 items from t{0}.c:1\n"
    end = "{0}: ACC: copy to acc 'x' (8 bytes)\n{0}: ACC: End transfer (to acc 8 bytes, to host 0 bytes)\n"
    log = start.format(1) + start.format(2) + end.format(1) + end.format(2)
    report = summarize_stdin(log)
    assert (select_columns(report["transfers"], "file"), report["ranks"]) == (
        [("t1.c",), ("t2.c",)],
        1,
    )
    log += "1/2 Test #1: a ...   Passed    0.15 sec\n" + f"0: {LAUNCH}1: {LAUNCH}"
    assert summarize_stdin(log)["ranks"] == 2


def test_line_split_by_srun_at_1024_bytes_is_reassembled():
    name = "v" * (1024 - len(format_upload("", "")) - 1)
    line = format_upload(12345, name)
    log = f"x\n 0: {line[:1024]}\n11: {LAUNCH} 0: {line[1024:]}"
    assert line[1024:] == "345\n"
    assert select_columns(summarize_stdin(log)["transfers"], "variable", "bytes") == [(name, 12345)]


def test_line_endings_colors_and_bom_preserve_operations(sample):
    log, clean = sample
    variants = {
        "CRLF": enclose_lines(log, after="\r"),
        "color": enclose_lines(log, "\033[31;1m", "\033(B\033[0m"),
        "color around numbers": re.sub(rb"([1-9])", b"\033[01m\\1\033[m\033[K", log),
        "byte order mark": b"\xef\xbb\xbf" + log,
        "stripped": re.sub(rb" +\n", b"\n", log),
        "program output": log.replace(b"\n", b"\nresidual 1.5e-3 \xff\0\n"),
    }
    for name, variant in variants.items():
        assert get_operations(summarize_stdin(variant)) == clean, name


@pytest.mark.parametrize("launcher", ["hydra", "openmpi4", "openmpi4-xml"])
def test_recorded_mid_line_labels_give_exact_totals(launcher):
    path = RECORDED_DIR / f"llvm19-{launcher}.log"
    assert re.search(rb"info: (\[\d\] |\w{3} \w{3} |</stderr>)", path.read_bytes())
    report = run_summary_json(path)
    assert select_columns(report["per_rank"], "totals") == [(compute_heat_totals(3),)] * 3
    assert report["notes"] == []


@pytest.mark.parametrize("label", ["[{}] ", "[1,{}]<stderr>:", DATE + "[1,{}]<stderr>:"])
def test_line_split_at_any_byte_is_reassembled(label):
    line = format_upload(12345, "a[2] ")
    label_0, label_1 = label.format(0), label.format(1)
    log = label_0 + LAUNCH
    log += "".join(
        label_0 + line[:offset] + label_1 + LAUNCH + label_0 + line[offset:]
        for offset in range(1, len(line))
    )
    report = summarize_stdin(log)
    split_count = len(line) - 1
    assert select_columns(report["transfers"], "variable", "count", "bytes") == [
        ("a[2]", split_count, 12345 * split_count)
    ]
    assert [rank["totals"]["launches"] for rank in report["per_rank"]] == [1, split_count]


def test_open_mpi_streams_are_reassembled_separately():
    line = format_upload(12345)
    log = f"[1,0]<stderr>:{line[:-3]}[1,0]<stdout>:step 1\n[1,0]<stderr>:{line[-3:]}"
    assert summarize_stdin(log)["totals"]["h2d_bytes"] == 12345
    assert run_offlog(stdin=log).stderr == b"[1,0]<stdout>:step 1\n"


def test_open_mpi_5_label_space_is_removed_from_fragment():
    line = format_upload(12345)
    log = f"[1,0]<stderr>: {line[:-3]}[1,1]<stderr>: {LAUNCH}[1,0]<stderr>: {line[-3:]}"
    assert summarize_stdin(log)["totals"]["h2d_bytes"] == 12345


def test_unfinished_fragment_is_not_counted_with_wrong_size():
    report = summarize_stdin(f"[0] {format_upload(8)}[0] {format_upload(12345)[:-3]}[1] {LAUNCH}")
    assert (report["totals"]["h2d_count"], report["totals"]["h2d_bytes"]) == (None, None)
    assert (select_columns(report["transfers"], "bytes"), get_note_ids(report)) == (
        [(8,)],
        ["cut-line"],
    )


def test_bracketed_argument_index_is_not_label():
    log = (
        "[0] ACC: Get Device 0\n"
        "[0] ACC:   [1] 0x10 base 0x10 begin 0x10 : 8 bytes type=0x320 (LITERAL) name (a)\n"
        "[1] ACC: Execute kernel k from a.c:1\n"
    )
    report = summarize_stdin(log)
    assert (report["ranks"], report["totals"]["launches"], report["notes"]) == (2, 1, [])


def test_only_runtime_lines_create_ranks():
    assert summarize_stdin("[0] Host pointer\n7: hello\n" + LAUNCH)["ranks"] == 1
    assert summarize_stdin(f"0: {LAUNCH}1: ACC: Set Thread Context\n2: hello\n")["ranks"] == 2


def test_unlabeled_lines_among_labeled_lines_add_no_rank():
    report = summarize_stdin(f"0: {LAUNCH}1: {LAUNCH}{LAUNCH}")
    assert (report["ranks"], report["totals"]["launches"]) == (2, 3)
    assert select_columns(report["per_rank"], "rank") == [(0,), (1,), (None,)]


def test_interrupted_record_is_reported_with_unknown_size():
    report = summarize_stdin(format_upload(12345)[:-3] + format_upload(8) + "45\n")
    assert (report["totals"]["h2d_count"], report["totals"]["h2d_bytes"]) == (2, None)
    assert (report["unrecognized_lines"], get_note_ids(report)[0]) == (1, "split-line")


def test_carriage_return_line_endings_preserve_operations(sample):
    log, clean = sample
    assert get_operations(summarize_stdin(log.replace(b"\n", b"\r"))) == clean


def test_carriage_returns_split_log_above_line_limit():
    report = summarize_stdin(format_upload(8).replace("\n", "\r") * 40000)
    assert (report["totals"]["h2d_bytes"], get_note_ids(report)) == (320000, [])
    assert report["inputs"][0]["lines"] == 40000


def test_progress_bar_without_newline_is_echoed_unchanged():
    assert run_offlog(stdin="10%\r50%\r100%\r").stderr == b"10%\r50%\r100%\r"


def test_no_break_spaces_preserve_operations(sample):
    log, clean = sample
    assert (
        get_operations(summarize_stdin(log.replace(b" ", "\N{NO-BREAK SPACE}".encode()))) == clean
    )
