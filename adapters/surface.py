"""Lists what the users of a Python package can reach. docs/surface.md says what counts.

It is copied into the sandbox alone, so it stays one file without dependencies.
"""

from __future__ import annotations

import sys

sys.dont_write_bytecode = True
if not getattr(sys.flags, "safe_path", False) and not sys.flags.isolated:
    del sys.path[0]  # This file's own folder.

import ast
import dis
import enum
import faulthandler
import functools
import glob
import importlib.machinery
import importlib.util
import inspect
import json
import os
import pkgutil
import re
import types
from collections.abc import Callable
from typing import Any

NOT_PUBLIC = re.compile(r"_.*|tests?|test_.*|.*_tests?|conftest|docs?|setup")
OPERATORS = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor".split()
PROTOCOLS = {
    f"__{name}__"
    for name in """str repr bytes format eq lt le gt ge hash bool call len iter next reversed contains getitem setitem
    delitem missing enter exit aenter aexit aiter anext await neg pos abs invert int float complex index round trunc
    floor ceil fspath get set delete""".split()
    + [side + operator for operator in OPERATORS for side in ("", "r", "i")]
}
KINDS = ["positional", "either", "rest", "keyword", "rest-keywords"]
SCAFFOLDING = {"Logger", "RootLogger", "TypeVar", "ParamSpec", "TypeVarTuple", "_Feature"}
MOST_DEFAULT_CHARACTERS = 40
MOST_FLOAT_CHARACTERS = 12


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        request = json.load(file)
    replies = open(sys.argv[2], "w", encoding="utf-8")
    del sys.argv[1:]
    name = request["module"]
    paths = [os.path.abspath(path) for path in request["paths"]]
    root = os.path.abspath(request.get("root") or (paths or ["."])[0])

    def send(**reply: Any) -> None:
        print(json.dumps(reply), file=replies, flush=True)

    def announce(path: str) -> None:
        send(loading=path)
        faulthandler.dump_traceback_later(request["seconds"], exit=True, file=2)

    try:
        announce(name)
        top = load(name, paths)
    except BaseException as error:
        return send(not_loaded=f"{type(error).__name__}: {error}")
    package = Package(name, root)
    package.walk(name, top, announce, request["skip"])
    faulthandler.cancel_dump_traceback_later()
    send(name=name, **package.describe(), manifests=manifests_of(top, paths))


def load(name: str, paths: list[str]) -> Any:
    """With paths, the package must come from one of them, whatever is installed or already imported."""
    top = name.partition(".")[0]
    sys.path[:0] = paths
    if paths:
        spec = importlib.machinery.PathFinder.find_spec(top, paths)
        if spec is None:
            raise ModuleNotFoundError(f"No module named {top!r}")
        for loaded in [key for key in sys.modules if key.partition(".")[0] == top]:
            del sys.modules[loaded]
        if spec.origin is None:
            sys.modules[top] = importlib.util.module_from_spec(spec)
            sys.modules[top].__path__ = [os.path.join(path, top) for path in paths]
    return importlib.import_module(name)


