"""Logs recorded on a GPU match the CUPTI activity traces of the same runs."""

import shutil
import subprocess

import pytest
from helpers import ROOT, TIMEOUT, requires_external_tools
from samples import GPU_DIR

TOOLS_DIR = ROOT / "tools" / "validate"


def run_tool(name, directory):
    return subprocess.run(
        [TOOLS_DIR / name, directory], capture_output=True, text=True, timeout=TIMEOUT
    )


def test_gpu_logs_match_cupti_traces_and_expected_totals():
    result = run_tool("compare", GPU_DIR)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.endswith(f"{len(list(GPU_DIR.glob('*.cupti')))} passed, 0 failed\n")
    assert "llvm19, runtime-internal transfers at startup: 1 h2d of 48 B\n" in result.stdout


@pytest.mark.parametrize(
    ("run_name", "old", "new", "expected_error"),
    [
        (
            "llvm19-steps",
            "copy d2h 16\n",
            "copy d2h 17\n",
            "d2h_bytes: offlog has 8480, expected 8481",
        ),
        ("llvm19-steps", "end\n", "copy h2d 48\nend\n", "h2d_count: offlog has 61, expected 62"),
        ("llvm19-steps", "end\n", "kernel extra 1 1 16 0\nend\n", "kernels: offlog has"),
        ("llvm19-steps", "_l13 32 32", "_l13 33 32", "grid of"),
        ("llvm19-steps", "end\n", "", "is incomplete"),
        ("gcc12-openacc-memory", " 32 30 0", " 32 31 0", "registers of diffuse"),
    ],
)
def test_altered_cupti_trace_fails_comparison(tmp_path, run_name, old, new, expected_error):
    for name in (run_name, run_name.rpartition("-")[0] + "-start"):
        for path in GPU_DIR.glob(f"{name}.*"):
            shutil.copy(path, tmp_path)
    cupti_trace = tmp_path / f"{run_name}.cupti"
    cupti_trace.write_text(cupti_trace.read_text().replace(old, new, 1))
    result = run_tool("compare", tmp_path)
    assert result.returncode == 1
    assert expected_error in result.stdout + result.stderr


def test_missing_cupti_trace_fails_comparison(tmp_path):
    shutil.copy(GPU_DIR / "llvm19-start.log", tmp_path)
    result = run_tool("compare", tmp_path)
    assert result.returncode == 1
    assert "llvm19-start.cupti is missing" in result.stderr


def test_recording_without_gpu_is_skipped_with_reason(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").symlink_to(shutil.which("false"))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    result = run_tool("record", tmp_path / "results")
    assert (result.returncode, result.stderr) == (77, "skipped: nvidia-smi finds no NVIDIA GPU\n")


@requires_external_tools
def test_host_runs_match_expected_totals_alone_and_under_mpi():
    llvm19 = subprocess.check_output([TOOLS_DIR / "unpack-llvm", "19"], text=True).strip()
    result = subprocess.run(
        [TOOLS_DIR / "run-on-host", "/usr/lib/llvm-14", llvm19], capture_output=True, text=True
    )
    assert result.stdout.endswith("12 passed, 0 failed\n"), result.stdout + result.stderr
