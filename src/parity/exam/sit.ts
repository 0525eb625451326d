import type { ExamPaper } from "../../artifacts/examination.js";
import type { Subject } from "../subject.js";
import { sitCompiledExam } from "./compiled/exam.js";
import { contentsOf } from "./contents.js";
import type { Exam, Mark } from "./exam.js";
import { runExam } from "./run.js";
import { runnerNamed } from "./runners.js";

/** Marks the new code, as `ship` gives it, on the tests in `ids`: by default all that are not set apart. */
export async function sitExam(exam: Exam, paper: ExamPaper, subject: Subject, ids?: string[]): Promise<Mark[]> {
  const chosen = new Set(ids);
  const tests = paper.tests.filter(({ id, part }) => (ids ? chosen.has(id) : part !== "set-apart"));
  if (tests.length === 0) return [];
  const { examiner } = exam;
  if (examiner && subject.library?.scripts?.linking)
    return sitCompiledExam({ ...exam, examiner }, paper, subject, tests);
  if (subject.library?.adapter !== exam.language) {
    return tests.map(({ id }) => ({
      id,
      passed: false,
      message: "The new code is no package in the tests' language.",
    }));
  }
  const { cuts, spared } = paper;
  const sitting = { exam, contents: contentsOf(exam), runner: runnerNamed(paper.runner), subject, cuts, spared };
  const { results, problems, problem } = await runExam(sitting, tests);
  return tests.map(({ id, file = "" }) => {
    const { outcome, message = "" } = results.get(id) ?? {};
    if (!outcome) return { id, passed: false, message: `It did not report. ${problems.get(file) ?? problem}`.trim() };
    if (outcome === "skipped") return { id, passed: false, message: `It was skipped. ${message}`.trim() };
    return { id, passed: outcome === "passed", message };
  });
}
