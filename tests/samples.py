"""The sample logs in testdata/, generated logs, and the expected totals of both."""

import functools
import gzip
import json
import re
import subprocess

from helpers import BUILD, IS_FULL_RUN, ROOT
from summaries import METRICS, make_totals

TESTDATA_DIR = ROOT / "testdata"
COMPAT_DIR = TESTDATA_DIR / "compat"
GPU_DIR = TESTDATA_DIR / "gpu"
RECORDED_DIR = TESTDATA_DIR / "recorded"
SYNTHETIC_DIR = TESTDATA_DIR / "synthetic"
ANTIPATTERNS_DIR = RECORDED_DIR / "antipatterns"
HEAT_PATH = RECORDED_DIR / "llvm19-heat.log"  # 20 steps of testdata/programs/heat.c
LIBRARY_PTX_PATH = RECORDED_DIR / "gcc12-openmp.log.gz"
PTX_MODULE = re.compile(rb"(?s)Loading:\n---\n.*?\n---\n")

# The logs whose lines have no rank labels.
UNLABELED_SAMPLES = sorted(
    path
    for path in [
        *RECORDED_DIR.glob("*.log*"),
        *SYNTHETIC_DIR.glob("*.log"),
        *GPU_DIR.glob("*.log*"),
    ]
    if "hydra" not in path.name and "openmpi" not in path.name
)

# The totals of the one run that every log in SYNTHETIC_DIR describes.
SYNTHETIC_TOTALS = make_totals(
    launches=1,
    h2d_count=1,
    h2d_bytes=4000,
    d2h_count=2,
    d2h_bytes=4016,
    alloc_count=2,
    alloc_bytes=8000,
    free_count=2,
)


def read_log(path):
    """Returns the bytes of `path`, decompressed if its suffix is .gz."""
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


@functools.cache
def read_log_for_sweep(path):
    """Returns read_log(path) for a test that runs many variants of every sample.

    Each GCC OpenMP log dumps the same 540 kB of library PTX, which would dominate the run time.
    Except in a full run, only LIBRARY_PTX_PATH keeps those modules.
    """
    log = read_log(path)
    if IS_FULL_RUN or path == LIBRARY_PTX_PATH or not path.name.startswith("gcc12-openmp"):
        return log
    library_modules = set(PTX_MODULE.findall(read_log(LIBRARY_PTX_PATH)))
    return PTX_MODULE.sub(lambda match: b"" if match[0] in library_modules else match[0], log)


def compute_heat_totals(steps, ranks=1):
    """Returns the totals of testdata/programs/heat.c, derived from its source."""
    transfer_count, transfer_bytes = 1 + 2 * steps, 8000 + (16 + 8) * steps
    values = [3 * steps, *[transfer_count, transfer_bytes] * 2]
    values += [2 + steps, 16000 + 8 * steps, 2 + steps]
    counts = {metric: ranks * value for metric, value in zip(METRICS, values, strict=True)}
    return make_totals(**counts, peak_bytes=16008 if steps else 16000, live_bytes=0)


class UnknownOr:
    """Compares equal to None and to `value`."""

    def __init__(self, value):
        self.value = value

    def __eq__(self, other):
        return other in (None, self.value)

    __hash__ = None


def generate_log(directory, options):
    """Runs generate-log with `options`. Returns the log's path and its expected summary fields."""
    log_path, expected_path = directory / "generated.log", directory / "expected.json"
    with log_path.open("wb") as log_file:
        generator = BUILD / "tools/generate/generate-log"
        command = [generator, *options.split(), "--expected", expected_path]
        subprocess.run(command, stdout=log_file, check=True)
    expected = json.loads(expected_path.read_text())
    if "--ranks" in options and "--labels" not in options:
        # Without labels, a mapping cannot be attributed to a rank.
        expected["totals"].update(peak_bytes=None, live_bytes=UnknownOr(0))
    return log_path, expected
