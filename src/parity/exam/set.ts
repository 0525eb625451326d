import type { ExamPaper } from "../../artifacts/examination.js";
import type { Surface } from "../../artifacts/surface.js";
import { sideBySide } from "../../support/side-by-side.js";
import type { Subject } from "../subject.js";
import { readSurface } from "../surface/read.js";
import { setCompiledExam } from "./compiled/exam.js";
import { contentsOf, digestOfExam } from "./contents.js";
import { type Exam, type ExamTest, inOrder, nothingCounts, overlap, type Source } from "./exam.js";
import { privateParts } from "./private-names.js";
import { type Run, runExam } from "./run.js";
import { runnerOf } from "./runners.js";
import { runWithCuts } from "./spared.js";
import { sourceFinder, withSyntax } from "./syntax.js";

type Rooted = Subject & { root: string };

/**
 * Runs the tests on the original, as it lies at `root`: twice, so that one which passes by chance is set apart. All that
 * count are in the part "repair". Throws a UserError when the runner is missing, or when no test counts. A compiled
 * original comes with the surface that its build gave. A `twin` is the original in a sandbox that shares no folder and no
 * port with the first, so that the two runs go side by side.
 */
export async function setExam(exam: Exam, original: Rooted, built?: Surface, twin?: Rooted): Promise<ExamPaper> {
  if (exam.examiner) return setCompiledExam({ ...exam, examiner: exam.examiner }, original, built);
  const contents = contentsOf(exam);
  const runner = runnerOf(exam, contents);
  const sitting = { exam, contents, runner, subject: original, originalRoot: original.root };
  const [first, second] = twin
    ? await sideBySide(runExam(sitting), runExam({ ...sitting, subject: twin, originalRoot: twin.root }))
    : [await runExam(sitting), await runExam(sitting)];
  const read = await readSurface(original);
  const surface = "not_loaded" in read ? undefined : read;

  const { found, lines, cuts } = await withSyntax(contents.code, (roots) => {
    const sourceAt = sourceFinder(roots);
    const found = [...first.results].map(([id, result]) => ({ id, ...result, source: sourceAt(result.at) }));
    const tests = found.flatMap(({ source }) => source ?? []);
    return { found, ...privateParts({ exam, contents, roots, surface, tests }) };
  });
  const isInLines = (source?: Source) => source !== undefined && lines.some((it) => overlap(it, source));
  const hopes = found.map(({ id, file, source, outcome }) => ({
    id,
    file,
    mayCount: outcome === "passed" && second.results.get(id)?.outcome === "passed" && !isInLines(source),
  }));
  // Only a run shows which tests can do without their file's private imports.
  const { run: third, spared } =
    cuts.length > 0 ? await runWithCuts({ ...sitting, cuts }, hopes) : { run: second, spared: [] };
  const tests = found.map(({ id, file, source, outcome }, at): ExamTest => {
    const again = second.results.get(id)?.outcome;
    // An id with a time or a random part in it would differ on each machine.
    const test = { id: again ? id : `${file ?? ""}::unsteady ${at}`, file, source };
    if (outcome === "skipped") return { ...test, part: "set-apart", reason: "skipped" };
    if (outcome === "failed" || again !== "passed") return { ...test, part: "set-apart", reason: "fails-on-original" };
    const isPrivate = third.results.get(id)?.outcome !== "passed" || isInLines(source);
    return isPrivate ? { ...test, part: "set-apart", reason: "private-names" } : { ...test, part: "repair" };
  });
  if (!tests.some(({ part }) => part === "repair")) throw nothingCounts(runner.name, tests, causeIn(first));
  const unloaded = [...first.problems]
    .filter(([file, problem]) => /Error/.test(problem) && !tests.some((test) => test.file === file))
    .map(([file]): ExamTest => ({ id: file, file, part: "set-apart", reason: "fails-on-original" }));
  const all = [...tests, ...unloaded].sort((a, b) => inOrder(a.id, b.id));
  return {
    runner: runner.name,
    digest: digestOfExam(exam, contents),
    tests: all,
    ...(cuts.length > 0 && { cuts }),
    ...(spared.length > 0 && { spared }),
  };
}

function causeIn({ results, problems, problem }: Run): string | undefined {
  const failure = [...results.values()].find(({ outcome }) => outcome === "failed")?.message;
  return failure ?? (results.size > 0 ? "" : [...problems.values(), problem].find(Boolean));
}
