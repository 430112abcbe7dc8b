"""The LLVM grammar: LIBOMPTARGET_INFO lines and errors."""

import pytest
from helpers import run_summary_json, summarize_stdin
from log_lines import (
    LLVM_PREFIX,
    format_llvm_copy,
    format_llvm_create,
    format_llvm_header,
    format_llvm_launch,
)
from samples import GPU_DIR, HEAT_PATH, RECORDED_DIR, compute_heat_totals
from summaries import get_counts, get_note_ids, make_totals, select_columns

pytestmark = pytest.mark.portable

HEAT_TOTALS = compute_heat_totals(3)
TRANSFER_METRICS = ["h2d_count", "h2d_bytes", "d2h_count", "d2h_bytes"]


@pytest.mark.parametrize(
    ("log", "recorded"),
    [
        ("llvm14-all", list(HEAT_TOTALS)),
        ("llvm19-all", list(HEAT_TOTALS)),
        ("llvm19-info1", ["launches"]),
        ("llvm19-info8", ["alloc_count", "alloc_bytes", "free_count"]),
        ("llvm19-info16", ["launches"]),
        ("llvm19-info32", TRANSFER_METRICS),
    ],
)
def test_each_info_mask_gives_expected_totals(log, recorded):
    report = run_summary_json(RECORDED_DIR / f"{log}.log")
    assert report["totals"] == make_totals(**{metric: HEAT_TOTALS[metric] for metric in recorded})
    assert report["notes"] == []


def test_kernels_and_transfers_take_location_from_header():
    report = run_summary_json(HEAT_PATH)
    assert select_columns(report["kernels"], "function", "file", "line", "launches") == [
        ("diffuse", "heat.c", 13, 20),
        ("advance", "heat.c", 21, 20),
        ("total_heat", "heat.c", 30, 20),
    ]
    assert ("sum", "d2h", 30, 160) in select_columns(
        report["transfers"], "variable", "direction", "line", "bytes"
    )


def test_lines_interleaved_by_threads_keep_exact_totals():
    report = run_summary_json(RECORDED_DIR / "llvm19-threads.log")
    assert get_counts(report) == [100, 100, 200000, 100, 200000, 100, 200000, 100]
    assert get_note_ids(report) == ["interleaved"]
    assert select_columns(report["transfers"], "line", "count") == [(None, 100)] * 2


def test_interleaved_line_has_unknown_device_among_several():
    message = format_llvm_copy(16, 32, 8, "x")
    log = LLVM_PREFIX + LLVM_PREFIX.replace("0", "3") + message + message
    assert summarize_stdin(log)["totals"]["h2d_count"] == 2
    assert (
        summarize_stdin(LLVM_PREFIX + message + log, "--device", "0")["totals"]["h2d_count"] is None
    )


def test_pointer_attachment_has_role_and_inherited_name_is_dropped():
    transfers = select_columns(
        run_summary_json(RECORDED_DIR / "llvm19-struct.log")["transfers"],
        "variable",
        "role",
        "bytes",
    )
    assert transfers[2:] == [(None, "data", 1600), ("rod", "data", 16), ("rod", "pointer", 8)]


def test_transfer_name_is_kept_only_inside_its_mapping():
    entries = format_llvm_create(0x1000, 0x9000, 64, "x") + format_llvm_create(
        0x2000, 0x7000, 64, "x"
    )
    copies = [format_llvm_copy(0x1010, 0x9010, 16, "x"), format_llvm_copy(0x2000, 0x7000, 32, "x")]
    copies += [
        format_llvm_copy(0x3000, 0x5000, 40, "x"),
        format_llvm_copy(0x4000, 0x6000, 4, "global"),
    ]
    report = summarize_stdin(entries + "".join(LLVM_PREFIX + line for line in copies))
    assert select_columns(report["transfers"], "variable", "bytes") == [
        ("x", 48),
        (None, 40),
        ("global", 4),
    ]


def test_header_with_failed_mapping_is_not_launch():
    report = run_summary_json(RECORDED_DIR / "llvm19-absent.log")
    assert report["totals"] == HEAT_TOTALS
    assert select_columns(report["errors"], "kind", "file", "line") == [
        ("not-present", "heat.c", 84)
    ]


def test_pending_headers_match_launches_by_line():
    report = summarize_stdin(
        format_llvm_header(5)
        + format_llvm_header(9)
        + format_llvm_launch(5)
        + format_llvm_launch(9)
        + format_llvm_header(7)
    )
    assert select_columns(report["kernels"], "file", "line", "launches") == [
        ("a.c", 5, 1),
        ("a.c", 7, 1),
        ("a.c", 9, 1),
    ]


def test_launch_matches_header_with_different_line():
    assert (
        summarize_stdin((format_llvm_header(5) + format_llvm_launch(6)) * 3)["totals"]["launches"]
        == 3
    )


def test_any_number_of_unmatched_headers_is_counted():
    assert summarize_stdin(format_llvm_header(5) * 70000)["totals"]["launches"] == 70000
    assert summarize_stdin(f"3: {format_llvm_header(5)}" * 1000)["totals"]["launches"] == 1000


