"""The libgomp grammar: GOMP_DEBUG with the nvptx plugin, and GCN_DEBUG."""

import pytest
from helpers import run_offlog, run_summary_json, summarize_stdin
from log_lines import GOMP_CONSTRUCT, LAUNCH, format_gomp_launch, format_upload
from samples import GPU_DIR, RECORDED_DIR, SYNTHETIC_DIR, SYNTHETIC_TOTALS
from summaries import get_note_ids, make_totals, select_columns

pytestmark = pytest.mark.portable

NVPTX_LOGS = ["gcc12-openacc.log", "gcc12-openmp.log.gz"]


@pytest.mark.parametrize("log", NVPTX_LOGS)
def test_nvptx_log_gives_launches_but_no_data_totals(log):
    report = run_summary_json(RECORDED_DIR / log, "--recorded", "transfers,allocations")
    assert report["totals"] == make_totals(launches=9)
    assert select_columns(report["kernels"], "function") == [
        ("advance",),
        ("diffuse",),
        ("total_heat",),
    ]
    assert report["notes"] == []


@pytest.mark.parametrize("log", NVPTX_LOGS)
def test_ptx_dump_is_not_echoed(log):
    echoed = run_offlog(stdin=(RECORDED_DIR / log).read_bytes()).stderr.decode()
    assert echoed == "".join(f"step {step}: heat 0.000\n" for step in range(3))


def test_program_output_inside_dump_is_echoed():
    log = "GOMP_NVPTX_JIT: <Not defined>\nLoading:\n---\n.version 6.0\nmesh read\nret;\n---\n{\n"
    assert run_offlog(stdin=log).stderr == b"mesh read\n{\n"


@pytest.mark.parametrize(
    ("symbol", "function"), [("__stencil_MOD_smooth", "stencil::smooth"), ("MAIN__", "MAIN")]
)
def test_launch_name_and_geometry_are_parsed(symbol, function):
    assert select_columns(
        summarize_stdin(format_gomp_launch(symbol))["kernels"], "function", "grid", "block"
    ) == [(function, {"min": 16, "max": 16}, {"min": 128, "max": 128})]


def test_rejected_launch_is_not_counted_and_is_one_error():
    report = summarize_stdin(
        format_gomp_launch("f") * 2
        + "\nlibgomp: cuLaunchKernel error: too many resources requested for launch\n"
        + "\nlibgomp: device finalization failed\n"
    )
    assert report["totals"]["launches"] == 1
    assert select_columns(report["errors"], "kind") == [("launch-refused",)]


def test_recorded_failure_is_not_present_error():
    assert select_columns(
        run_summary_json(RECORDED_DIR / "gcc12-absent.log")["errors"], "kind"
    ) == [("not-present",)]


def test_warning_is_not_error():
    report = summarize_stdin("libgomp: Invalid value for environment variable OMP_NUM_THREADS\n")
    assert (report["runtimes"], report["errors"]) == (["gomp"], [])


def test_host_fallback_has_zero_launches():
    report = summarize_stdin(
        "Disabling nvptx offloading; cuInit: no CUDA-capable device is detected\n"
    )
    assert (report["totals"]["launches"], get_note_ids(report)) == (0, ["host-fallback"])


def test_compute_construct_alone_leaves_launches_unknown():
    log = "GOACC_parallel_keyed: mapnum=2, hostaddrs=0x1, size=0x2, kinds=0x3\n"
    assert summarize_stdin(log)["totals"]["launches"] is None


def test_unlogged_transfers_make_mixed_runtime_total_unknown():
    report = summarize_stdin(format_gomp_launch("f") + LAUNCH + format_upload(8))
    assert (report["runtimes"], report["totals"]) == (["gomp", "nvhpc"], make_totals(launches=2))
    assert select_columns(report["transfers"], "bytes") == [(8,)]


GCN_LOG = (SYNTHETIC_DIR / "gomp-gcn.log").read_text()


def test_gcn_logs_data_and_excludes_runtime_kernels():
    report = summarize_stdin(GCN_LOG)
    assert (report["totals"], report["notes"]) == (SYNTHETIC_TOTALS, [])
    assert select_columns(report["runtime_kernels"], "name", "launches") == [("_init_array", 1)]
    kernel = report["kernels"][0]
    assert (kernel["function"], kernel["grid"]["max"], kernel["block"]["max"]) == (
        "rod_m::diffuse",
        4,
        128,
    )
    assert list(kernel["resources"].values()) == [12, 22, 1536, 0]


