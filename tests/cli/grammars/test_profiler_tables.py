"""The tables that NVHPC, Intel and APEX print at exit."""

import pytest
from helpers import run_offlog, run_text, summarize_stdin
from samples import RECORDED_DIR, SYNTHETIC_DIR, compute_heat_totals
from summaries import get_note_ids, make_totals, select_columns

TIMING_TABLE = (SYNTHETIC_DIR / "nvhpc-time.log").read_text()
NOTIFY_LOG = (SYNTHETIC_DIR / "nvhpc-notify31.log").read_text()
INTEL_TABLE = (SYNTHETIC_DIR / "intel-profile.log").read_text()
APEX_TABLE = (SYNTHETIC_DIR / "apex-screen.log").read_text()
TIME_KEYS = ("device_time_ns", "host_time_ns")


def test_timing_table_has_counts_and_times_but_no_bytes():
    report = summarize_stdin(TIMING_TABLE)
    assert report["totals"] == make_totals(launches=1, h2d_count=2, d2h_count=2)
    assert select_columns(report["kernels"], "function", "file", "line", *TIME_KEYS) == [
        ("diffuse", "/home/user/my rod/rod.f90", 31, 1204000, 1260000)
    ]
    assert report["times"]["d2h"] == {"device_time_ns": 22000, "host_time_ns": None}
    assert (report["ranks"], report["notes"]) == (1, [])
    assert "1.2 ms on the device" in run_text(stdin=TIMING_TABLE)


@pytest.mark.parametrize("arrange", [lambda a, b: (a + b) * 2, lambda a, b: a * 2 + b * 2])
def test_timing_table_after_notify_lines_adds_only_times(arrange):
    report = summarize_stdin(
        arrange(NOTIFY_LOG, TIMING_TABLE.replace("transfers: 2", "transfers: 1"))
    )
    assert report["totals"] == summarize_stdin(NOTIFY_LOG * 2)["totals"]
    assert select_columns(report["kernels"], "launches", "device_time_ns") == [(2, 2408000)]


def test_timing_table_adds_launches_missing_from_notify_lines():
    assert (
        summarize_stdin(NOTIFY_LOG + TIMING_TABLE.replace("launched 1 time", "launched 5 times"))[
            "totals"
        ]["launches"]
        == 5
    )
    totals = summarize_stdin(NOTIFY_LOG + TIMING_TABLE.replace("rod.f90", "bar.f90"))["totals"]
    assert (totals["launches"], totals["h2d_count"], totals["h2d_bytes"]) == (2, 4, None)


def test_timing_table_parses_ranges_reductions_and_empty_values():
    report = summarize_stdin(
        "Accelerator Kernel Timing data\na.c\n  f  NVIDIA  devicenum=0\n"
        "        9: reduction kernel launched 7 times\n"
        "            grid: [80-1024]  block: [32x4]\n"
        "             device time(us): total=27,086,771 max=63 min= avg=\n"
    )
    assert select_columns(report["kernels"], "launches", "grid", "block", "device_time_ns") == [
        (7, {"min": 80, "max": 1024}, {"min": 128, "max": 128}, 27086771000)
    ]


def test_older_timing_table_layouts_are_parsed():
    layout_2013 = TIMING_TABLE.replace("transfers: 2", "reached 2 times")
    assert summarize_stdin(layout_2013)["totals"] == make_totals(launches=1, d2h_count=2)
    report = summarize_stdin(
        "Accelerator Kernel Timing data\n/src/a.f90\n  f\n    12: region entered 1 time\n"
        "        time(us): total=900 init=800 region=100\n"
        "        15: kernel launched 2 times\n            time(us): total=35 max=20 min=15 avg=17\n"
    )
    assert report["totals"] == make_totals(launches=2)
    assert select_columns(report["kernels"], "file", "line", "device_time_ns") == [
        ("/src/a.f90", 15, 35000)
    ]


def test_timing_table_is_not_echoed_but_program_file_names_are():
    log = NOTIFY_LOG + "mesh.c\n" + TIMING_TABLE.replace("my rod", "rod")
    assert run_offlog(stdin=log).stderr == b" heat: 0.125\nmesh.c\n heat: 0.125\n\n"


def test_nvhpc_debug_trace_is_not_cray():
    report = summarize_stdin("ACC: detected 1 CUDA devices\npgi_uacc_dataon(hostptr=0x10)\n")
    assert (report["runtimes"], get_note_ids(report)) == (["nvhpc"], ["unread-trace"])
    assert report["totals"] == make_totals()


