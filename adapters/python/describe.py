"""Encodes a value with all that a caller can tell of it. What the encoding cannot hold goes to notes, by path."""

from __future__ import annotations

import collections
import datetime
import decimal
import enum
import functools
import inspect
import io
import json
import operator
import re
import types
from collections import abc
from typing import Any

from classes import Classes, is_standard
from values import MOST_CHARACTERS, MOST_DEPTH, NoAnswer, drained, encode, message_of, tag_of

SCALARS = {type(None), bool, int, float, str, bytes}
LEAVES = (int, float, str, bytes, bytearray, memoryview, decimal.Decimal, datetime.date, re.Pattern)
MUTABLE = (abc.MutableSequence, abc.MutableMapping, abc.MutableSet, types.SimpleNamespace, BaseException)
# The encoding itself tells these apart.
EVIDENT = {list, dict, tuple, set, decimal.Decimal, datetime.date, datetime.datetime, re.Pattern}
# Their state is in private fields, and their text shows it.
TOLD_BY_TEXT = {"datetime", "fractions", "ipaddress", "pathlib", "zoneinfo"}
WORDING = {"message", "msg", "strerror", "reason", "description", "print_file_and_line"}
# Their fields name the code's own variables, attributes and files.
ABOUT_CODE = (AttributeError, NameError, ImportError)
LIST_ITERATOR: type = type(iter([]))
MOST_REPEATED = 2000
MOST_SHOWN = 60

Origins = dict[int, tuple[str, Any]]


class Description:
    """Of one value. `origins` has the paths of the arguments' parts, by id. Only `drains` uses up iterators."""

    def __init__(
        self, classes: Classes, root: str, value: Any, origins: Origins | None = None, drains: bool = False
    ) -> None:
        self.classes = classes
        self.root = root
        self.origins = origins or {}
        self.drains = drains
        self.left = MOST_CHARACTERS
        self.references = 0
        self.notes: dict[str, dict[str, Any]] = {}
        # By id. The part itself is kept so that its id is not given out again.
        self.seen: Origins = {}
        self.repeatable: dict[int, tuple[Any, int]] = {}
        try:
            self.value = self.of(value, root, 0)
        except RecursionError:
            raise NoAnswer("The result is nested too deeply.") from None

    def of(self, value: Any, path: str, depth: int) -> Any:
        cls: type = type(value)
        self.left -= 5 + (len(value) if cls is str else 0)
        if self.left < 0:
            raise NoAnswer("The result is too large.")
        if value is None or cls is str or cls is bool:
            return value
        if cls in SCALARS:
            return encode(value, [self.left], 0)
        if depth > MOST_DEPTH:
            raise NoAnswer("The result is nested too deeply.")
        if not has_identity(cls, self.classes.package):
            return self.contents(value, path, depth + 1)
        key = id(value)
        if key in self.seen:
            return self.repeated(key, path)
        self.seen[key] = (path, value)
        origins, left, references = self.origins, self.left, self.references
        if key in origins and origins[key][0].partition("/")[0] != self.root:
            self.note(path, taken_from=origins[key][0])
            self.origins = {}  # Its parts go without saying.
        encoded = self.contents(value, path, depth + 1)
        self.origins = origins
        if references == self.references and left - self.left <= MOST_REPEATED:
            self.repeatable[key] = (encoded, left - self.left)
        return encoded

    def repeated(self, key: int, path: str) -> Any:
        """A small part without a cycle is spelt out again, as the writer of a case would."""
        first = self.seen[key][0]
        if key not in self.repeatable:
            self.references += 1
            return {"$ref": first}
        encoded, size = self.repeatable[key]
        self.left -= size
        self.note(path, same_as=first)
        return encoded

    def note(self, path: str, **facts: Any) -> None:
        for name, fact in facts.items():
            if fact:
                self.notes.setdefault(path, {})[name] = fact

    def contents(self, value: Any, path: str, depth: int) -> Any:
        cls: type = type(value)
        shape = shape_of(cls)
        if shape == "function":
            self.note(path, is_class=isinstance(value, type) and self.classes.name_of(value))
            return {"$function": True}
        if cls not in EVIDENT:
            self.note_class(value, shape, path, depth)
        if shape == "object":
            return {"$object": self.fields(self.fields_of(value, path), path, depth)}
        if shape == "leaf":
            self.note(path, **traits_of(value))
            return encode(value, [self.left], 0)
        if shape == "mapping":
            return self.mapping(value, path, depth)
        if shape == "$set":
            value = sorted(value, key=lambda item: json.dumps(Description(self.classes, "", item).value))
        elif isinstance(value, (abc.Iterator, abc.AsyncIterator)) and not self.drains:
            self.note(path, items_left=cls is LIST_ITERATOR and operator.length_hint(value), **traits_of(value))
            value = ()
        elif isinstance(value, abc.AsyncIterator):
            self.note(path, asynchronous=True)
            value = drained(value)
        items = [self.of(item, f"{path}/{at}", depth) for at, item in enumerate(value)]
        return items if shape == "list" else {shape: items}

    def note_class(self, value: Any, shape: str, path: str, depth: int) -> None:
        cls: type = type(value)
        standard = is_standard(cls, self.classes.package)
        # One iterator is as good as another, unless it is a generator, a file or a public class.
        is_iterator = isinstance(value, (abc.Iterator, abc.AsyncIterator))
        if is_iterator and standard and not isinstance(value, (abc.Generator, abc.AsyncGenerator, io.IOBase)):
            return
        name = self.classes.name_of(cls)
        if is_iterator and name.endswith("+"):
            return
        self.note(path, type=name, **traits_of(value))
        if shape != "object" and not standard and not name.endswith("+"):
            fields = self.classes.fields_of(value)
            self.note(path, fields=fields and {"$object": self.fields(fields, path, depth)})

    def fields_of(self, value: Any, path: str) -> dict[str, Any]:
        if not isinstance(value, BaseException):
            return {} if inspect.ismodule(value) else self.classes.fields_of(value)
        cls: type = type(value)
        message = message_of(value)

        def counts(name: str, part: Any) -> bool:
            is_wording = name in WORDING or (isinstance(part, str) and message != "" and message in part)
            return not is_wording and not (isinstance(value, ABOUT_CODE) and name in ("name", "obj", "path"))

        fields = self.classes.fields_of(value, counts)
        if is_standard(cls, self.classes.package):
            fields = {name: part for name, part in fields.items() if part is not None}
        elif not all(isinstance(part, str) for part in value.args) and not fields:
            fields["args"] = tuple(None if isinstance(part, str) else part for part in value.args)
        if value.__cause__ is not None:
            fields["__cause__"] = value.__cause__
        if not is_standard(cls, self.classes.package):
            self.note(path, bases=self.classes.bases_of(cls))
        return fields

    def fields(self, fields: dict[str, Any], path: str, depth: int) -> dict[str, Any]:
        return {name: self.of(part, f"{path}/{step(name)}", depth) for name, part in fields.items()}

    def mapping(self, value: Any, path: str, depth: int) -> dict[str, Any]:
        if not all(isinstance(key, str) for key in value):
            pairs = enumerate(list(value.items()))
            return {"$map": [self.of(list(pair), f"{path}/{at}", depth) for at, pair in pairs]}
        fields = self.fields(dict(value.items()), path, depth)
        # Whoever reads the reply in JavaScript gets keys that are numbers first.
        self.note(path, key_order=len(fields) > 1 and any(key.isdecimal() for key in fields) and list(fields))
        return {"$literal": fields} if tag_of(fields) else fields


