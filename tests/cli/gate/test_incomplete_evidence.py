"""gate passes, and diff prints SAME, only if the logs prove it. Inline logs are synthetic."""

import json
import random

import pytest
from helpers import assert_fails_with, run_offlog, summarize_stdin
from log_lines import (
    LAUNCH,
    OTHER_LAUNCH,
    add_rank_label,
    format_cray_block,
    format_cray_launch,
    format_download,
    format_llvm_entry,
    format_steps_marked_by_rank_0,
    format_upload,
    interleave_logs,
)
from samples import GPU_DIR, HEAT_PATH, SYNTHETIC_DIR
from summaries import get_exclusions, select_columns

HEAT_LOG = HEAT_PATH.read_text()
GOMP_LOG = (GPU_DIR / "gcc12-openacc-steps.log").read_text()
GOMP_FALLBACK = (GPU_DIR / "gcc12-openacc-hidden.log").read_text()


def save_summary(log, *options):
    return json.dumps(summarize_stdin(log, *options))


@pytest.fixture(params=["log", "summary"])
def as_input(request):
    """Returns a function that converts a log to the input kind under test: log or summary."""
    return save_summary if request.param == "summary" else str


@pytest.fixture
def run_gate(tmp_path):
    """Returns a function that gives the exit status and, by name, the checks that did not pass."""

    def run_with_input(log, *options, baseline=None):
        if baseline is not None:
            (tmp_path / "baseline").write_text(baseline)
            options = (*options, "--baseline", tmp_path / "baseline")
        result = run_offlog("--format=json", *options, stdin=log, command="gate")
        checks = json.loads(result.stdout)["rules"]
        return result.returncode, {
            check["rule"]: check for check in checks if check["result"] != "passed"
        }

    return run_with_input


@pytest.fixture
def run_diff(tmp_path):
    """Returns a function that gives the exit status and the JSON report for two logs."""

    def run_with_inputs(good, bad, *options):
        (tmp_path / "good").write_text(good)
        result = run_offlog(
            "--format=json", *options, tmp_path / "good", "-", stdin=bad, command="diff"
        )
        return result.returncode, json.loads(result.stdout)

    return run_with_inputs


def get_failed_names(gate_result):
    return gate_result[0], list(gate_result[1])


# Bare names


@pytest.mark.parametrize("name", ["u[0:n]", "u(1:2,:)", "u[0:2][0:m]"])
def test_bare_name_matches_section(name, as_input, run_gate):
    log = as_input(LAUNCH + format_upload(16, name) + format_upload(100, "uv(1:2)"))
    assert summarize_stdin(log, "--variable", "^u$")["totals"]["h2d_bytes"] == 16
    status, checks = run_gate(log, "--max=h2d_bytes@^u$=0")
    assert (status, checks["max h2d_bytes@^u$"]["value"]) == (1, 16)


def test_bare_name_matches_section_per_step_and_in_convert(run_gate):
    log = (format_upload(16, "u(1:2)") + format_upload(8, "v") + LAUNCH) * 4
    assert run_gate(log, "--step=^f$", "--max=h2d_count/step@^u$=0")[0] == 1
    events = run_offlog("--to=jsonl", "--variable=^u$", stdin=log, command="convert").stdout
    assert (events.count(b"u(1:2)"), events.count(b'"h2d"')) == (4, 4)


# Rules and filters that match nothing

FILTERS = ["--kernel=nosuch", "--variable=nosuch", "--function=nosuch", "--file=nosuch", "--rank=3"]


@pytest.mark.parametrize(
    ("option", "is_saved"),
    [
        *((option, is_saved) for option in FILTERS for is_saved in (False, True)),
        ("--device=3", False),
    ],
)
def test_unmatched_filter_is_status_2_unless_allowed(option, is_saved, run_gate, run_diff):
    convert = save_summary if is_saved else str
    good, bad = convert(LAUNCH + format_upload(8)), convert((LAUNCH + format_upload(8)) * 2)
    assert get_failed_names(run_gate(good, option)) == (2, ["unmatched-filter"])
    assert run_gate(good, option, "--allow=unmatched-filter")[0] == 0
    status, report = run_diff(good, bad, option)
    assert (status, report["result"]) == (2, "not-comparable")
    assert option.partition("=")[0] in report["verdict"]
    assert run_diff(good, good, option, "--allow=unmatched-filter")[0] == 0
    assert run_offlog(option, stdin=good).returncode == 0


