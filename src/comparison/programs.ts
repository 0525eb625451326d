import { existsSync } from "node:fs";
import { dirname, join, posix, relative } from "node:path";
import { declaredName } from "../original/python-imports.js";
import type { Setup } from "../original/setup.js";
import type { OriginalSubject } from "../original/subject.js";
import { commandsOf, entryOf, manifestIn } from "../parity/exam/manifest.js";
import { declaredScripts } from "../parity/surface/console-scripts.js";
import { readRegularFile } from "../wall/safe-files.js";
import { entries } from "../wall/sandbox/system.js";
import type { Tree } from "./tree.js";

/** A command that a package offers. */
export interface Program {
  name: string;
  argv(subject: OriginalSubject): string[];
}

/** Its arguments are the command's name, `module:function` or a module, how many folders to search, and those. */
const START_PYTHON = `import sys
name, target, count, *rest = sys.argv[1:]
sys.path[:1], sys.argv = rest[:int(count)], [name, *rest[int(count):]]
module, _, function = (part.strip() for part in target.partition("[")[0].partition(":"))
if function:
    import functools, importlib
    sys.exit(functools.reduce(getattr, function.split("."), importlib.import_module(module))())
import runpy
runpy.run_module(module, run_name="__main__", alter_sys=True)`;

const READS_INPUT = /\b(argv|stdin|argparse|optparse|fileinput|parseArgs)\b|\binput\(|readFileSync\(0|__main__/;

/** Whether the tree has no manifest, and its main file can be started as a program. */
export function isLooseProgram({ root, library }: Setup): boolean {
  if (!library || existsSync(join(root, "package.json")) || declaredName(root)) return false;
  const file =
    library.adapter === "node" ? join(root, mainOf(root, library.module)) : join(root, `${library.module}.py`);
  return READS_INPUT.test(textOf(file));
}

/** The command called `wanted`, or else the package's first. */
export function programOf(tree: Tree, wanted: string): Program | undefined {
  const programs = tree.setup.library?.adapter === "node" ? nodePrograms(tree) : pythonPrograms(tree);
  return programs.find(({ name }) => name === wanted) ?? programs[0];
}

function mainOf(root: string, module: string): string {
  return relative(root, module) || (entryOf(manifestIn(root), (file) => !!readRegularFile(join(root, file))) ?? "");
}

function nodePrograms({ setup }: Tree): Program[] {
  const declared = commandsOf(manifestIn(setup.root));
  const main = mainOf(setup.root, setup.library?.module ?? "");
  const isStarted = declared.length === 0 && READS_INPUT.test(textOf(join(setup.root, main)));
  return (isStarted ? [[main, main] as const] : declared).map(([name, file]) => ({
    name,
    argv: ({ root }) => ["node", fromScratch(posix.join(root, file))],
  }));
}

function pythonPrograms({ setup: { root, library } }: Tree): Program[] {
  const { module = "", paths = [] } = library ?? {};
  const installed = [root, dirname(root)].flatMap((folder) => entries(folder, /\.(dist|egg)-info$/));
  const files = [
    ...["pyproject.toml", "setup.cfg", "setup.py"].map((file) => [file, join(root, file)] as const),
    ...installed.map((folder) => [folder, join(folder, "entry_points.txt")] as const),
  ];
  const declared = Object.entries(declaredScripts(Object.fromEntries(files.map(([name, at]) => [name, textOf(at)]))));
  // Other packages may be installed beside this one.
  const own = declared.filter(([, target]) => installed.length === 0 || target.split(/[.:\s]/)[0] === module);
  const isRunnable = paths.some(
    (folder) =>
      readRegularFile(join(folder, module, "__main__.py")) || READS_INPUT.test(textOf(join(folder, `${module}.py`))),
  );
  return [...own, ...(isRunnable ? [[module, module] as const] : [])].map(([name, target]) => ({
    name,
    argv({ library }) {
      const folders = (library?.paths ?? []).map(fromScratch);
      return ["env", "PYTHONHASHSEED=0", "python3", "-c", START_PYTHON, name, target, `${folders.length}`, ...folders];
    },
  }));
}

function fromScratch(path: string): string {
  return /^\.\.?\//.test(path) ? path : `./${path}`;
}

function textOf(path: string): string {
  return readRegularFile(path)?.toString() ?? "";
}
