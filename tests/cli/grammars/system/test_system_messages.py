"""Fatal lines and warnings of programs other than offload runtimes, and output that resembles them.

All logs here are synthetic: a message's fixed text, with invented names and numbers.
"""

import pytest
from helpers import run_offlog, summarize_stdin
from log_lines import LAUNCH
from summaries import get_note_ids, select_columns

SLURM_TIMESTAMP = "[2027-01-04T18:02:40.123] "
STEP = "error: *** STEP 9.0 ON n01 "
CANCELED = STEP + "CANCELLED AT 2027-01-04T18:02:40 {}***"
HIP = ":0:rocdevice.cpp    :2900: 1234567 us: [pid:41 tid:0x7f00] Callback: Queue 0x7f10 "
QUEUE_ABORT = HIP + "aborting with error : HSA_STATUS_ERROR_{}: Some text. code: 0x29"
SANITIZER = "========= "
UNKNOWN_MESSAGE = "a message of a later release"

# Fatal lines by error kind. Each is recognized after any of PREFIXES.
LAUNCHER_FAILURES = {
    "segmentation-fault": [
        "srun: error: n01: task 1: Segmentation fault (core dumped)",
        "[n01:4242] Signal: Segmentation fault (11)",
        "signal 11 (Segmentation fault).",
        "=   KILLED BY SIGNAL: 11 (Segmentation fault)",
        "flux-job: task(s) Segmentation fault",
        "2.1s: flux-shell[0]: FATAL: doom: app: task rank 1 on host n01 failed"
        " (Segmentation fault) and exit-on-error is set",
        "job.sh: line 4:  4411 Segmentation fault      (core dumped) ./app",
        "[1]+  Segmentation fault      ./app",
        "Segmentation fault",
        "zsh: segmentation fault  ./app",
        "zsh: 4411 segmentation fault (core dumped)  ./app",
        "Program received signal SIGSEGV: Segmentation fault - invalid memory reference.",
        "forrtl: severe (174): SIGSEGV, segmentation fault occurred",
        "ERROR: Job failed: exit code 139",
        "Exited with signal termination: 11.",
    ],
    "abort": [
        "MPI_ABORT was invoked on rank 1 in communicator MPI_COMM_WORLD",
        "Abort(3) on node 1 (rank 1 in comm 0): application called MPI_Abort(MPI_COMM_WORLD, 3)",
        "MPICH Notice [Rank 2] [job id 7.0] [nid01] - Abort(1) (rank 2 in comm 0): application"
        " called MPI_Abort(MPI_COMM_WORLD, 1) - process 2",
        "Assertion failed in file src/a.c at line 12: count > 0",
        "Aborted (core dumped)",
        "zsh: abort      ./app",
        "Program aborted. Backtrace:",
        "forrtl: error (76): Abort trap signal",
        "terminate called after throwing an instance of 'std::runtime_error'",
        "terminate called after throwing an instance of 'rmm::bad_alloc'",
        "terminate called without an active exception",
        "libc++abi: terminating due to uncaught exception of type int",
        "app: a.c:12: main: Assertion `n > 0' failed.",
        "/usr/include/v.h:99: T& std::vector<T>::at(): Assertion 'n < size()' failed.",
        "free(): double free detected in tcache 2",
        "malloc(): corrupted top size",
        "double free or corruption (!prev)",
        "*** stack smashing detected ***: terminated",
    ],
    "killed": [
        "flux-job: job shell Killed",
        "Application 77 exit signals: Killed",
        "job.sh: line 4: 4411 Killed                  ./app --name 'Bus error'",
    ],
    "terminated": [
        "slurmstepd: " + CANCELED.format(""),
        SLURM_TIMESTAMP + CANCELED.format("DUE to SIGNAL Killed "),
        SLURM_TIMESTAMP + CANCELED.format("DUE TO TASK FAILURE "),
        "forrtl: error (78): process killed (SIGTERM)",
        "job.sh: line 4: 4411 Terminated              ./app",
    ],
    "signal": [
        "srun: error: n01: task 1: Broken pipe",
        "job.sh: line 4: 4411 Floating point exception./app",
        "job.sh: line 4: 4411 File size limit exceeded(core dumped) ./app",
        "job.sh: line 4: 4411 User defined signal 2   ./app",
        "zsh: illegal hardware instruction  ./app",
        "Program received signal SIGFPE: Floating-point exception - erroneous arithmetic operation.",
        "forrtl: error (65): floating invalid",
    ],
    "exit-status": [
        "prterun has exited due to process rank 1 with PID 9 on node n01 exiting",
        "Exited with exit code 2.",
        "##[error]Process completed with exit code 2.",
        "Error: Process completed with exit code 2.",
        "ERROR: Job failed: command terminated with exit code 1",
        "Build step 'Execute shell' marked build as failure",
        SANITIZER + "Target application returned an error",
    ],
    "time-limit": [
        SLURM_TIMESTAMP + CANCELED.format("DUE TO TIME LIMIT "),
        "salloc: Job 9 has exceeded its time limit and its allocation has been revoked.",
        "The user-provided time limit for job execution has been reached:",
        "[mpiexec@n01] APPLICATION TIMED OUT, TIMEOUT = 3s",
        "5.0s: job.exception f2Ab type=timeout severity=0 resource allocation expired",
        "=>> PBS: job killed: walltime 3620 exceeded limit 3600",
        "TERM_RUNLIMIT: job killed after reaching LSF run time limit.",
        "job.sh: line 4: 4411 CPU time limit exceeded ./app",
        "zsh: cpu limit exceeded  ./app",
        "##[error]The action 'test' has timed out after 30 minutes.",
        "ERROR: Job failed: execution took longer than 1h0m0s seconds",
        "Cancelling nested steps due to timeout",
    ],
    "host-out-of-memory": [
        SLURM_TIMESTAMP + "error: Detected 1 oom_kill event in StepId=9.0. Some were killed.",
        "slurmstepd-n01: error: StepId=9.0 exceeded memory limit (5 > 4), being killed",
        "[NID 00146] 2027-01-04 19:00:18 Apid 15: OOM killer terminated this process.",
        "=>> PBS: job killed: vmem 9kb exceeded limit 8kb",
        "TERM_MEMLIMIT: job killed after reaching LSF memory usage limit.",
        "In file 'a.f90', around line 8: Error allocating 80 bytes: Cannot allocate memory",
        "forrtl: severe (41): insufficient virtual memory",
        "terminate called after throwing an instance of 'std::bad_alloc'",
        "libc++abi: terminating with uncaught exception of type std::bad_alloc: std::bad_alloc",
    ],
    "cancelled": [
        "srun: error: Node failure on n01",
        "5.0s: job.exception f2Ab type=cancel severity=0 interrupted by ctrl-C",
        "TERM_OWNER: job killed by owner.",
        "##[error]The operation was canceled.",
    ],
    "other": [
        "slurmstepd: " + STEP + "FAILED (non-zero exit code or other failure mode) ***",
        SLURM_TIMESTAMP + "error: execve(): app: No such file or directory",
        "[n01:4242] *** An error occurred in MPI_Send",
        "*** The MPI_Barrier() function was called before MPI_INIT was invoked.",
        "ORTE has lost communication with a remote daemon.",
        "Abort(47) on node 1 (rank 1 in comm 0): Fatal error in internal_Send: Invalid rank",
        "Fortran runtime error: Index '5' of dimension 1 of array 'a' above upper bound of 3",
        "ERROR STOP 3",
    ],
}

