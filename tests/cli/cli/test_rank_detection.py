"""offlog run takes the rank from the innermost launcher, and ignores inherited variables."""

import os
import re
import shutil
import subprocess

import pytest
from helpers import OFFLOG, TIMEOUT, assert_fails_with, run_offlog

OPEN_MPI = "OMPI_COMM_WORLD_RANK={} OMPI_COMM_WORLD_SIZE={}".format
PMI = "PMI_RANK={} PMI_SIZE={}".format
SLURM_STEP = "SLURM_JOB_ID=9 SLURM_STEP_ID=0 SLURM_PROCID={} SLURM_STEP_NUM_TASKS={}".format
SLURM_BATCH = "SLURM_JOB_ID=9 SLURM_PROCID=0 SLURM_NTASKS=8"
RUN_COMMAND = [OFFLOG, "run", "--summary=/dev/null", "--save=%r.log", "--", "true"]


def read_rank_and_size(path):
    header = re.match(r"\S+( r\d+)?\] offlog run: format 1, (\d+ )?", path.read_text())
    return tuple(group and int(group.strip(" r")) for group in header.groups())


def run_and_list_ranks(command, directory):
    subprocess.run(command, cwd=directory, check=True, timeout=TIMEOUT, stdin=subprocess.DEVNULL)
    return [read_rank_and_size(path) for path in sorted(directory.glob("*.log"))]


def wrap_in_parent(variables, command, shell="sh"):
    """Returns a command in which a shell that has `variables` is the parent of `command`."""
    return ["env", *variables.split(), shell, "-c", '"$@"; exit', "sh", *command]


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        ([SLURM_BATCH], (None, None)),
        ([f"{SLURM_STEP(0, 4)} SLURM_STEP_ID=4294967290"], (None, None)),
        ([f"{PMI(0, 1)} {SLURM_STEP(0, 4)}"], (0, 4)),
        ([f"{PMI(0, 1)} {SLURM_STEP(2, 4)}"], (2, 4)),
        ([f"{OPEN_MPI(5, 8)} {SLURM_STEP(1, 2)}"], (5, 8)),
        ([f"{PMI(0, 1)} {SLURM_BATCH}"], (0, 1)),
        ([SLURM_BATCH, PMI(1, 2)], (1, 2)),
        ([SLURM_STEP(3, 4), OPEN_MPI(0, 1)], (0, 1)),
        ([PMI(1, 16), SLURM_STEP(2, 4)], (2, 4)),
        ([OPEN_MPI(1, 2), PMI(0, 3), ""], (0, 3)),
        ([PMI(0, 1), "PALS_RANKID=3"], (3, None)),
    ],
)
def test_rank_comes_from_innermost_launcher(layers, expected, tmp_path):
    command = RUN_COMMAND
    for variables in reversed(layers):
        command = wrap_in_parent(variables, command)
    assert run_and_list_ranks(command, tmp_path) == [expected]


@pytest.mark.parametrize(
    ("variables", "expected"), [(SLURM_STEP(2, 4), (2, 4)), (SLURM_BATCH, (None, None))]
)
def test_variables_that_slurm_propagates_are_ignored(variables, expected, tmp_path):
    (tmp_path / "slurmstepd").symlink_to(shutil.which("sh"))
    task = ["env", *variables.split(), *PMI(1, 16).split(), *RUN_COMMAND]
    command = wrap_in_parent("", task, shell=tmp_path / "slurmstepd")
    assert run_and_list_ranks(command, tmp_path) == [expected]


@pytest.mark.parametrize("size", [1, 2])
@pytest.mark.parametrize(
    "launcher",
    [["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe"], ["mpirun.mpich"]],
    ids=["open-mpi", "mpich"],
)
def test_real_launcher_overrides_inherited_variables(launcher, size, tmp_path):
    if not shutil.which(launcher[0]):
        pytest.skip(f"needs {launcher[0]}")
    inherited = f"{PMI(0, 2)} {OPEN_MPI(0, 2)} SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4"
    command = wrap_in_parent(inherited, [*launcher, "-n", str(size), *RUN_COMMAND])
    assert run_and_list_ranks(command, tmp_path) == [(rank, size) for rank in range(size)]


def test_rank_without_job_size_cannot_share_a_file(tmp_path):
    result = run_offlog(
        "--save=log", "--", "true", command="run", env={"PALS_RANKID": "3"}, cwd=tmp_path
    )
    assert_fails_with(result, "%r")
    assert os.listdir(tmp_path) == []
