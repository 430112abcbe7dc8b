"""Invariants that hold for any input, including binary data and logs above a resource limit."""

import gzip
import json
import random
import resource
import subprocess

import pytest
from helpers import (
    IS_FULL_RUN,
    OFFLOG,
    TIMEOUT,
    assert_fails_with,
    make_limit_setter,
    requires_uninstrumented_build,
    run_offlog,
    run_summary_json,
    run_text,
    summarize_stdin,
)
from log_lines import LAUNCH, format_cray_launch, format_upload
from samples import (
    HEAT_PATH,
    RECORDED_DIR,
    SYNTHETIC_DIR,
    TESTDATA_DIR,
    UNLABELED_SAMPLES,
    generate_log,
    read_log_for_sweep,
)
from summaries import METRICS, get_operations

COMMAND_LINES = [
    ["summarize"],
    ["summarize", "--format=html"],
    ["explain"],
    ["convert", "--to=chrome"],
    ["convert", "--to=jsonl"],
]
# Error kinds that cancel the preceding launch, which a log truncated before the error still counts.
LAUNCH_CANCELING_ERROR_KINDS = {"launch-refused", "not-present", "out-of-memory"}
GATE_STATUS_BY_VERDICT = {b"PASSED": 0, b"FAILED": 1, b"UNSETTLED": 2}


def run_all_commands(log, expected_status=0):
    """Checks that each command prints a report for `log` and exits with `expected_status`.

    The status of gate depends on the content of `log`, so it is compared with gate's verdict.
    """
    for command, *options in COMMAND_LINES:
        result = run_offlog("-q", *options, command=command, stdin=log)
        assert result.returncode == expected_status, (command, options, result.stderr)
        assert result.stdout, (command, options)
        assert b"terminated by signal" not in result.stderr
    result = run_offlog("-q", command="gate", stdin=log)
    verdict = result.stdout.partition(b":")[0]
    assert result.returncode == GATE_STATUS_BY_VERDICT.get(verdict), result.stderr


def assert_truncation_never_increases_totals(path, choose_offsets):
    """Truncates the log at `path` at each offset that `choose_offsets(length)` returns."""
    log = read_log_for_sweep(path)
    report = summarize_stdin(log)
    full_totals = report["totals"]
    if {error["kind"] for error in report["errors"]} & LAUNCH_CANCELING_ERROR_KINDS:
        full_totals["launches"] += 1
    for offset in choose_offsets(len(log)):
        totals = summarize_stdin(log[:offset])["totals"]
        for metric in METRICS:
            if None not in (totals[metric], full_totals[metric]):
                assert totals[metric] <= full_totals[metric], (offset, metric)


@pytest.mark.parametrize("path", UNLABELED_SAMPLES, ids=lambda path: path.name)
def test_log_truncated_at_random_offsets_never_exceeds_full_totals(path):
    generator, offset_count = random.Random(path.name), 40 if IS_FULL_RUN else 8
    assert_truncation_never_increases_totals(
        path, lambda length: generator.sample(range(length), offset_count)
    )


@pytest.mark.skipif(not IS_FULL_RUN, reason="starts a process for each byte: tools/test --all")
@pytest.mark.parametrize(
    "path",
    [*sorted(SYNTHETIC_DIR.glob("*.log")), RECORDED_DIR / "llvm19-struct.log"],
    ids=lambda path: path.name,
)
def test_log_truncated_at_every_byte_never_exceeds_full_totals(path):
    assert_truncation_never_increases_totals(path, range)


