import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Config } from "../artifacts/config.js";
import type { Library } from "../parity/subject.js";
import { expandPath } from "../support/paths.js";
import type { Premises } from "../wall/confinement.js";
import { readRegularFile } from "../wall/safe-files.js";
import { foldersAbove } from "../wall/sandbox/plan.js";
import { stackOf } from "../wall/sandbox/stacks.js";
import { entries } from "../wall/sandbox/system.js";
import { declaredName, pythonImports } from "./python-imports.js";

/** How the original is run. Its paths are on the host, and each lies in one of `mounts`. */
export interface Setup {
  language: string;
  /** Host folders by the name that they have in the original's sandbox. */
  mounts: Record<string, string>;
  root: string;
  command?: string[];
  /** The user's shell line, for a language that `takesCommand`. */
  buildCommand?: string;
  library?: Omit<Library, "spelling">;
}

/** From the config, and for what that leaves out, from the source's own files. Undefined: there is no way to run it. */
export function setupOf({ config, roots, task }: Pick<Premises, "config" | "roots" | "task">): Setup | undefined {
  const { evidence, dependencies } = config.original;
  const [root = ""] = roots.sources;
  if (evidence === "screenshots") return undefined;
  if (config.original.service?.address) return { language: "shell", mounts: {}, root };
  return setupAt(root, { ...config.original, dependencies: dependencies.map((path) => expandPath(path, task.dir)) });
}

/** The same for any tree. `dependencies` are whole paths. */
export function setupAt(root: string, settings: Partial<Config["original"]> = {}): Setup | undefined {
  const { command, module, adapter, dependencies: extra = [] } = settings;
  const imports = pythonImports(root);
  const language = settings.language ?? guessLanguage(root, imports.length > 0, command?.[0]);
  const stack = stackOf({ language })?.name;
  const installed = stack === "Node" ? (extra[0] ?? nodeModulesOf(root)) : undefined;
  const isPackage = stack === "Python" && existsSync(join(root, "__init__.py"));
  const isInstalled = isPackage && entries(dirname(root), /\.(dist|egg)-info$/).length > 0;
  // A path is reached through the first mount that holds it, so an installed package runs among its dependencies.
  const mounts = {
    ...(installed && { node_modules: installed }),
    ...(isInstalled && { "site-packages": dirname(root) }),
    [isPackage ? `original/${basename(root)}` : "original"]: root,
    ...Object.fromEntries(extra.map((folder, at) => [`dependencies/${at + 1}`, folder])),
  };
  const setup = { language, mounts, root };

  if (command) return { ...setup, command };
  if (adapter) return { ...setup, library: { adapter, module: module ?? "", paths: [root, ...extra] } };
  if (stack === "Node")
    return { ...setup, library: { adapter: "node", module: join(root, module ?? ""), paths: extra } };
  const name = module ?? (isPackage ? basename(root) : imports[0]?.name);
  if (stack !== "Python" || !name) return undefined;
  const holder = imports.find((found) => found.name === name.split(".")[0])?.folder;
  const own = isPackage ? [dirname(root)] : new Set([root, join(root, "src"), holder ?? root]);
  return {
    ...setup,
    library: { adapter: "python", module: name, paths: [...own, ...virtualEnvironments(root), ...extra] },
  };
}

function guessLanguage(root: string, hasPython: boolean, program = ""): string {
  if (/^node$|\.[cm]?js$/.test(program)) return "JavaScript";
  if (/^python|\.py$/.test(program)) return "Python";
  // A Python project may keep a package.json for its tools, and a Node package a Python script.
  if (existsSync(join(root, "package.json")) && !(hasPython && declaredName(root) && !offersCode(root)))
    return "JavaScript";
  return hasPython ? "Python" : "shell";
}

function offersCode(root: string): boolean {
  const manifest = readRegularFile(join(root, "package.json"))?.toString() ?? "";
  return /"(main|exports|bin)"\s*:/.test(manifest) || existsSync(join(root, "index.js"));
}

export function virtualEnvironments(root: string): string[] {
  return [".venv", "venv"]
    .flatMap((name) => entries(join(root, name, "lib"), /^python/))
    .map((lib) => join(lib, "site-packages"));
}

/** The outermost one that holds the root, or else where Node would look next. The root's own comes with the root. */
function nodeModulesOf(root: string): string | undefined {
  const outermost = /^.*?\/node_modules(?=\/)/.exec(root)?.[0];
  return (
    outermost ??
    foldersAbove(root)
      .map((folder) => join(folder, "node_modules"))
      .find(existsSync)
  );
}
