"""A saved JSON summary gives the same results as its log, alone and merged."""

import gzip
import json
import re

import pytest
from helpers import assert_fails_with, run_offlog, run_summary_json, run_text, summarize_stdin
from log_lines import LAUNCH, format_cray_launch, format_upload
from samples import (
    COMPAT_DIR,
    HEAT_PATH,
    RECORDED_DIR,
    SYNTHETIC_DIR,
    UNLABELED_SAMPLES,
    compute_heat_totals,
    generate_log,
)
from summaries import get_finding_ids, get_operations, select_columns

SUMMARIES_DIR = COMPAT_DIR / "summaries"


def save_summary(path, *arguments, stdin=b""):
    assert run_offlog("--format", "json", "-o", path, *arguments, stdin=stdin).returncode == 0
    return path


@pytest.mark.parametrize("log", UNLABELED_SAMPLES, ids=lambda path: path.name)
def test_saved_summary_round_trips(log, tmp_path):
    direct, reloaded = (
        run_summary_json(log),
        run_summary_json(save_summary(tmp_path / "saved.json", log)),
    )
    for report in (direct, reloaded):  # the sort key of a site with a rounded size is not saved
        report["transfers"].sort(key=str)
    assert get_operations(reloaded) == get_operations(direct)
    for key in ["ranks", "steps", "errors", "findings", "notes", "per_rank"]:
        assert reloaded[key] == direct[key]


@pytest.mark.parametrize("style", ["cray", "nvhpc-acc", "llvm19", "gomp-acc"])
def test_rank_summaries_merge_like_logs(style, tmp_path):
    logs, saved = tmp_path / "logs", tmp_path / "saved"
    logs.mkdir()
    saved.mkdir()
    for rank in range(5):
        log, _ = generate_log(tmp_path, f"--style {style} --steps {3 + rank} --seed {1 + rank % 2}")
        save_summary(saved / f"{rank}.json", log.rename(logs / f"{rank}.log"))
    assert get_operations(run_summary_json(saved)) == get_operations(run_summary_json(logs))
    assert select_columns(run_summary_json(saved)["per_rank"], "rank", "totals") == select_columns(
        run_summary_json(logs)["per_rank"], "rank", "totals"
    )


def test_metric_missing_from_one_summary_is_unknown_in_merge(tmp_path):
    full = save_summary(tmp_path / "full.json", HEAT_PATH)
    launches = save_summary(tmp_path / "launches.json", RECORDED_DIR / "gcc12-openacc.log")
    merged = run_summary_json(full, launches)
    assert merged["totals"]["h2d_bytes"] is None
    assert get_operations(merged) == get_operations(
        run_summary_json(HEAT_PATH, RECORDED_DIR / "gcc12-openacc.log")
    )


def test_saved_summary_keeps_programming_model_in_fix():
    log = (SYNTHETIC_DIR / "nvhpc-notify31.log").read_text()
    log = re.sub(r"bytes=\d+", "bytes=8000000", re.sub(r"(?m)^(delete|free).*\n", "", log))
    direct = summarize_stdin(log)
    for report in (direct, summarize_stdin(json.dumps(direct))):
        fixes = [item["fix"] for item in report["findings"] if item["id"] == "still-mapped"]
        assert set(re.findall(r"(acc|omp target) exit data", " ".join(fixes))) == {"acc"}


def test_first_unrecognized_line_round_trips_without_message(tmp_path):
    (tmp_path / "a.log").write_text(format_cray_launch(3))
    (tmp_path / "b.log").write_text(format_cray_launch(3) + "ACC: Mystery 1\nACC: Mystery 2\n")
    saved = run_summary_json(tmp_path)
    (note,) = saved["notes"]
    expected_note = dict(note)
    assert note["first_line"] == {
        "input": str(tmp_path / "b.log"),
        "log_line": 2,
        "text": "ACC: Mystery 1",
    }
    del note["message"]
    assert summarize_stdin(json.dumps(saved))["notes"] == [expected_note]


def test_first_unrecognized_line_is_read_from_message_without_first_line():
    saved = summarize_stdin(format_cray_launch(3) + "ACC: Mystery\n")
    (note,) = saved["notes"]
    del note["first_line"]
    assert "The first is line 2 of stdin: ACC: Mystery" in run_text(stdin=json.dumps(saved))


def test_size_above_double_precision_round_trips(tmp_path):
    size = 2**63 + 12345
    saved = save_summary(tmp_path / "saved.json", stdin=LAUNCH + format_upload(size))
    assert run_summary_json(saved)["totals"]["h2d_bytes"] == size


@pytest.mark.parametrize("path", sorted(SUMMARIES_DIR.iterdir()), ids=lambda path: path.name)
def test_version_1_summary_loads_without_loss(path):
    stored, loaded = json.loads(path.read_text()), run_summary_json(path)
    assert stored["format_version"] == 1
    assert stored["totals"].items() <= loaded["totals"].items()
    for key in ["runtimes", "ranks", "kernels", "transfers", "allocations", "runtime_kernels"]:
        assert loaded[key] == stored[key]
    assert select_columns(loaded["errors"], "kind", "message") == select_columns(
        stored["errors"], "kind", "message"
    )
    assert get_finding_ids(loaded) == [item["id"] for item in stored.get("findings", [])]


@pytest.mark.parametrize(
    "reencode",
    [
        gzip.compress,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: json.dumps(json.loads(data), sort_keys=True, indent=2).encode(),
        lambda data: json.dumps(json.loads(data), separators=(",", ":")).encode(),
    ],
)
def test_reencoded_summary_loads(reencode):
    saved = run_offlog("--format", "json", HEAT_PATH).stdout
    assert summarize_stdin(reencode(saved))["totals"] == compute_heat_totals(20)


@pytest.mark.parametrize(
    ("corrupt", "expected_error"),
    [
        (
            lambda text: text.replace('"format_version":\t1', '"format_version":\t2'),
            b"format version 2",
        ),
        (lambda text: text[: len(text) // 2], b"JSON"),
        (lambda text: text.replace('"launches":\t60', '"launches":\t-60'), b"launches"),
        (lambda text: text.replace('"kernels"', '"kernel"'), b"kernels"),
        (lambda text: f"```json\n{text}```\n", b"contains a summary"),
        (lambda text: json.dumps(dict(reversed(json.loads(text).items()))), b"contains a summary"),
    ],
)
def test_invalid_summary_is_rejected(corrupt, expected_error):
    result = run_offlog(stdin=corrupt(run_offlog("--format", "json", HEAT_PATH).stdout.decode()))
    assert_fails_with(result, expected_error)


def test_log_with_its_own_summary_is_rejected(tmp_path):
    (tmp_path / "run.log").write_text(LAUNCH)
    save_summary(tmp_path / "run.json", tmp_path / "run.log")
    assert_fails_with(run_offlog(tmp_path), "run.json")


def test_summary_of_truncated_log_stays_incomplete():
    saved = run_offlog("--format", "json", stdin=gzip.compress(LAUNCH.encode() * 99)[:-9]).stdout
    assert run_summary_json(stdin=saved, status=2)["complete"] is False
