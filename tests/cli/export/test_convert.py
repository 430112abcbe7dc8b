"""offlog convert: JSON Lines, CSV and Chrome traces."""

import csv
import gzip
import io
import json
import os
import re
import signal
import subprocess
from collections import Counter, defaultdict

import pytest
from helpers import (
    IS_INSTRUMENTED,
    OFFLOG,
    ROOT,
    TIMEOUT,
    assert_fails_with,
    run_offlog,
    run_summary_json,
    wait_until,
)
from log_lines import (
    LAUNCH,
    OTHER_LAUNCH,
    format_cray_block,
    format_steps_marked_by_rank_0,
    format_upload,
)
from samples import HEAT_PATH, RECORDED_DIR, SYNTHETIC_DIR, UNLABELED_SAMPLES, generate_log
from summaries import METRICS, select_columns

CORPUS = sorted((ROOT.parent / "shared" / "corpus").glob("*/*.log*"))
SAMPLES = [*UNLABELED_SAMPLES, RECORDED_DIR / "llvm19-hydra.log"]


def run_convert(*arguments, stdin=b""):
    result = run_offlog("-q", *arguments, stdin=stdin, command="convert")
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


def convert_to_events(*arguments, stdin=b""):
    return [
        json.loads(line) for line in run_convert("--to=jsonl", *arguments, stdin=stdin).splitlines()
    ]


def sum_events(items):
    totals = Counter()
    for item in items:
        totals["launches" if item["kind"] == "launch" else f"{item['kind']}_count"] += (
            item["count"] or 0
        )
        totals[f"{item['kind']}_bytes"] += item["bytes"] or 0
    return totals


def get_known_totals(*arguments):
    totals = run_summary_json(*arguments)["totals"]
    return {metric: totals[metric] for metric in METRICS if totals[metric] is not None}


def convert_to_nanoseconds(microseconds):
    return round(microseconds * 1000)


class Trace:
    """The result of `convert --to=chrome`, checked for the ids and nesting that viewers require."""

    def __init__(self, *arguments, stdin=b""):
        self.text = run_convert("--to=chrome", *arguments, stdin=stdin)
        document = json.loads(self.text)
        self.events, self.metadata = document["traceEvents"], document["otherData"]
        self.slices = sorted(
            self.select_events("X"), key=lambda event: (event["pid"], event["ts"], -event["dur"])
        )
        ends = defaultdict(list)
        for item in self.slices:
            item.setdefault("args", {})
            assert min(item["pid"], item["tid"], convert_to_nanoseconds(item["dur"])) >= 1
            start, stack = convert_to_nanoseconds(item["ts"]), ends[item["pid"], item["tid"]]
            while stack and stack[-1] <= start:
                stack.pop()
            end = start + convert_to_nanoseconds(item["dur"])
            assert not stack or (end <= stack[-1] and item["cat"] in ("region", "fold")), item
            stack.append(end)

    def select_events(self, phase):
        return [event for event in self.events if event["ph"] == phase]

    def get_slice_names(self, *categories):
        return [item["name"] for item in self.slices if item["cat"] in categories]

    def get_titles(self, scope):
        return [
            event["args"]["name"]
            for event in self.select_events("M")
            if event["name"] == f"{scope}_name"
        ]

    def sum_totals(self):
        totals = sum_events(
            {
                "kind": event["cat"],
                "count": event["args"].get("count", 1),
                "bytes": event["args"].get("bytes"),
            }
            for event in self.slices
        )
        for item in self.slices:
            totals.update(item["args"] if item["cat"] == "fold" else {})
        return totals


def assert_totals_match_summary(*arguments):
    expected = get_known_totals(*arguments)
    for totals in (
        sum_events(convert_to_events(*arguments)),
        Trace(*arguments).sum_totals(),
        Trace("--all", *arguments).sum_totals(),
    ):
        assert {metric: totals[metric] for metric in expected} == expected


@pytest.mark.parametrize("log", SAMPLES, ids=lambda path: path.name)
def test_convert_sample_totals_match_summary(log):
    assert_totals_match_summary(log)


@pytest.mark.skipif(not CORPUS, reason="the corpus of public logs is not available")
def test_convert_corpus_totals_match_summary():
    for log in CORPUS:
        print(log)
        assert_totals_match_summary(log)


@pytest.mark.parametrize(
    "filter_option",
    ["--steps=3:15", "--kernel=diffuse", "--variable=sum", "--function=heat", "--rank=1"],
)
def test_convert_filtered_totals_match_summary(filter_option):
    assert_totals_match_summary(filter_option, HEAT_PATH, HEAT_PATH)


