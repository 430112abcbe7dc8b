"""offlog gate: default checks, thresholds, baselines, rule files, commands and formats."""

import gzip
import json
import re
import signal
import subprocess
from xml.etree import ElementTree

import pytest
from helpers import (
    OFFLOG,
    PIPES,
    TIMEOUT,
    assert_fails_with,
    run_offlog,
    run_summary_json,
    summarize_stdin,
)
from log_lines import LAUNCH, OTHER_LAUNCH, format_cray_launch, format_upload
from samples import (
    ANTIPATTERNS_DIR,
    COMPAT_DIR,
    GPU_DIR,
    HEAT_PATH,
    RECORDED_DIR,
    compute_heat_totals,
    generate_log,
)
from summaries import METRICS, select_columns

PASSED, FAILED, UNSETTLED = 0, 1, 2
VERDICTS = {PASSED: b"PASSED", FAILED: b"FAILED:", UNSETTLED: b"UNSETTLED:"}


def run_gate(*arguments, stdin="", **options):
    return run_offlog(*arguments, stdin=stdin, command="gate", **options)


def get_gate_status(*arguments, stdin=""):
    """Returns the exit status. The verdict must agree, as a usage error has status 2 too."""
    result = run_gate(*arguments, stdin=stdin)
    assert result.stdout.startswith(VERDICTS[result.returncode]), result.stderr
    return result.returncode


def get_failed_checks(*arguments, stdin="", expected_status=FAILED):
    """Returns the checks that failed or were inconclusive, by name."""
    result = run_gate("--format", "json", *arguments, stdin=stdin)
    assert result.returncode == expected_status, result.stdout.decode() + result.stderr.decode()
    return {
        check["rule"]: check
        for check in json.loads(result.stdout)["rules"]
        if check["result"] != "passed"
    }


@pytest.mark.parametrize(
    ("log", "check"),
    [
        ((RECORDED_DIR / "llvm19-absent.log").read_text() + LAUNCH, "runtime-error"),
        (LAUNCH + "srun: error: n1: task 3: Segmentation fault\n", "crash"),
        ("hello\n", "no-launches"),
        ("", "no-launches"),
        ((GPU_DIR / "gcc12-openacc-hidden.log").read_text(), "no-launches"),
    ],
    ids=["runtime-error", "crash", "program-output", "empty", "hidden-gpu"],
)
def test_default_checks_apply_with_thresholds_until_allowed(log, check):
    assert check in get_failed_checks(stdin=log)
    failed = get_failed_checks("--max", "launches=99", stdin=log)
    assert failed[check]["result"] == "failed"
    assert get_gate_status("--allow", ",".join(get_failed_checks(stdin=log)), stdin=log) == PASSED


def test_default_checks_ignore_filters():
    assert (
        get_gate_status(HEAT_PATH)
        == get_gate_status("--kernel", "absent", "--allow=unmatched-filter", HEAT_PATH)
        == PASSED
    )


def test_unlogged_launches_make_check_inconclusive():
    failed = get_failed_checks(RECORDED_DIR / "llvm19-info32.log", expected_status=UNSETTLED)
    assert "LIBOMPTARGET_INFO" in failed["no-launches"]["message"]


@pytest.mark.parametrize(("metric", "value"), compute_heat_totals(20).items())
def test_threshold_boundary_is_exact(metric, value):
    assert (
        get_gate_status("--max", f"{metric}={value}", "--min", f"{metric}={value}", HEAT_PATH)
        == PASSED
    )
    assert get_gate_status("--min", f"{metric}={value + 1}", HEAT_PATH) == FAILED
    if value > 0:
        failed = get_failed_checks("--max", f"{metric}={value - 1}", HEAT_PATH)[f"max {metric}"]
        assert (failed["limit"], failed["value"]) == (value - 1, value)
        assert {site["file"] for site in failed["sites"]} == {"heat.c"}


@pytest.mark.parametrize(
    ("limit", "size"),
    [
        ("1.5GiB", 3 * 2**29),
        ("1.1 kB", 1100),
        ("0.1KiB", 102),
        ("7B", 7),
        (str(2**62 + 1), 2**62 + 1),
        ("9007.199254740993TB", 2**53 + 1),
    ],
)
def test_threshold_units_are_exact(limit, size):
    assert (
        get_gate_status("--max", f"h2d_bytes={limit}", stdin=LAUNCH + format_upload(size)) == PASSED
    )
    assert (
        get_gate_status("--max", f"h2d_bytes={limit}", stdin=LAUNCH + format_upload(size + 1))
        == FAILED
    )


