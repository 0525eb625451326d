import type { Outcome, ProgramInput } from "../artifacts/cases.js";
import { runBatch } from "./program-batch.js";
import { driverScript } from "./program-script.js";
import type { Subject } from "./subject.js";

const CASE_SECONDS = 5;

/** One outcome per input, in order, from one start of the sandbox. */
export function runProgramCases(subject: Subject, command: string[], inputs: ProgramInput[]): Promise<Outcome[]> {
  const patience = { seconds: CASE_SECONDS, mostTimeOuts: inputs.length };
  return runBatch(subject, inputs, patience, (folder, cases) =>
    driverScript(
      folder,
      command,
      cases.map(([at, { argv }]) => [at, argv]),
      patience,
    ),
  );
}
