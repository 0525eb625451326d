"""Builds a Python project with its own backend, and installs it in a folder. docs/surface.md describes it.

It is copied into the sandbox alone, so it stays one file without dependencies.
"""

from __future__ import annotations

import glob
import importlib.metadata
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

NOT_COPIED = re.compile(r"\.(git|venv|tox|cleanroom.*)|venv|node_modules|build|.*\.egg-info")
NOT_FOR_USERS = re.compile(r"(^|/)(tests?|docs?|examples?|test_[^/]*|conftest\.py|setup\.py)(/|$)")
BUILD_WHEEL = """
import functools, importlib, sys
backend, out, *paths = sys.argv[1:]
sys.path[:1] = paths
module, _, holder = backend.partition(":")
functools.reduce(getattr, filter(None, holder.split(".")), importlib.import_module(module)).build_wheel(out)
"""


class Unchecked(Exception):
    pass


class Failure(Exception):
    pass


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        request = json.load(file)
    try:
        reply = ship(request["root"], request["into"], request["name"].partition(".")[0])
    except Unchecked as reason:
        reply = {"unchecked": [str(reason)]}
    except Failure as reason:
        reply = {"failure": str(reason)}
    with open(sys.argv[2], "w", encoding="utf-8") as file:
        json.dump(reply, file)


def ship(root: str, into: str, name: str) -> dict[str, object]:
    if is_installed(root, name):
        return {}
    project, setup, config = (text_of(root, file) for file in ("pyproject.toml", "setup.py", "setup.cfg"))
    if not (setup or re.search(r"^\[(build-system|project|tool\.poetry|metadata|options)\]", project + config, re.M)):
        raise Unchecked("It has no pyproject.toml or setup.py that describes a package")
    backend = (strings_of("build-backend", project) or ["setuptools.build_meta:__legacy__"])[0]
    is_setuptools = backend.startswith("setuptools.")
    needs = strings_of("requires", project.partition("[build-system]")[2])
    if is_setuptools:
        needs.append("setuptools>=61" if re.search(r"^\[project\]", project, re.M) else "setuptools")
    absent = [need for need in needs if not is_met(need)]
    lacking = Unchecked(f"Its build needs what is not installed ({', '.join(absent)})")
    # A version that is older than the one asked for is tried, but is not blamed for a failure.
    if any(version_of(name_in(need)) is None for need in absent):
        raise lacking

    tree, site, built = (os.path.abspath(os.path.join(into, part)) for part in ("tree", "site", "built"))
    shutil.copytree(root, tree, symlinks=True, ignore=lambda folder, names: unwanted(folder == root, names))
    os.makedirs(site)
    os.makedirs(built)
    if is_setuptools and project and not is_met("setuptools>=77"):
        drop_licence(tree, project)
    try:
        if is_setuptools and not is_met("setuptools>=70.1") and not version_of("wheel"):
            build_without_wheel(tree, site, built, bool(setup))
        else:
            run(tree, "-c", BUILD_WHEEL, backend, built, *strings_of("backend-path", project))
            install(built, site)
    except Failure as failure:
        if absent:
            raise lacking from None
        if f"No module named {re.split('[.:]', backend)[0]!r}" in str(failure):
            raise Unchecked(f"Its build needs {backend}, which is not installed") from None
        if "setup_requires" in setup + config and "fetch_build_egg" in str(failure):
            raise Unchecked("Its build needs packages that are not installed") from None
        raise
    finally:
        shutil.rmtree(tree, ignore_errors=True)
    # Setuptools before 61 reads no [project] table, and builds an empty package without complaint.
    if "setuptools>=61" in absent:
        raise lacking
    return {"installed": os.path.relpath(site), "files": files_in(site), "left_out": left_out(root, site, name)}


def is_installed(root: str, name: str) -> bool:
    """The folder is a package in `site-packages`, or is that folder."""
    folder = os.path.join(root, "..") if os.path.exists(os.path.join(root, "__init__.py")) else root
    records = glob.glob(f"{glob.escape(folder)}/*.dist-info/RECORD")
    return any(re.search(rf"^{re.escape(name)}(/|\.py,)", text_of(record), re.M) for record in records)


