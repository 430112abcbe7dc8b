"""A libgomp operation that other output splits gives exact totals, or null totals and a note."""

import pytest
from helpers import IS_FULL_RUN, summarize_stdin
from samples import SYNTHETIC_DIR, SYNTHETIC_TOTALS
from summaries import METRICS, get_note_ids

GCN_LOG = (SYNTHETIC_DIR / "gomp-gcn.log").read_text()
SPLIT_NOTES = {"split-line", "wrapped-line", "unrecognized-lines", "copy-without-direction"}
OPERATIONS = {
    "alloc": "GCN debug: Allocating 4000 bytes on device 1",
    "free": "GCN debug: Freeing memory on device 1",
    "h2d": "GCN debug: Copying 4000 bytes from host (0x61a000) to device 1 (0x14aa00200000)",
    "d2h": "GCN debug: Copying 4000 bytes from device 1 (0x14aa00200000) to host (0x61a000)",
    "async": "GCN debug: Async thread 1:1: Copying 4000 bytes from (0x61a000) to (0x14aa00200000)",
    "dispatch": "GCN debug: Going to dispatch kernel main._omp_fn.0 on device 1",
    "openacc": "  nvptx_exec: kernel main$_omp_fn$0: launch gangs=528, workers=1, vectors=32",
    "openmp": "  GOMP_OFFLOAD_run: kernel main$_omp_fn$0: launch"
    " [(teams: 1056), 1, 1] [(lanes: 32), (threads: 8), 1]",
}
INTERRUPTIONS = {
    "indented": "  group_segment_size: 0",
    "empty": "",
    "prefixed": "GCN debug: Released kernel dispatch: 0x61c000",
    "number": "12 steps done",
}


@pytest.mark.parametrize("interruption", INTERRUPTIONS.values(), ids=INTERRUPTIONS)
@pytest.mark.parametrize("line", OPERATIONS.values(), ids=OPERATIONS)
def test_operation_split_at_any_column_gives_exact_or_null_totals(line, interruption):
    preceding_log = GCN_LOG if line.startswith("GCN") else f"{line}\n"
    expected = summarize_stdin(f"{preceding_log}{line}\n")["totals"]
    incorrect_logs = []
    for column in range(1, len(line) + 1, 1 if IS_FULL_RUN else 4):
        split_line = f"{line[:column]}{interruption}\n{line[column:]}\n"
        report = summarize_stdin(preceding_log + split_line)
        allows_null = bool(SPLIT_NOTES & set(get_note_ids(report)))
        totals = [(report["totals"][metric], expected[metric]) for metric in METRICS]
        if not all(total == exact or (total is None and allows_null) for total, exact in totals):
            incorrect_logs.append(split_line)
    assert incorrect_logs == []


def test_interrupted_free_makes_only_allocation_totals_null():
    report = summarize_stdin(
        GCN_LOG + "GCN debug: Freeing mem  group_segment_size: 0\nory on device 1\n"
    )
    null_metrics = [metric for metric in METRICS if report["totals"][metric] is None]
    assert null_metrics == ["alloc_count", "alloc_bytes", "free_count"]
    assert "unrecognized-lines" in get_note_ids(report)


@pytest.mark.parametrize(
    "line",
    [
        "GCN debug: Copying 8 bytes from device 1 (0x14aa00200000) to device 1 (0x14aa00201000)",
        "GCN debug: Copying kernel runtime pointer to kernarg_address",
        "GCN debug: Got AQL index 1",
        "Allocating arrays",
        "Expecting 4000 bytes on device 1",
        "rank 0: 4000 bytes on device 1",
        "Running batch kernel smooth on device 1",
    ],
)
def test_line_that_resembles_an_operation_changes_no_total(line):
    report = summarize_stdin(f"{GCN_LOG}{line}\n")
    assert report["totals"] == SYNTHETIC_TOTALS
    assert not SPLIT_NOTES & set(get_note_ids(report))
