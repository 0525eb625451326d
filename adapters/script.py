"""Runs scripts against a Python library, each in a fork of this process, which never imports the library.

It is copied into the sandbox beside `settings.json` and a folder for each script. See `Driver` in program-batch.ts.
"""

from __future__ import annotations

import sys

if not getattr(sys.flags, "safe_path", False) and not sys.flags.isolated:
    del sys.path[0]  # This file's own folder.

import atexit
import gc
import importlib.machinery
import io
import json
import os
import resource
import select
import signal
import time
import types
import warnings
from _weakref import CallableProxyType, ProxyType, ReferenceType
from typing import Any

TOP = os.path.dirname(os.path.realpath(__file__))
# It names the file that a corpus script reads. Python itself has no use for it.
CORPUS_VARIABLE = "INPUT"
# Files that leave nothing behind when they are closed.
IN_MEMORY = {io.BytesIO, io.StringIO}
FILES = {io.FileIO, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.TextIOWrapper}
# Standard modules whose C code may have work to do as the process ends.
WITH_LAST_WORDS = {"_ctypes", "_curses", "_dbm", "_gdbm", "_sqlite3", "_tkinter", "_tracemalloc", "mmap", "readline"}
PROXIES = {ProxyType, CallableProxyType}
# The callbacks of abstract classes and weak containers, which only forget a dead reference.
BOOKKEEPING = {(None, "_destroy"), ("_weakrefset", "_remove"), ("weakref", "remove")}


def serve() -> str:
    """Returns in each child with its script's folder, so that the script ends as any program does."""
    with open(os.path.join(TOP, "settings.json"), "rb") as file:
        settings = json.load(file)
    write(TOP, "root", os.getcwd())
    if not install(settings["module"].partition(".")[0], [os.path.abspath(path) for path in settings["paths"]]):
        write(TOP, "refusal", f"The library does not load: No module named {settings['module']!r}")
        os._exit(0)
    gc.freeze()  # Or each child would copy all of this process as it ends.
    time_outs = 0
    for case in settings["cases"]:
        place = os.path.join(TOP, case["name"])
        if time_outs == settings["most_time_outs"]:
            write(place, "refusal", settings["not_run"])
            continue
        pipes = [os.pipe(), os.pipe()]
        child = os.fork()
        if child == 0:
            enter(place, pipes, case["env"], settings["cpu_seconds"])
            return place
        time_outs += not collect(child, place, pipes, settings)
    os._exit(0)


def install(name: str, paths: list[str]) -> bool:
    """Lets scripts and their children import the library. Its byte code is compiled once, into a folder of this run."""
    spec = importlib.machinery.PathFinder.find_spec(name, paths or None)
    if spec is None:
        return False
    write(TOP, "library", next(iter(spec.submodule_search_locations or []), spec.origin or ""))
    for loaded in [key for key in sys.modules if key.partition(".")[0] == name]:
        del sys.modules[loaded]
    sys.path[:0] = paths
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*paths, os.environ.get("PYTHONPATH")]))
    sys.pycache_prefix = os.environ["PYTHONPYCACHEPREFIX"] = os.path.join(TOP, "bytecode")
    sys.dont_write_bytecode = False
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    return True


def enter(place: str, pipes: list[tuple[int, int]], env: dict[str, str | None], cpu_seconds: int) -> None:
    os.setsid()
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds + 1))
    stdin = os.open(os.path.join(place, "stdin"), os.O_RDONLY)
    for target, descriptor in enumerate([stdin, pipes[0][1], pipes[1][1]]):
        os.dup2(descriptor, target)
    for descriptor in [stdin, *pipes[0], *pipes[1]]:
        os.close(descriptor)
    os.chdir(os.path.join(place, "case"))
    home = os.path.join(place, "home")
    os.environ.update(PWD=os.getcwd(), HOME=home, TMPDIR=home)
    if list(env) == [CORPUS_VARIABLE] and (file := env[CORPUS_VARIABLE]) is not None:
        os.environ[CORPUS_VARIABLE] = file
    elif env:
        # Python reads some variables only as it starts.
        merged = {name: value for name, value in {**os.environ, **env}.items() if value is not None}
        os.execve(sys.executable, [sys.executable, os.path.join(TOP, "script.py"), place], merged)


