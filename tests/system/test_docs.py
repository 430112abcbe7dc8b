"""The manual: its sample output is real, its links resolve, and it documents every public name.

A `console` code block is a transcript. Each page is replayed as one shell session that starts in
the repository root, and may use three commands: `offlog ...`, `cd DIRECTORY` and `echo $?`. An
output line of `...` matches any number of lines. --update-golden rewrites the output of every
command that has no such line. Commands that cannot run in a test belong in an `sh` code block.
"""

import json
import re
import shlex
import subprocess

import pytest
from helpers import ROOT, run_offlog, run_summary_json, run_text
from samples import HEAT_PATH, RECORDED_DIR

DOCS_DIR = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS_DIR.rglob("*.md"))]
COMMANDS = re.findall(r"(?m)^  ([a-z]+) ", run_text(command="--help"))

CODE_BLOCK = re.compile(r"(?ms)^```.*?^```$")
CONSOLE_BLOCK = re.compile(r"(?ms)(?<=^```console\n).*?(?=^```$)")
COMMAND_AND_OUTPUT = re.compile(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)")
WILDCARD_LINE = "..."


def get_page_id(page):
    return str(page.relative_to(ROOT))


def read_page(page):
    return page.read_text(encoding="utf-8")


def select_pages_with_transcripts():
    return [page for page in PAGES if CONSOLE_BLOCK.search(read_page(page))]


class ShellSession:
    """Runs the commands of one page, and keeps the state that a shell would keep between them."""

    def __init__(self):
        self.working_directory = ROOT
        self.exit_status = 0

    def run_command(self, command_line):
        """Returns the stdout and stderr of `command_line`, merged as on a terminal."""
        program, *arguments = shlex.split(command_line)
        if command_line == "echo $?":
            return f"{self.exit_status}\n"
        if program == "cd":
            (directory,) = arguments
            self.working_directory /= directory
            return ""
        assert program == "offlog", f"cannot run {command_line!r}; put it in an sh code block"
        result = run_offlog(
            *arguments[1:],
            command=arguments[0],
            cwd=self.working_directory,
            stderr=subprocess.STDOUT,
        )
        self.exit_status = result.returncode
        return result.stdout.decode()


def matches_with_wildcards(expected, actual):
    """True if `actual` equals `expected`, where each WILDCARD_LINE matches any number of lines."""
    pattern = "".join(
        r"(?:.*\n)*?" if line == WILDCARD_LINE else re.escape(line) + "\n"
        for line in expected.splitlines()
    )
    return re.fullmatch(pattern, actual) is not None


def replay_transcripts(text):
    """Returns `text` with the current output of each command that has no WILDCARD_LINE.

    The output of every other command is checked instead.
    """
    session = ShellSession()

    def replay_command(match):
        command_line, expected = match.groups()
        actual = session.run_command(command_line)
        if WILDCARD_LINE not in expected.splitlines():
            return f"$ {command_line}\n{actual}"
        assert matches_with_wildcards(expected, actual), (
            f"update the excerpt of `{command_line}` by hand; the output is now:\n{actual}"
        )
        return match[0]

    def replay_block(match):
        assert match[0].startswith("$ "), "a console code block must start with a command"
        return COMMAND_AND_OUTPUT.sub(replay_command, match[0])

    return CONSOLE_BLOCK.sub(replay_block, text)


@pytest.mark.parametrize(
    ("expected", "is_match"),
    [
        ("a\n...\n", True),
        ("...\nb.\n...\n", True),
        ("a\n...\nb.\nc\n", True),
        ("...\nb.\n", False),
        ("...\nb\n...\n", False),
        ("...\nc\n...\na\n", False),
    ],
)
def test_wildcard_matches_only_whole_lines_in_order(expected, is_match):
    assert matches_with_wildcards(expected, "a\nb.\nc\n") == is_match


