"""After seeded corruption of a sample log, each total is exact, or is null with a note."""

import os
import random
import textwrap

import pytest
from helpers import summarize_stdin
from log_lines import interleave_logs
from samples import UNLABELED_SAMPLES, read_log_for_sweep
from summaries import METRICS, get_note_ids

SEED_COUNT = int(os.environ.get("OFFLOG_DAMAGE_SEEDS", "4"))
CORRUPTION_NOTES = {
    "wrapped-line",
    "split-line",
    "uniq-counts",
    "unrecognized-lines",
    "cut-line",
    "interleaved",
}
PREFIXES = [
    "[default0]:",
    "[rank0]: ",
    "app-1  | ",
    "[INFO]: reading mesh...",
    "Jan 10 08:22:{second:02} node07 solver[{pid}]: ",
    "[pod/solver-{pid}/main] ",
    "{number}:",
    "{number:6}\t",
    "logs/job.out:{number}:",
    "(task pid={pid}) ",
]


def read_lines(path):
    return read_log_for_sweep(path).decode().splitlines(keepends=True)


def add_prefix(generator, lines):
    prefix = generator.choice(PREFIXES)
    pid = generator.randint(2, 99999)
    return [
        prefix.format(number=number, second=number // 7 % 60, pid=pid) + line
        for number, line in enumerate(lines, 1)
    ]


def wrap_at_column(generator, lines):
    width = generator.randint(60, 200)
    texts = [line.rstrip("\n") for line in lines]
    return [text[i : i + width] + "\n" for text in texts for i in range(0, len(text) or 1, width)]


def wrap_at_words(generator, lines):
    wrapper = textwrap.TextWrapper(
        generator.randint(60, 200),
        subsequent_indent=generator.choice(["", "    "]),
        break_on_hyphens=False,
    )
    return [wrapper.fill(line.rstrip("\n")) + "\n" for line in lines]


def truncate_lines(generator, lines):
    width = generator.randint(60, 200)
    return [line.rstrip("\n")[:width] + "\n" for line in lines]


def count_repeats(_generator, lines):
    """Counts equal lines as `sort | uniq -c` does, but keeps their order of first appearance."""
    counts = dict.fromkeys(lines, 0)
    for line in lines:
        counts[line] += 1
    return [f"{count:7} {line}" for line, count in counts.items()]


def split_one_line(generator, lines):
    """Returns `lines` from two ranks, with the second rank's last lines inside a line of the first."""
    index = generator.randrange(len(lines))
    column = generator.randrange(len(lines[index]))
    head, tail = lines[index][:column], lines[index][column:]
    offset = generator.randrange(len(lines))
    return [*lines[:offset], *lines[:index], head, *lines[offset:], tail, *lines[index + 1 :]]


def get_listed_totals(report):
    """Returns the sums over the site lists, which exist even for a null total. Frees have no list."""

    def sum_column(items, key):
        return sum(item[key] or 0 for item in items)

    totals = {"launches": sum_column(report["kernels"], "launches")}
    groups = {"alloc": report["allocations"]}
    for direction in ("h2d", "d2h"):
        groups[direction] = [item for item in report["transfers"] if item["direction"] == direction]
    for name, items in groups.items():
        totals |= {
            f"{name}_count": sum_column(items, "count"),
            f"{name}_bytes": sum_column(items, "bytes"),
        }
    return totals


def assert_exact_or_lower_bound(report, clean, factor, context):
    listed = get_listed_totals(report)
    for metric in METRICS:
        if clean["totals"][metric] is None:
            continue
        expected, actual = factor * clean["totals"][metric], report["totals"][metric]
        if actual is not None:
            assert actual == expected, (metric, context)
        elif report["runtimes"]:
            assert CORRUPTION_NOTES & set(get_note_ids(report)), (metric, context)
            is_unknown = any(
                metric in coverage["may_be_overcounted"] for coverage in report["coverage"].values()
            )
            assert is_unknown or listed.get(metric, 0) <= expected, (metric, context)


parametrize_over_samples = pytest.mark.parametrize(
    "path", UNLABELED_SAMPLES, ids=lambda path: path.name
)


def get_generators(path):
    return [(seed, random.Random(f"{path.name} {seed}")) for seed in range(SEED_COUNT)]


@parametrize_over_samples
def test_prefix_changes_no_total_time_or_failure(path):
    lines = read_lines(path)
    clean = summarize_stdin("".join(lines))
    for seed, generator in get_generators(path):
        corrupted = add_prefix(generator, lines)
        report = summarize_stdin("".join(corrupted))
        for key in ("totals", "times", "ranks", "unrecognized_lines"):
            assert report[key] == clean[key], (key, seed, corrupted[0])
        assert [error["kind"] for error in report["errors"]] == [
            error["kind"] for error in clean["errors"]
        ], seed


@parametrize_over_samples
def test_reformatted_lines_give_exact_totals_or_lower_bounds(path):
    lines = read_lines(path)
    clean = summarize_stdin("".join(lines))
    for seed, generator in get_generators(path):
        for corrupt in (wrap_at_column, wrap_at_words, truncate_lines, count_repeats):
            report = summarize_stdin("".join(corrupt(generator, lines)))
            assert_exact_or_lower_bound(report, clean, 1, (seed, corrupt.__name__))


@parametrize_over_samples
def test_unlabeled_ranks_give_exact_totals_or_lower_bounds(path):
    lines = read_lines(path)
    clean = summarize_stdin("".join(lines))
    for seed, generator in get_generators(path):
        report = summarize_stdin(interleave_logs(generator, ["".join(lines)] * 3))
        assert_exact_or_lower_bound(report, clean, 3, (seed, "interleave"))
        report = summarize_stdin("".join(split_one_line(generator, lines)))
        assert_exact_or_lower_bound(report, clean, 2, (seed, "split_one_line"))
