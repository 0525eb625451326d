import type { ExamPaper } from "../../artifacts/examination.js";
import { UserError } from "../../support/errors.js";
import { someOf } from "../../support/text.js";
import type { Examiner } from "../languages/examiner.js";

/** The original's own tests, and what is needed to take them away from it. Its paths are on the host. */
export interface Exam {
  /** "node", "python", or the name of a compiled language. */
  language: string;
  /** For a compiled language. */
  examiner?: Examiner;
  /** The original's source root. */
  root: string;
  /** The files and folders that hold the tests. */
  paths: string[];
  /** The line that runs them. Left out: the runner is found from the files. */
  command?: string;
  /** What the tests import the original as, the main name first. Each lies at `path`: a folder, or a Python module. */
  packages: { name: string; path: string }[];
  /** Folders of installed packages, where the runner and the tests' other needs are looked for. */
  installed: string[];
  /** How long a run may go without a result. Left out: 30. */
  patienceSeconds?: number;
}

export type ExamTest = ExamPaper["tests"][number];
export type Source = NonNullable<ExamTest["source"]>;

export interface Mark {
  id: string;
  passed: boolean;
  /** Why it failed. */
  message: string;
}

export const JAVASCRIPT = /\.([cm]?[jt]s|[jt]sx)$/;

export function overlap(a: Source, b: Source): boolean {
  return a.file === b.file && a.first <= b.last && b.first <= a.last;
}

/** By code unit, so that no machine's locale changes an order. */
export function inOrder(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

export function nothingCounts(runner: string, tests: ExamTest[], cause?: string): UserError {
  const counts = [...new Set(tests.map(({ reason }) => reason))].map(
    (reason) => `${tests.filter((test) => test.reason === reason).length} ${reason}`,
  );
  const what =
    tests.length > 0
      ? `Every test of the exam is set apart (${someOf(counts)})`
      : `${runner} ran no test of the exam on the original`;
  return new UserError("EXAM_EMPTY", `${what}.${cause ? `\n${cause.slice(0, 500)}` : ""}`, {
    remedy:
      "Install what the tests need (--fetch does that) and build the original, or correct --exam and --exam-command. " +
      "Tests outside the source must import the original by its name.",
  });
}
