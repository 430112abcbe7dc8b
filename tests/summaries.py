"""Selects the parts of a JSON summary that tests compare, and builds their expected values."""

from unittest.mock import ANY

METRICS = [
    "launches",
    "h2d_count",
    "h2d_bytes",
    "d2h_count",
    "d2h_bytes",
    "alloc_count",
    "alloc_bytes",
    "free_count",
]


def make_totals(**known):
    """Returns expected totals in which each of METRICS that `known` omits is null.

    peak_bytes and live_bytes match any value unless they are given: test_memory.py covers them.
    """
    return {**dict.fromkeys(METRICS), "peak_bytes": ANY, "live_bytes": ANY, **known}


def get_counts(report):
    """Returns the totals of `report` in the order of METRICS."""
    return [report["totals"][metric] for metric in METRICS]


def select_columns(items, *keys):
    """Returns a tuple of the values of `keys` for each dictionary in `items`."""
    return [tuple(item[key] for key in keys) for item in items]


def get_note_ids(report):
    return [note["id"] for note in report["notes"]]


def get_finding_ids(report, severity=None):
    return [item["id"] for item in report["findings"] if severity in (None, item["severity"])]


def get_operations(report):
    """Returns the parts of `report` that line prefixes, encoding and compression must not change."""
    keys = ["runtimes", "totals", "kernels", "transfers", "allocations", "unrecognized_lines"]
    return {key: report[key] for key in keys}


def get_exclusions(diff_report):
    """Returns the names of what `offlog diff` did not compare."""
    return [exclusion["what"] for exclusion in diff_report["not_compared"]]
