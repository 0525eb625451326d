import { constants, cpSync, existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { realPath } from "../../support/paths.js";
import { foldersAbove } from "../../wall/sandbox/plan.js";
import type { Contents } from "./contents.js";
import type { Exam } from "./exam.js";
import { manifestIn } from "./manifest.js";

const IMPORTED = /(?:require(?:\.resolve)?\(|from|import\(?)\s*["']((?:@[\w.-]+\/)?\w[\w.-]*)["'/]/g;
const PACKAGE_NAME = /^(@\w[\w.-]*\/)?\w[\w.-]*$/;
/** Installers hold copies of many packages, and an editable install leads back to the original. */
const NOT_LENT = /^(pip|setuptools|__pycache__|__editable__.*|sitecustomize\.py|.*\.(pth|egg-link))$/;

/** Copies the installed packages into `folder`, but for the original. */
export function lendPythonPackages({ installed, packages }: Exam, folder: string): void {
  const isOriginal = (entry: string) =>
    packages.some(({ name }) => name.toLowerCase() === entry.toLowerCase().split(/[.-]/)[0]);
  for (const from of installed.filter(existsSync)) {
    for (const entry of readdirSync(from)) {
      if (NOT_LENT.test(entry) || isOriginal(entry) || existsSync(join(folder, entry))) continue;
      copy(join(from, entry), join(folder, entry), "__pycache__");
    }
  }
}

/**
 * Copies the runner, the packages that the tests name and all that those need into `home`/node_modules. A copy of the
 * original is left out, under whatever name it is installed. Returns the names that were copied to the top.
 */
export function lendNodePackages(exam: Exam, contents: Contents, runner: string | undefined, home: string): string[] {
  const own = [exam.packages[0]?.name, contents.manifest.name].filter(Boolean);
  const lent = new Map<string, string>();
  const queue = wantedBy(exam, contents, runner).map((name) => ({ name, from: exam.root, by: home }));
  const top: string[] = [];
  for (const { name, from, by } of queue) {
    const real = PACKAGE_NAME.test(name) && !own.includes(name) && findPackage(exam, name, from);
    const manifest = real ? manifestIn(real) : {};
    if (!real || real === realPath(exam.root) || own.includes(manifest.name)) continue;
    const seen = [by, ...foldersAbove(by)].map((folder) => lent.get(join(folder, "node_modules", name))).find(Boolean);
    if (seen === real) continue;
    const place = join(seen ? by : home, "node_modules", name);
    lent.set(place, real);
    if (!seen) top.push(name);
    copy(real, place, "node_modules");
    const needs = { ...manifest.dependencies, ...manifest.optionalDependencies, ...manifest.peerDependencies };
    queue.push(...Object.keys(needs).map((need) => ({ name: need, from: real, by: place })));
  }
  return top;
}

function findPackage({ installed }: Exam, name: string, from: string): string | undefined {
  const near = [from, ...foldersAbove(from)].map((folder) => join(folder, "node_modules"));
  const found = [...near, ...installed].map((folder) => join(folder, name)).find(existsSync);
  return found && realPath(found);
}

function wantedBy({ command = "" }: Exam, { code, manifest }: Contents, runner: string | undefined): string[] {
  const tests = [...code.values()].join("\n");
  const { scripts, jest, mocha, babel } = manifest;
  const started = /\bnpm\b/.test(command) ? scripts : [command, scripts?.test];
  const settings = [...code].filter(([file]) => dirname(file) === ".").map(([, text]) => text);
  const words = new Set(JSON.stringify([started, jest, mocha, babel, settings]).match(/(@[\w.-]+\/)?[\w.-]+/g));
  const declared = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
  return [
    ...(runner ? [runner] : []),
    ...[...tests.matchAll(IMPORTED)].map(([, name = ""]) => name),
    ...declared.filter((name) => words.has(name) || (runner !== undefined && /^(@babel\/|ts-node$|tsx$)/.test(name))),
  ];
}

function copy(from: string, to: string, without: string): void {
  const filter = (path: string) => basename(path) !== without && existsSync(path);
  cpSync(from, to, { recursive: true, dereference: true, mode: constants.COPYFILE_FICLONE, filter });
}
