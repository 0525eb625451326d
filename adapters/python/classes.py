"""Names classes as the library's users know them."""

from __future__ import annotations

import functools
import inspect
import os
import sys
from collections.abc import Callable
from typing import Any

from values import MISSING, public_fields

STANDARD_FOLDER = os.path.dirname(os.__file__) + os.sep


class Classes:
    """The classes that one case meets. `wanted` is what the original reported, if this is the other side."""

    def __init__(self, package: str, wanted: dict[str, list[str]] | None) -> None:
        self.package = package
        self.wanted = wanted or {}
        self.met: dict[str, tuple[set[str], set[str]] | None] = {}
        self.names: dict[type, str] = {}

    def name_of(self, cls: type) -> str:
        """Its public name, or else its nearest public ancestor's and a plus sign."""
        if cls not in self.names:
            self.names[cls] = self.choose_name(cls)
        return self.names[cls]

    def choose_name(self, cls: type) -> str:
        own = public_names(cls, self.package)
        if own and is_standard(cls, self.package):
            return own[0]
        above = [(name, base) for base in cls.__mro__[1:] for name in public_names(base, self.package)]
        nearest, base = above[0]
        # Where the original's class is private, any subclass will do. So will a private one of a class of the package.
        fitting = [*own, *([] if own or is_standard(base, self.package) else [nearest])]
        allowed = [*([] if own else [f"{nearest}+"]), *fitting, *(f"{name}+" for name, _ in above)]
        name = next((name for name in allowed if name in self.wanted), allowed[0])
        self.met.setdefault(name, None)
        return name

    def bases_of(self, cls: type) -> list[str]:
        return [name for base in cls.__mro__[1:-1] for name in public_names(base, self.package)[:1]]

    def fields_of(self, value: Any, counts: Callable[[str, Any], bool] = lambda name, part: True) -> dict[str, Any]:
        """The public fields in the order of their names. Those that the original always has may be held in any way."""
        cls: type = type(value)
        kind = self.name_of(cls)
        wanted = self.wanted.get(kind)
        own = [name for name in public_fields(value) if not is_cached(cls, name)]
        fields = {name: getattr(value, name) for name in own if wanted is None or f"{name}?" in wanted}
        fields = {name: part for name, part in fields.items() if counts(name, part)}
        for name in wanted or ():
            if not name.endswith("?") and (part := attribute(value, name)) is not MISSING:
                fields[name] = part
        if kind in self.met:
            ever, always = self.met[kind] or (set(), set(fields))
            self.met[kind] = (ever.union(fields), always.intersection(fields))
        return dict(sorted(fields.items()))

    def report(self) -> dict[str, list[str]]:
        sets = {kind: found or ((), ()) for kind, found in sorted(self.met.items())}
        return {
            kind: [name if name in always else f"{name}?" for name in sorted(ever)]
            for kind, (ever, always) in sets.items()
        }


def attribute(value: Any, name: str) -> Any:
    try:
        return getattr(value, name)
    except Exception:
        return MISSING


@functools.lru_cache(maxsize=None)
def is_cached(cls: type, name: str) -> bool:
    """Whether the field only keeps what a property has worked out."""
    return "cached" in type(inspect.getattr_static(cls, name, None)).__name__.lower()


@functools.lru_cache(maxsize=None)
def is_standard(cls: type, package: str) -> bool:
    name = str(cls.__module__)
    module = sys.modules.get(name)
    if module is None or name.partition(".")[0] == package:
        return False
    file = getattr(module, "__file__", None)
    if file and not (file.startswith(STANDARD_FOLDER) and "-packages" not in file[len(STANDARD_FOLDER) :]):
        return False
    # A class that a standard function makes for its caller may carry that function's module.
    return file is None or getattr(module, cls.__name__, None) is cls


@functools.lru_cache(maxsize=None)
def public_names(cls: type, package: str) -> list[str]:
    """What the package's public modules export it as, its own name first."""
    if is_standard(cls, package):
        return [] if cls.__name__.startswith("_") else [cls.__name__]
    names = set()
    for path, module in list(sys.modules.items()):
        top, *rest = path.split(".")
        if top != package or any(part.startswith("_") for part in rest):
            continue
        members = getattr(module, "__dict__", {})
        for name in members.get("__all__", list(members)):
            member = members.get(name)
            if name.startswith("_") or not issubclass(type(member), type):
                continue
            if member is cls:
                names.add(name)
            elif vars(member).get(cls.__name__) is cls and not cls.__name__.startswith("_"):
                names.add(cls.__name__)
    return sorted(names, key=lambda name: (name != cls.__name__, name))