DRIVER_FAILURES = {
    "device-fault": [
        "Segmentation fault from GPU at 0x10, ctx_id: 1 (CCS) type: 0 (NotPresent), aborting.",
        "FATAL: Unexpected page fault from GPU at 0x10, ctx_id: 1 (CCS)",
        "HW Exception by GPU node-2 (Agent handle: 0x10) reason :GPU Hang",
        "Memory access fault by GPU node-2 (Agent handle: 0x10) on address 0x20. Reason: Unknown.",
        QUEUE_ABORT.format("MEMORY_APERTURE_VIOLATION"),
        QUEUE_ABORT.format("EXCEPTION"),
        "wave_3: pc=0x7f20 (kernel_code_entry=0x7f00 <k(int)>) (stopped, reason: ASSERT_TRAP)",
        SANITIZER + "Invalid __shared__ read of size 8",
        SANITIZER + "Uninitialized __global__ memory read of size 4 bytes",
    ],
    "out-of-memory": [
        HIP + "Aborting with error : HSA_STATUS_ERROR_OUT_OF_RESOURCES: Some text. Code: 0x1008"
    ],
    "wrong-architecture": [QUEUE_ABORT.format("INVALID_ISA")],
    "other": [
        QUEUE_ABORT.format("OF_A_LATER_RELEASE"),
        "Memory critical error by agent node-0 (Agent handle: 0x10) on address 0x20.",
        "Abort was called at 30 line in file:",
        SANITIZER + "Error: " + UNKNOWN_MESSAGE,
        SANITIZER + "Barrier error detected. Divergent thread(s) in warp",
    ],
}

