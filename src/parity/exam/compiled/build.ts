import { join, normalize } from "node:path";
import { limited } from "../../../support/serial.js";
import { type Examiner, type Fault, type TestProgram, TREE } from "../../languages/examiner.js";
import { endOfLog } from "../../languages/leavings.js";
import type { Draft } from "./draft.js";
import { fromTheTree, type Hall } from "./hall.js";

const MOST_ROUNDS = 20;
const AT_ONCE = 2;

/** `enter` is shell code that sets its `$out`. With a `fault`, it could not be built. */
export interface Attempt {
  program: TestProgram;
  enter: string;
  fault?: Fault;
}

/** Compiles each program, again and again without what the compiler objects to, until it builds or nothing helps. */
export async function buildAll(
  examiner: Examiner,
  hall: Hall,
  draft: Draft,
  programs: TestProgram[],
): Promise<Attempt[]> {
  const attempts = programs.map((program, at): Attempt => ({ program, enter: `out=$room/_built-${at}` }));
  const inTurn = limited(AT_ONCE);
  const written = new Map<string, string>();
  let open = attempts;
  for (let round = 0; round < MOST_ROUNDS && open.length > 0; round++) {
    for (const [file, text] of draft.texts) if (written.get(file) !== text) hall.write(join(TREE, file), text);
    for (const [file, text] of draft.texts) written.set(file, text);
    const faults = await Promise.all(open.map((attempt) => inTurn(() => faultsOf(examiner, hall, attempt))));
    const remedies = open.map(({ program }, at) =>
      (faults[at] ?? []).flatMap((fault) => draft.remediesFor(fault, program).map((cut) => ({ cut, fault }))),
    );
    for (const { cut, fault } of remedies.flat()) {
      if (draft.texts.get(cut.file)?.slice(cut.start, cut.end).trim()) draft.cut(cut, fault);
    }
    for (const [at, attempt] of open.entries()) attempt.fault = faults[at]?.[0];
    open = open.filter(({ fault, program: { files, helpers } }) => {
      const isChanged = [...files, ...helpers].some((file) => written.get(file) !== draft.texts.get(file));
      return fault && isChanged && files.some((file) => draft.texts.get(file)?.trim());
    });
  }
  return attempts;
}

async function faultsOf(examiner: Examiner, hall: Hall, { program, enter }: Attempt): Promise<Fault[]> {
  const { isDone, log } = await hall.shell(`${enter}; mkdir -p "$out"\n${program.compile}`);
  if (isDone) return [];
  const said = fromTheTree(log);
  const faults = examiner
    .faultsIn(said)
    .map((fault) => ({ ...fault, at: fault.at && { ...fault.at, file: normalize(fault.at.file) } }));
  return faults.length > 0 ? faults : [{ message: endOfLog(said), isLack: true }];
}
