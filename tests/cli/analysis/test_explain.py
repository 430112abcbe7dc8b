"""offlog explain: the cause of a failure, and the history of a variable or address."""

import re

import pytest
from helpers import assert_fails_with, run_offlog, run_summary_json, run_text
from log_lines import LAUNCH, format_cray_block, format_cray_launch, format_llvm_entry
from samples import (
    ANTIPATTERNS_DIR,
    GPU_DIR,
    HEAT_PATH,
    RECORDED_DIR,
    SYNTHETIC_DIR,
    TESTDATA_DIR,
    UNLABELED_SAMPLES,
)

MEMORY_FAULT = (
    "Memory access fault by GPU node-4 (Agent handle: 0x1) on address 0x7000. Reason: Unknown.\n"
)
CRAY_WAIT = "ACC: Wait async(auto) from a.f90:90\n"


def run_explain(*arguments, stdin=b""):
    return run_text(*arguments, stdin=stdin, command="explain")


def assert_contains(report, *parts):
    """Checks that `report` contains `parts` in order. In a part, * matches any text in a line."""
    pattern = "(?s:.*)".join(re.escape(part).replace(r"\*", ".*") for part in parts)
    assert re.search(pattern, report), report


def get_history_rows(report):
    """Returns the operation, name, location and count of each row of a variable history."""
    table = report.split("History of the data")[1].splitlines()[2:]
    return [
        re.split(r"\s{2,}", line.strip())[1:5] for line in table if re.match(r" +[\d,]+  ", line)
    ]


