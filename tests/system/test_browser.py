"""Traces in speedscope, and the HTML report, in Chromium."""

import json
import os
import shutil
import subprocess

import pytest
from helpers import ROOT, requires_external_tools, run_offlog, run_summary_json
from log_lines import LAUNCH, format_upload
from samples import HEAT_PATH, generate_log

BROWSER_DIR = ROOT / "tests" / "browser"
pytestmark = requires_external_tools


def inspect_page(kind, *files):
    result = subprocess.run(
        ["node", BROWSER_DIR / "inspect_page.mjs", kind, *files],
        env={**os.environ, "CHROMIUM": shutil.which("chromium")},
        stdout=subprocess.PIPE,
        timeout=300,
        check=True,
    )
    return json.loads(result.stdout)


def get_track_frames(page_state, title):
    """Returns the frame names of the tracks named `title`, without speedscope's argument suffix."""
    tracks = [frames for name, frames in page_state["tracks"].items() if title in name]
    return {frame.split(" {")[0].strip() for frames in tracks for frame in frames}


@pytest.mark.parametrize("style", ["cray", "nvhpc-acc", "llvm19", "gomp-acc"])
def test_speedscope_shows_kernels_and_steps_of_each_runtime(style, tmp_path):
    log, _ = generate_log(tmp_path, f"--style {style} --steps 12")
    trace = tmp_path / "trace.json.gz"
    assert run_offlog("--to=chrome", "-o", trace, log, command="convert").returncode == 0
    (page_state,) = inspect_page("trace", trace)
    assert page_state["errors"] == []
    assert all("order of operations" in name for name in page_state["tracks"])
    assert {"step 1", "step 3", "step 12"} <= get_track_frames(page_state, "Time steps")

    labels = {
        f"{kernel['function']} at {os.path.basename(kernel['file'])}:{kernel['line']}"
        if kernel["file"]
        else kernel["name"]
        for kernel in run_summary_json(log)["kernels"]
    }
    frames = {frame for frame in get_track_frames(page_state, "Kernels") if "folded" not in frame}
    assert frames <= labels
    assert len(frames) >= min(len(labels), 20)  # the table contains only the visible rows


def test_speedscope_shows_transfers_regions_and_failures(tmp_path):
    log = HEAT_PATH.read_text() + "Segmentation fault\n"
    run_offlog("--to=chrome", "-o", tmp_path / "trace.json", command="convert", stdin=log)
    (page_state,) = inspect_page("trace", tmp_path / "trace.json")
    assert get_track_frames(page_state, "Downloads") == {
        "download of u[0:CELLS] at heat.c:39",
        "download of u[0:CELLS] at heat.c:44",
        "download of sum at heat.c:30",
    }
    assert "14 steps folded (4-17)" in get_track_frames(
        page_state, "Time steps"
    ) & get_track_frames(page_state, "Kernels")
    assert get_track_frames(page_state, "Data regions") == {"data region at heat.c:39"}
    assert get_track_frames(page_state, "Failures") == {"FAILED: segmentation-fault"}


def test_html_report_sorts_filters_and_follows_color_scheme(tmp_path):
    markup_name = "<img/src=x/onerror=alert(1)>"
    kernels = [("flux_y", 3, 90), ("advect", 1200, 8), ("flux_x", 20, 1000), (markup_name, 1, 9)]
    log = format_upload(8, "</td></script><script>alert(2)</script>")
    for name, launches, grid in kernels:
        log += LAUNCH.replace("function=f", f"function={name}").replace("=8", f"={grid}") * launches
    run_offlog("--format=html", "-o", tmp_path / "report.html", stdin=log)
    (page_state,) = inspect_page("report", tmp_path / "report.html")
    assert page_state["errors"] == []
    assert page_state["headings"][0].startswith("No failure in the log: 1,224 kernel launches")
    assert not {"img", "script"} & set(page_state["elements"])
    assert page_state["kernels"] == {
        "initial": ["advect", "flux_x", "flux_y", markup_name],
        "Function ascending": [markup_name, "advect", "flux_x", "flux_y"],
        "Grid descending": ["flux_x", "flux_y", markup_name, "advect"],
        "Grid ascending": ["advect", markup_name, "flux_y", "flux_x"],
        "filtered": ["flux_y", "flux_x"],
    }
    light, dark = (
        [sum(map(int, color[4:-1].split(","))) for color in pair] for pair in page_state["colors"]
    )
    assert light[0] + 500 < light[1]
    assert dark[1] + 500 < dark[0]
