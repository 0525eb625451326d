import type { ExamPaper } from "../../../artifacts/examination.js";
import type { Examiner, Fault, Finding, Suite, Trial } from "../../languages/examiner.js";
import type { Subject } from "../../subject.js";
import type { Cut } from "../bindings.js";
import { contentsOf } from "../contents.js";
import type { Exam, ExamTest, Source } from "../exam.js";
import { PATIENCE_SECONDS } from "../run.js";
import { type Attempt, buildAll } from "./build.js";
import { Draft } from "./draft.js";
import { type Hall, inHall } from "./hall.js";
import { runTrials } from "./trials.js";

export interface Result {
  file: string;
  source?: Source;
  outcome: Finding["outcome"];
  message: string;
}

export interface Sitting {
  runner: string;
  /** By id. A test that could not be compiled is among them, where its name can be read from its code. */
  run(): Promise<Map<string, Result>>;
  /** All that was left out. */
  cuts: Cut[];
  /** Why a test did not compile, if that is so. */
  faultOf(test: Pick<ExamTest, "file" | "source">): Fault | undefined;
}

/** Builds the tests against one side, and lends them to `work`. With `wanted`, only what those tests need. */
export async function inSitting<T>(
  exam: Exam & { examiner: Examiner },
  subject: Subject,
  { imports = [], cuts = [], wanted }: Pick<ExamPaper, "imports" | "cuts"> & { wanted?: ExamTest[] },
  work: (sitting: Sitting) => Promise<T>,
): Promise<T> {
  const { examiner, root, packages, installed, patienceSeconds = PATIENCE_SECONDS } = exam;
  const { named, code, product, carried } = contentsOf(exam);
  const suite: Suite = { root, name: packages[0]?.name ?? "", imports, installed, named, code, product };
  const programs = examiner
    .programsOf(suite)
    .filter(({ files }) => wanted?.some(({ file = "" }) => files.includes(file)) ?? true);
  const draft = await Draft.of(examiner, suite, programs);
  for (const cut of cuts) draft.cut(cut);
  const isWanted = ({ file, name }: Trial) =>
    wanted?.some((test) => (name ? test.id === idOf(file, name) : test.file === file)) ?? named.includes(file);

  return inHall({ examiner, suite, carried }, subject, async (hall) => {
    const attempts = await buildAll(examiner, hall, draft, programs);
    const faultOf = faultFinder(draft, attempts);
    const run = async () => {
      const results = new Map<string, Result>();
      for (const attempt of attempts) {
        const found = attempt.fault ? [] : await findingsOf(hall, attempt, patienceSeconds, isWanted);
        addResults(results, { draft, faultOf, attempt }, found);
      }
      return new Map([...results].filter(([, { file }]) => named.includes(file)));
    };
    const runner = examiner.runnerOf(suite);
    return work({ runner, run, faultOf, cuts: draft.cuts.map(({ fault: _, ...cut }) => cut) });
  });
}

async function findingsOf(hall: Hall, attempt: Attempt, seconds: number, isWanted: (trial: Trial) => boolean) {
  const { program, enter } = attempt;
  const listed = program.list ? (await hall.shell(`${enter}\n${program.list}`)).log : "";
  const trials = program.trials(listed).filter(isWanted);
  const tried = await runTrials(hall, attempt, trials, seconds);
  return tried.flatMap(({ trial, findings }) => findings.map((finding) => ({ ...finding, file: trial.file })));
}

function addResults(
  results: Map<string, Result>,
  { draft, faultOf, attempt }: { draft: Draft; faultOf: Sitting["faultOf"]; attempt: Attempt },
  found: (Finding & { file: string })[],
): void {
  const { files, helpers } = attempt.program;
  const sourceOf = (test: string, file: string) => {
    const definition = draft.definitionOf(test, file, [...files, ...helpers]);
    return definition && draft.linesOf(definition);
  };
  for (const { file, name, definedBy = name, outcome, message = "" } of found) {
    const id = idOf(file, name);
    if (results.get(id)?.outcome !== "failed")
      results.set(id, { file, source: sourceOf(definedBy, file), outcome, message });
  }
  for (const file of files) {
    const defined = draft.testsIn(file);
    for (const test of defined.length > 0 || files.length > 1 ? defined : [""]) {
      const source = sourceOf(test, file);
      const fault = faultOf({ file, source });
      const hasRun = found.some((it) => it.file === file && (test === "" || (it.definedBy ?? it.name) === test));
      if (!fault || hasRun) continue;
      const isLack = fault.isLack || draft.cuts.some((cut) => cut.file === file && cut.fault?.isLack);
      results.set(idOf(file, test), { file, source, outcome: isLack ? "failed" : "private", message: fault.message });
    }
  }
}

function faultFinder(draft: Draft, attempts: Attempt[]): Sitting["faultOf"] {
  const lost = draft.cuts.map((cut) => ({ ...draft.linesOf(cut), fault: cut.fault }));
  return ({ file = "", source }) => {
    const own = lost.filter((it) => it.file === (source?.file ?? file) && it.fault);
    const cause = source ? own.find(({ first, last }) => first <= source.first && source.last <= last) : own[0];
    return cause?.fault ?? attempts.find(({ program }) => program.files.includes(file))?.fault;
  };
}

function idOf(file: string, name: string): string {
  return name ? `${file}::${name}` : file;
}
