"""Reports that must fit a terminal width or a page size."""

from helpers import run_offlog, run_text
from log_lines import LAUNCH, format_upload
from samples import ANTIPATTERNS_DIR


def test_diff_table_abbreviates_transfer_directions():
    logs = [ANTIPATTERNS_DIR / f"llvm19-round-trip-{name}.log" for name in ("fixed", "faulty")]
    lines = run_offlog(*logs, command="diff").stdout.decode().splitlines()
    rows = [line for line in lines if line.startswith("  changed")]
    assert [row.split()[1] for row in rows] == ["H2D", "D2H"]
    assert max(map(len, rows)) <= 80


def test_html_with_reduced_row_limit_has_every_section():
    name = "<" * 300
    log = "".join(
        f"{rank}: {line}"
        for rank in range(1000)
        for line in (LAUNCH, format_upload(8, f"v{rank}{name}"))
    )
    page = run_text("--format=html", stdin=log)
    assert len(page.encode()) < 2_000_000
    assert "<h2>Bytes by variable (" in page
    assert "<h2>Transfers by bytes (" in page
    assert "<h2>Across 1,000 ranks</h2>" in page
