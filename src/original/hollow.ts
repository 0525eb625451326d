import { constants, cpSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Outcome } from "../artifacts/cases.js";
import type { SourceIndex } from "../artifacts/source-index.js";
import type { SourceTable } from "../artifacts/tables.js";
import { agrees } from "../parity/outcomes.js";
import { readSourceText, sourceChanged } from "../source/files.js";
import { rootOf } from "../source/places.js";
import { isInside, realPath } from "../support/paths.js";
import { makeWritable } from "../support/remove-tree.js";
import { stackOf } from "../wall/sandbox/stacks.js";
import { movedTo } from "./prepare.js";
import type { Setup } from "./setup.js";

/** What `confirm` gives in place of a result that the new code cannot be asked to equal. */
export const RESTS_ON_TABLES =
  "Its result rests on trained tables, so it is judged by the goal's rule and not compared.";

const BRACKETS: Record<string, string> = { "(": "()", "[": "[]", "{": "{}" };
/** A look-up with a default would hide that the table was asked, and that with its values another guess might win. */
const PYTHON_MAP = 'type("Hollow", (dict,), {"get": None, "__contains__": None})({})';
const NOT_COPIED = [".git", "__pycache__"];

/** The tables of the origin `trained`, of which there is at least one. */
export interface Trained {
  index: SourceIndex;
  tables: SourceTable[];
}

export function isJudged(outcome: Outcome | "unstable" | undefined): boolean {
  return typeof outcome === "object" && "no_answer" in outcome && outcome.no_answer === RESTS_ON_TABLES;
}

/** Why emptying the tables in a copy would not change what runs. */
export function hollowObstacle(setup: Setup, { index, tables }: Trained): string | undefined {
  if (!["Node", "Python"].includes(stackOf(setup)?.name ?? "")) return "The original is neither Node nor Python.";
  const isRun = tables.every((table) => realPath(rootOf(index, table).path) === realPath(setup.root));
  return isRun ? undefined : "The original does not run straight from the folder that holds them.";
}

/** Copies the original into `folder`, with its trained tables emptied and without `withheld`. */
export function hollowCopy(setup: Setup, { index, tables }: Trained, folder: string, withheld: string[]): Setup {
  const source = realPath(setup.root);
  const moved = movedTo(setup, folder);
  cpSync(source, moved.root, {
    recursive: true,
    verbatimSymlinks: true,
    mode: constants.COPYFILE_FICLONE,
    filter: (path) => !NOT_COPIED.includes(basename(path)) && !withheld.includes(path),
  });
  for (const [path, first] of new Map(tables.map((table) => [table.path, table]))) {
    const own = tables.filter((table) => table.path === path);
    const text = first.form === "binary-file" ? "" : hollowed(readSourceText(index, first), own);
    const file = join(moved.root, path);
    // A link would lead the write back into the source.
    if (!isInside(realPath(folder), realPath(dirname(file)))) throw sourceChanged(index, first);
    makeWritable(dirname(file));
    rmSync(file, { force: true });
    writeFileSync(file, text, { flag: "wx" });
  }
  return aheadOfSource(setup, moved);
}

/** An installed Python package lies among its dependencies, so the copy must be found first, and they after it. */
function aheadOfSource({ root, library }: Setup, moved: Setup): Setup {
  if (library?.adapter !== "python") return moved;
  const own = Object.entries(moved.mounts).filter(([, host]) => host === moved.root);
  const paths = [...(moved.library?.paths ?? []), ...library.paths.filter((path) => path === dirname(root))];
  return { ...moved, mounts: { ...Object.fromEntries(own), ...moved.mounts }, library: { ...library, paths } };
}

/** Each table keeps its brackets, or its quotes. */
export function hollowed(text: string, tables: Pick<SourceTable, "path" | "form" | "start" | "end">[]): string {
  return tables
    .toSorted((a, b) => b.start - a.start)
    .reduce((rest, { path, form, start, end }) => {
      const table = text.slice(start, end).trimStart();
      const quotes = form === "literal" ? /^\w*(["'`])/.exec(table) : null;
      const empty = quotes ? `${quotes[0]}${quotes[1]}` : (BRACKETS[table.charAt(0)] ?? "");
      const isPythonMap = empty === "{}" && path.endsWith(".py");
      return rest.slice(0, start) + (isPythonMap ? PYTHON_MAP : empty) + rest.slice(end);
    }, text);
}

/** Standard error does not count: it may name the copy's paths and lines. */
export function differsWhenHollow(real: Outcome, hollow: Outcome): boolean {
  return !agrees("stdout" in real ? { ...real, stderr: undefined } : real, hollow, "same-language");
}
