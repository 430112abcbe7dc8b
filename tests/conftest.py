"""Adds --update-golden, resets ignored signals, and ends every run with the line that CI reads."""

import signal

import pytest

pytest.register_assert_rewrite("helpers")


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite expected outputs")


def pytest_configure():
    """Gives child processes the default action for the signals that tests send.

    A background job or nohup starts with them ignored, which exec() preserves and a shell cannot
    trap. A handler is reset by exec(), and an empty one keeps pytest itself immune.
    """
    for signal_number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(signal_number) == signal.SIG_IGN:
            signal.signal(signal_number, lambda *_: None)


def pytest_unconfigure(config):
    """Prints `N passed, N failed`. Under pytest-xdist, only the controller has every result."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return
    passed_count, failed_count, error_count = (
        len(reporter.stats.get(outcome, [])) for outcome in ("passed", "failed", "error")
    )
    print(f"{passed_count} passed, {failed_count + error_count} failed")