@pytest.mark.parametrize("option", [*FILTERS, "--device=3"])
def test_summary_saved_with_unmatched_filter_is_status_2(option, run_gate, run_diff):
    saved = save_summary(LAUNCH + format_upload(8), option)
    assert run_gate(saved, "--allow=no-launches")[0] == run_diff(saved, saved)[0] == 2


def test_filters_that_exclude_each_other_are_status_2(run_gate):
    log = add_rank_label(0, LAUNCH) + add_rank_label(1, OTHER_LAUNCH)
    assert run_gate(log, "--rank=0", "--function=g")[0] == 2
    assert run_gate(log, "--rank=1", "--function=g")[0] == 0


def test_filter_matching_one_side_shows_difference(run_diff):
    assert run_diff(LAUNCH + OTHER_LAUNCH, LAUNCH, "--kernel=^g$")[0] == 1


@pytest.mark.parametrize(
    "rule",
    [
        "--max=launches@nosuch=1",
        "--min=launches@nosuch=1",
        "--min=launches@nosuch=0",
        "--max=h2d_bytes@nosuch=0",
        "--max=alloc_count@diffuse=0",
        "--max=launches@^u$=0",
        "--max=launches/step@nosuch=0",
        "--min=d2h_count/step@nosuch=0",
    ],
)
@pytest.mark.parametrize("steps", [[], ["--steps=2:"]])
def test_unmatched_rule_is_status_2_unless_allowed(rule, steps, run_gate):
    options = ["--step=diffuse", *steps, rule]
    status, checks = run_gate(HEAT_LOG, *options)
    assert (status, ["unmatched-rule" in check["message"] for check in checks.values()]) == (
        2,
        [True],
    )
    expected_status = int(rule == "--min=launches@nosuch=1")
    assert run_gate(HEAT_LOG, *options, "--allow=unmatched-rule")[0] == expected_status


def test_rule_file_allows_unmatched_rule_and_filter(as_input, run_gate, tmp_path):
    path = tmp_path / "rules.json"
    for allowed, expected_status in (([], 2), (["unmatched-rule", "unmatched-filter"], 0)):
        path.write_text(json.dumps({"max": {"launches@nosuch": 0}, "allow": allowed}))
        assert (
            run_gate(as_input(HEAT_LOG), "--rules", path, "--kernel=nosuch")[0] == expected_status
        )


def test_named_threshold_matches_download_only_variable(as_input, run_gate):
    log = as_input(format_upload(8, "v") + LAUNCH + format_download(8, "u(1:1)"))
    assert run_gate(log, "--max=h2d_count@^u$=0")[0] == 0
    assert run_gate(log, "--min=h2d_count@^u$=1")[0] == 1


@pytest.mark.parametrize(
    "name_option", [["--max=h2d_count@^u$=0"], ["--variable=^u$", "--max=h2d_count=0"]]
)
def test_name_excluded_by_other_filters_still_matches(name_option, as_input, run_gate):
    log = format_upload(8).replace("a.c", "setup.c") + LAUNCH * 4
    assert run_gate(as_input(log), "--file=^a.c", *name_option)[0] == 0
    assert run_gate(log, "--step=^f$", "--steps=2:", *name_option)[0] == 0


# Baselines

ARRAY_TRANSFERS = format_upload(8000) * 2 + LAUNCH + format_download(8000) * 2