@pytest.mark.parametrize("page", select_pages_with_transcripts(), ids=get_page_id)
def test_transcripts_match_output(page, request):
    documented = read_page(page)
    actual = replay_transcripts(documented)
    if not request.config.getoption("--update-golden"):
        assert actual == documented, "run with --update-golden to rewrite the samples"
    elif actual != documented:
        page.write_text(actual, encoding="utf-8")


def get_anchors(page):
    """Returns the anchors that GitHub derives from the headings of `page`."""
    headings = re.findall(r"(?m)^#+ (.*)", CODE_BLOCK.sub("", read_page(page)))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def get_relative_links(page):
    prose = re.sub(r"`[^`]*`", "", CODE_BLOCK.sub("", read_page(page)))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in link]


def is_valid_link(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in get_anchors(target))


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=get_page_id)
def test_relative_links_resolve(page):
    assert [link for link in get_relative_links(page) if not is_valid_link(page, link)] == []


def test_readme_links_to_every_page():
    readme, *pages = PAGES
    links = get_relative_links(readme)
    assert [page for page in map(get_page_id, pages) if page not in links] == []


def assert_documented(names, *page_paths):
    """Checks that each of `names` starts a code span on one of `page_paths`, under DOCS_DIR."""
    text = "".join(read_page(DOCS_DIR / path) for path in page_paths)
    assert names
    assert sorted(name for name in names if not re.search(f"`{re.escape(name)}[` ]", text)) == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_documented(command):
    options = re.findall(r"(?m)^ +(?:-\w, )?(--[a-z-]+)", run_text("--help", command=command))
    assert_documented(options, f"commands/{command}.md", "reference/options.md")


def get_accepted_names(option):
    """Returns the values of gate's `option`, from the error message for an invalid value."""
    message = run_offlog(option, "invalid", HEAT_PATH, command="gate").stderr.decode()
    return re.split(", | or ", re.search(r"expected (.*)", message)[1])


def test_every_gate_check_is_documented():
    assert_documented(get_accepted_names("--allow"), "commands/gate.md")


def test_every_finding_has_a_section():
    finding_ids = set(get_accepted_names("--deny")) - {"warnings"}
    assert finding_ids
    assert finding_ids - get_anchors(DOCS_DIR / "reference/findings.md") == set()


def test_every_note_is_documented():
    note_ids = re.findall(r'(?m)^NOTE\(\w+, \w+, "(.*?)"', read_page(ROOT / "src/model/notes.def"))
    assert_documented([*note_ids, "unrecognized-lines"], "reference/json.md")


def collect_keys(value):
    """Returns the keys of every object in the parsed JSON `value`, at any depth."""
    if isinstance(value, dict):
        return set(value) | collect_keys(list(value.values()))
    if isinstance(value, list):
        return set().union(*map(collect_keys, value))
    return set()


def test_every_summary_key_is_documented():
    schema_source = read_page(ROOT / "src/storage/summary_fields.c")
    keys = set(re.findall(r'\{"(\w+)", ', schema_source))
    assert_documented(keys | collect_keys(run_summary_json(HEAT_PATH)), "reference/json.md")


@pytest.mark.parametrize(
    "arguments",
    [
        ["diff", "--format=json", RECORDED_DIR / "llvm19-absent.log", HEAT_PATH],
        ["diff", "--format=json", RECORDED_DIR / "llvm19-info16.log", HEAT_PATH],
        ["gate", "--format=json", "--max=h2d_bytes=1", HEAT_PATH],
    ],
    ids=["diff-with-error", "diff-with-exclusions", "gate"],
)
def test_every_report_key_is_documented(arguments):
    report = json.loads(run_offlog(*arguments[1:], command=arguments[0]).stdout)
    assert_documented(collect_keys(report), "reference/json.md")


def test_every_event_field_is_documented():
    events = run_text("--to=jsonl", HEAT_PATH, command="convert").splitlines()
    assert_documented(collect_keys(json.loads(events[0])), "reference/json.md")