def test_event_has_every_field_of_its_line():
    (event,) = convert_to_events(stdin=f"2027-01-02T03:04:05.5Z 3: {LAUNCH}")
    assert {key: value for key, value in event.items() if value is not None} == {
        **{"kind": "launch", "runtime": "nvhpc", "function": "f", "file": "a.c", "line": 3},
        **{"input": "-", "log_line": 1, "rank": 3, "device": 0, "thread": 1, "count": 1},
        **{"grid": 8, "block": 32, "time_ns": 1798859045_500000000},
    }


@pytest.mark.parametrize(
    "log", [HEAT_PATH, RECORDED_DIR / "llvm19-absent.log", SYNTHETIC_DIR / "nvhpc-time.log"]
)
def test_csv_rows_equal_jsonl_events(log):
    table = list(csv.DictReader(io.StringIO(run_convert("--to=csv", log))))
    assert [list(row.items()) for row in table] == [
        [(key, "" if value is None else str(value)) for key, value in event.items()]
        for event in convert_to_events(log)
    ]


def test_numbers_of_every_length_are_exact():
    sizes = [n for power in range(19) for n in (10**power - 1, 10**power, 3 * 10**power + 7)]
    assert [convert_to_events(stdin=format_upload(size))[0]["bytes"] for size in sizes] == sizes
    first = next(event for event in convert_to_events(HEAT_PATH) if event["kind"] == "alloc")
    assert f"Begin=0x{int(first['host_address'], 16):016x}" in HEAT_PATH.read_text()


@pytest.mark.parametrize("name", ["=cmd|'x'!A1", "+1", "-1", "@SUM(1)", '=a","b'])
@pytest.mark.parametrize("arguments", [["convert", "--to=csv"], ["summarize", "--format=csv"]])
def test_csv_escapes_formula_in_name(name, arguments):
    text = run_offlog(
        arguments[1], command=arguments[0], stdin=format_upload(8, name)
    ).stdout.decode()
    assert [row["name"] for row in csv.DictReader(io.StringIO(text))] == ["'" + name]


def test_arbitrary_bytes_in_name_give_valid_json():
    log = LAUNCH.encode() + format_upload(8, "@@").encode().replace(
        b"@@", b'\xff"\\\x01\xc3\xa9' * 200
    )
    assert convert_to_events(stdin=log)[1]["name"] == '\\xff"\\\\x01é' * 200
    assert Trace(stdin=log).get_slice_names("h2d")[0].startswith('upload of \\xff"\\\\x01é')


@pytest.mark.skipif(IS_INSTRUMENTED, reason="120 MB of names are too slow with instrumentation")
def test_csv_of_many_long_names_stays_within_name_limit(tmp_path):
    """The names total 120 MB. Interning the text of each row too would exceed the 512 MiB limit."""
    name_count, stem = 40_000, "v" * 3000
    log_path, csv_path = tmp_path / "log", tmp_path / "events.csv"
    with log_path.open("w") as log:
        for index in range(name_count):
            log.write(format_cray_block(5, ("copy to acc", f"{stem}{index}", 8)))
    run_convert("--to=csv", "-o", csv_path, log_path)
    with csv_path.open() as table:
        next(table)  # the header
        has_name = [row.split(",")[4] == f'"{stem}{index}"' for index, row in enumerate(table)]
    assert (len(has_name), all(has_name)) == (name_count, True)


# Traces


def test_trace_has_track_per_operation_kind():
    trace = Trace(HEAT_PATH)
    assert trace.get_titles("process") == ["rank 0 (order of operations, not time)"]
    kinds = ["Allocations", "Downloads", "Kernels", "Uploads"]
    assert sorted(trace.get_titles("thread")) == sorted(
        [*(f"{kind}, device 0" for kind in kinds), "Data regions", "Time steps"]
    )
    assert trace.slices[2]["args"] == {"file": "heat.c", "line": 39, "bytes": 8000}
    memory = [event["args"]["bytes"] for event in trace.select_events("C")]
    assert (max(memory), memory[-1]) == (16008, 0)
    assert b"order of operations" in run_offlog("--to=chrome", HEAT_PATH, command="convert").stderr


