import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { entries } from "../system.js";
import { ask, notInstalled, type Runtime, relocate } from "./host.js";

/** Prints the interpreter behind any shim or virtual environment, and its standard library. */
const ASK_PYTHON = `import os, sys
print(os.path.realpath(getattr(sys, "_base_executable", sys.executable)))
print(os.path.realpath(os.path.dirname(os.__file__)))`;

export async function locatePython(wanted: string): Promise<Runtime> {
  const [executable, library] = await askPython(wanted);
  const lib = dirname(library);
  const shared = entries(lib, /^libpython.*\.so/);
  const { mounts, inside, quoted } = relocate(executable, "/opt/python", { essentials: [library, ...shared] });
  const python = `exec ${quoted(executable)}`;
  const launchers: Record<string, string> = { python3: `${python} "$@"`, python: `${python} "$@"` };
  // The scripts that pip installs name their interpreter by its host path, so they cannot start inside.
  const packages = [join(library, "site-packages"), ...(mounts.length > 0 ? [] : debianPackages(library))];
  for (const name of ["pytest", "mypy"]) {
    if (packages.some((folder) => existsSync(join(folder, name)))) launchers[name] = `${python} -m ${name} "$@"`;
  }
  // A build from source finds its shared library by an absolute host path too; conda's builds do not.
  const moved = mounts.length > 0 && shared.length > 0 && !existsSync(join(lib, "../conda-meta"));
  const env = { PYTHONDONTWRITEBYTECODE: "1", PYTHONUNBUFFERED: "1", ...(moved && { LD_LIBRARY_PATH: inside(lib) }) };
  return { mounts, launchers, env };
}

function debianPackages(library: string): string[] {
  return ["/usr/lib/python3/dist-packages", `/usr/local/lib/${basename(library)}/dist-packages`];
}

async function askPython(wanted: string): Promise<[executable: string, library: string]> {
  const version = /3\.\d+/.exec(wanted)?.[0];
  for (const name of [...(version ? [`python${version}`] : []), "python3", "python"]) {
    const [executable, library] = (await ask(name, ["-I", "-c", ASK_PYTHON]))?.stdout.split("\n") ?? [];
    if (executable && library) return [executable, library];
  }
  throw notInstalled("python3", "Python 3");
}
