"""Runs the cmocka program that is built from each test_*.c in this directory."""

import subprocess

import pytest
from helpers import BUILD, ROOT, TIMEOUT

pytestmark = pytest.mark.portable


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("tests/unit/test_*.c")))
def test_unit_program_passes(name):
    assert (
        subprocess.run(
            [BUILD / "tests/unit" / name], cwd=ROOT, timeout=TIMEOUT, check=False
        ).returncode
        == 0
    )
