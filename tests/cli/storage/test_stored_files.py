"""Every log, summary and rule file that is stored in testdata/ still opens."""

import json

import pytest
from helpers import run_summary_json, run_text
from samples import COMPAT_DIR, HEAT_PATH, TESTDATA_DIR

# The files that are not input for offlog: documentation, sources, scripts and CUPTI traces.
NON_INPUT_SUFFIXES = {".md", ".c", ".cupti", ".txt"}
INPUT_PATHS = sorted(
    path
    for path in TESTDATA_DIR.glob("*/**/*")
    if path.is_file() and path.suffix not in NON_INPUT_SUFFIXES and path.parent.name != "programs"
)
RULE_FILE_PATHS = [path for path in INPUT_PATHS if path.parent == COMPAT_DIR / "rules"]


def format_test_id(path):
    return str(path.relative_to(TESTDATA_DIR))


@pytest.mark.parametrize(
    "path", [path for path in INPUT_PATHS if path not in RULE_FILE_PATHS], ids=format_test_id
)
def test_stored_log_or_summary_opens(path):
    report = run_summary_json(path)
    assert report["complete"]
    assert [item["problem"] for item in report["inputs"]] == [None] * len(report["inputs"])
    if path.parent.name != "fuzz":
        assert report["unrecognized_lines"] == 0
        assert report["runtimes"]


@pytest.mark.parametrize("path", RULE_FILE_PATHS, ids=format_test_id)
def test_stored_rule_file_passes_heat_log(path):
    report = json.loads(run_text("--format=json", "--rules", path, HEAT_PATH, command="gate"))
    assert report["result"] == "passed"


def test_files_of_format_version_1_are_still_stored():
    """Released formats must stay readable, so these files may never be deleted or renamed."""
    assert {str(path.relative_to(COMPAT_DIR)) for path in COMPAT_DIR.glob("*/*")} >= {
        "rules/version1.json",
        "runs/format1.log.gz",
        "summaries/version1.json",
        "summaries/version1-before-findings.json",
        "summaries/version1-mixed.json",
    }
