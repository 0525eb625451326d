import { locate } from "../admin/init/own-evidence.js";
import { examOf } from "../original/exam.js";
import type { Exam } from "../parity/exam/exam.js";
import { UserError } from "../support/errors.js";
import { headAndTail } from "../support/text.js";
import { isSameAbi } from "./abi.js";
import { lineWith } from "./again.js";
import type { Pair, Setups } from "./pair.js";
import type { ExamResult, ParityRequest } from "./report.js";
import type { Room } from "./room.js";
import { treeInPlace } from "./tree.js";

const MOST_MESSAGE_CHARACTERS = 1500;

/** The exam that the flags name. */
export function examIn(request: ParityRequest, { original, candidate }: Setups): Exam | undefined {
  const { exam = [], examCommand } = request;
  if (exam.length === 0) {
    if (examCommand === undefined) return undefined;
    throw refusal("--exam-command needs --exam.", "Name the tests' files or folders too.");
  }
  if (original.language !== candidate.language && !isSameAbi(request, { original, candidate })) {
    const message = `Tests in ${original.language} cannot run on new code in ${candidate.language}.`;
    throw refusal(message, "Leave out --exam, and give --cases or --corpus.");
  }
  const paths = exam.map((path) => locate(path, original.root));
  return examOf(original, paths, examCommand);
}

/** Finds the tests that count on the original, and runs them all on the new code. None is held out: nothing is repaired. */
export async function examResultOf(room: Room, pair: Pair, exam: Exam, request: ParityRequest): Promise<ExamResult> {
  // These load a parser, which a comparison without an exam need not wait for.
  const [{ setExam }, { sitExam }] = await Promise.all([
    import("../parity/exam/set.js"),
    import("../parity/exam/sit.js"),
  ]);
  const { setup, surface } = pair.original;
  const original = exam.examiner ? pair.original : treeInPlace(room, setup, []);
  const built = "entries" in surface ? surface : undefined;
  const paper = await original.withSubject((subject) => setExam(exam, subject, built));
  const marks = await pair.candidate.withSubject((subject) => sitExam(exam, paper, subject));
  const failures = marks.filter(({ passed }) => !passed);
  return {
    passed: marks.length - failures.length,
    total: marks.length,
    set_apart: paper.tests.length - marks.length,
    runner: paper.runner,
    failures: failures.map(({ id, message }) => ({ id, message: headAndTail(message, MOST_MESSAGE_CHARACTERS) })),
    command: lineWith(request, [
      ...(request.exam ?? []).flatMap((path) => ["--exam", path]),
      ...(request.examCommand === undefined ? [] : ["--exam-command", request.examCommand]),
    ]),
  };
}

function refusal(message: string, remedy: string): UserError {
  return new UserError("BAD_EXAM", message, { remedy });
}