@pytest.mark.parametrize(
    ("remainder", "expected_message"),
    [
        ("", "d2h_count, d2h_bytes fell to 0"),
        (format_download(8, "sum"), "d2h_count of arrays fell to 0"),
    ],
)
def test_deleted_download_fails_unless_allowed(remainder, expected_message, as_input, run_gate):
    baseline, log = (
        as_input(ARRAY_TRANSFERS + remainder),
        format_upload(8000) * 2 + LAUNCH + remainder,
    )
    status, checks = run_gate(log, "--tolerance=100%", baseline=baseline)
    assert (status, list(checks)) == (1, ["zero-total"])
    assert checks["zero-total"]["message"].startswith(expected_message)
    assert select_columns(checks["zero-total"]["sites"], "name") == [("u",)]
    assert run_gate(log, "--allow=zero-total", baseline=baseline)[0] == 0


def test_deleted_data_region_fails(as_input, run_gate):
    region = format_cray_block(3, ("allocate, copy to acc", "u(:)", 800))
    log = format_cray_block(3, ("present", "u(:)", 800)) + format_cray_launch(5)
    status, checks = run_gate(log, baseline=as_input(region + format_cray_launch(5)))
    assert status == 1
    assert "alloc_count" in checks["zero-total"]["message"]


def test_fewer_transfers_and_fixed_leak_pass(as_input, run_gate):
    assert (
        run_gate(
            format_upload(8000) + LAUNCH + format_download(8000), baseline=as_input(ARRAY_TRANSFERS)
        )[0]
        == 0
    )
    leak = HEAT_LOG + format_llvm_entry("Creating", "w", 0x1000, 64)
    assert (
        run_gate(leak + format_llvm_entry("Removing", "w", 0x1000, 64), baseline=as_input(leak))[0]
        == 0
    )


def test_host_fallback_fails_with_launches_and_with_equal_baseline(as_input, run_gate):
    log = as_input(GOMP_LOG + GOMP_FALLBACK)
    for baseline in (None, log):
        assert get_failed_names(run_gate(log, baseline=baseline)) == (1, ["host-fallback"])
        assert run_gate(log, "--allow=host-fallback", baseline=baseline)[0] == 0


# Lower bounds


def test_growth_of_partly_recorded_total_is_inconclusive(as_input, run_gate, run_diff):
    """GCC does not log transfers, so only the NVHPC transfers are known."""
    good, bad = (as_input(GOMP_LOG + LAUNCH + format_upload(size)) for size in (8, 16))
    assert run_gate(good, baseline=good)[0] == run_diff(good, good)[0] == 0
    assert get_failed_names(run_gate(bad, baseline=good)) == (2, ["baseline h2d_bytes"])
    status, report = run_diff(good, bad)
    assert status == 2
    assert "at least 8 against at least 16" in report["verdict"]


def test_lower_bound_above_baseline_fails(run_gate):
    unnamed = format_upload(8).replace(" variable=u", "")
    log = LAUNCH + format_upload(16) + unnamed
    _, checks = run_gate(log, "--variable=u", baseline=LAUNCH + format_upload(8))
    assert select_columns([checks["baseline h2d_bytes"]], "result", "value") == [("failed", 16)]


def test_single_allocation_exceeds_maximum_on_unknown_peak(as_input, run_gate):
    log = as_input(HEAT_LOG + format_llvm_entry("Removing", "unpaired", 0x1000, 64))
    assert summarize_stdin(log)["totals"]["peak_bytes"] is None
    assert [run_gate(log, f"--max=peak_bytes={limit}")[0] for limit in (7999, 20000)] == [1, 2]


# Unrecognized and truncated lines

UNKNOWN_LINE = "ACC: Teleport 16 bytes to 0x7f00\n"


@pytest.mark.parametrize(
    ("good_end", "bad_end", "allowed_check"),
    [
        ("", UNKNOWN_LINE, "unrecognized-lines"),
        (UNKNOWN_LINE, UNKNOWN_LINE * 2, "unrecognized-lines"),
        (UNKNOWN_LINE, UNKNOWN_LINE.replace("16", "32"), "unrecognized-lines"),
        (UNKNOWN_LINE * 2, UNKNOWN_LINE + UNKNOWN_LINE.replace("16", "32"), "unrecognized-lines"),
        ("", "ACC: Execute ker", "cut-line"),
    ],
)
def test_different_unparsed_lines_are_not_comparable(
    good_end, bad_end, allowed_check, as_input, run_diff
):
    good, bad = (
        as_input(format_cray_launch(3) + good_end),
        as_input(format_cray_launch(3) + bad_end),
    )
    assert run_diff(good, bad)[0] == run_diff(bad, good)[0] == 2
    assert run_diff(good, bad, "--allow", allowed_check)[0] == 0


