"""The messages of launchers, shells and CI systems about a job that crashed or was killed."""

import pytest
from helpers import run_offlog, run_text, summarize_stdin
from log_lines import LAUNCH
from samples import RECORDED_DIR
from summaries import select_columns

CANCELED = "0: slurmstepd: error: *** STEP 9.0 ON n01 CANCELLED AT 2027-01-04T18:02:40{} ***\n"
TERMINATED = "srun: error: n01: tasks 2-3: Terminated\n"
SEGFAULT = "srun: error: n01: task 1: Segmentation fault (core dumped)\n"


@pytest.mark.parametrize(
    ("lines", "kind", "rank"),
    [
        (SEGFAULT + CANCELED.format("") + TERMINATED, "segmentation-fault", 1),
        ("srun: error: n01: tasks 4-7: Exited with exit code 1\n" + TERMINATED, "exit-status", 4),
        (TERMINATED, "terminated", 2),
        (CANCELED.format(" DUE TO TIME LIMIT") + TERMINATED, "time-limit", 0),
        (CANCELED.format(" DUE TO PREEMPTION") + TERMINATED, "cancelled", 0),
        (
            "srun: error: n01: task 5: Killed\n"
            "slurmstepd: error: Detected 1 oom_kill event in StepId=4.0. Some were OOM Killed.\n"
            "srun: error: n01: tasks 1-3: Out Of Memory\n",
            "host-out-of-memory",
            None,
        ),
        (
            "slurmstepd: error: Detected 2 oom-kill event(s) in step 3.0 cgroup.\n",
            "host-out-of-memory",
            None,
        ),
        (
            "[n01:19913] Signal: Segmentation fault (11)\n"
            "mpirun noticed that process rank 1 with PID 0 on node n01 exited on signal 11 (Segmentation fault).\n",
            "segmentation-fault",
            None,
        ),
        (
            "prterun noticed that process rank 3 with PID 9 on node n01 exited on\nsignal 6 (Aborted).\n",
            "abort",
            None,
        ),
        (
            "mpirun detected that one or more processes exited with non-zero status, thus causing\n",
            "exit-status",
            None,
        ),
        (
            "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES\n=   EXIT CODE: 11\n"
            "YOUR APPLICATION TERMINATED WITH THE EXIT STRING: Segmentation fault (signal 11)\n",
            "segmentation-fault",
            None,
        ),
        ("=   KILLED BY SIGNAL: 9 (Killed)\n", "killed", None),
        (
            "n02: rank 7 died from signal 15\nn01: rank 256 died from signal 11\n",
            "segmentation-fault",
            256,
        ),
        ("n01: rank 3 exited with code 1\n", "exit-status", 3),
        (
            "_pmiu_daemon(SIGCHLD): [NID 03794] [c8-1] [Fri Aug 18 16:58:29 2017] PE RANK 0 exit signal Aborted\n",
            "abort",
            0,
        ),
        ("Application 7116081 exit codes: 134\n", "abort", None),
        ("flux-job: task(s) exited with exit code 142\n", "signal", None),
        (
            "5.035s: job.exception type=timeout severity=0 resource allocation expired\n",
            "time-limit",
            None,
        ),
        (
            "29.4s: flux-shell[0]: ERROR: oom: Memory cgroup out of memory: killed 1 task on n01.\n",
            "host-out-of-memory",
            None,
        ),
        ("job.sh: line 12: 26722 Segmentation fault      ./app\n", "segmentation-fault", None),
        ("[1]    86452 IOT instruction (core dumped)  ./app\n", "abort", None),
        ("Aborted (core dumped)\n", "abort", None),
        ("2/2 Test #2: two ......***Exception: SegFault  0.00 sec\n", "segmentation-fault", None),
        (
            "2027-01-04T17:58:17.3350410Z ##[error]Process completed with exit code 137.\n",
            "killed",
            None,
        ),
        ("ERROR: script returned exit code 2\n", "exit-status", None),
    ],
)
def test_crash_lines_yield_one_error(lines, kind, rank):
    report = summarize_stdin(LAUNCH + lines)
    assert select_columns(report["errors"], "origin", "kind") == [("launcher", kind)]
    assert report["errors"][0]["rank"] == rank
    assert (report["runtimes"], report["ranks"]) == (["nvhpc"], 1)
    assert run_offlog(stdin=lines).stderr.decode() == lines


def test_similar_program_output_is_not_crash():
    log = (
        "Application 7 resources: utime ~0s\nKilled 12 particles\nStep Aborted by the limiter\n"
        "Signal: strong (5)\n1/2 Test #1: one ...   Passed  0.1 sec\n"
    )
    assert summarize_stdin(log * 3)["errors"] == []


def test_exit_code_zero_does_not_hide_later_failure():
    log = "x\n" + "ERROR: script returned exit code 0\n" * 5
    assert summarize_stdin(log)["errors"] == []
    assert len(summarize_stdin(log + "ERROR: script returned exit code 1\n")["errors"]) == 1


def test_launcher_lines_after_runtime_error_are_secondary():
    failure = (RECORDED_DIR / "llvm19-absent.log").read_text()
    launcher_lines = "srun: error: n01: task 0: Aborted\n" + SEGFAULT + TERMINATED
    assert select_columns(summarize_stdin(failure + launcher_lines)["errors"], "origin") == [
        ("runtime",)
    ]
    later = CANCELED.format(" DUE TO TIME LIMIT")
    assert len(summarize_stdin(failure + launcher_lines + later)["errors"]) == 2


def test_crash_is_reported_first_with_timestamp():
    log = f"{LAUNCH}12.5 {SEGFAULT}"
    assert run_text(stdin=log).split("\n\n")[1].startswith("FAILED: segmentation-fault")
    assert summarize_stdin(log)["errors"][0]["time_ns"] == 12_500_000_000
