"""Peak and live device memory match the values derived from the programs' sources."""

import resource

import pytest
from helpers import (
    make_limit_setter,
    requires_uninstrumented_build,
    run_offlog,
    run_summary_json,
    run_text,
    summarize_stdin,
)
from log_lines import format_cray_block, format_cray_launch, format_llvm_entry
from samples import ANTIPATTERNS_DIR, GPU_DIR, HEAT_PATH, RECORDED_DIR, SYNTHETIC_DIR
from summaries import get_finding_ids, select_columns

CRAY_STARTUP = "ACC: Get Device 0\n"


def get_memory_totals(report):
    return report["totals"]["peak_bytes"], report["totals"]["live_bytes"]


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (HEAT_PATH, (16008, 0)),
        (RECORDED_DIR / "llvm14-all.log", (16008, 0)),
        (RECORDED_DIR / "llvm19-info8.log", (16008, 0)),
        (RECORDED_DIR / "llvm19-hydra.log", (16008, 0)),
        (GPU_DIR / "llvm19-steps.log", (16008, 0)),
        (GPU_DIR / "llvm16-fault.log", (16008, 8000)),
        (GPU_DIR / "llvm19-memory.log", (16008, 0)),
        (GPU_DIR / "llvm19-queues.log", (8000, 0)),
        (ANTIPATTERNS_DIR / "llvm19-memory-growth-faulty.log", (13 * 8000, 12 * 8000)),
        (ANTIPATTERNS_DIR / "llvm19-memory-growth-fixed.log", (4 * 8000, 3 * 8000)),
        (ANTIPATTERNS_DIR / "llvm19-hang-faulty.log", (8000, 4 * 8000)),
        (SYNTHETIC_DIR / "cray-level2.log", (8000, 0)),
        (SYNTHETIC_DIR / "cray-level3.log", (8000, 0)),
        (SYNTHETIC_DIR / "nvhpc-notify31.log", (8000, 0)),
        (SYNTHETIC_DIR / "llvm-amd-trace.log", (8000, 0)),
        (SYNTHETIC_DIR / "cray-level1.log", (None, None)),
        (SYNTHETIC_DIR / "gomp-gcn.log", (None, None)),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_peak_and_live_bytes_match_expected(log, expected):
    report = run_summary_json(log)
    assert get_memory_totals(report) == expected
    if expected[0] is None:
        assert {"peak_bytes", "live_bytes"} <= set(report["not_recorded"])
    else:
        peak = report["memory"]["peak"]
        assert sum(item["bytes"] for item in peak["holders"]) == max(peak["plot"]) == expected[0]
        assert sum(item["bytes"] for item in report["memory"]["still_mapped"]) == expected[1]


def test_peak_mappings_are_those_live_at_peak():
    log = format_cray_block(1, ("allocate", "a", 100), ("allocate", "b", 900))
    log += format_cray_block(2, ("free", "b", 900)) + format_cray_block(3, ("allocate", "c", 500))
    report = summarize_stdin(log)["memory"]
    assert select_columns(report["peak"]["holders"], "variable", "line", "log_line") == [
        ("b", 1, 3),
        ("a", 1, 2),
    ]
    assert select_columns(report["still_mapped"], "variable", "line") == [("c", 3), ("a", 1)]


def test_peak_is_per_rank_and_device_and_live_bytes_are_summed():
    log = "0: " + format_llvm_entry("Creating", "a", 0x1000, 300)
    log += "1: " + format_llvm_entry("Creating", "a", 0x1000, 400)
    log += "1: " + format_llvm_entry("Creating", "a", 0x1000, 500, device=1)
    report = summarize_stdin(log)
    assert get_memory_totals(report) == (500, 1200)
    assert select_columns([report["memory"]["peak"]], "rank", "device") == [(1, 1)]
    assert [get_memory_totals(rank) for rank in report["per_rank"]] == [(300, 300), (500, 900)]
    assert get_memory_totals(summarize_stdin(log, "--device", "0")) == (400, 700)
    assert get_memory_totals(summarize_stdin(log, "--rank", "0")) == (300, 300)