def test_duplicate_thresholds_both_apply():
    for limits in (["59", "99"], ["99", "59"]):
        assert (
            get_gate_status(*(f"--max=launches={limit}" for limit in limits), HEAT_PATH) == FAILED
        )


@pytest.mark.parametrize(
    ("option", "expected_error"),
    [
        ("--max=launch=1", "'launch'"),
        ("--max=launches", "METRIC="),
        *((f"--max=launches={limit}", f"'{limit}'") for limit in ["", "1.5", "1KiB", "-1"]),
        *(
            (f"--max=h2d_bytes={limit}", f"'{limit}'")
            for limit in ["1G", "1e9", "1.2.3MB", "99999999PiB"]
        ),
        ("--max=h2d_bytes@(=1", "invalid pattern '(' for --max: missing closing parenthesis"),
        ("--min=launches@(=1", "invalid pattern '(' for --min"),
        ("--max=h2d_bytes@=1", "'h2d_bytes@'"),
        ("--max=peak_bytes@u=1", "peak_bytes"),
        ("--max=launches/step=9", "--step"),
        ("--deny=repeated", "'repeated'"),
        ("--allow=everything", "'everything'"),
        ("--tolerance=5%", "--baseline"),
        ("--baseline=absent.json", "'absent.json': No such file"),
        ("--rules=absent.json", "'absent.json': No such file"),
        ("--path-map=src", "FROM=TO"),
    ],
)
def test_invalid_option_fails_before_running_command(option, expected_error, tmp_path):
    result = run_gate(option, "--", "touch", tmp_path / "ran")
    assert_fails_with(result, expected_error)
    assert (result.stdout, list(tmp_path.iterdir())) == (b"", [])
    assert result.stderr.startswith(b"offlog: ")
    assert_fails_with(run_gate(option, stdin=LAUNCH * 20000), expected_error)


@pytest.mark.parametrize(
    "rule",
    ["--max=h2d_bytes=1GiB", "--max=peak_bytes=1GiB", "--deny=round-trip", "--deny=warnings"],
)
def test_rule_on_unlogged_metric_is_inconclusive(rule):
    (failed,) = get_failed_checks(
        rule, RECORDED_DIR / "llvm19-info16.log", expected_status=UNSETTLED
    ).values()
    assert "LIBOMPTARGET_INFO" in failed["message"]


def test_lower_bound_can_exceed_maximum_or_meet_minimum():
    logs = HEAT_PATH, RECORDED_DIR / "gcc12-openacc.log"
    statuses = [
        get_gate_status(f"--{bound}=h2d_count={n}", *logs)
        for bound in ("max", "min")
        for n in (40, 42)
    ]
    assert statuses == [FAILED, UNSETTLED, PASSED, UNSETTLED]


def test_named_threshold_counts_matching_sites():
    assert (
        get_gate_status("--min", "launches@diffuse=20", "--max", "launches@diffuse=20", HEAT_PATH)
        == PASSED
    )
    assert get_gate_status("--min", "launches@diffuse=21", HEAT_PATH) == FAILED
    failed = get_failed_checks("--max", r"d2h_bytes@^u\b=8000", HEAT_PATH)[r"max d2h_bytes@^u\b"]
    assert (failed["value"], select_columns(failed["sites"], "line")) == (8320, [(39,), (44,)])


def test_named_threshold_without_names_is_inconclusive():
    unnamed_log = LAUNCH + format_upload(8).replace(" variable=u", "")
    failed = get_failed_checks("--max=h2d_bytes@u=0", stdin=unnamed_log, expected_status=UNSETTLED)
    assert list(failed) == ["max h2d_bytes@u"]


@pytest.mark.parametrize(
    "log",
    [
        gzip.compress(LAUNCH.encode() * 99)[:-9],
        gzip.compress(b"hello\n" * 99)[:-9],
        LAUNCH + format_upload(123456)[:-3],
    ],
    # gzip data contains the current time, and pytest-xdist needs equal ids in every worker.
    ids=["gzip-launches", "gzip-program-output", "last-line"],
)
def test_truncated_input_is_inconclusive(log):
    assert get_gate_status(stdin=log) == UNSETTLED