class Package:
    def __init__(self, name: str, root: str) -> None:
        self.name = name
        self.root = root
        self.modules: dict[str, Any] = {}
        # Each module's names as they were on import: importing a submodule binds one more.
        self.names: dict[str, dict[str, Any]] = {}
        self.found = {name}
        self.entries: list[dict[str, Any]] = []
        self.incidental: list[dict[str, Any]] = []

    def walk(self, path: str, module: Any, announce: Callable[[str], None], skip: list[str]) -> None:
        self.modules[path] = module
        self.names[path] = names_in(module)
        for child in submodules_of(module):
            below = f"{path}.{child}"
            self.found.add(below)
            if NOT_PUBLIC.fullmatch(child) or below in skip:
                continue
            announce(below)
            try:
                loaded = importlib.import_module(below)
            except BaseException:
                continue
            self.walk(below, loaded, announce, skip)

    def describe(self) -> dict[str, Any]:
        own = {path: module for path, module in list(sys.modules.items()) if self.owns(path)}
        self.sources = {path: Source(module) for path, module in sorted({**own, **self.modules}.items())}
        # By name and identity, since a plain value does not know where it was made.
        self.makers: dict[tuple[str, int], str] = {}
        for path, source in self.sources.items():
            for name in source.assigned & source.globals.keys():
                self.makers.setdefault((name, id(source.globals[name])), path)
        bindings = [
            (not self.promises(path, name, value), self.distance(path, name, value), path.count("."), path, name)
            for path, names in self.names.items()
            for name, value in names.items()
        ]
        self.public = {id(self.names[path][name]) for loose, _, _, path, name in bindings if not loose}
        self.homes: dict[object, str] = {}
        for path, module in self.modules.items():
            self.homes.setdefault(id(module), f"{path}:")
            self.add(True, path, "", "module", file=self.file_of(path))
            if f"{path}.__main__" in self.found:
                main = os.path.join(next(iter(module.__path__)), "__main__.py")
                self.add(True, f"python -m {path}", "", "command", file=self.from_root(main))
        for loose, _, _, path, name in sorted(bindings):
            self.add_name(not loose, path, name, self.names[path][name])
        return {"entries": self.entries, "incidental": self.incidental, "modules": sorted(self.found | own.keys())}

    def owns(self, path: object) -> bool:
        return isinstance(path, str) and f"{path}.".startswith(f"{self.name}.")

    def maker_of(self, path: str, name: str, value: Any) -> str | None:
        """The package's own module that defines what `path` calls `name`."""
        source = self.sources[path]
        if name in source.assigned and name not in source.imported:
            return path
        maker = self.makers.get((source.imported.get(name, name), id(value)))
        if not maker and is_callable(value) and self.owns(module_of(value)):
            return module_of(value)
        is_computed = name not in source.imported and name not in source.passing and not source.has_star
        return maker or (path if is_computed else None)

    def promises(self, path: str, name: str, value: Any) -> bool:
        source = self.sources[path]
        if name in source.listed:
            return True
        if is_module(value):
            is_child = self.modules.get(f"{path}.{name}") is value
            return is_child and (path == self.name or name in source.imported)
        maker = self.maker_of(path, name, value)
        if not maker or type(value).__name__ in SCAFFOLDING:
            return False
        return maker == path or source.is_package or not source.assigned

    def distance(self, path: str, name: str, value: Any) -> int:
        """The nearest of a thing's names is its own, and the others are the same as that."""
        if self.maker_of(path, name, value) != path:
            return 2
        return 0 if is_callable(value) and (module_of(value), attribute(value, "__name__")) == (path, name) else 1

    def add_name(self, promised: bool, path: str, name: str, value: Any) -> None:
        kind = kind_of(value)
        maker = None if kind == "module" else self.maker_of(path, name, value)
        file = self.file_of(maker or path)
        key = (maker, self.sources[path].imported.get(name, name), id(value)) if kind == "value" else id(value)
        if key in self.homes:
            return self.add(promised, path, name, kind, same_as=self.homes[key], file=file)
        if kind != "module" and (promised or maker):
            self.homes[key] = f"{path}:{name}"
        parameters = parameters_of(value) if is_callable(value) and maker else None
        if kind != "class" or not (promised or maker):
            return self.add(promised, path, name, kind, parameters=parameters, file=file)
        ancestors = [base for base in value.__mro__[1:] if base is not object]
        bases = [base.__name__ for base in ancestors if self.is_public(base)]
        self.add(promised, path, name, kind, parameters=parameters, bases=bases or None, file=file)
        if len(bases) < len(ancestors):
            self.add(False, path, name, kind, parameters=parameters, bases=[base.__name__ for base in ancestors])
        self.add_members(promised, path, name, value)

    def is_public(self, base: type) -> bool:
        if self.owns(module_of(base)):
            return id(base) in self.public
        return not base.__name__.startswith("_") and module_of(base) not in ("abc", "typing")

    def add_members(self, promised: bool, path: str, name: str, cls: type) -> None:
        """What a private base defines counts as the class's own, since no other entry would hold it."""
        members = {}
        for base in cls.__mro__[:-1]:
            is_own = self.owns(module_of(base))
            promised = promised and (base is cls or not is_own or id(base) not in self.public)
            file = self.file_of(module_of(base))
            for key, member in list(vars(base).items()):
                if key not in members and is_member(key):
                    members[key] = member
                    if member is not None or key not in PROTOCOLS:
                        self.add_member(promised and is_own, path, f"{name}.{key}", member, file)
        if "__repr__" in members:
            self.add(False, path, f"{name}.__str__", "method")
        for key in sorted(instance_attributes([base for base in cls.__mro__ if self.owns(module_of(base))])):
            if key not in members and not key.startswith("_"):
                self.add(False, path, f"{name}.{key}", "property")
                self.add(False, path, f"{name}.{key}", "method")

    def add_member(self, promised: bool, path: str, name: str, member: Any, file: str | None) -> None:
        key = name.rpartition(".")[2]
        is_static = isinstance(member, (staticmethod, classmethod))
        target = member.__func__ if is_static else member
        binds = hasattr(type(member), "__get__")
        if isinstance(member, (functools.partialmethod, functools.singledispatchmethod)):
            return self.add(promised, path, name, "method", file=file)
        if not is_callable(target) or (binds and hasattr(type(member), "__set__")):
            return self.add(promised, path, name, "property" if binds else "value", file=file)
        parameters = parameters_of(target, binds and not isinstance(member, staticmethod))
        if key in PROTOCOLS and key != "__call__":
            parameters = None  # Python itself makes these calls.
        kind = "method" if binds and not is_static else kind_of(target)
        self.add(promised, path, name, kind, parameters=parameters, file=file)
        if kind != "method":
            self.add(False, path, name, "method", parameters=parameters)

    def add(self, promised: bool, path: str, name: str, kind: str, file: str | None = None, **fields: Any) -> None:
        entry = {"path": path, "name": name, "kind": kind, **fields, "file": file if promised else None}
        (self.entries if promised else self.incidental).append({k: v for k, v in entry.items() if v is not None})

    def file_of(self, path: str | None) -> str | None:
        return self.from_root(self.sources[path].file) if path in self.sources else None

    def from_root(self, file: str | None) -> str | None:
        path = file and os.path.relpath(file, self.root)
        return None if not path or path.startswith("..") else path