def test_trace_regions_and_steps_enclose_operations():
    trace = Trace("--all", HEAT_PATH)

    def count_enclosed_slices(outer):
        end = outer["ts"] + outer["dur"] + 1e-6
        inner = [
            event
            for event in trace.slices
            if outer["ts"] <= event["ts"] and event["ts"] + event["dur"] <= end
        ]
        return Counter(event["cat"] for event in inner)

    steps = [count_enclosed_slices(item) for item in trace.slices if item["cat"] == "step"]
    assert steps == [{"step": 1, "launch": 3, "h2d": 2, "d2h": 2, "alloc": 1, "free": 1}] * 20
    (region,) = (count_enclosed_slices(item) for item in trace.slices if item["cat"] == "region")
    assert (region["launch"], region["d2h"], region["free"]) == (60, 41, 22)


def test_trace_has_track_per_queue():
    log = LAUNCH + LAUNCH.replace("grid", "queue=7 grid")
    assert Trace(stdin=log).get_titles("thread") == [
        "Kernels, device 0",
        "Kernels, device 0, queue 7",
    ]


def test_trace_collapses_repeated_steps_and_keeps_distinct_steps():
    log = "".join(
        LAUNCH + format_upload(16 if n in (40, 70) else 8) + OTHER_LAUNCH for n in range(1, 101)
    )
    trace = Trace(stdin=log)
    assert trace.get_slice_names("step", "fold") == [
        *("step 1", "step 2", "step 3", "36 steps folded (4-39)", "step 40"),
        *("29 steps folded (41-69)", "step 70", "27 steps folded (71-97)"),
        *("step 98", "step 99", "step 100"),
    ]
    assert "92 steps" in trace.metadata["remarks"][1]
    assert len(Trace("--all", stdin=log).get_slice_names("step")) == 100
    assert Trace("--steps=50:51", stdin=log).get_slice_names("step", "fold") == [
        "step 50",
        "step 51",
    ]


@pytest.mark.parametrize(
    "options",
    ["--style cray --vary --megabytes 40", "--style llvm19 --ranks 5 --labels srun --megabytes 40"],
)
@pytest.mark.threads
def test_trace_of_long_run_is_small_and_keeps_totals(options, tmp_path):
    log, expected = generate_log(tmp_path, options)
    trace = Trace(log)
    assert len(trace.slices) < 40_000
    totals = trace.sum_totals()
    assert {metric: totals[metric] for metric in METRICS} == {
        metric: expected["totals"][metric] for metric in METRICS
    }


def test_trace_of_long_run_without_steps_keeps_both_ends():
    log = (
        format_upload(1, "first")
        + format_upload(8) * 100_000
        + format_upload(2, "last")
        + "Segmentation fault\n"
    )
    trace = Trace(stdin=log)
    assert trace.get_slice_names("fold") == ["70,002 operations folded"]
    assert [item["name"] for item in (trace.slices[0], *trace.slices[-2:])] == [
        "upload of first at a.c:3",
        "upload of last at a.c:3",
        "FAILED: segmentation-fault",
    ]


def test_trace_size_stays_within_limit():
    long_line = format_upload(8, '"' * 400).replace("a.c", '"' * 400)
    trace = Trace(stdin="".join(f"{rank}: {long_line}" * 15_000 for rank in range(4)))
    assert 50 * 2**20 < len(trace.text) < 64 * 2**20
    assert trace.sum_totals()["h2d_count"] == 60_000


def test_marker_line_of_one_rank_gives_step_slices_on_every_rank():
    trace = Trace("--step=^Step", stdin=format_steps_marked_by_rank_0([1, 1, 3, 1, 1]))
    step_names_by_process = defaultdict(list)
    for item in trace.slices:
        if item["cat"] == "step":
            step_names_by_process[item["pid"]].append(item["name"])
    assert list(step_names_by_process.values()) == [[f"step {n}" for n in range(1, 6)]] * 2


def test_trace_of_many_ranks_keeps_first_and_failed_ranks():
    log = "".join(f"{rank}: {LAUNCH}" for rank in reversed(range(200)))
    trace = Trace(stdin=log + "150: Segmentation fault\n")
    assert sorted(int(title.split()[1]) for title in trace.get_titles("process")) == [
        *range(64),
        150,
    ]
    assert trace.metadata["remarks"][-1].startswith("135 ranks omitted")
    assert len(Trace("--all", stdin=log).get_titles("process")) == 200


def test_trace_axis_uses_timestamps():
    timestamps = ["05.000", "05.250", "05.250", "07.000"]
    trace = Trace(
        stdin="".join(
            f"2027-01-02T03:04:{timestamp}Z {format_upload(8)}" for timestamp in timestamps
        )
    )
    assert (trace.metadata["axis"], trace.metadata["remarks"]) == ("time", [])
    assert [item["ts"] for item in trace.slices] == [0, 250000, 250000.1, 2000000]