def test_unrecognized_line_makes_thresholds_inconclusive():
    log = format_cray_launch(3) + "ACC: Start teleporting 3 items\n"
    assert get_gate_status(stdin=log) == PASSED
    assert list(get_failed_checks("--max=launches=9", stdin=log, expected_status=2)) == [
        "unrecognized-lines"
    ]


def test_denied_finding_fails_only_faulty_log():
    faulty, fixed = (
        ANTIPATTERNS_DIR / f"llvm19-round-trip-{variant}.log" for variant in ("faulty", "fixed")
    )
    for name in ("round-trip", "warnings"):
        failed = get_failed_checks("--deny", name, faulty)[f"deny {name}"]
        assert failed["sites"][0]["file"] == "antipatterns.c"
        assert get_gate_status("--deny", name, fixed) == PASSED
    assert get_gate_status("--deny", "memory-growth", faulty) == PASSED


# Per step


def format_stepped_log(marker, expensive_step=0):
    """Uploads u in the setup and in step `expensive_step`, and v in each of 9 steps."""
    log = format_upload(1000)
    for step in range(1, 10):
        body = (
            format_upload(8, "v")
            + LAUNCH
            + (format_upload(100) if step == expensive_step else "")
            + OTHER_LAUNCH
        )
        line = f"step {step}\n"
        log += {"opening": line + body, "closing": body + line, "kernel": body}[marker]
    return log + format_upload(500, "result").replace("upload", "download")


MARKERS = {"opening": "^step", "closing": "^step", "kernel": "^g$"}


@pytest.mark.parametrize("marker", MARKERS)
@pytest.mark.parametrize("expensive_step", [1, 5, 9])
def test_per_step_threshold_fails_on_single_step(marker, expensive_step):
    rules = ["--step", MARKERS[marker], "--max=h2d_bytes/step=99", "--max=h2d_count/step@^u$=0"]
    assert (
        get_gate_status(*rules, "--min=launches/step=2", stdin=format_stepped_log(marker)) == PASSED
    )
    failed = get_failed_checks(*rules, stdin=format_stepped_log(marker, expensive_step))
    assert select_columns(failed.values(), "value") == [(108,), (1,)]
    assert f"in step {expensive_step}," in failed["max h2d_bytes/step"]["message"]
    assert select_columns(failed["max h2d_bytes/step"]["sites"], "name") == [("u",), ("v",)]


@pytest.mark.parametrize("marker", MARKERS)
def test_per_step_threshold_respects_steps_option(marker):
    rules = ["--step", MARKERS[marker], "--max=h2d_bytes/step=8", "--min=launches/step=2"]
    statuses = [
        get_gate_status(*rules, "--steps", steps, stdin=format_stepped_log(marker, 5))
        for steps in ("6:", ":4", "5")
    ]
    assert statuses == [PASSED, PASSED, FAILED]


@pytest.mark.parametrize("style", ["cray", "nvhpc-acc", "llvm19"])
def test_per_step_min_and_max_match_single_step_summaries(style, tmp_path):
    log, _ = generate_log(tmp_path, f"--style {style} --steps 6 --vary --ranks 2 --labels srun")
    marker = run_summary_json(log)["time_loop"]["marker"]
    step = ["--step", re.escape(marker["name"] or marker["function"])]
    count = run_summary_json(*step, log)["steps"]
    steps = [
        rank["totals"]
        for n in range(1, count + 1)
        for rank in run_summary_json(*step, "--steps", str(n), log)["per_rank"]
    ]
    for bound, limit, aggregate in (("max", 0, max), ("min", 2**60, min)):
        failed = get_failed_checks(
            *step, *(f"--{bound}={metric}/step={limit}" for metric in METRICS), log
        )
        values = {
            metric: failed.get(f"{bound} {metric}/step", {"value": 0})["value"]
            for metric in METRICS
        }
        assert values == {
            metric: aggregate(totals[metric] for totals in steps) for metric in METRICS
        }


