"""What is reported of a case: its result alone, or under `strict` all that its caller can observe."""

from __future__ import annotations

import io
import os
import re
import sys
import time
import types
import warnings
from typing import Any

from classes import Classes
from describe import Description, Origins, place_of_change, step
from values import FUNCTIONS, MOST_CHARACTERS, NoAnswer, decode, encode, result_at

# St. John's, spelt so that it needs no database: far from UTC, by no whole hour, and with summer time.
ZONE = "NST3:30NDT,M3.2.0,M11.1.0"
MOST_CALLBACKS = 50
# How often and in which order a comparator is asked depends on the way of sorting.
COMPARATORS = (FUNCTIONS["ascending"], FUNCTIONS["descending"])


class Observer:
    def __enter__(self) -> Observer:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def begin(self, call: dict[str, Any], results: list[Any]) -> None:
        pass

    def calling(self) -> None:
        pass

    def awaits(self) -> None:
        pass

    def argument(self, name: str, value: Any, results: list[Any]) -> Any:
        return decode(value, results)

    def returned(self, result: Any) -> dict[str, Any]:
        return {"returns": encode(result, [MOST_CHARACTERS], 0)}

    def raised(self, error: BaseException) -> dict[str, Any]:
        return {}


class Printed(io.BytesIO):
    def write(self, data: Any) -> int:
        return super().write(data) if self.tell() <= MOST_CHARACTERS else len(data)

    def close(self) -> None:
        pass

    def fileno(self) -> int:
        return 1

    def take(self) -> str:
        text = self.getvalue().decode("utf-8", "backslashreplace")
        self.seek(0)
        self.truncate()
        return text


def prepare(module: str) -> types.SimpleNamespace:
    """Comes before loading, since a library may keep the streams and the zone that it finds."""
    os.environ["TZ"] = ZONE
    time.tzset()
    stdout, stderr = Printed(), Printed()
    sys.stdout = io.TextIOWrapper(stdout, "utf-8", "surrogateescape", write_through=True)
    sys.stderr = io.TextIOWrapper(stderr, "utf-8", "backslashreplace", write_through=True)
    return types.SimpleNamespace(package=module.partition(".")[0], stdout=stdout, stderr=stderr, folder=os.getcwd())


class StrictObserver(Observer):
    def __init__(self, surroundings: types.SimpleNamespace, request: dict[str, Any]) -> None:
        self.surroundings = surroundings
        self.classes = Classes(surroundings.package, request.get("classes"))
        self.calls_left = len(request["calls"])
        self.position = 0
        self.stage: str | None = None
        self.watched: list[tuple[str, Any, Description]] = []
        self.origins: Origins = {}
        self.callbacks: list[dict[str, Any]] = []
        self.notes: dict[str, Any] = {}
        self.catcher = warnings.catch_warnings(record=True)

    def __enter__(self) -> StrictObserver:
        self.surroundings.stdout.take()
        self.surroundings.stderr.take()
        self.warnings = self.catcher.__enter__()
        warnings.simplefilter("always")
        # It comes when the garbage is collected, in whichever case that is.
        warnings.simplefilter("ignore", ResourceWarning)
        return self

    def __exit__(self, *_: object) -> None:
        self.catcher.__exit__(None, None, None)

    def begin(self, call: dict[str, Any], results: list[Any]) -> None:
        self.position += 1
        self.calls_left -= 1
        self.stage = None
        if "on" in call and not self.calls_left and not call.get("read"):
            self.watch("receiver", result_at(call["on"], results))

    def awaits(self) -> None:
        self.stage = "awaited"

    def argument(self, name: str, value: Any, results: list[Any]) -> Any:
        root = step(f"call_{self.position}_{name}" if self.calls_left else name)
        decoded = decode(value, results, lambda function: self.spy(root, function))
        # An earlier result is there to be changed by the calls that lead up to the last.
        if isinstance(value, (list, dict)) and not (self.calls_left and holds_result(value)):
            self.watch(root, decoded)
        return decoded

    def watch(self, root: str, value: Any) -> None:
        before = self.describe(root, value)
        if before:
            self.watched.append((root, value, before))
            self.origins = {**before.seen, **self.origins}

    def spy(self, root: str, function: Any) -> Any:
        def record(*args: Any, **options: Any) -> Any:
            if len(self.callbacks) < MOST_CALLBACKS:
                given = [*args, options] if options else list(args)
                seen = self.describe(f"callback_{len(self.callbacks) + 1}", given)
                self.callbacks.append({"callback": root, "args": self.keep(seen) if seen else None})
            return function(*args, **options)

        return function if function in COMPARATORS else record

    def describe(self, root: str, value: Any, origins: Origins | None = None) -> Description | None:
        """None for what is too large, or cannot be read."""
        try:
            return Description(self.classes, root, value, origins)
        except (NoAnswer, Exception):
            return None

    def keep(self, description: Description) -> Any:
        self.notes.update(description.notes)
        return description.value

    def returned(self, result: Any) -> dict[str, Any]:
        stage, self.stage = self.stage, "iterated"
        value = self.keep(Description(self.classes, "result", result, self.origins, drains=True))
        self.stage = stage
        return {"returns": value, "details": self.details({})}

    def raised(self, error: BaseException) -> dict[str, Any]:
        seen = self.describe("error", error)
        facts = {"error": seen and self.keep(seen), "failed_call": self.calls_left and self.position}
        return {"details": self.details(facts)}

    def changes(self) -> dict[str, Any]:
        changed, places = {}, []
        for root, value, before in self.watched:
            after = self.describe(root, value)
            # Unlike ==, repr tells 1 from True, and one order of keys from another.
            if after and repr((after.value, after.notes)) != repr((before.value, before.notes)):
                changed[root] = self.keep(self.describe(root, value, self.origins) or after)
                places.append(place_of_change(before.value, after.value, root))
        return {"changed": changed, "changed_at": [place for place in places if place not in changed]}

    def details(self, facts: dict[str, Any]) -> dict[str, Any]:
        facts = {
            **facts,
            "stage": self.stage,
            "stdout": re.sub(r"(?<= at 0x)[0-9a-fA-F]+", "", self.surroundings.stdout.take()),
            "stderr": bool(self.surroundings.stderr.take()),
            "warnings": sorted({self.classes.name_of(warning.category) for warning in self.warnings or ()}),
            **self.changes(),
            "callbacks": self.callbacks,
            "notes": self.notes,
            "classes": self.classes.report(),
        }
        return without_folder({name: fact for name, fact in facts.items() if fact}, self.surroundings.folder)


def holds_result(value: Any) -> bool:
    if isinstance(value, dict):
        return "$result" in value or any(map(holds_result, value.values()))
    return isinstance(value, list) and any(map(holds_result, value))


def without_folder(details: dict[str, Any], folder: str) -> dict[str, Any]:
    """Each side has a working folder of its own."""

    def of(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: of(inner) for key, inner in part.items()}
        if isinstance(part, list):
            return list(map(of, part))
        return re.sub(rf"(?<![\w./]){re.escape(folder)}(?![\w.-])", ".", part) if isinstance(part, str) else part

    return {name: of(fact) if name in ("error", "stdout") else fact for name, fact in details.items()}
