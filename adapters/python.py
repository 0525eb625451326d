"""Runs cases against a Python library. docs/adapters.md describes the protocol.

It is copied into the sandbox alone, so it stays one file without dependencies.
"""

import sys

sys.dont_write_bytecode = True
if not getattr(sys.flags, "safe_path", False) and not sys.flags.isolated:
    del sys.path[0]  # The adapter's own folder.

import base64
import datetime
import decimal
import enum
import faulthandler
import functools
import importlib.machinery
import importlib.util
import inspect
import json
import keyword
import math
import os
import re
import signal
import types
from collections import abc

LOAD_SECONDS = 20
CASE_SECONDS = 2
MOST_CHARACTERS = 1_000_000
MOST_DEPTH = 200
MISSING = object()
ERROR_KINDS = [
    ((TypeError, AttributeError), "type"),
    (ValueError, "value"),
    (LookupError, "lookup"),
    (ArithmeticError, "arithmetic"),
    (NotImplementedError, "not-implemented"),
    (OSError, "io"),
]


class NoAnswer(BaseException):
    pass


def main():
    settings, *requests = [json.loads(line) for line in sys.stdin.buffer if line.strip()]
    output = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    send = functools.partial(print, file=output, flush=True)
    try:
        watch(LOAD_SECONDS, send, {"not_loaded": "Loading timed out."})
        module = load(settings["module"], settings["paths"])
    except BaseException as error:
        return send(json.dumps({"not_loaded": f"{type(error).__name__}: {message_of(error)}"}))
    send(json.dumps({"loaded": True}))
    for request in requests:
        head = {"id": request["id"]}
        watch(CASE_SECONDS, send, {**head, "timed_out": True})
        reply = json.dumps({**head, **outcome_of(request["calls"], module, settings["spelling"] == "native")})
        send(reply if len(reply) <= MOST_CHARACTERS else json.dumps({**head, "no_answer": "The result is too large."}))


def watch(seconds, send, last_words):
    """Replaces the time limit. It ends the process, since a library could catch an exception."""

    def give_up(*_):
        send(json.dumps(last_words))
        os._exit(1)

    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    # Native code can keep a signal handler from running.
    faulthandler.dump_traceback_later(seconds + 1, exit=True, file=2)


def load(name, paths):
    """With paths, the module must come from one of them, whatever is installed or already imported."""
    if paths:
        paths = [os.path.abspath(path) for path in paths]
        sys.path[:0] = paths
        top = name.partition(".")[0]
        spec = importlib.machinery.PathFinder.find_spec(top, paths)
        if spec is None:
            raise ModuleNotFoundError(f"No module named {top!r}")
        for loaded in [key for key in sys.modules if key.partition(".")[0] == top]:
            del sys.modules[loaded]
        module = sys.modules[top] = importlib.util.module_from_spec(spec)
        if spec.origin is None:
            module.__path__ = [os.path.join(path, top) for path in paths]
        else:
            spec.loader.exec_module(module)
    return importlib.import_module(name)


def outcome_of(calls, module, native):
    try:
        results = []
        for call in calls:
            result = perform(call, module, native, results)
            results.append(wait_for(result) if inspect.isawaitable(result) else result)
        return {"returns": encode(results[-1], [MOST_CHARACTERS], 0)}
    except NoAnswer as error:
        return {"no_answer": str(error)}
    except SystemExit:
        return {"no_answer": "The library ended the process."}
    except BaseException as error:
        kind = next((kind for classes, kind in ERROR_KINDS if isinstance(error, classes)), "other")
        return {"raises": kind, "message": message_of(error)}


def perform(call, module, native, results):
    name = call["call"]
    target = result_at(call["on"], results) if "on" in call else module
    if name:
        for part in name.split("."):
            target = look_up(target, spellings(part) if native else [part])
    elif "on" not in call and not callable(module) and not call.get("read"):
        name = module.__name__.rpartition(".")[2]
        target = look_up(module, [name, name.title().replace("_", "")])
    if target is MISSING:
        raise NoAnswer(f'The name "{name}" is not there.')
    if call.get("read"):
        return target
    if not callable(target):
        raise NoAnswer(f'"{name}" cannot be called.')
    args = [decode(value, results) for value in call.get("args", [])]
    options = {key: decode(value, results) for key, value in call.get("options", {}).items()}
    return target(*args, **(respell(options, target) if native and options else options))