@pytest.mark.parametrize(
    ("log", "step", "rule"),
    [
        (format_stepped_log("kernel"), "absent", "h2d_bytes/step"),
        (format_stepped_log("kernel"), "^g$", "h2d_bytes/step@misspelt"),
        (format_stepped_log("kernel") + "step\n" * 9, "^step", "h2d_bytes/step"),
        (
            json.dumps(summarize_stdin(format_stepped_log("kernel"), "--step", "^g$")),
            "^g$",
            "h2d_bytes/step",
        ),
        (
            re.sub(r"(?m)^(?=.)", "0: ", format_stepped_log("kernel")) + "1: " + LAUNCH,
            "^g$",
            "h2d_bytes/step",
        ),
    ],
    ids=["no marker", "no such variable", "buffered output", "a summary", "a rank without steps"],
)
def test_per_step_threshold_without_reliable_steps_is_inconclusive(log, step, rule):
    failed = get_failed_checks(
        "--step", step, f"--max={rule}=1GiB", stdin=log, expected_status=UNSETTLED
    )
    assert list(failed) == [f"max {rule}"]


# Baselines

BASELINE_LOG = (LAUNCH + OTHER_LAUNCH + format_upload(100)) * 10


@pytest.fixture(params=["log", "summary"])
def make_baseline_option(request, tmp_path):
    def save_baseline(log):
        path = tmp_path / "baseline"
        path.write_text(log if request.param == "log" else json.dumps(summarize_stdin(log)))
        return f"--baseline={path}"

    return save_baseline


@pytest.mark.parametrize(
    ("log", "failures"),
    [
        (BASELINE_LOG, []),
        (BASELINE_LOG.replace("line=9", "line=14"), []),
        (BASELINE_LOG.replace(format_upload(100), "", 5), []),
        (BASELINE_LOG + format_upload(1), ["baseline h2d_count", "baseline h2d_bytes"]),
        (BASELINE_LOG.replace(format_upload(100), format_upload(50) * 2), ["baseline h2d_count"]),
        (BASELINE_LOG + LAUNCH, ["baseline launches"]),
        (BASELINE_LOG.replace(LAUNCH, "", 1), ["fewer-launches"]),
        (BASELINE_LOG.replace(OTHER_LAUNCH, LAUNCH), ["kernel-gone"]),
    ],
    ids=range(8),
)
def test_baseline_fails_on_higher_cost_or_fewer_launches(log, failures, make_baseline_option):
    assert (
        list(
            get_failed_checks(
                make_baseline_option(BASELINE_LOG), stdin=log, expected_status=bool(failures)
            )
        )
        == failures
    )
    if failures and not failures[0].startswith("baseline"):
        assert (
            get_gate_status(make_baseline_option(BASELINE_LOG), "--allow", failures[0], stdin=log)
            == PASSED
        )


def test_baseline_tolerance_is_exact_in_both_directions(make_baseline_option):
    logs = [
        BASELINE_LOG + format_upload(100),
        BASELINE_LOG + format_upload(101),
        BASELINE_LOG.replace(LAUNCH, "", 2),
        BASELINE_LOG.replace(LAUNCH, "", 3),
    ]
    assert [
        get_gate_status(make_baseline_option(BASELINE_LOG), "--tolerance=10%", stdin=log)
        for log in logs
    ] == [0, 1, 0, 1]
    assert_fails_with(
        run_gate(make_baseline_option(BASELINE_LOG), "--tolerance=0.1", stdin=BASELINE_LOG), "'0.1'"
    )


def test_baseline_regression_names_increased_site(make_baseline_option):
    failed = get_failed_checks(
        make_baseline_option(BASELINE_LOG), stdin=BASELINE_LOG + format_upload(24, "dope")
    )["baseline h2d_bytes"]
    assert select_columns(failed["sites"], "name", "file", "line") == [("dope", "a.c", 3)]


def test_baseline_detects_missing_and_idle_ranks(make_baseline_option):
    baseline_option = make_baseline_option(f"0: {LAUNCH}1: {LAUNCH}1: {format_upload(8)}")
    assert list(
        get_failed_checks(baseline_option, stdin=f"0: {LAUNCH}0: {LAUNCH}0: {format_upload(8)}")
    ) == ["fewer-ranks"]
    assert list(
        get_failed_checks(baseline_option, stdin=f"0: {LAUNCH}0: {LAUNCH}1: {format_upload(8)}")
    ) == ["idle-rank"]


