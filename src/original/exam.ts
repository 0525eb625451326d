import { existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Exam } from "../parity/exam/exam.js";
import { manifestIn } from "../parity/exam/manifest.js";
import { UserError } from "../support/errors.js";
import { isInside, realPath } from "../support/paths.js";
import { compiledSetupOf, compilerOf } from "./build.js";
import { pythonImports } from "./python-imports.js";
import type { Setup } from "./setup.js";

/** The exam of an original. A relative path starts at its root. Throws unless it is a package or a compiled library. */
export function examOf(setup: Setup | undefined, named: string[], command?: string): Exam {
  const library = setup?.library;
  const examiner = setup && library?.adapter.length === 0 ? compilerOf(setup)?.examiner : undefined;
  if (!setup || !library || (Array.isArray(library.adapter) && !examiner)) {
    throw new UserError(
      "BAD_EXAM",
      "An exam needs an original that is loaded as a Node or Python package, or built as a library.",
      {
        remedy: "Leave out --exam, or the original's own command or adapter.",
      },
    );
  }
  const root = realPath(setup.root);
  const paths = named.flatMap((path) => testsAt(realPath(resolve(root, path)), root));
  const absent = paths.find((path) => !existsSync(path));
  if (absent) {
    throw new UserError("BAD_EXAM", `The exam's ${absent} does not exist.`, {
      remedy: "Restore it, or correct --exam.",
    });
  }
  if (Array.isArray(library.adapter)) {
    if (command === undefined)
      return {
        language: setup.language,
        examiner,
        root,
        paths,
        packages: [{ name: library.module, path: root }],
        installed: setup.mounts.fetched ? [setup.mounts.fetched] : [],
      };
    throw new UserError("BAD_EXAM", `Tests in ${setup.language} are built and started with no command.`, {
      remedy: "Leave out --exam-command.",
    });
  }
  const exam = { language: library.adapter, root, paths, command };
  if (library.adapter === "node") {
    const name = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)$/.exec(root)?.[1] ?? manifestIn(root).name ?? basename(root);
    return { ...exam, packages: [{ name, path: root }], installed: library.paths };
  }
  const [main = ""] = library.module.split(".");
  const packages = pythonImports(root)
    .map(({ name, folder }) => ({
      name,
      path: join(folder, existsSync(join(folder, name, "__init__.py")) ? name : `${name}.py`),
    }))
    .filter(
      ({ name, path }) => name === main || !paths.some((tests) => isInside(tests, path) || isInside(path, tests)),
    );
  const own = packages.find(({ name }) => name === main) ?? { name: main, path: join(root, main) };
  const isInstalled = (path: string) => (isInside(root, path) ? path.endsWith("site-packages") : !isInside(path, root));
  return {
    ...exam,
    packages: [own, ...packages.filter((other) => other !== own && !isInside(own.path, other.path))],
    installed: library.paths.map(realPath).filter(isInstalled),
  };
}

/** Where tests lie among the code, as in Go, a folder of the source stands for the tests in it. */
export function testsAt(path: string, root: string): string[] {
  const setup = isInside(root, path) ? compiledSetupOf(root) : undefined;
  const pattern = setup && compilerOf(setup)?.examiner?.amidCode;
  const below = (place: string): string[] => {
    if (pattern?.test(basename(place))) return [place];
    const isOpen = lstatSync(place, { throwIfNoEntry: false })?.isDirectory();
    const names = isOpen ? readdirSync(place).filter((name) => !/^[._]|^vendor$/.test(name)) : [];
    return names.sort().flatMap((name) => below(join(place, name)));
  };
  const found = pattern ? below(path) : [];
  return found.length > 0 ? found : [path];
}
