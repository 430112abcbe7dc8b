"""LIBOMPTARGET_DEBUG, AMD's kernel trace and LIBOMPTARGET_PROFILE."""

import json

import pytest
from helpers import run_summary_json, summarize_stdin
from log_lines import LAUNCH, format_llvm_debug_lines
from samples import RECORDED_DIR, SYNTHETIC_DIR, SYNTHETIC_TOTALS
from summaries import METRICS, get_note_ids, make_totals, select_columns

DEBUG_LOG = (SYNTHETIC_DIR / "llvm-debug.log").read_text()
KERNEL_TRACE = (SYNTHETIC_DIR / "llvm-amd-trace.log").read_text()
DEVID_LINE, *CALL_LINES = KERNEL_TRACE.splitlines(keepends=True)
KERNEL_NAME = "__omp_offloading_fd02_b41c_diffuse_l31"
HOST_ADDRESS, DEVICE_ADDRESS = "0x000000000061a000", "0x000014aa00200000"
COPY = f"Copying data from host to device, HstPtr={HOST_ADDRESS}, TgtPtr={DEVICE_ADDRESS}, Size=4000, Name=u\n"
INFO_PREFIX = "omptarget device 1 info: "
LAUNCH_LINE = (
    f"{INFO_PREFIX}Launching kernel {KERNEL_NAME} with 4 blocks and 128 threads in SPMD mode\n"
)


def test_debug_trace_counts_each_operation_once():
    report = summarize_stdin(DEBUG_LOG, "--device", "1")
    assert (report["totals"], report["notes"], report["errors"]) == (SYNTHETIC_TOTALS, [], [])
    assert select_columns(report["kernels"], "name", "grid") == [
        (KERNEL_NAME, {"min": 4, "max": 4})
    ]
    assert select_columns(report["transfers"], "variable", "bytes") == [("u", 4016), ("u", 4000)]


def test_copying_line_duplicates_earlier_moving_line():
    move = f"Moving 4000 bytes (hst:{HOST_ADDRESS}) -> (tgt:{DEVICE_ADDRESS})"
    other = "Moving 4000 bytes (hst:0x10) -> (tgt:0x20)"
    assert summarize_stdin(format_llvm_debug_lines(move, COPY.strip()))["totals"]["h2d_count"] == 1
    assert (
        summarize_stdin(format_llvm_debug_lines(move, other, COPY.strip()))["totals"]["h2d_count"]
        == 2
    )


def test_debug_trace_counts_transfers_without_moving_line():
    report = summarize_stdin(
        format_llvm_debug_lines(
            "Use default device id 0",
            f"Update pointer ({DEVICE_ADDRESS}) -> [0x20]",
            "Call to omp_target_memcpy, dst device 4, src device 0, dst addr 0x1, src addr 0x2, "
            "dst offset 0, src offset 0, length 1000",
            "copy from device to host",
        )
    )
    assert select_columns(report["transfers"], "direction", "role", "bytes") == [
        ("d2h", "data", 1000),
        ("h2d", "pointer", 8),
    ]


def test_map_entry_of_2018_leaves_frees_unknown():
    entry = "Creating new map entry: HstBase=0x10, HstBegin=0x10, HstEnd=0x110, TgtBegin=0x900"
    assert summarize_stdin(format_llvm_debug_lines(entry))["totals"] == make_totals(
        alloc_count=1, alloc_bytes=256
    )


def test_intel_plugin_adds_geometry_and_keeps_totals_known():
    plugin = [
        "Executing a kernel 0x24c...",
        "Group sizes = {64, 2, 1}",
        "Group counts = {512, 1, 1}",
    ]
    report = summarize_stdin(
        format_llvm_debug_lines(
            f"Launching target execution {KERNEL_NAME} with pointer 0x24c (index=0)."
        )
        + "".join(f"Target LEVEL0 RTL --> {message}\n" for message in plugin)
    )
    assert (report["runtimes"], report["totals"]["launches"]) == (["intel", "llvm"], 1)
    assert (report["kernels"][0]["grid"]["max"], report["kernels"][0]["block"]["max"]) == (512, 128)


def test_kernel_trace_gives_resources_and_times():
    report = summarize_stdin(KERNEL_TRACE)
    assert (report["totals"], report["notes"]) == (SYNTHETIC_TOTALS, [])
    assert select_columns(report["kernels"], "name", "launches", "host_time_ns") == [
        (KERNEL_NAME, 1, 1260000)
    ]
    assert report["kernels"][0]["resources"] == {
        "registers": 12,
        "scalar_registers": 22,
        "shared_bytes": 64,
        "scratch_bytes": 528,
        "spilled_registers": 3,
        "spilled_vector_registers": 2,
        "occupancy_percent": 3,
    }
    assert select_columns(report["transfers"], "direction", "host_time_ns") == [
        ("d2h", 22000),
        ("h2d", 19000),
    ]


