import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { ProgramInput } from "../artifacts/cases.js";
import { removeTree } from "../support/remove-tree.js";
import { headAndTail } from "../support/text.js";
import { describeFolderEntry, type Entry, parentsOf } from "./case-entries.js";
import { replaceBytes, textOf } from "./case-folder.js";
import { readCases } from "./compare-cases.js";
import { type CommandLine, checkCommand } from "./compare-command.js";
import { type Run, runOnHost } from "./compare-run.js";
import { firstDifference, type Mode, type TextDifference } from "./texts.js";

export interface CompareRequest {
  original: string;
  candidate: string;
  casesFile: string;
  mode: Mode;
  /** Whether standard error counts too. */
  stderr: boolean;
  timeoutSeconds: number;
  signal?: AbortSignal;
  onCase?(done: number, total: number): void;
}

export interface Difference {
  kind: "no_answer" | "exit_code" | "stdout" | "stderr" | "file";
  file?: string;
  /** A line or a JSON path, where two texts differ. */
  at?: string;
  original: string | null;
  candidate: string | null;
}

type Summary = { exit_code: number; stdout: string; stderr: string } | { no_answer: string };

export interface Mismatch extends ProgramInput {
  line: number;
  name?: string;
  differences: Difference[];
  original: Summary;
  candidate: Summary;
}

export interface Comparison {
  total: number;
  matched: number;
  mismatches: Mismatch[];
  mode: Mode;
  warnings: string[];
}

const SUMMARY_CHARS = 2000;
const ALL_FAILED = "The original failed with no output on every case. Check its command and the cases' arguments.";

/** Runs both commands on each case, one at a time and at the same path, so that neither time nor place parts them. */
export async function compare(request: CompareRequest): Promise<Comparison> {
  const original: CommandLine = { flag: "--original", text: request.original };
  const candidate: CommandLine = { flag: "--candidate", text: request.candidate };
  checkCommand(original);
  checkCommand(candidate);
  const cases = await readCases(request.casesFile);
  const temporary = mkdtempSync(resolve(tmpdir(), "cleanroom-compare-"));
  const settings = { ...request, place: join(temporary, "run") };
  const mismatches: Mismatch[] = [];
  let worked = false;
  try {
    for (const [at, testCase] of cases.entries()) {
      request.onCase?.(at, cases.length);
      const a = await runOnHost(original, testCase, settings);
      const b = await runOnHost(candidate, testCase, settings);
      worked ||= "exitCode" in a && (a.exitCode === 0 || a.stdout.length > 0);
      const differences = differencesOf(a, b, request);
      if (differences.length === 0) continue;
      const { line, name, input } = testCase;
      mismatches.push({ line, name, ...input, differences, original: summaryOf(a), candidate: summaryOf(b) });
    }
  } finally {
    removeTree(temporary);
  }
  const total = cases.length;
  const warnings = worked ? [] : [ALL_FAILED];
  return { total, matched: total - mismatches.length, mismatches, mode: request.mode, warnings };
}

function differencesOf(a: Run, b: Run, { mode, stderr }: CompareRequest): Difference[] {
  if ("noAnswer" in a || "noAnswer" in b) return [{ kind: "no_answer", original: ending(a), candidate: ending(b) }];
  const differences: Difference[] = [];
  if (a.exitCode !== b.exitCode) {
    differences.push({ kind: "exit_code", original: `${a.exitCode}`, candidate: `${b.exitCode}` });
  }
  for (const kind of stderr ? (["stdout", "stderr"] as const) : (["stdout"] as const)) {
    const found = textDifference(a[kind], b[kind], mode);
    if (found) differences.push({ kind, ...found });
  }
  const paths = new Set([...a.entries.keys(), ...b.entries.keys()]);
  const parents = parentsOf(paths);
  for (const file of paths) {
    const [x, y] = [a.entries.get(file), b.entries.get(file)];
    // What a missing folder holds is listed in its place.
    if (!(x && y) && parents.has(file)) continue;
    differences.push(...entryDifferences(x, y, mode).map((found) => ({ kind: "file" as const, file, ...found })));
  }
  return differences;
}

function entryDifferences(a: Entry | undefined, b: Entry | undefined, mode: Mode): Omit<Difference, "kind">[] {
  if (!a || !b) return [{ original: a ? "exists" : null, candidate: b ? "exists" : null }];
  const [original, candidate] = [describeFolderEntry(a), describeFolderEntry(b)];
  const areFiles = a.kind === "file" && b.kind === "file";
  const content = areFiles && a.bytes && b.bytes && textDifference(a.bytes, b.bytes, mode);
  return [...(original === candidate ? [] : [{ original, candidate }]), ...(content ? [content] : [])];
}

/** The byte 0xff is shown as `\xff`. Against that very text, backslashes are doubled to tell the two apart. */
function textDifference(a: Buffer, b: Buffer, mode: Mode): TextDifference | undefined {
  const found = firstDifference(a, b, mode);
  if (!found || found.original !== found.candidate) return found;
  return firstDifference(replaceBytes(a, "\\", "\\\\"), replaceBytes(b, "\\", "\\\\"), mode) ?? found;
}

function ending(run: Run): string {
  return "noAnswer" in run ? run.noAnswer : `exited with ${run.exitCode}`;
}

function summaryOf(run: Run): Summary {
  if ("noAnswer" in run) return { no_answer: run.noAnswer };
  const cut = (bytes: Buffer) => headAndTail(textOf(bytes), SUMMARY_CHARS);
  return { exit_code: run.exitCode, stdout: cut(run.stdout), stderr: cut(run.stderr) };
}
