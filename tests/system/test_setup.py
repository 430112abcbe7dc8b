"""tools/setup, with a PATH that contains only stubs for the package managers, sudo and id."""

import shutil
import subprocess

import pytest
from helpers import ROOT, TIMEOUT

OS_RELEASES = {
    "debian": "ID=debian\n",
    "ubuntu": "ID=ubuntu\nID_LIKE=debian\n",
    "rhel": 'ID="rhel"\nID_LIKE="fedora"\n',
    "rocky": 'ID="rocky"\nID_LIKE="rhel centos fedora"\n',
    "sles": 'ID="sles"\nID_LIKE="suse"\n',
    "arch": "ID=arch\n",
}
APT_CALLS = ["apt-get update -qq", "apt-get install -qq --no-install-recommends meson libcjson-dev"]

# Fails with a lock error for the first $LOCKED_ATTEMPTS calls of the command $LOCKED_COMMAND.
APT_GET_STUB = """
echo "apt-get $*" >>"$CALL_LOG"
if [ "$1" = "$LOCKED_COMMAND" ] && [ "$(grep -c "^apt-get $1" "$CALL_LOG")" -le "$LOCKED_ATTEMPTS" ]; then
    echo "E: Could not get lock /var/lib/apt/lists/lock. It is held by process 42" >&2
    exit 100
fi
echo "stub output"
"""
SUDO_STUB = """
echo "sudo called" >&2
[ "$1" != -n ] || shift
echo "sudo $1" >>"$CALL_LOG"
exec "$@"
"""
DPKG_QUERY_STUB = """
case " $MISSING_PACKAGES " in *" $4 "*) exit 1 ;; esac
echo "install ok installed"
"""


class StubSystem:
    """A Debian system, by default, on which the user is root and two packages are missing."""

    def __init__(self, directory):
        self.directory = directory
        self.bin_directory = directory / "bin"
        self.bin_directory.mkdir()
        for name in ("env", "grep", "sed", "true", "uname"):
            (self.bin_directory / name).symlink_to(shutil.which(name))
        self.write_stub("apt-get", APT_GET_STUB)
        self.write_stub("sudo", SUDO_STUB)
        self.write_stub("dpkg-query", DPKG_QUERY_STUB)
        self.write_stub("id", "echo 0")
        self.write_stub("sleep", ":")

    def write_stub(self, name, script):
        path = self.bin_directory / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def remove_stub(self, name):
        (self.bin_directory / name).unlink()

    def run_setup(self, task="build", distribution="debian", **variables):
        (self.directory / "os-release").write_text(OS_RELEASES[distribution])
        (self.directory / "calls").touch()
        environment = {
            "PATH": str(self.bin_directory),
            "OFFLOG_OS_RELEASE": str(self.directory / "os-release"),
            "CALL_LOG": str(self.directory / "calls"),
            "MISSING_PACKAGES": "meson libcjson-dev",
        }
        return subprocess.run(
            [ROOT / "tools/setup", task],
            env=environment | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )

    def get_calls(self):
        return (self.directory / "calls").read_text().splitlines()


@pytest.fixture
def system(tmp_path):
    return StubSystem(tmp_path)


def test_setup_with_nothing_missing_is_silent(system):
    result = system.run_setup(MISSING_PACKAGES="")
    assert (result.returncode, result.stdout, result.stderr, system.get_calls()) == (0, "", "", [])


@pytest.mark.parametrize("distribution", ["debian", "ubuntu"])
def test_setup_as_root_installs_only_missing_packages(system, distribution):
    result = system.run_setup(distribution=distribution)
    assert (result.returncode, result.stdout, system.get_calls()) == (0, "", APT_CALLS)


def test_setup_for_tests_installs_pytest_xdist(system):
    system.run_setup("test", MISSING_PACKAGES="python3-pytest-xdist")
    assert system.get_calls()[-1].endswith(" python3-pytest-xdist")