def test_baseline_detects_new_host_fallback(make_baseline_option):
    log = (GPU_DIR / "gcc12-openacc-steps.log").read_text()
    fallback = (GPU_DIR / "gcc12-openacc-hidden.log").read_text()
    assert "host-fallback" in get_failed_checks(make_baseline_option(log), stdin=log + fallback)


def test_metric_logged_only_in_baseline_is_inconclusive(make_baseline_option):
    failed = get_failed_checks(
        make_baseline_option(BASELINE_LOG),
        stdin=(LAUNCH + OTHER_LAUNCH) * 10,
        expected_status=UNSETTLED,
    )
    assert "baseline h2d_bytes" in failed


def test_baseline_needs_operations_and_equal_filters(make_baseline_option, tmp_path):
    option = make_baseline_option("hello\n")
    failed = get_failed_checks(option, stdin=BASELINE_LOG, expected_status=UNSETTLED)
    assert list(failed) == ["baseline"]
    (tmp_path / "some.json").write_text(json.dumps(summarize_stdin(BASELINE_LOG, "--kernel", "g")))
    option = f"--baseline={tmp_path}/some.json"
    failed = get_failed_checks(option, stdin=BASELINE_LOG, expected_status=UNSETTLED)
    assert list(failed) == ["baseline"]
    assert "--kernel" in failed["baseline"]["message"]
    assert (
        get_gate_status("--baseline", tmp_path / "some.json", "--kernel", "g", stdin=BASELINE_LOG)
        == PASSED
    )


# Rule files


def test_version_1_rule_file_loads_every_rule():
    rules = COMPAT_DIR / "rules" / "version1.json"
    result = json.loads(run_gate("--format=json", "--rules", rules, HEAT_PATH).stdout)
    limits = {rule["rule"]: rule["limit"] for rule in result["rules"]}
    assert result["result"] == "passed"
    assert {
        "max h2d_bytes": 8704,
        "max h2d_count/step@^next": 0,
        "min launches@diffuse": 20,
        "deny repeated-transfer": 0,
        "baseline launches": 63,
    }.items() <= limits.items()
    assert list(get_failed_checks("--rules", rules, "--max=launches=59", HEAT_PATH)) == [
        "max launches"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"maximum": {}}',
        '{"max": {"launches": 1}, "max": {}}',
        '{"max": {"launch": 1}}',
        '{"max": {"launches": null}}',
        '{"max": {"launches": 99.5}}',
        '{"max": ["launches=99"]}',
        '{"deny": "round-trip"}',
        '{"allow": [1]}',
        '{"step": 3}',
        '{"format_version": 2}',
        '{"max": {"launches": 99},}',
    ],
)
def test_invalid_rule_file_is_rejected(text, tmp_path):
    (tmp_path / "rules.json").write_text(text)
    result = run_gate("--rules", tmp_path / "rules.json", HEAT_PATH)
    assert_fails_with(result, "rules.json")


def test_rule_file_with_bom_and_crlf_loads_and_is_not_overwritten(tmp_path):
    rules = tmp_path / "rules.json"
    rules.write_bytes(b'\xef\xbb\xbf{\r\n"max": {"launches": 59}\r\n}\r\n')
    assert_fails_with(run_gate("--rules", rules, "-o", rules, HEAT_PATH), "rules.json")
    assert get_gate_status("--rules", rules, HEAT_PATH) == FAILED


# Commands


@pytest.mark.parametrize(
    ("exit_command", "message"),
    [
        ("exit 3", "exited with status 3"),
        ("kill -KILL $$", "signal 9"),
        ("kill -PIPE $$", "signal 13"),
    ],
)
def test_command_exit_status_or_signal_fails_gate(exit_command, message):
    command = ["--", "sh", "-c", f"cat {HEAT_PATH} >&2; {exit_command}"]
    assert message in get_failed_checks(*command)["exit-status"]["message"]
    assert get_gate_status("--allow", "exit-status", *command) == PASSED


def test_command_receives_stdin_arguments_and_logging_variables():
    script = 'cat; echo "$1 $CRAY_ACC_DEBUG $LIBOMPTARGET_INFO ${NVCOMPILER_ACC_NOTIFY-unset}"'
    env = {"LIBOMPTARGET_INFO": "16", "PGI_ACC_NOTIFY": "3"}
    result = run_gate("--", "sh", "-c", script, "sh", "--help", stdin=LAUNCH, env=env)
    assert (result.returncode, result.stderr) == (PASSED, b"--help 2 16 unset\n")


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        (["--"], "no command"),
        (["--", "/absent"], "'/absent': No such file"),
        ([HEAT_PATH, "--", "true"], "not both"),
    ],
)
def test_invalid_command_is_rejected(arguments, expected_error):
    assert_fails_with(run_gate(*arguments), expected_error)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("runs_command", [True, False])
