"""Writes what happens in an exam, a line at a time, so that a crash loses nothing."""

from __future__ import annotations

import inspect
import json
import os
from typing import Any

HOME = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
TREE = os.path.join(HOME, "tree")
EVENTS = os.path.join(HOME, "events")
# Tests may replace these.
_write, _dumps = os.write, json.dumps
_descriptor = os.open(EVENTS, os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def report(**event: Any) -> None:
    _write(_descriptor, (_dumps(event) + "\n").encode())


def started_before() -> set[str]:
    """After a crash, the run starts again and goes on behind these."""
    with open(EVENTS, encoding="utf-8") as file:
        return {json.loads(line)["started"] for line in file if line.startswith('{"started"')}


def in_tree(path: str | None) -> str | None:
    relative = os.path.relpath(os.path.realpath(path or "/"), os.path.realpath(TREE))
    return None if relative.startswith("..") else relative


def site_of(function: Any) -> str | None:
    code = getattr(inspect.unwrap(function), "__code__", None)
    file = code and in_tree(code.co_filename)
    return f"{file}:{code.co_firstlineno}" if code and file else None


def describe(error: BaseException) -> str:
    """Without a traceback, which would quote other code."""
    try:
        return f"{type(error).__name__}: {error}"[:4000]
    except Exception:  # noqa: BLE001 - its __str__ is the new code's
        return type(error).__name__
