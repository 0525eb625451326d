"""Notes which lines of some files a Python process runs. docs/reach.md says what is made of them.

It is copied into the sandbox as sitecustomize.py, which Python imports before anything else.
"""

from __future__ import annotations

import dis
import faulthandler
import os
import signal
import sys
import threading
from types import CodeType, FrameType
from typing import Any

FOLDER = os.path.dirname(os.path.abspath(__file__))
NOTES = os.path.join(FOLDER, "notes", "python")
# The flag of a function's code, which that of a module or a class lacks.
CO_OPTIMIZED = 1
# How much longer a traced case may take.
SLOWDOWN = 10
# A line with only these is a row of a table, and never a statement's only line.
ROW_NAMES = "LOAD_CONST LOAD_SMALL_INT EXTENDED_ARG MAP_ADD BUILD_MAP BUILD_CONST_KEY_MAP DICT_UPDATE LIST_APPEND"
ROW_OPERATIONS = {dis.opmap.get(name) for name in ROW_NAMES.split()}

with open(os.path.join(FOLDER, "wanted"), "rb") as listing:
    WANTED = set(listing.read().split(b"\0"))

files: dict[str, bytes | None] = {}
tracers: dict[int, Any] = {}
# An id is unique only while its object lives.
codes: list[CodeType] = []
# By scope and file, the lines that were in the notes when this process was forked.
noted: dict[tuple[bytes, bytes], set[int]] = {}
bytes_read = 0


def note(line: bytes) -> None:
    """Written at once, since the process may end without warning."""
    descriptor = os.open(NOTES, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    os.write(descriptor, line)
    os.close(descriptor)


def read_notes() -> None:
    """Comes before a fork, so that each script traces only what those before it have not run."""
    global bytes_read
    try:
        with open(NOTES, "rb") as notes:
            notes.seek(bytes_read)
            *whole, _ = notes.read().split(b"\0")
        for entry in whole:
            bytes_read += len(entry) + 1
            if entry:
                scope, line, file = entry.split(b" ", 2)
                noted.setdefault((scope, file), set()).add(int(line))
    except (OSError, ValueError):
        pass  # Then a line is noted once more.


def wanted_file(name: str) -> bytes | None:
    """The size and path of a file that is measured."""
    try:
        path = os.fsencode(os.path.realpath(name))
        size = os.path.getsize(path)
    except (OSError, ValueError):
        return None
    return b"%d %s" % (size, path) if b"%d %s" % (size, os.path.basename(path)) in WANTED else None


def telling_lines(code: CodeType) -> set[int]:
    """Without the rows of tables, which every process would note again as it loads them."""
    starts = list(dis.findlinestarts(code))
    ends = [start for start, _ in starts[1:]] + [len(code.co_code)]
    operations = code.co_code
    return {line for (start, line), end in zip(starts, ends) if line and set(operations[start:end:2]) - ROW_OPERATIONS}


def tracer_of(code: CodeType) -> Any:
    if code.co_filename not in files:
        files[code.co_filename] = wanted_file(code.co_filename)
    file = files[code.co_filename]
    if not file:
        return None
    scope = b"function" if code.co_flags & CO_OPTIMIZED else b"outside"
    lines = {line for _, line in dis.findlinestarts(code) if line}
    seen = lines & noted.get((scope, file), set())
    has_head = len(lines) > 1 and not code.co_name.startswith("<")
    if lines - seen <= ({code.co_firstlineno} if has_head else set()):
        return None
    # These count as noted already.
    seen |= lines - telling_lines(code)
    unseen = lines - seen - {code.co_firstlineno}

    def trace(frame: FrameType, event: str, _: Any) -> Any:
        line = frame.f_lineno
        if line not in seen and event == "line":
            note(b"%s %d %s\0" % (scope, line or 0, file))
            seen.add(line)
            unseen.discard(line)
            if not unseen:
                tracers[id(code)] = None
        return trace

    return trace


def on_call(frame: FrameType, _event: str, _arg: Any) -> Any:
    try:
        return tracers[id(frame.f_code)]
    except KeyError:
        codes.append(frame.f_code)
        return tracers.setdefault(id(frame.f_code), tracer_of(frame.f_code))


def set_timer(which: int, seconds: float, *rest: Any, original: Any = signal.setitimer) -> Any:
    """Comes before each case. Python stops tracing when the stack overflows, so it starts again here."""
    sys.settrace(on_call)
    return original(which, seconds * SLOWDOWN, *rest)


def set_last_timer(
    seconds: float, *rest: Any, original: Any = faulthandler.dump_traceback_later, **options: Any
) -> Any:
    return original(seconds * SLOWDOWN, *rest, **options)


vars(signal).update(setitimer=set_timer)
vars(faulthandler).update(dump_traceback_later=set_last_timer)
note(b"\0")
os.register_at_fork(before=read_notes)
threading.settrace(on_call)
sys.settrace(on_call)