def test_equal_unrecognized_line_is_same(as_input, run_diff):
    bad = add_rank_label(0, format_cray_launch(3) + UNKNOWN_LINE.replace("7f00", "55aa00"))
    assert run_diff(as_input(format_cray_launch(3) + UNKNOWN_LINE), bad)[0] == 0


@pytest.mark.parametrize(
    ("end", "check"), [(UNKNOWN_LINE, "unrecognized-lines"), ("ACC: Execute ker", "cut-line")]
)
def test_unparsed_lines_in_baseline_are_status_2(end, check, as_input, run_gate):
    status, checks = run_gate(format_cray_launch(3), baseline=as_input(format_cray_launch(3) + end))
    assert status == 2
    assert "the baseline" in checks[check]["message"]


def test_nonfatal_error_on_one_side_differs(run_diff):
    saved = summarize_stdin(LAUNCH)
    saved["notes"].append({"id": "survived-error", "message": ""})
    status, report = run_diff(LAUNCH, json.dumps(saved))
    assert (status, report["verdict"]) == (
        1,
        "DIFFERENT: only the bad run has a nonfatal runtime error",
    )


def test_summaries_of_different_steps_are_rejected(tmp_path):
    for name, steps in (("good", "1:2"), ("bad", "11:12")):
        (tmp_path / name).write_text(save_summary(HEAT_LOG, "--steps", steps))
    result = run_offlog(tmp_path / "good", tmp_path / "bad", command="diff")
    assert_fails_with(result, "--steps")


# Queues, devices and sections


def format_launch(queue=None, device=0):
    fields = f"device={device} threadid=1" + ("" if queue is None else f" queue={queue}")
    return LAUNCH.replace("device=0 threadid=1", fields)


@pytest.mark.parametrize(
    ("good", "bad", "expected_text"),
    [
        (format_launch(2), format_launch(3), "queue 3 instead of queue 2"),
        (format_launch(2), format_launch(), "no queue instead of queue 2"),
        (format_launch(), format_launch(device=1), "device 1 instead of device 0"),
        (
            format_upload(8),
            format_upload(8).replace(" variable", " queue=4 variable"),
            "queue 4 instead of",
        ),
        (
            format_cray_launch(3, " async(1)"),
            format_cray_launch(3, " async(2)"),
            "queue 2 instead of queue 1",
        ),
    ],
)
@pytest.mark.parametrize("index", [0, 1500])
def test_changed_queue_or_device_is_located(good, bad, expected_text, index, run_diff):
    status, report = run_diff(good * (index + 9), good * index + bad * 9)
    assert status == 1
    assert expected_text in report["verdict"]
    assert report["first_differences"][0]["equal_operations"] == index


def test_removed_automatic_queue_differs(run_diff):
    status, report = run_diff(format_cray_launch(3), format_cray_launch(3, ""))
    assert status == 1
    assert "no queue instead of the automatic queue" in report["verdict"]


def test_alternating_queues_and_devices_span_operation_log_chunks(run_diff):
    log = "".join(format_launch(i % 3, i % 2) for i in range(3000))
    assert run_diff(log, log)[0] == 0
    _, report = run_diff(log + format_launch(1), log + format_launch(2))
    (difference,) = report["first_differences"]
    assert select_columns([difference["bad"]], "log_line", "queue", "device") == [(3001, 2, 0)]


@pytest.mark.parametrize(
    ("good", "bad", "options", "is_compared"),
    [
        (LAUNCH, LAUNCH, [], True),
        (LAUNCH, format_launch(device=1), ["--allow=device-numbers"], False),
        (format_cray_launch(3), format_cray_launch(3), [], False),
    ],
)
def test_diff_reports_whether_devices_were_compared(good, bad, options, is_compared, run_diff):
    status, report = run_diff(good, bad, *options)
    assert (status, report["devices_compared"]) == (0, is_compared)
    assert ("device numbers" in get_exclusions(report)) != is_compared
    assert {"device numbers", "queues"} <= set(get_exclusions(run_diff(save_summary(good), bad)[1]))


