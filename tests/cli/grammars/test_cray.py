"""The Cray grammar: CRAY_ACC_DEBUG levels 1 to 3."""

import pytest
from helpers import run_summary_json, summarize_stdin
from samples import SYNTHETIC_DIR, SYNTHETIC_TOTALS
from summaries import get_note_ids, make_totals, select_columns

pytestmark = pytest.mark.portable


def format_acc_lines(*messages):
    return "".join(f"ACC: {message}\n" for message in messages)


def format_block(*items, to_acc=0, to_host=0):
    end = f"End transfer (to acc {to_acc} bytes, to host {to_host} bytes)"
    return format_acc_lines("Start transfer 1 items from a.f90:5", *items, end)


@pytest.mark.parametrize("level", [2, 3])
def test_levels_2_and_3_give_equal_operations(level):
    report = run_summary_json(SYNTHETIC_DIR / f"cray-level{level}.log")
    assert report["totals"] == SYNTHETIC_TOTALS
    assert select_columns(report["transfers"], "variable", "direction", "line", "bytes") == [
        ("u(:)", "h2d", 12, 4000),
        ("u(:)", "d2h", 20, 4000),
        ("edge(1:2)", "d2h", 17, 16),
    ]
    assert select_columns(report["allocations"], "variable", "bytes") == [
        ("next(:)", 4000),
        ("u(:)", 4000),
    ]
    assert select_columns(report["kernels"], "function", "file", "line", "grid", "block") == [
        ("rod_m::diffuse", "rod.f90", 31, {"min": 4, "max": 4}, {"min": 128, "max": 128})
    ]
    assert report["notes"] == []


def test_level_1_gives_bytes_but_no_counts():
    report = run_summary_json(SYNTHETIC_DIR / "cray-level1.log")
    assert report["totals"] == make_totals(launches=1, h2d_bytes=4000, d2h_bytes=4016)
    assert report["not_recorded"]["h2d_count"] == "set CRAY_ACC_DEBUG=2"


def test_level_1_segment_makes_counts_unknown_and_keeps_known_sites():
    report = summarize_stdin(
        b"".join((SYNTHETIC_DIR / f"cray-level{n}.log").read_bytes() for n in (2, 1))
    )
    assert report["totals"] == make_totals(launches=2, h2d_bytes=8000, d2h_bytes=8032)
    assert ("edge(1:2)", 1) in select_columns(report["transfers"], "variable", "count")


@pytest.mark.parametrize(
    "actions",
    [
        "present",
        "release present",
        "no allocate for unified memory",
        "no free for unified memory",
        "attach pointer",
        "some verb of a later release",
    ],
)
def test_action_without_transfer_counts_nothing(actions):
    report = summarize_stdin(format_block(f"      {actions} 'x' (64 bytes)"))
    assert set(report["totals"].values()) == {0}
    assert report["unrecognized_lines"] == 0


@pytest.mark.parametrize(
    ("item", "name"),
    [
        ("allocate, copy to acc 'a(1)%c(2, 3)%b' (8 bytes)", "a(1)%c(2, 3)%b"),
        ("allocate, copy to acc, update dope vector link 'x' (8 bytes)", "x"),
        ("allocate reusable, copy to acc 'x' (8 bytes)", "x"),
        ("allocate, copy to acc 'm['k'] (1 bytes)' (8 bytes)", "m['k'] (1 bytes)"),
        ("allocate, copy to acc <internal> (8 bytes)", "<internal>"),
        ("allocate, copy to acc (8 bytes)", None),
    ],
)
def test_item_name_is_parsed(item, name):
    report = summarize_stdin(format_block(item, to_acc=8))
    assert select_columns(report["transfers"], "variable", "count", "bytes") == [(name, 1, 8)]
    assert report["totals"]["alloc_bytes"] == 8


def test_dope_vector_has_descriptor_role():
    report = summarize_stdin(format_block("copy to acc 'g (dope vector)' (72 bytes)", to_acc=72))
    assert select_columns(report["transfers"], "role") == [("descriptor",)]


def test_block_with_missing_items_has_bytes_but_no_count():
    report = summarize_stdin(format_block("copy to acc 'x' (8 bytes)", to_acc=100))
    assert report["totals"]["h2d_bytes"] == 100
    assert report["totals"]["h2d_count"] is None


def test_items_above_block_total_make_bytes_unknown():
    report = summarize_stdin(format_block("copy to acc 'x' (80 bytes)", to_acc=8))
    assert report["totals"]["h2d_bytes"] is None
    assert get_note_ids(report) == ["contradiction"]


def test_overlapping_blocks_keep_totals_and_lose_attribution():
    report = summarize_stdin(
        format_acc_lines(
            "Start transfer 1 items from a.f90:5",
            "Simple transfer of 'a' (100 bytes)",
            "Start transfer 1 items from b.f90:9",
            "Simple transfer of 'b' (900 bytes)",
            "copy host to acc (10 to 20)",
            "End transfer (to acc 100 bytes, to host 0 bytes)",
            "End transfer (to acc 0 bytes, to host 0 bytes)",
        )
    )
    assert select_columns(report["transfers"], "variable", "file", "count", "bytes") == [
        (None, None, 1, 100)
    ]
    assert get_note_ids(report) == ["interleaved"]


