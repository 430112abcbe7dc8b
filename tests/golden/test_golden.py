"""Compares the complete output of each command on the sample logs with `expected/`.

`tools/test tests/golden --update-golden` rewrites the expected files. Review the result with
`git diff`.
"""

import subprocess
from pathlib import Path

import pytest
from helpers import OFFLOG, TIMEOUT
from samples import TESTDATA_DIR

EXPECTED_DIR = Path(__file__).parent / "expected"

COMMANDS_FOR_ALL_SAMPLES = {
    "summarize.txt": "summarize",
    "summarize.json": "summarize --format json",
    "explain.txt": "explain",
    "gate.txt": "gate --deny warnings",
}

GATE_COMMAND = "gate --max h2d_bytes=1KiB --min launches=1 --deny warnings --format"
COMMANDS_FOR_EACH_FORMAT = {
    "summarize.csv": "summarize --format csv",
    "summarize.md": "summarize --format markdown",
    "summarize.html": "summarize --format html",
    "explain-variable.txt": "explain --variable u",
    "convert.jsonl": "convert --to jsonl",
    "convert.csv": "convert --to csv",
    "convert-chrome.json": "convert --to chrome",
    "gate.md": f"{GATE_COMMAND} markdown",
    "gate.json": f"{GATE_COMMAND} json",
    "gate-github.txt": f"{GATE_COMMAND} github",
    "gate-junit.xml": f"{GATE_COMMAND} junit",
    "gate-gitlab.json": f"{GATE_COMMAND} gitlab",
}

# One sample for each runtime, one with several ranks and one with a failure.
SAMPLES_FOR_EACH_FORMAT = [
    "synthetic/apex_tasktree.csv",
    "synthetic/cray-level2.log",
    "synthetic/intel-profile.log",
    "synthetic/nvhpc-notify31.log",
    "recorded/gcc12-openacc.log",
    "recorded/llvm19-heat.log",
    "recorded/llvm19-hydra.log",
    "recorded/llvm19-absent.log",
]

HEAT_SAMPLE = "recorded/llvm19-heat.log"
COMMANDS_WITH_OPTIONS = {
    "steps.txt": f"summarize --steps 2:3 {HEAT_SAMPLE}",
    "steps.json": f"summarize --steps 2:3 --format json {HEAT_SAMPLE}",
    "steps-chrome.json": f"convert --to chrome --steps 2:3 {HEAT_SAMPLE}",
    "step-marker.json": f"summarize --step diffuse --format json {HEAT_SAMPLE}",
    "filter.txt": f"summarize --variable ^u --sort place --top 2 {HEAT_SAMPLE}",
    "gate-per-step.txt": f"gate --step diffuse --max h2d_bytes/step=8 {HEAT_SAMPLE}",
    "gate-baseline.txt": f"gate --baseline recorded/llvm19-all.log {HEAT_SAMPLE}",
    "gate-baseline.json": f"gate --baseline recorded/llvm19-all.log --format json {HEAT_SAMPLE}",
    "gate-rule-file.txt": f"gate --rules compat/rules/version1.json {HEAT_SAMPLE}",
    "diff-runtimes.txt": "diff synthetic/cray-level2.log synthetic/nvhpc-notify31.log",
    "diff-runtimes.md": "diff --format markdown synthetic/cray-level2.log synthetic/nvhpc-notify31.log",
    "diff-same.txt": f"diff {HEAT_SAMPLE} {HEAT_SAMPLE}",
    "env.txt": "env",
    "help.txt": "--help",
    **{
        f"help-{command}.txt": f"{command} --help"
        for command in ["summarize", "explain", "diff", "gate", "convert", "run", "env"]
    },
}


def find_samples(*patterns):
    paths = (path for pattern in patterns for path in TESTDATA_DIR.glob(pattern))
    return sorted(str(path.relative_to(TESTDATA_DIR)) for path in paths)


def build_cases():
    """Returns the arguments of each case, by the path of its expected file."""
    cases = {f"options/{name}": arguments for name, arguments in COMMANDS_WITH_OPTIONS.items()}

    def add_cases(sample, commands):
        # GPU logs keep "antipatterns/" in the path: their names may equal those of other samples.
        directory = sample.replace("recorded/antipatterns/", "recorded/").split(".")[0]
        cases.update({f"{directory}/{name}": f"{text} {sample}" for name, text in commands.items()})

    faulty_samples = find_samples("*/antipatterns/*-faulty.log*")
    other_samples = find_samples(
        "synthetic/*",
        "recorded/*.log*",
        "gpu/*-fault.log*",
        "gpu/*-memory.log*",
        "compat/summaries/*",
    )
    for sample in [*faulty_samples, *other_samples, "compat/runs/format1.log.gz"]:
        add_cases(sample, COMMANDS_FOR_ALL_SAMPLES)
    for sample in SAMPLES_FOR_EACH_FORMAT:
        add_cases(sample, COMMANDS_FOR_EACH_FORMAT)
    for sample in faulty_samples:
        for fixed in find_samples(sample.split("-faulty")[0] + "-fixed.log*"):
            add_cases(
                sample, {"diff.txt": f"diff {fixed}", "diff.json": f"diff --format json {fixed}"}
            )
    return cases


CASES = build_cases()


def record_transcript(arguments):
    """Returns the command line, stdout, stderr and exit status of offlog with `arguments`."""
    result = subprocess.run(
        [OFFLOG, *arguments.split()],
        cwd=TESTDATA_DIR,
        env={},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=TIMEOUT,
        check=False,
    )
    stderr = f"--- stderr\n{result.stderr.decode()}" if result.stderr else ""
    return f"$ offlog {arguments}\n{result.stdout.decode()}{stderr}--- exit {result.returncode}\n"


@pytest.mark.parametrize("name", CASES)
def test_output_matches_expected_file(name, pytestconfig):
    path = EXPECTED_DIR / name
    transcript = record_transcript(CASES[name])
    if pytestconfig.getoption("update_golden"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(transcript.encode())
    assert transcript == path.read_bytes().decode()


def test_each_expected_file_has_a_case():
    paths = (path for path in EXPECTED_DIR.rglob("*") if path.is_file())
    assert {str(path.relative_to(EXPECTED_DIR)) for path in paths} <= set(CASES)