# Prefixes that mark a line as fatal even if the message after them is unknown.
CATCH_ALL_MARKERS = [
    "srun: error: ",
    "srun: fatal: ",
    "srun: error: n01: task 3: ",
    "slurmstepd: error: ",
    SLURM_TIMESTAMP + "error: *** JOB 9 ON n01 ",
    "prterun noticed that ",
    "mpirun.openmpi was unable to ",
    "[n01:4242] *** An error occurred in ",
    "Abort(7) on node 0 (rank 0 in comm 0): ",
    "MPICH ERROR [Rank 0] ",
    "[proxy:0:0@n01] main (pmip.c:12): ",
    "n01: rank 3 died of ",
    "aprun: Apid 15: ",
    "flux-job: ",
    "1.5s: flux-shell[0]: FATAL: ",
    "1.5s: job.exception f2Ab type=future severity=0 ",
    "=>> PBS: ",
    "TERM_FUTURE: job killed by ",
    "job.sh: line 4: 4411 Future signal           ",
    "zsh: future signal (core dumped)  ",
    "##[error]",
    "ERROR: Job failed (system failure): ",
    "Fortran runtime error: ",
    "forrtl: severe (999): ",
    "forrtl: fatal: ",
    "terminate called with ",
    "libc++abi: ",
    "Fatal glibc error: ",
]

FAILURES = [
    *[("launcher", kind, line) for kind, lines in LAUNCHER_FAILURES.items() for line in lines],
    *[("runtime", kind, line) for kind, lines in DRIVER_FAILURES.items() for line in lines],
    *[("launcher", "other", marker + UNKNOWN_MESSAGE) for marker in CATCH_ALL_MARKERS],
]

PREFIXES = ["", "3: ", "[3] ", "[1,3]<stderr>:", "2027-01-04T17:58:17.33Z ", "app-1  | "]

