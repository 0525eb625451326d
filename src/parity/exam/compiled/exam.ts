import type { ExamPaper } from "../../../artifacts/examination.js";
import type { Surface } from "../../../artifacts/surface.js";
import type { Examiner } from "../../languages/examiner.js";
import type { Subject } from "../../subject.js";
import { digestOfExam } from "../contents.js";
import { type Exam, type ExamTest, inOrder, type Mark, nothingCounts } from "../exam.js";
import { inSitting } from "./sitting.js";

type CompiledExam = Exam & { examiner: Examiner };

const REASONS = { failed: "fails-on-original", skipped: "skipped", private: "private-names" } as const;

/** As `setExam`. A test is private if it does not compile against the original's public parts. */
export function setCompiledExam(exam: CompiledExam, original: Subject, surface?: Surface): Promise<ExamPaper> {
  const imports = [...new Set(surface?.entries.map(({ path }) => path))];
  return inSitting(exam, original, { imports }, async ({ runner, run, cuts }) => {
    const [first, second] = [await run(), await run()];
    const tests = [...first].map(([id, { file, source, outcome }], at): ExamTest => {
      const again = second.get(id)?.outcome;
      const test = { id: again ? id : `${file}::unsteady ${at}`, file, source };
      const worst = outcome === "passed" ? (again ?? "failed") : outcome;
      return worst === "passed" ? { ...test, part: "repair" } : { ...test, part: "set-apart", reason: REASONS[worst] };
    });
    if (!tests.some(({ part }) => part === "repair")) {
      const causes = [...first.values()].sort((a, b) => inOrder(a.outcome, b.outcome)).map(({ message }) => message);
      throw nothingCounts(runner, tests, causes.find(Boolean));
    }
    tests.sort((a, b) => inOrder(a.id, b.id));
    return { runner, digest: digestOfExam(exam), tests, imports, ...(cuts.length > 0 && { cuts }) };
  });
}

export function sitCompiledExam(exam: CompiledExam, paper: ExamPaper, subject: Subject, wanted: ExamTest[]) {
  return inSitting(exam, subject, { ...paper, wanted }, async ({ run, faultOf }): Promise<Mark[]> => {
    const results = await run();
    return wanted.map((test) => {
      const { id, file = "" } = test;
      const { outcome, message = "" } = results.get(id) ?? {};
      const fault = faultOf(test);
      if (outcome === "passed") return { id, passed: true, message: "" };
      const why = fault
        ? `It does not compile: ${fault.message}`
        : outcome === "skipped"
          ? `It was skipped. ${message}`
          : outcome
            ? message
            : `It did not report. ${results.get(file)?.message ?? ""}`;
      return { id, passed: false, message: why.trim() };
    });
  });
}