def test_gcn_fragments_interleaved_by_threads_are_counted():
    fragments = (
        "GCN debug: GCN debug: 64Allocating 11 bytes on device 0\nFreeing memory on device 0\n"
        "GCN launch attribs: gdims:[GCN debug: ], normalized gdims:[1, Allocating 5 bytes on device 0\n"
        "GCN debug: GCN launch attribs: gdims:[1, Freeing memory on device 0\n"
    )
    totals = summarize_stdin(GCN_LOG + fragments)["totals"]
    assert (totals["alloc_bytes"], totals["free_count"]) == (8016, 4)
    assert summarize_stdin("Allocating 5 bytes on device 0\n")["runtimes"] == []


def test_gcn_asynchronous_copy_has_no_direction():
    report = summarize_stdin(
        GCN_LOG + "GCN debug: Async thread 0:1: Copying 40 bytes from (0x1) to (0x2)\n"
    )
    assert (report["totals"]["h2d_bytes"], get_note_ids(report)) == (
        None,
        ["copy-without-direction"],
    )


def test_link_log_gives_kernel_resources():
    report = summarize_stdin(
        "Link complete: 0.000000ms\n"
        "Link log ptxas info    : Function properties for f$_omp_fn$2\n"
        "    8 bytes stack frame, 24 bytes spill stores, 16 bytes spill loads\n"
        "info    : Function properties for 'f$_omp_fn$2':\n"
        "info    : used 72 registers, used 2 barriers, 8 stack, 1420 bytes smem, 552 bytes cmem[0], 4 bytes lmem\n"
        + format_gomp_launch("f")
    )
    assert report["kernels"][0]["resources"] == {
        "registers": 72,
        "shared_bytes": 1420,
        "scratch_bytes": 12,
        "spilled_bytes": 24,
    }


@pytest.mark.parametrize(
    ("log", "resources"),
    [
        ("openacc-steps.log", {"registers": 30, "shared_bytes": 0, "scratch_bytes": 0}),
        # The kernel's own function does not spill, but the body that it calls does.
        ("openmp-steps.log.gz", None),
        # The linker warns that it cannot determine the stack size, and then reports 0.
        ("openmp-memory.log.gz", {"registers": 72, "shared_bytes": 1420}),
    ],
)
def test_link_log_zero_counts_only_for_whole_kernel(log, resources):
    kernels = dict(
        select_columns(
            run_summary_json(GPU_DIR / f"gcc12-{log}")["kernels"], "function", "resources"
        )
    )
    assert (kernels["diffuse"] or None) == resources


def test_truncated_link_log_gives_no_wrong_value():
    link_log = (
        "Link log info    : Function properties for 'f$_omp_fn$2':\n"
        "info    : used 72 registers, 80 stack, 1420 bytes smem, 552 bytes cmem[0], 40 bytes lmem"
    )
    full_resources = {"registers": 72, "shared_bytes": 1420, "scratch_bytes": 120}
    for length in range(len("Link log "), len(link_log) + 1):
        report = summarize_stdin(f"{link_log[:length]}\n" + format_gomp_launch("f"))
        assert (report["kernels"][0]["resources"] or {}).items() <= full_resources.items(), length
        assert report["unrecognized_lines"] == 0
    assert report["kernels"][0]["resources"] == full_resources


@pytest.mark.parametrize(
    ("log", "is_fallback"),
    [
        (format_gomp_launch("f") + GOMP_CONSTRUCT * 3, True),
        (
            GOMP_CONSTRUCT + format_gomp_launch("f") + GOMP_CONSTRUCT,
            False,
        ),  # truncated in the second construct
        (GOMP_CONSTRUCT * 3, False),  # GOMP_DEBUG logs no launches for an AMD GPU
        ("GCN warning: Run-time could not be dynamically opened\n", True),
        (
            "GCN warning: Run-time could not be dynamically opened\n" + format_gomp_launch("f"),
            False,
        ),
        ("GCN warning: GCN target cannot be launched, doing a host fallback\n", True),
        ("nvptx devices present but 'omp requires unified_address' cannot be fulfilled\n", True),
    ],
)
def test_host_fallback_is_detected(log, is_fallback):
    for partial_line in ("", "working..."):
        assert get_note_ids(summarize_stdin(partial_line + log)) == ["host-fallback"] * is_fallback


def test_construct_line_after_partial_output_is_not_echoed():
    lines = [
        "GOACC_data_start: prepare mappings",
        "GOACC_data_start: mappings prepared",
        "GOMP_OFFLOAD_openacc_exec: prepare mappings",
        "GOACC_data_end: restore mappings",
        "GOACC_data_end: mappings restored",
    ]
    result = run_offlog(stdin="".join(f"working...{line}\n" for line in lines))
    assert result.stderr.decode() == "working...\n" * len(lines)