def test_filter_keeps_mappings_of_selected_allocations():
    assert get_memory_totals(run_summary_json("--variable", "^(u|sum)", HEAT_PATH)) == (8008, 0)


def test_unmatched_free_makes_memory_unknown():
    report = summarize_stdin(format_llvm_entry("Removing", "a", 0x1000, 8))
    assert get_memory_totals(report) == (None, None)
    assert "cannot be matched to an allocation" in report["not_recorded"]["peak_bytes"]


def test_address_mapped_twice_makes_peak_unknown():
    log = format_llvm_entry("Creating", "a", 0x1000, 8) * 2 + format_llvm_entry(
        "Removing", "a", 0x1000, 8
    )
    assert get_memory_totals(summarize_stdin(log)) == (None, 8)


@pytest.mark.parametrize("release", [("free", "dummy(:)", 800), ("free", "a", 0)])
def test_cray_free_matches_with_other_name_or_no_size(release):
    log = format_cray_block(
        1, ("allocate", "a(?:?)", 800), ("allocate", "b", 16)
    ) + format_cray_block(2, release)
    assert get_memory_totals(summarize_stdin(log)) == (816, 16)


def test_peak_excludes_mappings_of_previous_process():
    one_run = CRAY_STARTUP + format_cray_block(1, ("allocate", "a", 800)) + format_cray_launch(2)
    report = summarize_stdin(one_run * 5)
    assert get_memory_totals(report) == (800, 4000)
    assert (report["steps"], get_finding_ids(report, "warning")) == (None, [])


def test_nvhpc_allocation_takes_name_of_its_upload():
    report = run_summary_json(SYNTHETIC_DIR / "nvhpc-notify31.log")
    assert select_columns(report["memory"]["peak"]["holders"], "variable") == [("u(:)",), (None,)]


def test_memory_plot_shows_growth():
    report = run_text(ANTIPATTERNS_DIR / "llvm19-memory-growth-faulty.log").splitlines()
    top_index = next(i for i, line in enumerate(report) if "101.6 KiB |" in line)
    filled_counts = [line.count("█") for line in report[top_index : top_index + 4]]
    assert filled_counts == sorted(set(filled_counts))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("style", ["addresses", "one name", "other names"])
def test_many_live_mappings_all_match_their_frees(tmp_path, style, order):
    count = 3000 if style == "other names" else 200_000
    sizes = [8 + i % 1000 for i in range(count)]
    if style == "addresses":
        allocations = [
            format_llvm_entry("Creating", "a", 4096 * (i + 1), size) for i, size in enumerate(sizes)
        ]
        frees = [
            format_llvm_entry("Removing", "a", 4096 * (i + 1), size) for i, size in enumerate(sizes)
        ]
    else:
        allocations = [format_cray_block(1, ("allocate", "a", size)) for size in sizes]
        frees = [
            format_cray_block(2, ("free", "b" if count == 3000 else "a", size)) for size in sizes
        ]
    (tmp_path / "log").write_text("".join(allocations + frees[::order]))
    assert get_memory_totals(run_summary_json(tmp_path / "log")) == (sum(sizes), 0)


@requires_uninstrumented_build
def test_removed_mappings_are_evicted_within_memory_limit(tmp_path):
    with (tmp_path / "log").open("w") as log:
        for address in range(64, 64 * 400_000, 64):
            log.write(format_llvm_entry("Creating", "a", address, 8))
            log.write(format_llvm_entry("Removing", "a", address, 8))
    set_limit = make_limit_setter(resource.RLIMIT_DATA, 32 << 20)
    result = run_offlog("--threads", "1", tmp_path / "log", preexec_fn=set_limit)
    assert result.returncode == 0, result.stderr
    assert b"peak: 8 B" in result.stdout