def test_trace_axis_uses_profile_times():
    log = RECORDED_DIR / "llvm19-profile.log"
    timed_launches = [
        event
        for event in convert_to_events(log)
        if event["kind"] == "launch" and event["time_ns"] is not None
    ]
    trace = Trace(log)
    launch_slices = [item for item in trace.slices if item["cat"] == "launch"][
        : len(timed_launches)
    ]
    assert trace.metadata["axis"] == "time"
    assert len(timed_launches) > 1
    assert (
        convert_to_nanoseconds(launch_slices[1]["ts"] - launch_slices[0]["ts"])
        == timed_launches[1]["time_ns"] - timed_launches[0]["time_ns"]
    )
    assert convert_to_nanoseconds(launch_slices[0]["dur"]) == timed_launches[0]["host_time_ns"]


def test_trace_axis_uses_durations_without_timestamps():
    log = SYNTHETIC_DIR / "llvm-amd-trace.log"
    trace = Trace(log)
    assert trace.metadata["axis"] == "durations"
    durations = {event["host_time_ns"] for event in convert_to_events(log)} - {None, 0}
    assert set() < durations <= {convert_to_nanoseconds(item["dur"]) for item in trace.slices}


def test_trace_of_empty_log_has_one_slice():
    assert select_columns(Trace(stdin="hello\n").slices, "name") == [("no operations",)]


# Output


@pytest.mark.parametrize("output_format", ["chrome", "jsonl", "csv"])
def test_convert_output_with_gz_suffix_is_compressed(output_format, tmp_path):
    run_convert("--to", output_format, "-o", tmp_path / "out.gz", HEAT_PATH)
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()).decode() == run_convert(
        "--to", output_format, HEAT_PATH
    )


@pytest.mark.parametrize("output_format", ["chrome", "jsonl"])
@pytest.mark.parametrize("input_name", ["absent", "cut.gz", "saved.json", "old"])
def test_failed_convert_preserves_existing_output(output_format, input_name, tmp_path):
    (tmp_path / "old").write_text(LAUNCH)
    (tmp_path / "cut.gz").write_bytes(gzip.compress(HEAT_PATH.read_bytes())[:-20])
    (tmp_path / "saved.json").write_text(json.dumps(run_summary_json(HEAT_PATH)))
    arguments = ["--to", output_format, "-o", tmp_path / "old", tmp_path / input_name]
    assert_fails_with(run_offlog(*arguments, command="convert"), f"/{input_name}'")
    assert ((tmp_path / "old").read_text(), len(list(tmp_path.iterdir()))) == (LAUNCH, 3)


def test_interrupted_convert_removes_temporary_file(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    command = [OFFLOG, "convert", "--to=jsonl", "-o", tmp_path / "out", tmp_path / "fifo"]
    with (
        subprocess.Popen(command, stdin=subprocess.DEVNULL) as process,
        (tmp_path / "fifo").open("w"),
    ):
        wait_until(lambda: len(list(tmp_path.iterdir())) == 2)  # the temporary file exists
        process.terminate()
        assert process.wait(TIMEOUT) == -signal.SIGTERM
    assert [path.name for path in tmp_path.iterdir()] == ["fifo"]


@pytest.mark.parametrize("source", ["{offlog} {log}", "cat {log} | {offlog}"])
@pytest.mark.parametrize("output_format", ["chrome --all", "jsonl"])
def test_convert_to_closed_pipe_exits_quietly(source, output_format, tmp_path):
    (tmp_path / "log").write_text(f"2027-01-02T03:04:05Z {LAUNCH}" * 50_000)
    script = source.format(offlog=f"{OFFLOG} convert --to {output_format}", log=tmp_path / "log")
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", f"{script} | head -n 1"], capture_output=True, check=False
    )
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize("lines", [1, 5000])
def test_convert_to_full_disk_fails(lines):
    result = run_offlog("--to=jsonl", "-o", "/dev/full", command="convert", stdin=LAUNCH * lines)
    assert (result.returncode, re.findall(b"No space", result.stderr)) == (2, [b"No space"])


@pytest.mark.parametrize("options", [[], ["--to=perfetto"]])
def test_convert_requires_valid_format(options):
    result = run_offlog(*options, HEAT_PATH, command="convert")
    assert_fails_with(result, "--to")
    assert result.stdout == b""