def test_transfer_without_size_has_unknown_bytes():
    actual = summarize_stdin(format_acc_lines("copy host to acc (10 to 20)"))["totals"]
    assert (actual["h2d_count"], actual["h2d_bytes"]) == (1, None)


def test_truncated_run_does_not_affect_next_run():
    truncated = format_acc_lines("Start transfer 1 items from z.f90:1", "copy to acc 'z' (7 bytes)")
    report = summarize_stdin(truncated + (SYNTHETIC_DIR / "cray-level3.log").read_text())
    assert report["totals"] == {**SYNTHETIC_TOTALS, "h2d_count": 2, "h2d_bytes": 4007}
    assert ("edge(1:2)", 17) in select_columns(report["transfers"], "variable", "line")


def test_pe_prefix_is_rank_and_argument_index_is_not():
    report = summarize_stdin(
        format_acc_lines(
            "PE 3: Execute kernel k from a.c:1", "PE 12: solver: Execute kernel k from a.c:1"
        )
        + format_acc_lines("PE 3: 0: 23322985234432 ptr 0x15364e400000 (offset=0)")
    )
    assert select_columns(report["per_rank"], "rank") == [(3,), (12,)]
    assert (report["totals"]["launches"], report["unrecognized_lines"]) == (2, 0)


def test_similar_program_output_is_not_cray():
    report = summarize_stdin("ACC: 0.93\nACC:\nTACC: WARNING - x\nOpenACC: Device name A100\n")
    assert (report["runtimes"], report["unrecognized_lines"]) == ([], 0)


def test_unknown_message_is_counted_before_and_after_confirmation():
    report = summarize_stdin(format_acc_lines("Mystery one", "Get Device 0", "Mystery two"))
    assert report["unrecognized_lines"] == 2
    assert "line 1 of stdin: ACC: Mystery one" in report["notes"][0]["message"]


def test_failed_lookup_and_fatal_line_are_one_error():
    report = summarize_stdin(
        format_acc_lines(
            "           find_in_present_table failed for 'w(:)' (0x10-0x20) from rod.f90:40",
            "libcrayacc/acc_runtime.c:679 CRAY_ACC_ERROR - Variable not found in present table",
        )
    )
    assert select_columns(report["errors"], "kind", "file", "line", "log_line") == [
        ("not-present", "rod.f90", 40, 1)
    ]


def test_assertion_is_error_and_pool_warning_is_not():
    report = summarize_stdin(
        "app: libcrayacc/acc_runtime.c:12: release: Assertion `n > 0' failed.\n"
    )
    assert (report["runtimes"], len(report["errors"])) == (["cray"], 1)
    warning = format_acc_lines("WARNING: Force free of all reusable memory from a.f90:3")
    assert summarize_stdin(warning)["errors"] == []


def test_driver_fault_is_error_without_runtime():
    report = summarize_stdin(
        "Memory access fault by GPU node-4 (Agent handle: 0x1) on address 0x2.\n"
    )
    assert (report["runtimes"], select_columns(report["errors"], "kind")) == (
        [],
        [("device-fault",)],
    )


def test_items_of_truncated_block_do_not_offset_later_total():
    truncated = format_acc_lines(
        "Start transfer 1 items from z.f90:1", "copy to acc 'z' (700 bytes)"
    )
    actual = summarize_stdin(
        truncated + format_block(to_acc=4) + format_block("copy to acc 'x' (8 bytes)", to_acc=8)
    )
    assert actual["totals"]["h2d_bytes"] == 712


@pytest.mark.parametrize(
    "message", ["libcrayacc/later.c:1 CRAY_ACC_ERROR - new", "CRAY_ACC_ERROR: new", "ERROR new"]
)
def test_unknown_fatal_message_has_kind_other(message):
    assert select_columns(summarize_stdin(format_acc_lines(message))["errors"], "kind") == [
        ("other",)
    ]


def test_warning_is_quoted_in_note():
    report = summarize_stdin(
        format_acc_lines("Execute kernel k from a.c:1", "WARNING: a later warning")
    )
    assert (report["errors"], report["unrecognized_lines"]) == ([], 0)
    (note,) = report["notes"]
    assert (note["id"], note["first_line"]["log_line"]) == ("warning", 2)
    assert note["message"].endswith("ACC: WARNING: a later warning")


def test_detach_pointer_line_is_recognized():
    line = "  detach pointer (ref count -1) host 0x10 to device 20 for 'a%b'"
    assert (
        summarize_stdin(format_acc_lines("Execute kernel k from a.c:1", line))["unrecognized_lines"]
        == 0
    )