def test_three_dimensional_geometry_is_multiplied():
    kernel = summarize_stdin(format_llvm_launch(5, geometry="[4,2,1] blocks and [32,1,3] threads"))[
        "kernels"
    ][0]
    assert (kernel["grid"]["max"], kernel["block"]["max"]) == (8, 96)


@pytest.mark.parametrize(
    ("symbol", "function"),
    [
        ("_ZN2la5scaleIdEEvPT_iS1_", "la::scale<double>"),
        ("_QMm_heatPs_step", "m_heat::s_step"),
        ("_QMmFouterPinner", "m::outer::inner"),
        ("_QQmain", "MAIN"),
        ("do_l2_norm", "do_l2_norm"),
        ("_Znot_mangled", "_Znot_mangled"),
    ],
)
def test_function_names_are_decoded(symbol, function):
    assert select_columns(
        summarize_stdin(format_llvm_launch(77, symbol))["kernels"], "function", "line"
    ) == [(function, 77)]


def test_llvm_13_map_entry_is_parsed():
    line = format_llvm_create(16, 32, 400, "f(a, b)", "RefCount=1").replace(
        "omptarget", "Libomptarget"
    )
    assert select_columns(summarize_stdin(line)["allocations"], "variable", "bytes") == [
        ("f(a, b)", 400)
    ]


@pytest.mark.parametrize("size", [-400, 2**40])
def test_failed_allocation_is_not_counted(size):
    report = summarize_stdin(format_llvm_create(16, 0, size, "x"))
    assert (report["totals"]["alloc_count"], report["unrecognized_lines"]) == (0, 0)


REJECTED_LAUNCH = (
    '"PluginInterface" error: Failure to run target region 0x1 in device 0: '
    "Error in cuLaunchKernel for '__omp_offloading_fd02_1a_f_l{}': invalid argument\n"
)


@pytest.mark.parametrize(
    ("error", "lines"),
    [
        (REJECTED_LAUNCH.format(7), [5]),
        ("CUDA error: Error returned from cuLaunchKernel\n", [5]),  # up to LLVM 15
        (REJECTED_LAUNCH.format(9), [5, 7]),  # the launch of another thread
        ("CUDA error: an illegal memory access was encountered\n", [5, 7]),
    ],
)
def test_launch_rejected_by_driver_is_not_counted(error, lines):
    for log in (
        format_llvm_launch(5) + format_llvm_launch(7),
        format_llvm_header(5)
        + format_llvm_launch(5)
        + format_llvm_header(7)
        + format_llvm_launch(7),
    ):
        assert [kernel["line"] for kernel in summarize_stdin(log + error)["kernels"]] == lines


def test_advice_line_is_not_error_message():
    advice, fatal = (GPU_DIR / "llvm19-hidden.log").read_text().splitlines(keepends=True)
    assert select_columns(summarize_stdin(advice + fatal)["errors"], "kind", "message", "line") == [
        ("other", "failure of target construct while offloading is mandatory", 39)
    ]
    cause = "No images found compatible with the installed hardware."
    for ending in (f"\n{fatal}", " "):  # LLVM 19 can abort before it ends the line
        report = summarize_stdin(f"{advice}omptarget error: {cause}{ending}")
        assert select_columns(report["errors"], "kind", "message") == [
            ("wrong-architecture", cause)
        ]


def test_placeholders_are_not_names():
    log = (
        format_llvm_header(0).replace("a.c", "unknown")
        + LLVM_PREFIX
        + format_llvm_copy(16, 32, 8, "unknown")
    )
    assert select_columns(summarize_stdin(log)["transfers"], "variable", "file", "line") == [
        (None, None, None)
    ]


def test_nonfatal_error_is_note():
    report = summarize_stdin(
        "omptarget error: Call to omp_target_memcpy with bad arguments\n" + format_llvm_launch(5)
    )
    assert (report["errors"], get_note_ids(report)) == ([], ["survived-error"])


def test_cuda_error_is_cause_only_before_runtime_error():
    cause = "CUDA error: an illegal memory access was encountered \n"
    assert summarize_stdin(cause)["errors"] == []
    report = summarize_stdin(
        cause + "a.c:5:1: Libomptarget fatal error 1: failure of target construct\n"
    )
    assert select_columns(report["errors"], "kind", "message", "line") == [
        ("device-fault", "an illegal memory access was encountered", 5)
    ]


def test_unknown_message_is_unrecognized():
    assert summarize_stdin(LLVM_PREFIX + "Something new\n")["unrecognized_lines"] == 1


def test_program_output_between_prefix_and_message_is_skipped():
    report = summarize_stdin(
        format_llvm_header(5) + LLVM_PREFIX + "step 1\n" + format_llvm_copy(16, 32, 8, "x")
    )
    assert (select_columns(report["transfers"], "line", "bytes"), report["notes"]) == ([(5, 8)], [])