def test_interrupted_gate_is_inconclusive(signal_number, runs_command):
    script = (
        f"trap 'exit 0' INT TERM HUP; printf '{LAUNCH}'; echo ready; while :; do sleep 0.05; done"
    )
    with subprocess.Popen(
        [OFFLOG, "gate", *(["--", "sh", "-c", script] * runs_command)], **PIPES
    ) as process:
        process.stdin.write(LAUNCH.encode() + b"ready\n")
        process.stdin.flush()
        assert process.stderr.readline() == b"ready\n"
        process.send_signal(signal_number)
        report, _ = process.communicate(timeout=TIMEOUT)
    assert process.returncode == UNSETTLED, report
    assert b"interrupted" in report


# Formats

SPECIAL_CHARACTER_LOG = LAUNCH + format_upload(8, "a(:,:)%0A<&\x01]]>").replace(
    "a.c", "/build/x,y/a.c"
)
RULES = [
    "--max=h2d_bytes@a\\(:,:=1",
    "--max=peak_bytes=1",
    "--path-map=/bui=no",
    "--path-map=/build=./src",
]


def test_github_format_escapes_commands():
    lines = (
        run_gate("--format=github", *RULES, stdin=SPECIAL_CHARACTER_LOG)
        .stdout.decode()
        .splitlines()
    )
    assert lines[0].startswith(
        r"::error file=src/x%2Cy/a.c,line=3,title=offlog max h2d_bytes@a\(%3A%2C%3A failed::"
    )
    assert r"%0Ahost-to-device transfer of a(:,:)%250A<&\x01]]> at" in lines[0]
    assert [line.split()[0] for line in lines] == ["::error", "::error", "::notice"]


def test_github_format_covers_every_rule_in_ten_annotations():
    log = LAUNCH + "".join(format_upload(8).replace("line=3", f"line={n}") for n in range(1, 40))
    rules = ["--max=h2d_bytes=1", "--max=h2d_count=1", "--max=launches=0"]
    report = run_gate("--format=github", *rules, stdin=log).stdout.decode()
    assert (report.count("::error "), report.count("max launches failed")) == (10, 1)


def test_junit_format_has_test_case_per_rule():
    (suite,) = ElementTree.fromstring(
        run_gate("--format=junit", *RULES, stdin=SPECIAL_CHARACTER_LOG).stdout
    )
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["6", "1", "1"]
    assert len({case.get("name") for case in suite}) == 6
    assert r"a(:,:)%0A<&\x01]]>" in suite.find("testcase[@file='src/x,y/a.c']/failure").text


def test_gitlab_fingerprint_ignores_values_and_line_numbers():
    def run_gitlab_gate(log):
        return json.loads(run_gate("--format=gitlab", *RULES, stdin=log).stdout)

    first, second = (
        run_gitlab_gate(SPECIAL_CHARACTER_LOG),
        run_gitlab_gate(SPECIAL_CHARACTER_LOG.replace("line=3", "line=5") * 2),
    )
    assert first[0]["location"] == {"path": "src/x,y/a.c", "lines": {"begin": 3}}
    assert select_columns(first, "fingerprint") == select_columns(second, "fingerprint")
    assert len(set(select_columns(first, "fingerprint"))) == 2
    assert json.loads(run_gate("--format=gitlab", HEAT_PATH).stdout) == []


def test_markdown_format_escapes_log_text():
    assert (
        rb"\<\&\\x01\]\]\>"
        in run_gate("--format=markdown", *RULES, stdin=SPECIAL_CHARACTER_LOG).stdout
    )


def test_gate_with_output_file_prints_verdict_to_stderr(tmp_path):
    result = run_gate("--format=junit", "-o", tmp_path / "gate.xml", "--max=launches=1", HEAT_PATH)
    assert (result.returncode, result.stdout) == (FAILED, b"")
    assert result.stderr.startswith(b"FAILED: max launches\n")