class Source:
    """How a module's top level binds its names."""

    def __init__(self, module: Any) -> None:
        self.globals = getattr(module, "__dict__", {})
        self.file: str | None = self.globals.get("__file__")
        self.is_package = "__path__" in self.globals
        self.listed = listed_in(module)
        self.assigned: set[str] = set()
        self.imported: dict[str, str] = {}
        # Loop variables and the like, which are only left over.
        self.passing: set[str] = set()
        self.has_star = False
        try:
            with open(self.file or "", "rb") as file:
                self.visit(ast.parse(file.read()), self.passing)
        except (OSError, SyntaxError, TypeError, ValueError):
            self.assigned = {name for name, value in self.globals.items() if not is_module(value)}

    def visit(self, node: ast.AST, bound: set[str]) -> None:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            self.assigned.add(node.name)
        elif isinstance(node, ast.alias):
            self.has_star |= node.name == "*"
            self.imported[node.asname or node.name.partition(".")[0]] = node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        elif isinstance(node, (ast.For, ast.While)):
            names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
            self.passing |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self.visit(target, self.assigned)
        else:
            for child in ast.iter_child_nodes(node):
                self.visit(child, bound)


def submodules_of(module: Any) -> list[str]:
    folders = list(getattr(module, "__dict__", {}).get("__path__", []))
    names = {found.name for found in pkgutil.iter_modules(folders)}
    # A folder without `__init__.py` can be imported too.
    for folder in folders:
        names |= {os.path.basename(os.path.dirname(file)) for file in glob.glob(f"{glob.escape(folder)}/*/*.py")}
    return sorted(filter(str.isidentifier, names))


def listed_in(module: Any) -> set[str]:
    listed = attribute(module, "__all__")
    return {name for name in listed if isinstance(name, str)} if isinstance(listed, (list, tuple, set)) else set()


def names_in(module: Any) -> dict[str, Any]:
    names = listed_in(module) | {name for name in dir(module) if not name.startswith("_") or name == "__version__"}
    absent = object()
    values = {name: attribute(module, name, absent) for name in sorted(names) if name.isidentifier()}
    return {name: value for name, value in values.items() if value is not absent}


