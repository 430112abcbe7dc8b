"""tools/check-layers, copied into a source tree of a few files."""

import json
import shutil
import subprocess

import pytest
from helpers import ROOT, TIMEOUT

# A tree without violations. Only src/cli uses stderr and exit(); only grammars/ names a runtime.
VALID_SOURCES = {
    "src/model/runtimes.def": "RUNTIME(RUNTIME_CRAY)\n",
    "src/util/count.h": "int get_count(void);\n",
    "src/util/count.c": "/* A comment may name GOMP_DEBUG. */\nint get_count(void) { return 1; }\n",
    "src/cli/main.h": "void print_usage(void);\n",
    "src/cli/main.c": """
        #include <stdio.h>
        #include <stdlib.h>
        #include "util/count.h"
        void print_usage(void) { fputs("usage", stderr); exit(get_count()); }
    """,
    "grammars/cray.c": 'enum { RUNTIME_CRAY };\nconst char *variable = "CRAY_ACC_DEBUG";\n',
}


def run_check_layers(root, extra_sources):
    """Writes and compiles VALID_SOURCES and `extra_sources` in `root`, and checks that tree.

    Returns the exit status and the lines of stderr.
    """
    sources = {**VALID_SOURCES, **extra_sources}
    for name, text in sources.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    build_directory = root / "build"
    build_directory.mkdir()
    compile_commands = [
        {"file": f"../{name}", "output": name.replace("/", "_") + ".o"}
        for name in sources
        if name.endswith(".c")
    ]
    for command in compile_commands:
        arguments = ["gcc", "-c", "-I../src", command["file"], "-o", command["output"]]
        subprocess.run(arguments, cwd=build_directory, timeout=TIMEOUT, check=True)
    (build_directory / "compile_commands.json").write_text(json.dumps(compile_commands))
    (root / "tools").mkdir()
    script = shutil.copy(ROOT / "tools/check-layers", root / "tools")
    result = subprocess.run([script], capture_output=True, text=True, timeout=TIMEOUT)
    return result.returncode, result.stderr.splitlines()


def test_valid_tree_has_no_violations(tmp_path):
    assert run_check_layers(tmp_path, {}) == (0, [])


@pytest.mark.parametrize(
    ("source", "expected_violation"),
    [
        ('#include "cli/main.h"', "includes cli/main.h, from the layer 'cli'"),
        (
            "void print_usage(void);\nvoid fail_run(void) { print_usage(); }",
            "uses print_usage, from the layer 'cli'",
        ),
        (
            "#include <stdlib.h>\nvoid fail_run(void) { exit(1); }",
            "uses exit, from the layer 'cli'",
        ),
        (
            "#include <stdio.h>\nFILE *get_stream(void) { return stderr; }",
            "uses stderr, from the layer 'cli'",
        ),
        ("enum { RUNTIME_CRAY };", "names a runtime: RUNTIME_CRAY"),
        ('const char *name = "GOMP_DEBUG";', "names a runtime: GOMP_DEBUG"),
    ],
    ids=["include", "call", "exit", "stderr", "runtime-constant", "runtime-variable"],
)
def test_violation_is_reported_with_its_file(source, expected_violation, tmp_path):
    result = run_check_layers(tmp_path, {"src/analysis/totals.c": source + "\n"})
    assert result == (1, [f"src/analysis/totals.c: {expected_violation}"])


def test_file_outside_every_layer_is_reported(tmp_path):
    result = run_check_layers(tmp_path, {"src/other/other.h": ""})
    assert result == (1, ["src/other/other.h: belongs to no layer"])
