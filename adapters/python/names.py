"""Loads the library, and finds what a call names."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import inspect
import keyword
import os
import re
import sys
from typing import Any

from values import MISSING, NoAnswer, result_at


def load(name: str, paths: list[str]) -> Any:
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
        if spec.origin is None or spec.loader is None:
            module.__path__ = [os.path.join(path, top) for path in paths]
        else:
            spec.loader.exec_module(module)
    return importlib.import_module(name)


def target_of(call: dict[str, Any], module: Any, settings: dict[str, Any], results: list[Any]) -> Any:
    name = call["call"]
    start = target = result_at(call["on"], results) if "on" in call else module
    if name:
        for part in name.split("."):
            target = look_up(target, spellings(part) if settings["spelling"] == "native" else [part])
    elif "on" not in call and not callable(module) and not call.get("read"):
        name = module.__name__.rpartition(".")[2]
        target = look_up(module, [name, name.title().replace("_", "")])
    if target is MISSING and settings.get("strict"):
        target = follow(start, name) if "on" in call else through_import_path(module, name)
    if target is MISSING:
        raise NoAnswer(f'The name "{name}" is not there.')
    if not call.get("read") and not callable(target):
        raise NoAnswer(f'"{name}" cannot be called.')
    return target


def follow(holder: Any, name: str) -> Any:
    """A part that is a number is a position in a list or tuple."""
    for part in filter(None, name.split(".")):
        is_position = part.isdecimal() and isinstance(holder, (list, tuple)) and int(part) < len(holder)
        holder = holder[int(part)] if is_position else look_up(holder, [part])
    return holder


def through_import_path(module: Any, name: str) -> Any:
    """`a.b.name` or `a.b:name`, with or without the package's name. A function may hide the module `a.b`."""
    top = module.__name__.partition(".")[0]
    parts = [part for part in re.split("[.:]", name) if part]
    starts = [module.__name__.split(".") + parts] + ([parts] if parts[:1] == [top] else [])
    for whole in starts:
        for length in range(len(whole), 0, -1):
            path = ".".join(whole[:length])
            try:
                found = follow(importlib.import_module(path), ".".join(whole[length:]))
            except ModuleNotFoundError as error:
                if not f"{path}.".startswith(f"{error.name}."):
                    raise
                continue
            if found is not MISSING:
                return found
    return MISSING


def look_up(holder: Any, names: list[str]) -> Any:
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


def spellings(name: str) -> list[str]:
    snake = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).replace("-", "_").lower()
    return [name, snake, snake.upper(), snake + "_"]


def respell(options: dict[str, Any], target: Any) -> dict[str, Any]:
    try:
        parameters = list(inspect.signature(target).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    known = {p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}

    def keyword_for(key: str) -> str:
        _, snake, _, escaped = names = spellings(key)
        return next((name for name in names if name in known), escaped if keyword.iskeyword(snake) else snake)

    return {keyword_for(key): value for key, value in options.items()}