def place_of_change(before: Any, after: Any, path: str) -> str:
    """The path of a part that is short enough to show, in which two encoded values first differ."""
    if len(repr(after)) <= MOST_SHOWN:
        return path
    old, new = parts_of(before), parts_of(after)
    keys = [key for key in new if key not in old or repr(old[key]) != repr(new[key])]
    if not keys or len(new) < len(old):
        return path
    return place_of_change(old.get(keys[0]), new[keys[0]], f"{path}/{step(str(keys[0]))}")


def parts_of(encoded: Any) -> dict[Any, Any]:
    if isinstance(encoded, dict) and (tag := tag_of(encoded)):
        encoded = encoded[tag]
    if isinstance(encoded, list):
        return dict(enumerate(encoded))
    return encoded if isinstance(encoded, dict) else {}


def step(key: str) -> str:
    return key.replace("~", "~0").replace("/", "~1")


@functools.lru_cache(maxsize=None)
def shape_of(cls: type) -> str:
    routines = (types.FunctionType, types.MethodType, types.BuiltinFunctionType, types.MethodDescriptorType)
    shapes: list[tuple[Any, str]] = [
        (LEAVES, "leaf"),
        (list, "list"),
        (abc.Mapping, "mapping"),
        (tuple, "$tuple"),
        ((abc.Iterator, abc.AsyncIterator, abc.MappingView, range), "$iterator"),
        (abc.Set, "$set"),
        (abc.Sequence, "list"),
        ((*routines, type, functools.partial, type(shape_of)), "function"),
    ]
    return next((shape for classes, shape in shapes if issubclass(cls, classes)), "object")


@functools.lru_cache(maxsize=None)
def has_identity(cls: type, package: str) -> bool:
    """Whether it matters that two parts are one object. It does not for what cannot change."""
    may_change = shape_of(cls) in ("object", "list", "mapping") and not is_standard(cls, package)
    return issubclass(cls, MUTABLE) or (may_change and not issubclass(cls, enum.Enum))


def traits_of(value: Any) -> dict[str, Any]:
    """What the standard classes show beyond their items and fields."""
    cls: type = type(value)
    if isinstance(value, (datetime.datetime, datetime.time)):
        zone = value.tzinfo and (getattr(value.tzinfo, "key", None) or value.tzname())
        return {"zone": zone, "fold": value.fold, "text": isinstance(value, datetime.time) and value.isoformat()}
    if isinstance(value, re.Pattern):
        return {"flags": value.flags & ~int(re.UNICODE), "of_bytes": isinstance(value.pattern, bytes)}
    if isinstance(value, tuple):
        return {"names": list(getattr(cls, "_fields", ()))}
    if isinstance(value, collections.deque):
        return {"maxlen": value.maxlen}
    if isinstance(value, collections.defaultdict):
        return {"has_default": value.default_factory is not None}
    if cls is re.Match:
        return {"text": str([value.span(), value.group(), *value.groups()])}
    if cls in (io.StringIO, io.BytesIO):
        return {"closed": True} if value.closed else {"text": str(value.getvalue())}
    told = str(cls.__module__).partition(".")[0] in TOLD_BY_TEXT and is_standard(cls, "") and cls is not datetime.date
    return {"text": str(value)} if told else {}
