"""A pytest plugin that reports each test of an exam."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

import pytest
from cleanroom_events import TREE, describe, in_tree, report, site_of, started_before

# A run of pytest that a test starts is no part of the exam.
os.environ.pop("PYTEST_PLUGINS", None)


def identify(item: Any) -> tuple[str, str | None]:
    file = in_tree(str(getattr(item, "path", None) or item.fspath))
    return "::".join([file or "", *item.nodeid.split("::", 1)[1:]]).replace(TREE, "."), file


@pytest.hookimpl(trylast=True)
def pytest_configure(config: Any) -> None:
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[Any]) -> None:
    done = started_before()
    items[:] = [item for item in items if identify(item)[0] not in done]


def pytest_exception_interact(node: Any, call: Any, report: Any) -> None:
    if call.when == "collect":
        error = call.excinfo.value
        not_loaded(node, describe(error.__cause__ or error))


def not_loaded(node: Any, message: str) -> None:
    report(file=identify(node)[1], problem=message)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: Any) -> Iterator[None]:
    name, file = identify(item)
    site = site_of(getattr(item, "function", None))
    report(started=name, file=file, at=site)
    item.cleanroom_faults = []
    result: Any = yield
    outcome, message = item.cleanroom_faults[0] if item.cleanroom_faults else ("passed", "")
    if result.excinfo is None:
        report(id=name, file=file, at=site, outcome=outcome, message=message)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Iterator[None]:
    """An expected failure is a failure. So is any error in a fixture or a subtest."""
    result: Any = yield
    made = result.get_result()
    if made.passed and call.excinfo is None:
        return
    outcome = "skipped" if made.skipped and not hasattr(made, "wasxfail") else "failed"
    message = describe(call.excinfo.value) if call.excinfo else "It was expected to fail."
    item.cleanroom_faults.append((outcome, message))