def test_devid_lines_and_call_lines_each_give_totals():
    assert summarize_stdin(DEVID_LINE * 3)["totals"] == make_totals(launches=3)
    assert summarize_stdin("".join(CALL_LINES))["totals"] == SYNTHETIC_TOTALS


def test_trace_duplicates_info_lines_of_unlabeled_ranks():
    rank_log = INFO_PREFIX + COPY + LAUNCH_LINE + DEVID_LINE
    for log in (rank_log * 2 + "".join(CALL_LINES) * 2, (rank_log + "".join(CALL_LINES)) * 2):
        report = summarize_stdin(log)
        assert report["totals"] == make_totals(
            **{metric: 2 * SYNTHETIC_TOTALS[metric] for metric in METRICS}
        )
        assert report["times"]["h2d"]["host_time_ns"] == 38000


def test_map_entry_duplicates_preceding_call():
    entry = f"Creating new map entry with HstPtrBegin={HOST_ADDRESS}, TgtPtrBegin={DEVICE_ADDRESS}, Size=4000, "
    log = CALL_LINES[2] + INFO_PREFIX + entry + "RefCount=1, Name=u\n"
    assert select_columns(summarize_stdin(log)["allocations"], "variable", "count") == [("u", 1)]


def test_unprefixed_synchronous_copy_counts_once():
    inner = CALL_LINES[3].replace("__tgt_rtl_", "")
    assert summarize_stdin(inner + inner.replace("_async", ""))["totals"]["h2d_count"] == 1


def test_call_line_split_at_any_byte_is_reassembled():
    line = CALL_LINES[3]
    log = "".join(line[:offset] + DEVID_LINE + line[offset:] for offset in range(5, len(line) - 1))
    report = summarize_stdin(log)
    assert (report["totals"]["h2d_bytes"], report["notes"]) == (4000 * (len(line) - 6), [])


def test_details_line_gives_resources_without_trace():
    details = (
        "AMDGPU device 1 info: #Args: 3 Teams x Thrds:    4x 128 (MaxFlatWorkGroupSize: 256) "
        "LDS Usage: 64B #SGPRs/VGPRs: 22/12 #SGPR/VGPR Spills: 1/2 Tripcount: 498\n"
    )
    resources = summarize_stdin(LAUNCH_LINE + details)["kernels"][0]["resources"]
    assert list(resources.values()) == [12, 22, 64, 3, 2]


PROFILE = (RECORDED_DIR / "llvm19-profile.log").read_text()


def format_profile(events, **fields):
    return json.dumps({"traceEvents": events, **fields}, separators=(",", ":"))


def test_recorded_profile_gives_launches_and_times():
    report = run_summary_json(RECORDED_DIR / "llvm19-profile.log")
    assert (report["totals"], get_note_ids(report)) == (
        make_totals(launches=9),
        ["one-thread-profile"],
    )
    events = json.loads(PROFILE)["traceEvents"]
    microseconds = sum(event["dur"] for event in events if event["name"] == "Kernel Target")
    assert report["times"]["launch"]["host_time_ns"] == 1000 * microseconds
    assert sorted(select_columns(report["kernels"], "function", "line", "launches")) == [
        ("advance", 21, 3),
        ("diffuse", 13, 3),
        ("total_heat", 30, 3),
    ]


@pytest.mark.parametrize("listed_count", [0, 3, 40000])
def test_profile_total_includes_unlisted_launches(tmp_path, listed_count):
    listed_event = {
        "dur": 600,
        "name": "Kernel Target",
        "args": {"detail": ";a.c;f;9;1;;NumTeams=0"},
    }
    total = {
        "dur": 600 * listed_count + 50,
        "name": "Total Kernel Target",
        "args": {"count": listed_count + 5},
    }
    log = tmp_path / "profile.json"
    log.write_text(
        LAUNCH
        + format_profile([listed_event] * listed_count + [total], beginningOfTime=1) * 2
        + LAUNCH
    )
    for report in (run_summary_json(log), summarize_stdin(log.read_text())):
        assert (report["totals"]["launches"], get_note_ids(report)) == (
            2 * listed_count + 12,
            ["one-thread-profile"],
        )
        assert report["times"]["launch"]["host_time_ns"] == 2000 * total["dur"]


def test_truncated_profile_has_unknown_total():
    report = summarize_stdin(PROFILE[: PROFILE.index("Total Kernel Target")])
    assert report["totals"]["launches"] is None
    assert "cut-line" in get_note_ids(report)


def test_chrome_trace_of_other_program_is_ignored():
    assert summarize_stdin(format_profile([{"name": "Frontend", "dur": 5}]))["runtimes"] == []
