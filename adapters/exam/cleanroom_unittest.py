"""Makes unittest's own runner report each test of an exam."""

from __future__ import annotations

import os
import sys
import unittest
from typing import Any

from cleanroom_events import describe, in_tree, report, site_of, started_before


def identify(test: Any) -> dict[str, Any]:
    """A test that no file of the exam defines, such as a doctest, goes by the id that unittest gives it."""
    file = in_tree(getattr(sys.modules.get(type(test).__module__), "__file__", None))
    if file is None:
        return {"id": test.id()}
    name = test._testMethodName
    return {"id": f"{file}::{type(test).__qualname__}::{name}", "file": file, "at": site_of(getattr(test, name))}


class Result(unittest.TextTestResult):
    faults: list[tuple[str, str]] | None = None

    def startTestRun(self) -> None:
        os.environ.pop("CLEANROOM_EXAM", None)
        self.failfast = False
        super().startTestRun()

    def startTest(self, test: Any) -> None:
        super().startTest(test)
        self.faults = []
        if not is_stand_in(test):
            named = identify(test)
            report(started=named.pop("id"), **named)

    def stopTest(self, test: Any) -> None:
        super().stopTest(test)
        # An interrupt passes through here too, with no result.
        if not is_stand_in(test) and sys.exc_info()[0] is None:
            outcome, message = self.faults[0] if self.faults else ("passed", "")
            report(**identify(test), outcome=outcome, message=message)
        self.faults = None

    def note(self, test: Any, outcome: str, message: str) -> None:
        if self.faults is not None and not is_stand_in(test):
            self.faults.append((outcome, message))
        elif outcome == "failed":
            report(problem=message.strip().splitlines()[-1])

    def addError(self, test: Any, err: Any) -> None:
        super().addError(test, err)
        self.note(test, "failed", describe(err[1]))

    def addFailure(self, test: Any, err: Any) -> None:
        super().addFailure(test, err)
        self.note(test, "failed", describe(err[1]))

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        super().addExpectedFailure(test, err)
        self.note(test, "failed", describe(err[1]))

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        super().addSubTest(test, subtest, err)
        if err is not None:
            self.note(test, "failed", f"{subtest._subDescription()} {describe(err[1])}")

    def addSkip(self, test: Any, reason: str) -> None:
        super().addSkip(test, reason)
        if self.faults is None and isinstance(test, unittest.TestCase):
            report(**identify(test), outcome="skipped", message=reason)
        self.note(test, "skipped", reason)


def is_stand_in(test: Any) -> bool:
    """For a module that did not load."""
    return type(test).__module__ == "unittest.loader"


def install() -> None:
    done = started_before()
    call = unittest.TestCase.__call__

    def unless_done(test: Any, *args: Any, **keywords: Any) -> Any:
        return None if identify(test)["id"] in done else call(test, *args, **keywords)

    runner: Any = unittest.TextTestRunner
    case: Any = unittest.TestCase
    runner.resultclass = Result
    case.__call__ = unless_done