def look_up(holder, names):
    if holder is MISSING:
        return MISSING
    for name in names:
        # A field of what JavaScript calls an object comes before a method of dict.
        if isinstance(holder, dict) and name in holder:
            return holder[name]
        found = getattr(holder, name, MISSING)
        if found is not MISSING:
            return found
    if inspect.ismodule(holder) and hasattr(holder, "__path__"):
        for name in filter(str.isidentifier, names):
            if importlib.util.find_spec(f"{holder.__name__}.{name}"):
                return importlib.import_module(f"{holder.__name__}.{name}")
    return MISSING


def spellings(name):
    snake = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).replace("-", "_").lower()
    return [name, snake, snake.upper(), snake + "_"]


def respell(options, target):
    try:
        parameters = inspect.signature(target).parameters.values()
    except (TypeError, ValueError):
        parameters = []
    known = {p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}

    def keyword_for(key):
        _, snake, _, escaped = names = spellings(key)
        return next((name for name in names if name in known), escaped if keyword.iskeyword(snake) else snake)

    return {keyword_for(key): value for key, value in options.items()}


def result_at(position, results):
    if position not in range(len(results)):
        raise NoAnswer(f"No earlier call has the position {position}.")
    return results[position]


@functools.lru_cache(maxsize=None)
def event_loop():
    import asyncio  # Slow to import, and seldom needed.

    return asyncio.new_event_loop()


def wait_for(awaitable):
    return event_loop().run_until_complete(awaitable)


def message_of(error):
    try:
        return str(error)[:2000]
    except Exception:
        return ""


def text_of(value):
    """What JavaScript's String() makes of its counterpart, for the kinds that differ most."""
    if isinstance(value, (bytes, bytearray)):
        return value.decode("utf-8", "replace")
    return str(value[0] if isinstance(value, re.Match) else value)


FUNCTIONS = {
    "first": lambda a=None, *_, **__: a,
    "second": lambda a=None, b=None, *_, **__: b,
    "upper": lambda a=None, *_, **__: text_of(a).upper(),
    "ascending": lambda a, b, *_, **__: (a > b) - (a < b),
    "descending": lambda a, b, *_, **__: (a < b) - (a > b),
}


def decode(value, results):
    def of(part):
        return decode(part, results)

    def fields(content):
        return {key: of(part) for key, part in content.items()}

    def constant(result):
        return lambda *_, **__: of(result)

    if isinstance(value, list):
        return [of(part) for part in value]
    if not isinstance(value, dict):
        return value
    tag = tag_of(value)
    if not tag:
        return fields(value)
    content = value[tag]
    decoders = {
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
        "$function": lambda: FUNCTIONS[content] if isinstance(content, str) else constant(content["returns"]),
    }
    try:
        return decoders[tag]()
    except Exception:
        raise NoAnswer(f"The argument {tag} is malformed or unknown.") from None


def hashable(value):
    if isinstance(value, list):
        return tuple(map(hashable, value))
    return frozenset(value) if isinstance(value, set) else value


def decode_date(text):
    if "T" not in text:
        return datetime.date.fromisoformat(text)
    # Before 3.11, Python reads no "Z", and only fractions of three or six digits.
    text = re.sub(r"\.(\d+)", lambda match: "." + match[1].ljust(6, "0")[:6], text)
    return datetime.datetime.fromisoformat(text.replace("Z", "+00:00"))


def encode(value, budget, depth):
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
    for classes, tag in ((tuple, "$tuple"), ((abc.Iterator, abc.MappingView, range), "$iterator"), (abc.Set, "$set")):
        if isinstance(value, classes):
            return {tag: list(map(of, value))}
    if isinstance(value, abc.Sequence):
        return list(map(of, value))
    if inspect.isroutine(value) or isinstance(value, (type, functools.partial)):
        return {"$function": True}
    return {"$object": {name: of(getattr(value, name)) for name in public_fields(value)}}


def encode_float(value):
    if not math.isfinite(value):
        return {"$number": json.dumps(value)}
    if value == 0 and math.copysign(1, value) < 0:
        return {"$number": "-0"}
    return {"$float": value} if value.is_integer() else value


def drained(iterator):
    while True:
        try:
            yield wait_for(iterator.__anext__())
        except StopAsyncIteration:
            return


def public_fields(value):
    if isinstance(value, enum.Enum):
        return ["name", "value"]
    members = [item for base in type(value).__mro__ for item in vars(base).items()]
    # Slots, and the fields of built-in types such as timedelta.
    slots = [name for name, member in members if inspect.ismemberdescriptor(member)]
    names = [*getattr(value, "__dict__", ()), *slots]
    return [name for name in names if not name.startswith("_") and hasattr(value, name)]


def tag_of(fields):
    key = next(iter(fields), "")
    return key if len(fields) == 1 and key.startswith("$") else None


if __name__ == "__main__":
    main()
    os._exit(0)  # The library's threads and exit handlers are not waited for.