WARNINGS = [
    "srun: warning: can't run 1 processes on 2 nodes, setting nnodes to 1",
    "srun: error: Ignoring --x11 option for a job step within an existing job.",
    "slurmstepd: error: couldn't chdir to `/a': No such file or directory: going to /tmp instead",
    "slurmstepd: error: Setting TMPDIR to /tmp",
    SLURM_TIMESTAMP + "error: Setting TMPDIR to /tmp",
    "mpirun was unable to cleanly terminate the daemons on the nodes shown",
    "[n01:4242] PMIX ERROR: NOT-FOUND in file a.c at line 12",
    "[n01:4242] [[61,0],0] ORTE_ERROR_LOG: Not found in file a.c at line 12",
    "2.1s: job.exception f2Ab type=timeout severity=3 Killed nothing",
    "2.1s: flux-shell[0]:  WARN: cpu-affinity: some text",
    "2.1s: flux-shell[0]: ERROR: oom: memory.peak = 2G",
    "flux-job: warning: adjusting --stdin-ranks from 0-3 to 0-1",
    "##[warning]Some action is deprecated.",
    "Finished: UNSTABLE",
    "Fortran runtime warning: An array temporary was created",
    "Note: The following floating-point exceptions are signalling: IEEE_DENORMAL",
    "forrtl: warning (406): fort: (1): In call to F, an array temporary was created",
    "forrtl: error (63): output conversion error, unit 6, file stdout",
    SANITIZER + "Program hit cudaErrorInvalidValue (error 1) on CUDA API call to cudaFree.",
    SANITIZER + "Leaked 1,024 bytes at 0x7f00",
    SANITIZER + "Warning: Race reported between Write access at k+0x90",
    SANITIZER + "ERROR SUMMARY: 2 errors",
]

# Lines that resemble a failure or a warning, and are neither.
PROGRAM_OUTPUT = [
    "error: 1.2e-09",
    "L2 error: *** above tolerance ***",
    "error: *** STEP size reduced ***",
    "12:00:01 error: retrying the solve",
    "fatal: not a git repository",
    "srun: job 9 queued and waiting for resources",
    "mpirun -n 4 ./app",
    "checking whether mpirun could not be found... no",
    "Caught signal 15 (Terminated).",
    "signal 3 (noisy).",
    "[0] Signal: strong (5)",
    "*** An error occurred in 3 of 9 cells, which were refined",
    "*** 12 shocks detected ***",
    "Abort(3) calls: 0",
    "Abort on NaN: enabled",
    "rank 3 exited with code 0",
    "particles of rank 3 died out",
    "flux-job: f2Ab waiting for resources      00:00:05",
    "TERM_PROGRAM: xterm",
    "TERM_REASON: maximum number of iterations reached",
    "LONG_TERM_STORE: job output saved",
    "Step 3 Exited with exit code 1.",
    "mesh.txt: line 3: 12 Fields expected",
    "mesh.txt: line 3: 12 killed cells",
    "job.sh: line 4: 4411 Done                    ./app",
    "job.sh: line 4: 4411 Exit 3                  grep x",
    "job.sh: line 4: 4411 Broken pipe             yes",
    "12 Killed particles",
    "[1] 12 killed particles",
    "| test 3 | Aborted",
    "Aborted steps: 0",
    "Terminated normally",
    "Solver Terminated",
    "Quit",
    "Segmentation fault handler installed",
    "Floating point exceptions: trapped",
    "zsh: done       ./app",
    "2/3 Test #2: Killed_Aborted ......   Passed    0.10 sec",
    "2/3 Test #2: two ......***Skipped   0.00 sec",
    "2/3 Test #2: two ......***Not Run (Disabled)   0.00 sec",
    "Child Process completed with exit code 1.",
    "Finished: SUCCESS",
    "relative ERROR STOP criterion",
    "ERROR STOPPING_RULE 3",
    "Program received signal SIGTRAP, Trace/breakpoint trap.",
    "will not terminate called routines",
    "malloc(): 12 calls, 4 MB",
    "Assertion 'mass is conserved' failed. Retrying",
    "aborting with error : 0",
    "wave_3: pc=0x7f20 (running)",
    "wave_3: pc=0x7f20 (stopped, reason: DEBUG_TRAP)",
    "========= Error: none =========",
    "=== Invalid cells of size 4",
    "============ Error: too many signs",
    SANITIZER + "COMPUTE-SANITIZER",
    SANITIZER + "ERROR SUMMARY: 0 errors",
]