def text_of(*parts: str) -> str:
    try:
        with open(os.path.join(*parts), encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def strings_of(key: str, toml: str) -> list[str]:
    """A key's string or list of strings. Python reads no TOML before 3.11."""
    string = r""""[^"\n]*"|'[^'\n]*'"""
    value = re.search(rf"^\s*{key}\s*=\s*({string}|\[(?:{string}|#.*|[\s,])*\])", toml, re.M)
    return [found[1:-1] for found in re.findall(rf"{string}|#.*", value[1] if value else "") if found[0] != "#"]


def version_of(name: str) -> list[int] | None:
    try:
        return numbers_in(importlib.metadata.version(name))
    except importlib.metadata.PackageNotFoundError:
        return None


def numbers_in(version: str | None) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version or "0")]


def name_in(need: str) -> str:
    return re.split(r"[^\w.-]", need.strip())[0]


def is_met(need: str) -> bool:
    """Only a least version counts. One with a condition is left for the build to miss."""
    name = name_in(need)
    if name == "wheel" or ";" in need:
        return True
    version, least = version_of(name), re.search(r"[>~]=\s*([\d.]+)", need)
    return version is not None and (not least or version >= numbers_in(least[1]))


def unwanted(is_top: bool, names: list[str]) -> list[str]:
    return [name for name in names if name == "__pycache__" or (is_top and NOT_COPIED.fullmatch(name))]


def drop_licence(tree: str, project: str) -> None:
    """Older setuptools refuses today's way to name a licence, which has no bearing on the code that ships."""
    path = os.path.join(tree, "pyproject.toml")
    os.remove(path)
    with open(path, "w", encoding="utf-8") as file:
        file.write(re.sub(r"""^(license\s*=\s*["'].*|license-files\s*=\s*\[[^\]]*\])""", "", project, flags=re.M))


def build_without_wheel(tree: str, site: str, built: str, has_setup: bool) -> None:
    """The steps whose results `bdist_wheel` would put in a wheel."""
    start = ["setup.py"] if has_setup else ["-c", "import setuptools; setuptools.setup()"]
    run(tree, *start, "egg_info", "--egg-base", os.path.relpath(built, tree), "build", "--build-lib", site)
    for name in os.listdir(built):
        shutil.move(os.path.join(built, name), site)


def run(folder: str, *arguments: str) -> None:
    command = [sys.executable, "-W", "ignore", *arguments]
    ended = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if ended.returncode != 0:
        raise Failure(ended.stdout.decode(errors="replace").replace(folder + os.sep, ""))


def install(built: str, site: str) -> None:
    wheels = glob.glob(f"{glob.escape(built)}/*.whl")
    if not wheels:
        raise Failure("The build backend made no wheel.")
    with zipfile.ZipFile(wheels[0]) as wheel:
        wheel.extractall(site)
    for folder in glob.glob(f"{glob.escape(site)}/*.data/p*lib"):
        shutil.copytree(folder, site, dirs_exist_ok=True)


def files_in(folder: str) -> list[str]:
    walked = os.walk(folder)
    return sorted(os.path.relpath(os.path.join(at, name), folder) for at, _, names in walked for name in names)


def left_out(root: str, site: str, name: str) -> list[str]:
    """The package's modules that the tree has and the installed copy lacks."""
    for folder in ("", "src", "lib"):
        below = [f"{name}/{file}" for file in files_in(os.path.join(root, folder, name))]
        files = [file for file in [f"{name}.py", *below] if os.path.isfile(os.path.join(root, folder, file))]
        modules = [file for file in files if file.endswith(".py") and not NOT_FOR_USERS.search(file)]
        if modules:
            return [os.path.join(folder, file) for file in modules if not os.path.exists(os.path.join(site, file))]
    return []


if __name__ == "__main__":
    main()
