import type { ExamPaper } from "../artifacts/examination.js";
import { isSpecOnly } from "../artifacts/goal.js";
import { commandFor } from "../engine/commands.js";
import { isThorough, type Snapshot } from "../engine/snapshot.js";
import type { Halt } from "../engine/stops.js";
import { examOf } from "../original/exam.js";
import { digestOfExam } from "../parity/exam/contents.js";
import type { Exam, Mark } from "../parity/exam/exam.js";
import { excerptsOf, withoutHeldOut } from "../parity/exam/excerpt.js";
import { setExam } from "../parity/exam/set.js";
import { sitExam } from "../parity/exam/sit.js";
import { splitPaper } from "../parity/exam/split.js";
import { UserError } from "../support/errors.js";
import { REFS } from "../task/layout.js";
import { shippedSubject } from "./candidate.js";
import { inFreshCopy } from "./marking.js";

/** The task's exam, split. It is set anew only when its files or its command have changed. The caller publishes it. */
export async function paperOf(view: Snapshot): Promise<ExamPaper | undefined> {
  if (!view.config.original.exam?.length) return undefined;
  const exam = examIn(view);
  const earlier = view.find(REFS.examPaper);
  if (earlier?.digest === digestOfExam(exam)) return earlier;
  const obstacle = exam.examiner && (await view.original.obstacle());
  if (obstacle) throw new UserError("BAD_EXAM", obstacle, { remedy: "Mend the original's build first." });
  const built = exam.examiner && (await view.original.build()).surface;
  const hasTwin = !exam.examiner && (await view.original.runsApart());
  const paper = await view.original.withSubject((original) =>
    hasTwin
      ? view.original.withSubject((twin) => setExam(exam, original, built, twin))
      : setExam(exam, original, built),
  );
  return splitPaper(paper, view.state.manifest.seed, earlier);
}

/** Marks a fresh copy of the new code, as it ships. No message of the part for repair holds text of a held-out test. */
export async function sitPart(view: Snapshot, paper: ExamPaper, part: "repair" | "held-out"): Promise<Mark[]> {
  const exam = examIn(view);
  const ids = paper.tests.filter((test) => test.part === part).map(({ id }) => id);
  const marks = await inFreshCopy(view, async () => {
    const shipped = await shippedSubject(view);
    if ("failure" in shipped) return ids.map((id) => ({ id, passed: false, message: shipped.failure }));
    return sitExam(exam, paper, shipped.subject, ids);
  });
  const shown = part === "repair" ? await withoutHeldOut(exam, paper) : () => "";
  return marks.map((mark) => ({ ...mark, message: mark.message && shown(mark.message) }));
}

/** The source of each test. That of a held-out one is empty. */
export async function excerptsFor(view: Snapshot, ids: string[]): Promise<string[]> {
  return ids.length > 0 ? excerptsOf(examIn(view), view.read(REFS.examPaper), ids) : [];
}

/** The stop for an exam that cannot be set, so that this shows before any model is paid. `keep` gets a paper that is new. */
export async function checkExam(view: Snapshot, keep?: (paper: ExamPaper) => void): Promise<Halt | undefined> {
  if (!isThorough(view.state) || isSpecOnly(view.goal)) return undefined;
  try {
    const paper = await paperOf(view);
    if (paper && paper !== view.find(REFS.examPaper)) keep?.(paper);
    return undefined;
  } catch (error) {
    if (!(error instanceof UserError) || !["BAD_EXAM", "EXAM_RUNNER_MISSING", "EXAM_EMPTY"].includes(error.code))
      throw error;
    const amend = commandFor(view.task, "amend", "--config", "<file>");
    const without = `To go on without it, set original.exam to [] in a config file, for \`${amend}\`.`;
    const message = [`The exam cannot be run. ${error.message}`, error.remedy, without].join("\n");
    return { id: "preflight-invalid", message, command: ["resume"], wide: true };
  }
}

function examIn({ config, original }: Snapshot): Exam {
  const exam = examOf(original.setup, config.original.exam ?? [], config.original.exam_command);
  if (original.strictness === "same-language") return exam;
  throw new UserError("BAD_EXAM", "The original's tests cannot call code in another language.", {
    remedy: "Rebuild it in its own language, or give real inputs with --corpus.",
  });
}
