"""Shell completions and the man page, and each installation method outside the checkout."""

import json
import os
import re
import shutil
import subprocess

import pytest
from helpers import BUILD, ROOT, requires_external_tools, run_text
from samples import HEAT_PATH, compute_heat_totals

COMMANDS = re.findall(r"(?m)^  ([a-z]+) ", run_text(command="--help"))
COMPLETION_FILES = [
    "share/bash-completion/completions/offlog.bash",
    "share/fish/vendor_completions.d/offlog.fish",
]


def run_command(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def assert_installation_works(prefix, tmp_path):
    shutil.copy(HEAT_PATH, tmp_path)
    report = run_command(
        prefix / "bin/offlog", "summarize", "--format=json", "llvm19-heat.log", cwd=tmp_path
    )
    assert json.loads(report)["totals"] == compute_heat_totals(20)
    for pattern in [
        *COMPLETION_FILES,
        "share/man/man1/offlog.1*",
        "share/zsh/*/_offlog",
        "share/doc/offlog/docs/commands/run.md",
    ]:
        assert [path for path in prefix.glob(pattern) if path.stat().st_size > 500], pattern


def get_help_options(command):
    return set(re.findall(r"(?m)^ +(?:-\w, )?(--[a-z-]+)", run_text("--help", command=command)))


def get_bash_completions(*words):
    script = f"""
        . {BUILD}/offlog.bash
        COMP_WORDS=({" ".join(words)})
        _offlog offlog {words[-1]} {words[-2]}
        echo "${{COMPREPLY[@]}}"
    """
    return run_command("bash", "-c", script).split()


@pytest.mark.parametrize("command", COMMANDS)
def test_bash_completion_and_man_page_list_every_option(command):
    assert set(get_bash_completions("offlog", command, "--")) == get_help_options(command)
    section = (BUILD / "offlog.1").read_text().split(f".SS {command}\n")[1].split("\n.S")[0]
    assert set(re.findall(r"(--[a-z-]+)\\fR", section.replace("\\-", "-"))) == get_help_options(
        command
    )


def test_bash_completes_commands_and_values():
    assert get_bash_completions("offlog", "su") == ["summarize"]
    assert get_bash_completions("offlog", "gate", "--format", "g") == ["github", "gitlab"]
    assert get_bash_completions("offlog", "convert", "--to", "c") == ["chrome", "csv"]


def test_bash_completes_values_of_deny():
    findings = (ROOT / "src/model/findings.def").read_text()
    finding_ids = re.findall(r'(?m)^FINDING\(\w+, \w+, "(.*?)"', findings)
    assert get_bash_completions("offlog", "gate", "--deny", "''") == [*finding_ids, "warnings"]
    assert get_bash_completions("offlog", "gate", "--deny", "ro") == ["round-trip"]


@requires_external_tools
def test_fish_and_zsh_complete_values_of_deny():
    expected = set(get_bash_completions("offlog", "gate", "--deny", "''"))
    script = f"source {BUILD}/offlog.fish; complete -C 'offlog gate --deny '"
    completions = run_command("fish", "-N", "-c", script)
    assert {line.split("\t")[0] for line in completions.splitlines()} == expected
    script = '_arguments() { print -l -- "$@" }; '
    script += f"words=(offlog gate --) CURRENT=3; . {BUILD}/_offlog"
    values = re.search(r"(?m)^\*--deny.*\((.*)\)$", run_command("zsh", "-fc", script))[1]
    assert set(values.split()) == expected


@requires_external_tools
@pytest.mark.parametrize("command", COMMANDS)
def test_fish_and_zsh_completions_list_every_option(command):
    completions = run_command(
        "fish", "-N", "-c", f"source {BUILD}/offlog.fish; complete -C 'offlog {command} --'"
    )
    assert {line.split("\t")[0] for line in completions.splitlines()} == get_help_options(command)
    script = '_arguments() { print -l -- "$@" }; '
    script += f"words=(offlog {command} --) CURRENT=3; . {BUILD}/_offlog"
    assert set(
        re.findall(r"(?m)^\*(--[a-z-]+)", run_command("zsh", "-fc", script))
    ) == get_help_options(command)


@requires_external_tools
def test_debian_package_installs(tmp_path):
    package = run_command(ROOT / "tools/package", "deb", tmp_path).strip()
    assert {"libcjson1", "libpcre2-8-0", "libzstd1", "zlib1g"} <= set(
        run_command("dpkg-deb", "-f", package, "Depends").replace(",", " ").split()
    )
    for directory in ("info", "updates"):
        (tmp_path / "root/var/lib/dpkg" / directory).mkdir(parents=True)
    (tmp_path / "root/var/lib/dpkg/status").touch()
    dpkg_options = [
        f"--root={tmp_path}/root",
        f"--log={tmp_path}/dpkg.log",
        "--force-not-root,depends,bad-path",
    ]
    run_command("dpkg", *dpkg_options, "-i", package)
    assert_installation_works(tmp_path / "root/usr", tmp_path)


@requires_external_tools
def test_tarball_is_relocatable_and_needs_only_glibc(tmp_path):
    run_command(
        "tar",
        "-C",
        tmp_path,
        "-xf",
        run_command(ROOT / "tools/package", "tarball", tmp_path).strip(),
    )
    (unpacked,) = (path for path in tmp_path.iterdir() if path.is_dir())
    prefix = unpacked.rename(tmp_path / "moved elsewhere")
    assert_installation_works(prefix, tmp_path)
    libraries = dict(
        re.findall(r"(lib\w+)\S* => (.*) \(", run_command("ldd", prefix / "bin/offlog"))
    )
    assert {name for name, path in libraries.items() if not path.startswith(str(prefix))} <= {
        "libc",
        "libm",
    }
    assert {"libcjson", "libpcre2", "libzstd", "libz"} <= libraries.keys()


def copy_working_tree(destination):
    """Copies the files that a commit of the working tree would contain, including new ones."""
    listing = run_command(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT
    )
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, destination / name, follow_symlinks=False)


@requires_external_tools
def test_source_tree_installs_into_prefix_without_root(tmp_path):
    copy_working_tree(tmp_path / "source")
    script = (
        f"meson setup build --prefix={tmp_path}/home -Dbuildtype=plain && meson install -C build"
    )
    run_command("sh", "-c", script, cwd=tmp_path / "source", env={"PATH": os.environ["PATH"]})
    shutil.rmtree(tmp_path / "source")
    assert_installation_works(tmp_path / "home", tmp_path)