def collect(child: int, place: str, pipes: list[tuple[int, int]], settings: dict[str, Any]) -> bool:
    """Writes down what the child printed and how it ended, and ends what it left running. False if it was late."""
    deadline = time.monotonic() + settings["seconds"]
    outputs = {reader: bytearray() for reader, _ in pipes}
    for _, writer in pipes:
        os.close(writer)
    pending, status = list(outputs), None
    while (pending or status is None) and time.monotonic() < deadline:
        for reader in select.select(pending, [], [], 0.05 if pending else 0.0005)[0]:
            chunk = os.read(reader, min(65536, settings["most_bytes"] + 1 - len(outputs[reader])))
            outputs[reader] += chunk
            if not chunk:
                pending.remove(reader)
                os.close(reader)
        if not pending:
            ended, code = os.waitpid(child, os.WNOHANG)
            status = code if ended else None
    try:
        os.killpg(child, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        pass
    for reader in pending:
        os.close(reader)
    for name, output in zip(["stdout", "stderr"], outputs.values()):
        write(place, name, output)
    if status is None:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    if status is None or (os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGXCPU):
        write(place, "late", "")
        return False
    write(place, "status", f"{128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)}\n")
    write(place, "ended", "")
    return True


def run(place: str) -> None:
    path = os.path.join(place, "script.py")
    try:
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        return write(place, "refusal", f"The script has a syntax error: {error}")
    module = types.ModuleType("__main__")
    module.__file__ = path
    sys.modules["__cleanroom__"], sys.modules["__main__"] = sys.modules["__main__"], module
    sys.argv[:] = [path]
    # A warning's place in the library is no behaviour.
    setattr(warnings, "formatwarning", lambda message, category, *_, **__: f"{category.__name__}: {message}\n")
    try:
        exec(code, vars(module))
    except SystemExit:
        raise
    except BaseException as error:
        die(place, path, error)


def die(place: str, path: str, error: BaseException) -> None:
    """Names the script's line and the error, but no line of the library. A private class counts as its public base."""
    name = next(kind.__name__ for kind in type(error).__mro__ if not kind.__name__.startswith("_"))
    write(place, "died_of", name)
    if sys.excepthook is not sys.__excepthook__:
        raise error
    line, frame = 0, error.__traceback__
    while frame:
        line, frame = frame.tb_lineno if frame.tb_frame.f_code.co_filename == path else line, frame.tb_next
    sys.exit(f"Line {line}: {name}: {error}")


def run_forked(place: str) -> None:
    """Taking the interpreter apart copies most of the parent's memory, so that is skipped where nothing could tell."""
    status: list[int] = []
    atexit.register(end_early, status)  # The first to be registered is the last to run.
    try:
        run(place)
        status.append(0)
    except SystemExit as stop:
        if stop.code is None or type(stop.code) is str:
            status.append(int(stop.code is not None))
        elif type(stop.code) is int and 0 <= stop.code < 256:
            status.append(stop.code)
        raise


def end_early(status: list[int], streams: tuple[Any, Any] = (sys.stdout, sys.stderr)) -> None:
    try:
        if status and (sys.stdout, sys.stderr) == streams and not has_last_words():
            for stream in streams:
                stream.flush()
            os._exit(status[0])
    except Exception:
        pass  # Python ends as usual, and reports what is wrong.


def has_last_words() -> bool:
    """Whether any code could run as the objects are freed that were made since the fork. The older ones are frozen."""
    objects = gc.get_objects()
    kinds = set(map(type, objects))
    if not WITH_LAST_WORDS.isdisjoint(sys.modules) or any(
        hasattr(kind, "__del__") for kind in kinds - IN_MEMORY - FILES
    ):
        return True
    extension = importlib.machinery.ExtensionFileLoader
    suspects = {kind for kind in kinds if issubclass(kind, (ReferenceType, extension))} | PROXIES | FILES
    for suspect in [it for it in objects if type(it) in suspects]:
        if type(suspect) in PROXIES:
            return True
        if type(suspect) in FILES:
            if not suspect.closed:
                return True
        elif isinstance(suspect, extension):
            if suspect.name not in getattr(sys, "stdlib_module_names", ()):
                return True
        elif (callback := suspect.__callback__) and (callback.__module__, callback.__name__) not in BOOKKEEPING:
            return True
    return False


def write(folder: str, name: str, content: str | bytes | bytearray) -> None:
    try:
        with open(os.path.join(folder, name), "wb") as file:
            file.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
    except OSError:
        pass  # A script has removed its own folder, and gets no result.


if __name__ == "__main__":
    if len(sys.argv) > 1:
        run(sys.argv[1])
    else:
        run_forked(serve())
