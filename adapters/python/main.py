"""Runs cases against a Python library. docs/adapters.md describes the protocol.

This folder is copied into the sandbox alone, so it needs only the standard library.
"""

from __future__ import annotations

import faulthandler
import functools
import inspect
import json
import os
import signal
import sys
from collections.abc import Callable
from typing import Any

sys.dont_write_bytecode = True
if getattr(sys.flags, "safe_path", False) or sys.flags.isolated:
    sys.path.insert(0, os.path.dirname(__file__))

from names import load, respell, target_of
from observe import Observer, StrictObserver, prepare
from timing import Stopwatch, in_rounds
from values import MOST_CHARACTERS, NoAnswer, message_of, wait_for

# The library may have modules of the same names.
del sys.path[0]
for own in ("classes", "describe", "names", "observe", "timing", "values"):
    del sys.modules[own]

LOAD_SECONDS = 20
CASE_SECONDS = 2
# Well below the largest file that the adapter may write.
PAUSE_CHARACTERS = 16_000_000
ERROR_KINDS: list[tuple[Any, str]] = [
    ((TypeError, AttributeError), "type"),
    (ValueError, "value"),
    (LookupError, "lookup"),
    (ArithmeticError, "arithmetic"),
    (NotImplementedError, "not-implemented"),
    (OSError, "io"),
]


def main() -> None:
    settings, *requests = [json.loads(line) for line in sys.stdin.buffer if line.strip()]
    output = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    send = functools.partial(print, file=output, flush=True)
    surroundings = prepare(settings["module"]) if settings.get("strict") else None
    try:
        watch(LOAD_SECONDS, send, {"not_loaded": "Loading timed out."})
        module = load(settings["module"], settings["paths"])
    except BaseException as error:
        return send(json.dumps({"not_loaded": f"{type(error).__name__}: {message_of(error)}"}))
    send(json.dumps({"loaded": True}))
    written = 0
    timed = settings.get("timed")
    for request in in_rounds(requests) if timed else requests:
        if surroundings and written > PAUSE_CHARACTERS:
            return send(json.dumps({"paused": True}))
        head = {"id": request["id"]}
        watch(CASE_SECONDS, send, {**head, "timed_out": True})
        with observer_for(request, surroundings, timed) as observer:
            reply = json.dumps({**head, **outcome_of(request["calls"], module, settings, observer)})
        send(reply if len(reply) <= MOST_CHARACTERS else json.dumps({**head, "no_answer": "The result is too large."}))
        written += len(reply)


def observer_for(request: dict[str, Any], surroundings: Any, timed: bool) -> Observer:
    if timed:
        return Stopwatch()
    return StrictObserver(surroundings, request) if surroundings else Observer()


def watch(seconds: float, send: Callable[[str], None], last_words: dict[str, Any]) -> None:
    """Replaces the time limit. It ends the process, since a library could catch an exception."""

    def give_up(*_: Any) -> None:
        send(json.dumps(last_words))
        os._exit(1)

    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    # Native code can keep a signal handler from running.
    faulthandler.dump_traceback_later(seconds + 1, exit=True, file=2)


def outcome_of(calls: list[Any], module: Any, settings: dict[str, Any], observer: Observer) -> dict[str, Any]:
    try:
        results: list[Any] = []
        for call in calls:
            observer.begin(call, results)
            result = perform(call, target_of(call, module, settings, results), settings, results, observer)
            if inspect.isawaitable(result):
                observer.awaits()
                result = wait_for(result)
            results.append(result)
        return observer.returned(results[-1])
    except NoAnswer as error:
        return {"no_answer": str(error)}
    except SystemExit:
        return {"no_answer": "The library ended the process."}
    except BaseException as error:
        kind = next((kind for classes, kind in ERROR_KINDS if isinstance(error, classes)), "other")
        return {"raises": kind, "message": message_of(error), **observer.raised(error)}


def perform(call: dict[str, Any], target: Any, settings: dict[str, Any], results: list[Any], observer: Observer) -> Any:
    if call.get("read"):
        return target
    args = [observer.argument(f"argument_{at + 1}", value, results) for at, value in enumerate(call.get("args", []))]
    given = call.get("options", {})
    options = {key: observer.argument(f"option_{key}", value, results) for key, value in given.items()}
    if settings["spelling"] == "native" and options:
        options = respell(options, target)
    observer.calling()
    return target(*args, **options)


if __name__ == "__main__":
    main()
    os._exit(0)  # The library's threads and exit handlers are not waited for.