def attribute(holder: Any, name: str, otherwise: Any = None) -> Any:
    try:
        return getattr(holder, name)
    except BaseException:
        return otherwise


def module_of(value: Any) -> str | None:
    name = attribute(value, "__module__")
    return name if isinstance(name, str) else None


# These ask the type, since a proxy may answer `isinstance` by running code.
def is_module(value: Any) -> bool:
    return issubclass(type(value), types.ModuleType)


def is_callable(value: Any) -> bool:
    return callable(value) and type(value).__module__ not in ("typing", "types") and not is_module(value)


def kind_of(value: Any) -> str:
    if is_callable(value):
        return "class" if issubclass(type(value), type) else "function"
    return "module" if is_module(value) else "value"


def is_member(key: object) -> bool:
    return isinstance(key, str) and (key in PROTOCOLS or key.isidentifier() and not key.startswith("_"))


def instance_attributes(classes: list[type]) -> set[str]:
    """Each name that these classes could set on an instance."""
    names: set[str] = set()
    for cls in classes:
        names.update(attribute(cls, "__annotations__") or ())
        for member in vars(cls).values():
            function = member.fset if isinstance(member, property) else member
            function = function.__func__ if isinstance(function, classmethod) else function
            if isinstance(function, types.FunctionType):
                names |= stored_by(getattr(inspect.unwrap(function), "__code__", function.__code__))
    return names


@functools.lru_cache(maxsize=None)
def stored_by(code: types.CodeType) -> set[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname == "STORE_ATTR"}
    if {"setattr", "__setattr__", "__dict__", "vars"} & set(code.co_names):
        names.update(code.co_varnames, (text for text in code.co_consts if is_member(text)))
    return names


def parameters_of(target: Any, is_bound: bool = False) -> list[dict[str, str]] | None:
    if isinstance(target, enum.EnumMeta):
        return None
    try:
        parameters = list(inspect.signature(target).parameters.values())
    except BaseException:
        return None
    if is_bound and parameters and parameters[0].kind != inspect.Parameter.VAR_POSITIONAL:
        del parameters[0]
    while parameters and parameters[-1].name.startswith("_") and parameters[-1].default is not inspect.Parameter.empty:
        del parameters[-1]
    return [
        {"name": p.name, "kind": KINDS[p.kind], **({} if p.default is p.empty else {"default": written(p.default)})}
        for p in parameters
    ]


def written(default: Any) -> str:
    return repr(default) if is_plain(default, 0) and len(repr(default)) <= MOST_DEFAULT_CHARACTERS else "..."


def is_plain(value: Any, depth: int) -> bool:
    """Not a time or a path of this machine, which would differ from one load to the next."""
    if type(value) in (tuple, list, dict):
        parts = value.items() if isinstance(value, dict) else value
        return depth < 3 and all(is_plain(part, depth + 1) for part in parts)
    if type(value) is float:
        return len(repr(value)) <= MOST_FLOAT_CHARACTERS
    if type(value) is str:
        return not (value.strip("/.") and os.path.isabs(value) and os.path.exists(value))
    return value is None or type(value) in (bool, int, bytes)


def manifests_of(module: Any, paths: list[str]) -> dict[str, str]:
    """The texts that may declare the package's commands, by file name."""
    top = module.__name__.partition(".")[0]
    folder = next((path for path in paths if importlib.machinery.PathFinder.find_spec(top, [path])), None)
    if not folder:
        return {}
    for pattern in ("*.dist-info/RECORD", "*.egg-info/top_level.txt"):
        for record in sorted(glob.glob(f"{glob.escape(folder)}/{pattern}")):
            if re.search(rf"^{top}(/|\.py,|$)", text_of(record), re.MULTILINE):
                return {"entry_points.txt": text_of(os.path.join(os.path.dirname(record), "entry_points.txt"))}
    project = os.path.dirname(folder) if os.path.basename(folder) in ("src", "lib") else folder
    return {name: text_of(os.path.join(project, name)) for name in ("pyproject.toml", "setup.cfg", "setup.py")}


def text_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


if __name__ == "__main__":
    main()
    os._exit(0)  # The library's threads and exit handlers are not waited for.
