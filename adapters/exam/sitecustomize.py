"""Makes every Python process of an exam import the package from the side under test, and from nowhere else."""

from __future__ import annotations

import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

HOME = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
TREE = os.path.join(HOME, "tree")
RUNNERS = ("pytest", "_pytest", "pluggy")

with open(os.path.join(HOME, "settings.json"), encoding="utf-8") as file:
    SETTINGS = json.load(file)
SIDE = [os.path.normpath(os.path.join(HOME, "..", path)) for path in SETTINGS["paths"]]
# The folders of the exam that lie where the original has a package, by import name.
GRAFTS = {name: os.path.join(TREE, folder) for name, folder in SETTINGS["grafts"].items()}


class Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name.partition(".")[0] in SETTINGS["names"]:
            return of_side(name, path)
        if name == "src" and SETTINGS["src"]:
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [*SIDE, os.path.join(TREE, name)]
            return spec
        if name in SETTINGS["carried"]:
            return PathFinder.find_spec(name, [TREE])
        if name in RUNNERS:
            return PathFinder.find_spec(name, [folder for folder in sys.path if folder not in SIDE])
        return None


def of_side(name: str, path: Any) -> ModuleSpec | None:
    if name in SETTINGS["carried"]:
        return PathFinder.find_spec(name, [GRAFTS[name.rpartition(".")[0]]])
    if path is not None and name not in GRAFTS:
        return None
    spec = PathFinder.find_spec(name, SIDE if path is None else path)
    if spec is None:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    return spec


def install() -> None:
    installed = [at for at, folder in enumerate(sys.path) if folder.endswith("-packages")]
    at = installed[0] if installed else len(sys.path)
    sys.path[at:at] = SIDE
    sys.meta_path.insert(0, Finder)
    # A program that a test starts is no part of the run.
    if os.environ.get("CLEANROOM_EXAM") == "unittest":
        import cleanroom_unittest

        cleanroom_unittest.install()


install()