@pytest.mark.parametrize(
    ("good_names", "bad_names", "expected_status"),
    [
        (["u(1:2)"], ["u(3:4)"], 1),
        (["u(:,1:2)"], ["u(:,-1:0)"], 1),
        (["u[0:n]"], ["u[1:n]"], 1),
        (["u[i][0:2]"], ["u[i][2:2]"], 1),
        (["u(1:2)", "u(1:2)", "u(3:4)"], ["u(1:2)", "u(3:4)", "u(3:4)"], 1),
        (["u(1:2)", "u(3:4)"], ["u(1:2)", "u(3:4)"], 0),
        (["u[0:n]"], ["u[0:size]"], 0),
        (["u[0:2]"], ["u[0:2*n]"], 0),
        (["u(:)"], ["u(1:2)"], 0),
    ],
)
def test_only_numeric_bounds_change_a_section(
    good_names, bad_names, expected_status, as_input, run_diff
):
    good, bad = (
        "".join(format_upload(16, name) for name in names) for names in (good_names, bad_names)
    )
    status, report = run_diff(as_input(good), bad)
    assert status == expected_status
    expected_sections = [{"good": good_names[0], "bad": bad_names[-1]}] * expected_status
    assert [change["sections"] for change in report["changes"]] == expected_sections


def test_reordered_sections_differ(run_diff):
    first, second = format_upload(16, "u(1:2)"), format_upload(16, "u(3:4)")
    status, report = run_diff(LAUNCH + first + second, LAUNCH + second + first)
    assert (status, report["first_differences"][0]["equal_operations"]) == (1, 1)


# Ranks without labels


def mark_interleaved(log):
    """Returns the summary of `log` with the note `interleaved`, even if offlog would not add it."""
    saved = summarize_stdin(log)
    saved["notes"].append({"id": "interleaved", "message": ""})
    return json.dumps(saved)


def format_cray_step(name="u(:)", kernel_line=7, is_freed=True):
    log = format_cray_block(3, ("allocate, copy to acc", name, 800), ("allocate", "w(:)", 400))
    log += format_cray_launch(5) + format_cray_launch(kernel_line)
    return log + format_cray_block(
        9, ("copy to host, free", name, 800), *[("free", "w(:)", 400)] * is_freed
    )


CRAY_STEP = format_cray_step()


@pytest.mark.parametrize(
    ("log", "convert"),
    [
        (CRAY_STEP * 5, str),
        (CRAY_STEP * 5, save_summary),
        ((SYNTHETIC_DIR / "cray-level3.log").read_text(), str),
        (HEAT_LOG, str),
        (GOMP_LOG, mark_interleaved),
        ((SYNTHETIC_DIR / "nvhpc-time.log").read_text(), mark_interleaved),
    ],
    ids=["cray-2", "cray-2-summary", "cray-3", "llvm", "gomp", "nvhpc-table"],
)
@pytest.mark.parametrize("seed", range(3))
def test_interleaving_changes_no_result(log, convert, seed, run_gate, run_diff):
    good, bad = (
        convert(interleave_logs(random.Random(seed + offset), [log] * 4)) for offset in (0, 10)
    )
    status, report = run_diff(good, bad)
    assert (status, report["changes"], report["first_differences"]) == (0, [], None)
    assert {"order", "details that depend on the interleaving"} <= set(get_exclusions(report))
    assert run_gate(bad, baseline=good) == run_gate(good, baseline=bad) == (0, {})