def test_setup_lists_packages_before_calling_sudo(system):
    system.write_stub("id", "echo 1000")
    result = system.run_setup()
    first_line = result.stderr.splitlines()[0]
    assert "will install with sudo apt-get" in first_line
    assert first_line.endswith(": meson libcjson-dev")
    assert result.returncode == 0
    assert system.get_calls() == ["sudo true", "sudo env", APT_CALLS[0], "sudo env", APT_CALLS[1]]


@pytest.mark.parametrize("sudo_script", [None, "exit 1"], ids=["absent", "denied"])
def test_setup_without_usable_sudo_prints_packages_and_succeeds(system, sudo_script):
    system.write_stub("id", "echo 1000")
    system.remove_stub("sudo")
    if sudo_script:
        system.write_stub("sudo", sudo_script)
    result = system.run_setup()
    assert (result.returncode, system.get_calls()) == (0, [])
    assert "  apt-get install meson libcjson-dev\n" in result.stderr


def test_setup_with_no_install_calls_neither_sudo_nor_apt(system):
    system.write_stub("id", "echo 1000")
    result = system.run_setup(OFFLOG_NO_INSTALL="1")
    assert (result.returncode, system.get_calls()) == (0, [])
    assert "  apt-get install meson libcjson-dev\n" in result.stderr


@pytest.mark.parametrize("command", ["update", "install"])
def test_setup_retries_until_apt_lock_is_released(system, command):
    result = system.run_setup(LOCKED_COMMAND=command, LOCKED_ATTEMPTS="3")
    assert result.returncode == 0
    assert result.stderr.count("waiting up to 600 s for apt's lock") == 1
    assert system.get_calls() == [
        call for call in APT_CALLS for _ in range(4 if call.split()[1] == command else 1)
    ]


def test_setup_fails_after_apt_lock_timeout(system):
    result = system.run_setup(LOCKED_COMMAND="update", LOCKED_ATTEMPTS="99", OFFLOG_APT_TIMEOUT="4")
    assert (result.returncode, system.get_calls()) == (1, APT_CALLS[:1] * 3)
    assert "held by process 42" in result.stderr
    assert "OFFLOG_APT_TIMEOUT=4" in result.stderr


def test_setup_does_not_retry_other_apt_errors(system):
    system.write_stub(
        "apt-get", 'echo "apt-get $*" >>"$CALL_LOG"; echo "E: disk full" >&2; exit 100'
    )
    result = system.run_setup()
    assert (result.returncode, system.get_calls()) == (1, APT_CALLS[:1])
    assert "E: disk full" in result.stderr


@pytest.mark.parametrize(
    ("distribution", "expected_words"),
    [
        ("rhel", "dnf ninja-build cjson-devel pcre2-devel binutils-devel libcmocka-devel"),
        ("rocky", "dnf ninja-build cjson-devel"),
        ("sles", "zypper ninja cJSON-devel pcre2-devel binutils-devel libcmocka-devel"),
    ],
)
def test_setup_on_rpm_system_prints_its_package_names(system, distribution, expected_words):
    system.write_stub("rpm", '[ "$3" = gcc ]')
    result = system.run_setup("test", distribution)
    words = set(result.stderr.split())
    assert (result.returncode, system.get_calls()) == (0, [])
    assert set(expected_words.split()) <= words
    assert not [word for word in words if word == "gcc" or word.endswith("-dev")]


def test_setup_on_unknown_system_prints_debian_names(system):
    system.remove_stub("dpkg-query")
    result = system.run_setup(distribution="arch")
    assert (result.returncode, system.get_calls()) == (0, [])
    assert "libpcre2-dev" in result.stderr


@pytest.mark.parametrize(
    ("task", "timeout", "expected_error"),
    [("everything", "600", "usage: tools/setup"), ("build", "soon", "not 'soon'")],
)
def test_setup_rejects_invalid_arguments(system, task, timeout, expected_error):
    result = system.run_setup(task, OFFLOG_APT_TIMEOUT=timeout)
    assert (result.returncode, system.get_calls()) == (2, [])
    assert expected_error in result.stderr
