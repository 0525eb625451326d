import { copyFileSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { CaseInput, Outcome } from "../../artifacts/cases.js";
import { packagePath } from "../../support/paths.js";
import { makeWritable, removeTree } from "../../support/remove-tree.js";
import { hasRealFolders, readRegularFile } from "../../wall/safe-files.js";
import { runCases } from "../run-cases.js";
import type { Subject } from "../subject.js";
import { pythonTraces, type Source, type Trace, v8Traces } from "./traces.js";

const MOST_NOTE_BYTES = 64 * 1024 * 1024;
/** Starts every Node and Python process below it under its coverage tool. The first argument is the tools' folder. */
const UNDER_TOOLS = `at=$(pwd -P)/$1; shift
export NODE_V8_COVERAGE="$at/notes" PYTHONPATH="$at\${PYTHONPATH:+:$PYTHONPATH}"
exec "$@"`;

export interface Traced {
  outcomes: Outcome[];
  /** Whether any process ran under a coverage tool. */
  isTraced: boolean;
  /** Whether some notes were too long to read. */
  isCut: boolean;
  traces: Trace[];
}

/** Runs the inputs as any others are run, in an environment that turns the coverage tools on. */
export async function runTraced(subject: Subject, inputs: CaseInput[], sources: Source[]): Promise<Traced> {
  const folder = mkdtempSync(join(subject.scratch, ".cleanroom-reach-"));
  const name = basename(folder);
  try {
    mkdirSync(join(folder, "notes"));
    copyFileSync(packagePath("adapters", "reach.py"), join(folder, "sitecustomize.py"));
    writeFileSync(join(folder, "wanted"), sources.map(({ path, bytes }) => `${bytes} ${basename(path)}`).join("\0"));
    const execute: Subject["execute"] = (argv, ...rest) =>
      subject.execute(["/bin/sh", "-c", UNDER_TOOLS, "sh", name, ...argv], ...rest);
    const outcomes = await runCases({ ...subject, execute }, inputs);
    const all = notesIn(subject.scratch, `${name}/notes`);
    const notes = all.filter((path) => lstatSync(path).size <= MOST_NOTE_BYTES);
    const traces = notes.flatMap((path) =>
      (basename(path) === "python" ? pythonTraces : v8Traces)(readRegularFile(path)?.toString() ?? "", sources),
    );
    return { outcomes, isTraced: notes.length > 0, isCut: notes.length < all.length, traces };
  } finally {
    makeWritable(subject.scratch);
    removeTree(folder);
  }
}

/** The code under test could put anything in the folder, or in its place. */
function notesIn(scratch: string, folder: string): string[] {
  try {
    if (!hasRealFolders(scratch, `${folder}/python`)) return [];
    return readdirSync(join(scratch, folder)).map((name) => join(scratch, folder, name));
  } catch {
    return [];
  }
}