@pytest.mark.parametrize(
    ("changed_step", "expected_text", "expected_gate_status"),
    [
        (format_cray_step(kernel_line=5), "launch of", 0),
        (format_cray_step(name="v(:)"), "of v(:)", 0),
        (format_cray_step(is_freed=False), "free_count is 16 against 15", 1),
        (CRAY_STEP.replace("800", "808"), "DIFFERENT", 1),
    ],
    ids=["launches", "variable", "leak", "bytes"],
)
def test_real_difference_shows_despite_interleaving(
    changed_step, expected_text, expected_gate_status, run_gate, run_diff
):
    good = interleave_logs(random.Random(1), [CRAY_STEP * 2] * 4)
    bad = interleave_logs(random.Random(2), [CRAY_STEP * 2] * 3 + [CRAY_STEP + changed_step])
    status, report = run_diff(good, bad)
    names = [(change["bad"] or change["good"]).get("variable") for change in report["changes"]]
    assert status == 1
    assert expected_text in f"{report['verdict']} of {' of '.join(filter(None, names))}"
    assert run_gate(bad, baseline=good)[0] == expected_gate_status


def test_leak_fails_where_interleaving_hides_live_bytes(run_gate):
    unpaired_free = format_llvm_entry("Removing", "x", 0x2000, 32)
    allocation = format_llvm_entry("Creating", "w", 0x1000, 64)
    baseline = mark_interleaved(
        HEAT_LOG + allocation + format_llvm_entry("Removing", "w", 0x1000, 64)
    )
    assert (
        run_gate(mark_interleaved(HEAT_LOG + unpaired_free + allocation), baseline=baseline)[0] == 0
    )
    baseline = mark_interleaved(HEAT_LOG + unpaired_free + allocation)
    result = run_gate(mark_interleaved(HEAT_LOG + allocation), baseline=baseline)
    assert get_failed_names(result) == (1, ["baseline live_bytes"])


def test_order_difference_names_unlabeled_ranks_only_without_labels(run_diff):
    good, bad = (LAUNCH + OTHER_LAUNCH) * 8, (LAUNCH * 2 + OTHER_LAUNCH * 2) * 4
    verdict = "DIFFERENT: the same totals, but another order of operations"
    assert run_diff(good, bad)[1]["verdict"] == f"{verdict}; unlabeled ranks are a possible cause"
    assert run_diff(add_rank_label(0, good), add_rank_label(0, bad))[1]["verdict"] == verdict


@pytest.mark.parametrize("marker", ["^step", "^k5"])
def test_steps_of_interleaved_ranks_are_status_2(marker, run_gate, run_diff):
    log = interleave_logs(random.Random(1), [("step\n" + CRAY_STEP) * 5] * 4)
    assert run_gate(log, "--step", marker, "--max=h2d_count/step=99")[0] == 2
    assert run_gate(log, "--step", marker, "--steps=2:3", "--max=h2d_count=99")[0] == 2
    assert run_diff(log, log, "--step", marker, "--steps=2:3")[0] == 2


def test_marker_line_of_one_rank_applies_to_transfers_of_other_ranks(run_gate):
    log = (add_rank_label(0, "step\n" + LAUNCH) + add_rank_label(1, LAUNCH + format_upload(8))) * 4
    options = ["--step=^step", "--max=h2d_count/step=0"]
    assert [run_gate(log, *options, *rank)[0] for rank in ([], ["--rank=0"])] == [1, 0]


def test_marker_line_of_one_rank_identifies_failed_step_of_other_rank(run_gate):
    log = format_steps_marked_by_rank_0([1, 1, 3, 1, 1])
    status, checks = run_gate(log, "--step=^Step", "--max=launches/step=2")
    assert (status, list(checks)) == (1, ["max launches/step"])
    assert "3 in step 3 on rank 1" in checks["max launches/step"]["message"]
    assert run_gate(log, "--step=^Step", "--max=launches/step=3") == (0, {})


def test_many_equal_unrecognized_lines_are_same_in_any_order(as_input, run_diff):
    lines = [UNKNOWN_LINE, "ACC: Another later message 12\n", "ACC: A third one\n"]
    good = as_input(format_cray_launch(3) + "".join(lines))
    assert run_diff(good, format_cray_launch(3) + "".join(reversed(lines)))[0] == 0
    assert run_diff(good, format_cray_launch(3) + "".join(lines).replace("12", "13"))[0] == 2