@pytest.mark.parametrize(
    ("log", "parts"),
    [
        (
            ANTIPATTERNS_DIR / "llvm19-overlap-faulty.log",
            [
                "FAILED: partly-present at antipatterns.c:221",
                "The request is for v[500:250] (2,000 bytes, *)",
                "It overlaps v[0:count] (4,800 bytes, *), mapped at antipatterns.c:219 on line 7 of",
                "extends 1,200 bytes past its end",
                "Fix: *omp target exit data",
            ],
        ),
        (
            ANTIPATTERNS_DIR / "llvm19-table-overlap-faulty.log",
            [
                "It overlaps v[0:count] (4,800 *declared at antipatterns.c:14 *table",
                "1,200 bytes past",
            ],
        ),
        (
            ANTIPATTERNS_DIR / "llvm19-never-mapped-faulty.log",
            ["v[0:CELLS] (8,000 *was never mapped."],
        ),
        (
            ANTIPATTERNS_DIR / "llvm19-removed-early-faulty.log",
            [
                "for v[0:CELLS]",
                "was work[0:CELLS] *mapped at antipatterns.c:48",
                "removed at antipatterns.c:54",
            ],
        ),
        (
            ANTIPATTERNS_DIR / "llvm19-hang-faulty.log",
            [
                "FAILED: time-limit",
                "of rank 2 is the device-to-host transfer of u[0:CELLS] at antipatterns.c:66",
                "of ranks 0-1,3 is the host-to-device transfer of u[0:CELLS] at antipatterns.c:60*12 launches",
            ],
        ),
        (
            GPU_DIR / "llvm19-memory.log",
            ["request for cells[0:count] is 24.0 TiB", "Nothing was mapped"],
        ),
        (
            GPU_DIR / "llvm19-fault.log",
            ["The candidate kernel is write_out_of_bounds at heat.c:108"],
        ),
        (
            GPU_DIR / "gcc12-openacc-fault.log",
            ["The candidate kernel is write_out_of_bounds$_omp_fn$0"],
        ),
        (GPU_DIR / "llvm19-refused.log", ["The launch of *launch_too_large_l125 was rejected"]),
        (GPU_DIR / "llvm19-hidden.log", ["no cause when it sees no GPU"]),
        (
            GPU_DIR / "gcc12-openacc-hidden.log",
            ["Nothing ran on the device", "no CUDA-capable device"],
        ),
        (
            RECORDED_DIR / "gcc12-absent.log",
            ["(8,000 bytes, *not mapped", "Fix: *`acc enter data copyin`."],
        ),
        (HEAT_PATH, ["shows no failure", "The last operation is the free of"]),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_explain_recorded_failure_gives_cause_and_fix(log, parts):
    assert_contains(run_explain(log), *parts)


@pytest.mark.parametrize(
    "log",
    sorted(TESTDATA_DIR.glob("*/antipatterns/*-fixed.log*")),
    ids=lambda path: path.name,
)
def test_summary_of_fixed_antipattern_has_no_error_or_warning(log):
    report = run_summary_json(log)
    assert report["errors"] == []
    assert [item for item in report["findings"] if item["severity"] == "warning"] == []


def test_summary_and_explain_share_explanation():
    log = ANTIPATTERNS_DIR / "llvm19-removed-early-faulty.log"
    (error,) = run_summary_json(log)["errors"]
    lines = "".join(f"  {line}\n" for line in error["explanation"])
    assert lines + "  For details, run offlog explain.\n" in run_text(log)
    assert lines + f"  Fix: {error['fix']}\n" in run_explain(log)


def test_candidate_kernels_are_launches_since_last_completed_wait():
    log = (
        format_cray_launch(1)
        + CRAY_WAIT
        + format_cray_launch(2)
        + format_cray_launch(3) * 2
        + CRAY_WAIT
    )
    log += "ACC: libcrayacc/a.c:1 CRAY_ACC_ERROR -  hipStreamSynchronize returned hipErrorX\n"
    report = run_explain(stdin=log)
    assert_contains(report, "- k3 at a.f90:3, 2 launches", "- k2 at a.f90:2 (", "auto_async_none")
    assert "k1" not in report


def test_queue_wait_clears_only_its_candidates():
    def format_queue_launch(line, queue):
        return LAUNCH.replace("line=3", f"line={line}").replace("grid", f"queue={queue} grid")

    log = (
        format_queue_launch(1, 1)
        + format_queue_launch(2, 2)
        + "Wait  file=a.c function=f line=3 device=0 queue=2\n"
    )
    report = run_explain(stdin=log + format_queue_launch(4, 2) + MEMORY_FAULT)
    assert re.findall(r"- f at a\.c:(\d)", report) == ["4", "1"]


def test_cray_unlogged_synchronous_kernel_is_candidate():
    log = (
        format_cray_launch(5, options="")
        + format_cray_block(28, ("allocate", "x", 0))
        + MEMORY_FAULT
    )
    assert_contains(
        run_explain(stdin=log),
        "candidate is the kernel at a.f90:28",
        "x was mapped with 0 bytes at a.f90:28",
        "null pointer",
    )


def test_explain_reports_kernel_named_by_runtime():
    name = "__omp_offloading_1_2_solve_l7"
    log = f"Display only launched kernel:\nKernel 'omp target in solve @ 7 ({name})'\n"
    log += "OFFLOAD ERROR: memory access fault by GPU 1 (agent 0x1) at virtual address 0x5008. R\n"
    assert_contains(run_explain(stdin=log), f"The runtime names the kernel: {name}")


@pytest.mark.parametrize(
    ("address", "expected_text"),
    [(0x7000008, "is a host address, in u"), (0x100007000008, "was the device memory of u")],
)
def test_fault_address_resolves_to_mapping(address, expected_text):
    log = format_llvm_entry("Creating", "u", 0x7000000, 800) + format_llvm_entry(
        "Removing", "u", 0x7000000, 800
    )
    assert expected_text in run_explain(stdin=log + MEMORY_FAULT.replace("0x7000", hex(address)))


PRESENT_TABLE = """Present table dump for device[1]: NVIDIA Tesla GPU 0, compute capability 8.0, threadid=1
host:0x1000 device:0x7f00 size:400 presentcount:0+1 line:12 name:small
host:0x2000 device:0x8f00 size:4096 presentcount:1+0 line:-1 name:large
"""


def test_nvhpc_present_table_identifies_overlapping_mapping():
    log = "w lives at 0x1f00 size 512 partially present\n" + PRESENT_TABLE
    log += "FATAL ERROR: variable in data clause is partially present on the device: name=w\n"
    assert_contains(
        run_explain(stdin=log), "for w (512 bytes", "overlaps large (4,096", "256 bytes before"
    )


def test_out_of_memory_reports_request_free_bytes_and_mappings():
    log = (
        "Out of memory allocating 3072 bytes of device memory\ntotal/free CUDA memory: 8192/2048\n"
    )
    log += PRESENT_TABLE + "call to cuMemAlloc returned error 2: Out of memory\n"
    assert_contains(
        run_explain(stdin=log),
        "request is 3.0 KiB",
        "2.0 KiB of the GPU's 8.0 KiB was free",
        "- 4.0 KiB: large",
        "- 400 B: small at source line 12",
    )


def test_cray_level_2_removal_matches_by_name():
    log = format_cray_block(1, ("allocate", "u(?:?)", 800)) + format_cray_block(
        2, ("free", "u(:)", 800)
    )
    log += "ACC: find_in_present_table failed for 'u(:)' (0x1000-0x1320) from a.f90:3\n"
    assert_contains(run_explain(stdin=log), "mapped at a.f90:1", "removed at a.f90:2")


def test_evicted_mapping_is_not_reported_as_never_mapped():
    log = "".join(
        format_llvm_entry("Creating", "a", 64 * i, 8)
        + format_llvm_entry("Removing", "a", 64 * i, 8)
        for i in range(1, 40000)
    )
    log += "omptarget message: device mapping required by 'present' map type modifier does not "
    log += "exist for host address 0x0000000000000040 (8 bytes)\n"
    assert "in no recent mapping" in run_explain(stdin=log)
    assert [row[0] for row in get_history_rows(run_explain("--address", "40", stdin=log))] == [
        "mapped",
        "unmapped",
    ]


def test_explanation_uses_only_mappings_of_failed_rank():
    lines = (
        (ANTIPATTERNS_DIR / "llvm19-never-mapped-faulty.log").read_text().splitlines(keepends=True)
    )
    address = int(re.search(r"host address (\w+)", "".join(lines))[1], 16)
    log = (
        "0: "
        + format_llvm_entry("Creating", "v", address, 8000)
        + "".join(f"1: {line}" for line in lines)
    )
    assert "was never mapped" in run_explain(stdin=log)


def test_variable_history_collapses_repeats():
    assert get_history_rows(run_explain("--variable", "^u$", HEAT_PATH)) == [
        ["mapped", "u[0:CELLS]", "heat.c:39", "1"],
        ["host-to-device", "u[0:CELLS]", "heat.c:39", "1"],
        ["used by", "diffuse", "heat.c:13", "20"],
        ["used by", "advance", "heat.c:21", "20"],
        ["device-to-host", "u[0:CELLS]", "heat.c:44", "20"],
        ["host-to-device", "u[0:CELLS]", "heat.c:47", "20"],
        ["used by", "total_heat", "heat.c:30", "20"],
        ["device-to-host", "u[0:CELLS]", "heat.c:39", "1"],
        ["unmapped", "u[0:CELLS]", "heat.c:39", "1"],
    ]
    filtered_rows = get_history_rows(run_explain("--variable", "next", "--steps", "2:4", HEAT_PATH))
    assert filtered_rows == [
        ["used by", "diffuse", "heat.c:13", "3"],
        ["used by", "advance", "heat.c:21", "3"],
    ]


@pytest.mark.parametrize("address_field", ["HstPtrBegin", "TgtPtrBegin"])
def test_interior_address_gives_variable_history(address_field):
    log = RECORDED_DIR / "llvm19-all.log"
    address = int(re.search(address_field + r"=(\w+).*Name=next", log.read_text())[1], 16) + 4000
    report = run_explain("--address", hex(address), log)
    assert get_history_rows(report) == get_history_rows(run_explain("--variable", "next", log))
    assert re.search(r"used by +diffuse +heat.c:13 +3 +- +2 ", report)  # 2 is the reference count
    assert "At the end it is not mapped." in report


def test_history_without_kernel_arguments_reports_no_use():
    history_rows = get_history_rows(
        run_explain("--variable", "^u", SYNTHETIC_DIR / "nvhpc-notify31.log")
    )
    assert [row[0] for row in history_rows] == [
        "mapped",
        "host-to-device",
        "mapped during",
        "device-to-host",
        "unmapped",
    ]


def test_history_of_absent_variable_reports_no_data():
    assert "shows no data matching 'zeta'" in run_explain("--variable", "zeta", HEAT_PATH)


@pytest.mark.parametrize("address", ["", "xyz", "-1", "0x", "1" * 17])
def test_invalid_address_is_rejected(address):
    result = run_offlog("--address", address, HEAT_PATH, command="explain")
    assert_fails_with(result, "invalid value")


@pytest.mark.parametrize("log", UNLABELED_SAMPLES, ids=lambda path: path.name)
def test_history_exists_if_sample_names_variables(log):
    summary = run_summary_json(log)
    has_variables = any(site["variable"] for site in summary["transfers"] + summary["allocations"])
    has_variables |= log.name == "llvm19-info1.log"  # names only the arguments of its constructs
    report = run_explain("--variable", ".", log)
    assert ("History of the data matching" in report) == has_variables, report
    assert ("shows no data" in report) != has_variables, report
    assert ("FAILED" in report) == bool(summary["errors"]), report