def test_intel_tables_are_summed():
    report = summarize_stdin(
        INTEL_TABLE + INTEL_TABLE.replace("diffuse", "advance").replace("msec", "usec")
    )
    assert report["totals"] == make_totals(launches=2, h2d_count=2, d2h_count=4, alloc_count=4)
    assert select_columns(report["kernels"], "function", *TIME_KEYS) == [
        ("advance", 1200, 1260),
        ("diffuse", 1200000, 1260000),
    ]


def test_intel_adjacent_columns_are_split():
    wide = INTEL_TABLE.replace("      1.26", "1234567.89").replace("      1.00\n=", "1000000.00\n=")
    assert select_columns(summarize_stdin(wide)["kernels"], "launches", "host_time_ns") == [
        (10**6, 1234567890000)
    ]


def test_intel_old_layout_has_times_but_no_counts():
    report = summarize_stdin(
        "LIBOMPTARGET_PLUGIN_PROFILE(OPENCL) for OMP DEVICE(0) Imagined Graphics, Thread 0\n"
        "-- Kernel 0                  : __omp_offloading_1_2__Z4mainv_l21\n"
        "-- Name                      :     Host Time (msec)   Device Time (msec)\n"
        "-- Kernel 0                  :                0.087                0.004\n"
        "-- Total                     :              850.827                0.020\n"
    )
    assert report["totals"] == make_totals()
    assert select_columns(report["kernels"], "function", "launches", *TIME_KEYS) == [
        ("main", None, 4000, 87000)
    ]


def test_apex_counts_are_exact_and_bytes_are_approximate():
    report = summarize_stdin(APEX_TABLE)
    assert report["totals"] == make_totals(
        launches=1, h2d_count=1, d2h_count=2, alloc_count=2, free_count=2
    )
    assert report["approximate"] == {"h2d_bytes": 4000, "d2h_bytes": 4016, "alloc_bytes": 8000}
    assert select_columns(report["kernels"], "function", "device_time_ns") == [
        ("diffuse", 250000000)
    ]
    assert report["times"]["h2d"]["device_time_ns"] == 20000000
    assert "about 3.9 KiB" in run_text(stdin=APEX_TABLE)


def test_apex_rounded_count_is_approximate():
    report = summarize_stdin(APEX_TABLE.replace("0x401230 :      1", "0x401230 : 1.23e+06"))
    assert (report["totals"]["launches"], report["approximate"]["launches"]) == (None, 1230000)


def test_apex_task_tree_is_parsed_by_column_name_with_ranks():
    report = summarize_stdin(
        '"process rank","node index","calls","name","more","total time(s)"\n'
        '0,0,1,"APEX MAIN",9,2.0\n'
        '0,1,3,"GPU: OpenMP Target Submit: step(int, int):0x10",9,0.000000250\n'
        '0,2,4,"GPU: OpenMP Target: step(int, int):0x10",9,2.0\n'
        '1,0,1,"APEX MAIN",9,2.0\n'
        '2,1,5,"GPU: OpenMP Target Submit: step(int, int):0x10",9,0.5\n'
    )
    assert [rank["totals"]["launches"] for rank in report["per_rank"]] == [3, 0, 5]
    assert select_columns(report["kernels"], "function", "device_time_ns") == [("step", 500000250)]


@pytest.mark.parametrize(
    "table", [INTEL_TABLE.replace("_l31", "_l13"), APEX_TABLE.split("\n", 1)[1]]
)
def test_profiler_table_duplicates_preceding_runtime_log(table):
    log = (RECORDED_DIR / "llvm19-all.log").read_text()
    report = summarize_stdin(log + table)
    assert report["totals"] == compute_heat_totals(3)
    assert report["times"]["launch"]["device_time_ns"] > 0
    assert summarize_stdin(table + log)["totals"]["launches"] == 10


def test_table_of_other_kernels_is_separate_run():
    report = summarize_stdin((RECORDED_DIR / "llvm19-all.log").read_text() + INTEL_TABLE)
    assert report["totals"]["launches"] == compute_heat_totals(3)["launches"] + 1
    assert report["totals"]["h2d_bytes"] is None


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("Tool was started and is using the OMPT interface.", "tool-attached"),
        ("Opening libarcher.so... No OMP tool loaded.", "no-tool"),
        ("OMP tool disabled. ", "no-tool"),
    ],
)
def test_tool_registration_line_gives_note(line, note):
    report = summarize_stdin(f"Search for OMP tool in current address space... Failed.\n{line}\n")
    assert (report["runtimes"], report["errors"], get_note_ids(report)) == ([], [], [note])
