"""Turns the values of cases into Python's, and back."""

from __future__ import annotations

import base64
import datetime
import decimal
import enum
import functools
import inspect
import json
import math
import re
import types
from collections import abc
from collections.abc import Callable
from typing import Any

MOST_CHARACTERS = 1_000_000
MOST_DEPTH = 200
MISSING = object()
COLLECTIONS: list[tuple[Any, str]] = [
    (tuple, "$tuple"),
    ((abc.Iterator, abc.MappingView, range), "$iterator"),
    (abc.Set, "$set"),
]


class NoAnswer(BaseException):
    pass


def result_at(position: int, results: list[Any]) -> Any:
    if position not in range(len(results)):
        raise NoAnswer(f"No earlier call has the position {position}.")
    return results[position]


@functools.lru_cache(maxsize=None)
def event_loop() -> Any:
    import asyncio  # Slow to import, and seldom needed.

    return asyncio.new_event_loop()


def wait_for(awaitable: Any) -> Any:
    return event_loop().run_until_complete(awaitable)


def message_of(error: BaseException) -> str:
    try:
        return str(error)[:2000]
    except Exception:
        return ""


def text_of(value: Any) -> str:
    """What JavaScript's String() makes of its counterpart, for the kinds that differ most."""
    if isinstance(value, (bytes, bytearray)):
        return value.decode("utf-8", "replace")
    return str(value[0] if isinstance(value, re.Match) else value)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "first": lambda a=None, *_, **__: a,
    "second": lambda a=None, b=None, *_, **__: b,
    "upper": lambda a=None, *_, **__: text_of(a).upper(),
    "ascending": lambda a, b, *_, **__: (a > b) - (a < b),
    "descending": lambda a, b, *_, **__: (a < b) - (a > b),
}


def decode(value: Any, results: list[Any], spy: Callable[[Any], Any] = lambda function: function) -> Any:
    """`spy` may put another function in the place of each callback."""

    def of(part: Any) -> Any:
        return decode(part, results, spy)

    def fields(content: dict[str, Any]) -> dict[str, Any]:
        return {key: of(part) for key, part in content.items()}

    def constant(result: Any) -> Any:
        return lambda *_, **__: of(result)

    if isinstance(value, list):
        return [of(part) for part in value]
    if not isinstance(value, dict):
        return value
    tag = tag_of(value)
    if not tag:
        return fields(value)
    content = value[tag]
    decoders: dict[str, Callable[[], Any]] = {
        "$bytes": lambda: base64.b64decode(content),
        "$number": lambda: float(content),
        "$float": lambda: float(content),
        "$decimal": lambda: decimal.Decimal(content),
        "$integer": lambda: int(decimal.Decimal(content)),
        "$undefined": lambda: None,
        "$tuple": lambda: tuple(of(content)),
        "$set": lambda: {hashable(part) for part in of(content)},
        "$map": lambda: {hashable(key): part for key, part in of(content)},
        "$iterator": lambda: iter(of(content)),
        "$date": lambda: decode_date(content),
        "$regex": lambda: re.compile(content),
        "$object": lambda: types.SimpleNamespace(**fields(content)),
        "$literal": lambda: fields(content),
        "$result": lambda: result_at(content, results),
        "$function": lambda: spy(FUNCTIONS[content] if isinstance(content, str) else constant(content["returns"])),
    }
    try:
        return decoders[tag]()
    except Exception:
        raise NoAnswer(f"The argument {tag} is malformed or unknown.") from None


def hashable(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(hashable, value))
    return frozenset(value) if isinstance(value, set) else value


def decode_date(text: str) -> datetime.date:
    if "T" not in text:
        return datetime.date.fromisoformat(text)
    # Before 3.11, Python reads no "Z", and only fractions of three or six digits.
    text = re.sub(r"\.(\d+)", lambda match: "." + match[1].ljust(6, "0")[:6], text)
    return datetime.datetime.fromisoformat(text.replace("Z", "+00:00"))


def encode(value: Any, budget: list[int], depth: int) -> Any:
    of = functools.partial(encode, budget=budget, depth=depth + 1)
    # A value counts as more than its least size, so that an endless iterator ends well within the time limit.
    budget[0] -= 5 + (len(value) if isinstance(value, str) else 0)
    if budget[0] < 0:
        raise NoAnswer("The result is too large.")
    if depth > MOST_DEPTH:
        raise NoAnswer("The result holds itself, or is nested too deeply.")
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, int):
        # Decimal has no limit on the number of digits.
        return int(value) if abs(value) <= 2**53 else {"$integer": str(decimal.Decimal(value))}
    if isinstance(value, float):
        return encode_float(float(value))
    if isinstance(value, list):
        return list(map(of, value))
    if isinstance(value, abc.Mapping):
        if not all(isinstance(key, str) for key in value):
            return {"$map": [[of(key), of(part)] for key, part in value.items()]}
        fields = {key: of(part) for key, part in value.items()}
        return {"$literal": fields} if tag_of(fields) else fields
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"$bytes": of(base64.b64encode(bytes(value)).decode())}
    if isinstance(value, decimal.Decimal):
        return {"$decimal": str(value)}
    if isinstance(value, datetime.date):
        return {"$date": value.isoformat()}
    if isinstance(value, re.Pattern):
        return {"$regex": value.pattern if isinstance(value.pattern, str) else value.pattern.decode("latin-1")}
    if isinstance(value, abc.AsyncIterator):
        value = drained(value)
    for classes, tag in COLLECTIONS:
        if isinstance(value, classes):
            return {tag: list(map(of, value))}
    if isinstance(value, abc.Sequence):
        return list(map(of, value))
    if inspect.isroutine(value) or isinstance(value, (type, functools.partial)):
        return {"$function": True}
    return {"$object": {name: of(getattr(value, name)) for name in public_fields(value)}}


def encode_float(value: Any) -> Any:
    if not math.isfinite(value):
        return {"$number": json.dumps(value)}
    if value == 0 and math.copysign(1, value) < 0:
        return {"$number": "-0"}
    return {"$float": value} if value.is_integer() else value


def drained(iterator: Any) -> abc.Iterator[Any]:
    while True:
        try:
            yield wait_for(iterator.__anext__())
        except StopAsyncIteration:
            return


def public_fields(value: Any) -> list[str]:
    if isinstance(value, enum.Enum):
        return ["name", "value"]
    members = [item for base in type(value).__mro__ for item in vars(base).items()]
    # Slots, and the fields of built-in types such as timedelta.
    slots = [name for name, member in members if inspect.ismemberdescriptor(member)]
    names = [*getattr(value, "__dict__", ()), *slots]
    return [name for name in names if not name.startswith("_") and hasattr(value, name)]


def tag_of(fields: abc.Mapping[str, Any]) -> str | None:
    key = next(iter(fields), "")
    return key if len(fields) == 1 and key.startswith("$") else None