@pytest.mark.parametrize("style", ["cray", "nvhpc-omp", "llvm19", "gomp-acc"])
def test_summary_is_independent_of_read_sizes(style, tmp_path):
    log, _ = generate_log(tmp_path, f"--style {style} --ranks 3 --labels hydra --steps 2")
    data, sizes = log.read_bytes(), random.Random(style)
    command = [OFFLOG, "summarize", "-q", "--format=json"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        while data:
            size = sizes.choice([1, 7, 100, 4096, 20000])
            process.stdin.write(data[:size])
            data = data[size:]
        report = json.loads(process.communicate(timeout=TIMEOUT)[0])
    assert get_operations(report) == get_operations(run_summary_json(log))


@pytest.mark.parametrize("seed", range(4))
def test_binary_data_and_nul_bytes_hide_no_record(seed):
    binary_data = b"x" + random.Random(seed).randbytes(200_000) + b"\0" * 5000 + b"\n"
    log = HEAT_PATH.read_bytes()
    assert get_operations(summarize_stdin(binary_data + log + binary_data)) == get_operations(
        summarize_stdin(log)
    )
    run_all_commands(binary_data + log.replace(b"u[0", b"\0\xff["))


@pytest.mark.parametrize(
    "path", sorted((TESTDATA_DIR / "fuzz").glob("*")), ids=lambda path: path.name
)
def test_fuzz_regression_input_equals_its_summary(path):
    run_all_commands(path.read_bytes())
    saved = run_text("--format=json", path)
    result = run_offlog("--format=json", "--allow=cut-line", "-", path, command="diff", stdin=saved)
    report = json.loads(result.stdout)
    has_totals = any(json.loads(saved)["totals"][metric] is not None for metric in METRICS)
    expected = (0, "same") if has_totals else (2, "not-comparable")
    assert (result.returncode, report["result"]) == expected, report["verdict"]
    assert report["changes"] == []


@pytest.mark.parametrize(
    ("size", "is_valid_size"),
    [
        (2**63 - 1, True),
        (2**63, True),
        (2**64 - 2, False),
        (2**64 - 1, False),
        (2**64, False),
        (-8, False),
    ],
)
def test_overflow_makes_total_unknown(size, is_valid_size):
    """A sum of valid sizes that overflows is an error. An invalid size is only unknown."""
    log = LAUNCH + format_upload(size) * 3
    expected_status = 2 if is_valid_size else 0
    assert run_summary_json(stdin=log, status=expected_status)["totals"]["h2d_bytes"] is None
    result = run_offlog("--max=h2d_bytes=1TiB", command="gate", stdin=log)
    assert result.stdout.startswith(b"UNSETTLED:")
    run_all_commands(log, expected_status)


@pytest.mark.parametrize("change", ["grows", "shrinks"])
def test_file_resized_during_read_is_handled(change, tmp_path):
    """offlog blocks on its full stdout pipe, so the file changes while it is being read."""
    path = tmp_path / "log"
    path.write_text(LAUNCH * 40_000)
    command = [OFFLOG, "convert", "--to=jsonl", "--threads=1", path]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdout.read(1)
        with path.open("a") as file:
            if change == "grows":
                file.write(LAUNCH * 100)
            else:
                file.truncate(len(LAUNCH) * 20_000)
        events, stderr = process.communicate(timeout=TIMEOUT)
    outcome = (process.returncode, events.count(b"\n"), b"shrank" in stderr)
    assert outcome == {"grows": (0, 40_100, False), "shrinks": (2, 20_000, True)}[change]


@pytest.mark.parametrize("option", ["--variable", "--step", "--prefix"])
def test_pattern_over_match_limit_is_rejected(option):
    name = "a" * 60 + "!"
    result = run_offlog(
        option, "^(a+)+$", stdin=f"{name}\n{format_upload(8, name)}" + LAUNCH * 20_000
    )
    assert_fails_with(result, "cannot match pattern")


@pytest.mark.parametrize("word_count", [2_000, 100_000])
def test_pattern_that_exhausts_jit_stack_still_matches(word_count):
    words = "word " * word_count
    log = f"{words}|\n{LAUNCH}{words}\n{LAUNCH}" * 3
    assert summarize_stdin(log, "--step", r"^(\w| )+\|")["steps"] == 3


def test_deeply_nested_json_is_rejected(tmp_path):
    (tmp_path / "deep").write_text('{"format_version": 1, "max": ' + "[" * 500_000)
    for arguments in (
        [tmp_path / "deep"],
        ["--rules", tmp_path / "deep", HEAT_PATH],
    ):
        result = run_offlog(*arguments, command="gate")
        assert_fails_with(result, "JSON")


def run_on_awk_output(awk_program, address_space, *command):
    """Pipes `awk_program` into offlog under RLIMIT_AS. Returns (status, stderr, awk's status)."""
    with subprocess.Popen(["awk", f"BEGIN {{ {awk_program} }}"], stdout=subprocess.PIPE) as job:
        result = subprocess.run(
            [OFFLOG, *command],
            stdin=job.stdout,
            capture_output=True,
            preexec_fn=make_limit_setter(resource.RLIMIT_AS, address_space),
            timeout=TIMEOUT,
        )
    return result.returncode, result.stderr.decode(), job.returncode


def make_awk_program(line, count):
    """Returns an awk program that prints `line` `count` times, with the index for up to two %d."""
    return f'for (n = 0; n < {count}; n++) printf "{line.rstrip()}\\n", n, n'


@requires_uninstrumented_build
@pytest.mark.parametrize(
    "line",
    [
        format_upload(8, "v%d"),
        "%d: " + LAUNCH,
        "create CUDA data  bytes=1%d file=a.c function=f line=%d device=0",
    ],
)
def test_out_of_memory_is_reported_and_pipe_is_drained(line):
    outcome = run_on_awk_output(make_awk_program(line, 400_000), 64 << 20, "summarize")
    assert outcome == (2, "offlog: out of memory\n", 0)


@requires_uninstrumented_build
@pytest.mark.parametrize(
    ("line", "limit", "expected_error"),
    [
        ("%d: ACC: End wait", 1_000_000, "1,000,000 ranks"),
        ("ACC: copy to acc 'v%d' (8 bytes)", 2_000_000, "2,000,000 distinct kernels"),
        ("ACC: allocate 'v' (8 bytes)", 16_000_000, "16,000,000 live mappings"),
        (f"ACC: present '{'v' * 4000}%d' (8 bytes)", 130_000, "512 MiB of distinct names"),
    ],
    ids=["ranks", "sites", "mappings", "names"],
)
def test_resource_limit_is_reported_and_pipe_is_drained(line, limit, expected_error):
    if "ranks" not in expected_error and not IS_FULL_RUN:
        pytest.skip("takes over 5 s: tools/test --all")
    status, stderr, job_status = run_on_awk_output(
        make_awk_program(line, limit * 11 // 10), 6 << 30, "summarize"
    )
    assert (status, stderr.count("\n"), job_status) == (2, 1, 0), stderr
    assert expected_error in stderr


@requires_uninstrumented_build
def test_out_of_memory_in_convert_removes_output(tmp_path):
    arguments = ["convert", "--to=jsonl", "-o", tmp_path / "events"]
    awk_program = make_awk_program(format_upload(8, "v%d"), 400_000)
    assert run_on_awk_output(awk_program, 64 << 20, *arguments) == (2, "offlog: out of memory\n", 0)
    assert list(tmp_path.iterdir()) == []


def test_ten_thousand_files_need_few_descriptors(tmp_path):
    for rank in range(10_000):
        (tmp_path / str(rank)).write_text(LAUNCH)
    result = run_offlog(
        "--format=csv",
        tmp_path,
        preexec_fn=make_limit_setter(resource.RLIMIT_NOFILE, 32),
    )
    assert result.returncode == 0, result.stderr
    assert b",10000," in result.stdout


@pytest.fixture(scope="module")
def spilling_log_path(tmp_path_factory):
    """Returns a log whose operation log exceeds its 2 MiB of memory, and so needs $TMPDIR."""
    path = tmp_path_factory.mktemp("spill") / "run.log.gz"
    step = "".join(format_cray_launch(line) for line in range(1, 5))
    path.write_bytes(gzip.compress(step.encode() * 1000) * 150)
    return path


@pytest.mark.parametrize(
    "arguments",
    [
        "summarize --steps=2:3 LOG",
        "convert --to=chrome LOG",
        "gate --step=^k1 --max=launches/step=4 LOG",
        "diff LOG LOG",
    ],
)
def test_unwritable_tmpdir_for_operation_log_is_error(arguments, spilling_log_path, tmp_path):
    command, *options = (spilling_log_path if word == "LOG" else word for word in arguments.split())
    env = {"TMPDIR": str(tmp_path / "absent")}
    result = run_offlog(*options, command=command, env=env, stdout=subprocess.DEVNULL)
    assert_fails_with(result, "set TMPDIR")


def test_incomplete_operation_log_writes_no_trace(spilling_log_path, tmp_path):
    env = {"TMPDIR": str(tmp_path / "absent")}
    result = run_offlog("--to=chrome", spilling_log_path, command="convert", env=env)
    assert_fails_with(result, "set TMPDIR")
    assert result.stdout == b""