@pytest.mark.parametrize(("origin", "kind", "line"), FAILURES)
def test_fatal_line_is_one_failure_after_any_prefix(origin, kind, line):
    for prefix in PREFIXES:
        report = summarize_stdin(f"{LAUNCH}{prefix}{line}\n")
        assert select_columns(report["errors"], "origin", "kind", "count") == [(origin, kind, 1)], (
            prefix
        )
        assert (prefix + line).endswith(report["errors"][0]["message"])
        assert (report["totals"]["launches"], report["ranks"]) == (1, 1)


@pytest.mark.parametrize("marker", CATCH_ALL_MARKERS)
def test_unknown_fatal_message_is_quoted_and_fails_gate(marker):
    result = run_offlog(stdin=LAUNCH + marker + UNKNOWN_MESSAGE + "\n", command="gate")
    assert result.returncode == 1
    assert UNKNOWN_MESSAGE in result.stdout.decode()


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("Killed", "killed"),
        ("Terminated", "terminated"),
        ("CPU time limit exceeded (core dumped)", "time-limit"),
        ("Trace/breakpoint trap", "signal"),
        ("     4412 Segmentation fault      (core dumped) | ./app", "segmentation-fault"),
        ("[1]  + 4411 killed     ./app", "killed"),
        ("[2]    4411 bus error  ./app", "signal"),
        ("2/3 Test #2: two ......***Failed    0.10 sec", "exit-status"),
        ("2/3 Test #2: two ......***Timeout   9.00 sec", "time-limit"),
        ("2/3 Test #2: two ......Subprocess aborted***Exception:   0.10 sec", "abort"),
        ("2/3 Test #2: two ......***Not Run   0.00 sec", "other"),
        ("Finished: FAILURE", "exit-status"),
    ],
)
def test_line_without_marker_is_failure_at_line_start(line, kind):
    assert select_columns(summarize_stdin(LAUNCH + line + "\n")["errors"], "kind", "rank") == [
        (kind, None)
    ]


@pytest.mark.parametrize("line", WARNINGS)
def test_warning_passes_gate_and_does_not_hide_failure(line):
    log = LAUNCH + (line + "\n") * 3
    report = summarize_stdin(log)
    assert (report["errors"], get_note_ids(report)) == ([], ["warning"])
    assert run_offlog(stdin=log, command="gate").returncode == 0
    assert select_columns(summarize_stdin(log + "Killed\n")["errors"], "kind") == [("killed",)]


@pytest.mark.parametrize("line", PROGRAM_OUTPUT)
def test_similar_line_is_program_output(line):
    report = summarize_stdin(LAUNCH + (line + "\n") * 3)
    assert (report["errors"], get_note_ids(report), report["unrecognized_lines"]) == ([], [], 0)


def test_fatal_lines_and_warnings_are_echoed_unchanged():
    log = "".join(line + "\n" for line in [*WARNINGS, *(line for _, _, line in FAILURES)])
    assert run_offlog(stdin=log).stderr.decode() == log


@pytest.mark.parametrize(
    ("template", "nonfatal", "fatal"),
    [
        ("2.1s: job.exception f2Ab type=exec severity={} text", 3, 0),
        ("n01: rank 3 exited with code {}", 0, 1),
        ("##[error]Process completed with exit code {}.", 0, 1),
    ],
)
def test_severity_number_is_not_cached(template, nonfatal, fatal):
    log = LAUNCH + (template.format(nonfatal) + "\n") * 5
    assert summarize_stdin(log)["errors"] == []
    assert len(summarize_stdin(log + template.format(fatal) + "\n")["errors"]) == 1


def test_launch_after_partial_fatal_line_is_counted():
    report = summarize_stdin(LAUNCH + "terminate called after throwing an instance of '" + LAUNCH)
    assert (report["totals"]["launches"], select_columns(report["errors"], "kind")) == (
        2,
        [("abort",)],
    )


def test_annotated_runtime_error_is_one_failure():
    line = "##[error]Accelerator Fatal Error: call to cuMemAlloc returned error 2: Out of memory\n"
    assert select_columns(summarize_stdin(LAUNCH + line)["errors"], "origin") == [("runtime",)]
