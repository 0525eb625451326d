import { lstatSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, sep } from "node:path";
import { isInside, packagePath, realPath } from "../support/paths.js";
import type { Roots } from "./task.js";

type Root = { label: string; path: string };

/** Words that say nothing of which software is meant, and those of a task's own default path. */
const GENERIC = new Set(
  `and api app application apps base bin build cli client code codebase common copy core data demo dev dist doc docs
  example examples file files fixture fixtures folder for git home impl input java javascript legacy lib library libs
  local main master module modules new node old orig original out output package packages pkg project projects public
  python repo repository ruby rust sample script scripts server service source sources spec specs src temp test tests
  the tmp tool tools typescript upstream user users util utils var vendor web work workspace
  clean cleanroom contaminated documents implementation quarantine room task tasks`.split(/\s+/),
);

/** A shorter word counts only where it stands alone: `ini` is not named by `minimal`. */
const EMBEDDED_LENGTH = 5;

/** Why the roots cannot keep the two sides apart, a sentence each. Empty means that they can. */
export function rootProblems(taskId: string, roots: Roots): string[] {
  const labelled = (label: string, paths: string[]) => paths.map((path) => ({ label: `${label} root ${path}`, path }));
  const sources = labelled("source", roots.sources);
  const inputs = [...sources, ...labelled("reference", roots.references)];
  const outputs = (["contaminated", "clean", "implementation", "quarantine"] as const).flatMap((name) =>
    labelled(name, [roots[name]]),
  );
  const schemas = { label: `schema folder ${packagePath("schemas")}`, path: packagePath("schemas") };
  const unusable = [...inputs, ...outputs.filter(({ path }) => isTaken(path))].filter(({ path }) => !isFolder(path));
  const overlapping = overlaps([...inputs, ...outputs, schemas]);
  return [
    ...unusable.map(({ label, path }) => `The ${label} ${isTaken(path) ? "is not a folder" : "does not exist"}.`),
    // A root inside the source repeats its name too, which would be the same problem told twice.
    ...(overlapping.length > 0 ? overlapping : sources.flatMap(({ path }) => echoes(path, taskId, outputs))),
  ];
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** True of a dangling link too. */
export function isTaken(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}

function overlaps(roots: Root[]): string[] {
  const real = roots.map(({ label, path }) => ({ label, path: realPath(path) }));
  return real.flatMap((first, at) =>
    real.slice(at + 1).flatMap((second) => {
      if (first.path === second.path) return `The ${first.label} and the ${second.label} overlap: they are one folder.`;
      const [outer, inner] = first.path.length < second.path.length ? [first, second] : [second, first];
      return isInside(outer.path, inner.path) ? `The ${inner.label} overlaps the ${outer.label}, which holds it.` : [];
    }),
  );
}

/** References are exempt: public documents carry their subject's name, and roles see them only as numbered mounts. */
function echoes(source: string, taskId: string, outputs: Root[]): string[] {
  const spellings = (path: string) => [path, realPath(path)];
  const words = spellings(source).flatMap((path) => distinctiveWords(basename(path)));
  const shared = [...spellings(source).map(dirname), ...spellings(homedir())];
  const ownParts = (path: string) => spellings(path).flatMap((spelling) => partsBelow(shared, spelling));
  const subjects = [
    { label: `task id ${taskId}`, parts: [taskId] },
    ...outputs.map(({ label, path }) => ({ label, parts: ownParts(path).filter((part) => part !== taskId) })),
  ];
  return subjects.flatMap(({ label, parts }) => {
    const word = words.find((candidate) => parts.some((part) => mentions(part, candidate)));
    return word ? `The ${label} is not neutral: it has "${word}" from the source folder's name.` : [];
  });
}

/** The whole name without its version or separators, then each of its words. */
function distinctiveWords(name: string): string[] {
  const isNamed = (word: string) => /\p{L}/u.test(word) && !/^v\d+$/.test(word);
  const words = tokens(name.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")).filter(isNamed);
  const distinctive = words.filter((word) => !isGeneric(word));
  const whole = words.join("");
  if (distinctive.length === 0 || whole.length < 2) return [];
  return [whole, ...distinctive.filter((word) => word.length > 2)];
}

function mentions(part: string, word: string): boolean {
  const all = tokens(part);
  if (all.every(isGeneric)) return false;
  if (word.length >= EMBEDDED_LENGTH) return all.join("").includes(word);
  return all.some((token) => token === word || withoutNumber(token) === word);
}

/** The parts of `path` after the longest beginning that it has in common with one of `folders`. */
function partsBelow(folders: string[], path: string): string[] {
  const parts = path.split(sep);
  const common = (folder: string) => folder.split(sep).findIndex((part, at) => part !== parts[at]);
  const depths = folders.map((folder) => (common(folder) < 0 ? folder.split(sep).length : common(folder)));
  return parts.slice(Math.max(...depths));
}

function tokens(text: string): string[] {
  return (
    text
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

function isGeneric(word: string): boolean {
  return GENERIC.has(withoutNumber(word));
}

function withoutNumber(word: string): string {
  return word.replace(/\d+$/, "");
}
