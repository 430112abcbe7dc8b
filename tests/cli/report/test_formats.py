"""The summary as HTML, Markdown and CSV."""

import csv
import html
import io
import re

import pytest
from helpers import run_text
from log_lines import LAUNCH, format_upload
from samples import ANTIPATTERNS_DIR, HEAT_PATH, RECORDED_DIR, SYNTHETIC_DIR, UNLABELED_SAMPLES


def get_headings(page):
    return [html.unescape(heading) for heading in re.findall("<h2>(.*)</h2>", page)]


def test_html_starts_with_verdict_and_findings():
    page = run_text("--format=html", ANTIPATTERNS_DIR / "llvm19-round-trip-faulty.log")
    assert re.fullmatch(
        r"No failure in the log: \d+ kernel launches, 1 warning", get_headings(page)[0]
    )
    assert get_headings(page)[1:7] == [
        *("Findings", "Totals", "Time steps", "Device memory"),
        *("Bytes by variable", "Kernels by count"),
    ]
    assert "<svg" in page
    assert get_headings(run_text("--format=html", RECORDED_DIR / "llvm19-absent.log"))[
        0
    ].startswith("The run failed")
    assert "Ranks" in get_headings(run_text("--format=html", RECORDED_DIR / "llvm19-hydra.log"))


@pytest.mark.parametrize("log", UNLABELED_SAMPLES[::5], ids=lambda path: path.name)
def test_html_has_no_external_references(log):
    page = run_text("--format=html", log)
    assert re.findall(r"(?:src|href)=\S*|url\(|@import|https?:|{{", page) == ['href="data:,">']


def test_html_sums_array_sections_by_direction():
    log = (
        format_upload(100, "u(1:5)")
        + format_upload(200, "u(:)")
        + format_upload(50).replace("upload", "download")
    )
    row = (
        "<tr><td class=c>u<td class=n data-value=300>300 B<td class=n data-value=2>2"
        "<td class=n data-value=50>50 B<td class=n data-value=1>1\n"
    )
    assert row in run_text("--format=html", stdin=log)


def test_html_size_stays_within_limit():
    name = "<&>" * 300
    log = "".join(
        f"{n}: " + line.replace("=f", f"={name}{n}").replace("a.c", f"{name}.c")
        for n in range(6000)
        for line in (LAUNCH, format_upload(8, f"{name}{n}"))
    )
    page = run_text("--format=html", stdin=log)
    assert len(page.encode()) < 2_000_000
    assert any(
        re.fullmatch(r"Kernels by count \(\d+ of 6,000\)", heading)
        for heading in get_headings(page)
    )


def test_html_shows_apex_call_tree():
    tree = run_text("--format=html", SYNTHETIC_DIR / "apex_tasktree.csv").partition('class="tree"')[
        2
    ]
    calls = re.findall(r'--depth:(\d)">.*?%">(.*?)</span>.*?</span> ([^<]*)', tree)
    assert calls == [
        ("0", "2.00 s", "APEX MAIN"),
        ("1", "1.50 s", "int main(int, char **)"),
        ("2", "250.0 ms", "OpenMP Target: rod():0x4011a0"),
        ("3", "200.0 ms", "GPU: OpenMP Target Submit: rod():0x4011a0"),
        ("2", "900.0 ms", "std::vector&#60;double&#62;::resize"),
    ]


def test_markdown_has_tables_and_escapes_log_text():
    assert (
        "| Launches | Function | Location | Grid | Block |\n|--:|---|---|--:|--:|\n| 20 | diffuse |"
        in run_text("--format=markdown", HEAT_PATH)
    )
    assert r"| \<i\>\*a\*\|\`b\` |" in run_text(
        "--format=markdown", stdin=format_upload(8, "<i>*a*|`b`")
    )


def test_csv_has_row_per_site():
    table = list(csv.DictReader(io.StringIO(run_text("--format=csv", "--top=1", HEAT_PATH))))
    assert [(row["function"], row["count"], row["bytes"]) for row in table[:2]] == [
        ("diffuse", "20", ""),
        ("advance", "20", ""),
    ]
    assert sum(int(row["bytes"]) for row in table if row["kind"] == "h2d") == 8480
