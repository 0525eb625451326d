import type { Outcome, ProgramInput } from "../artifacts/cases.js";
import { runBatch } from "./program-batch.js";
import { driverScript } from "./program-script.js";
import type { Subject } from "./subject.js";

/** One outcome per input, in order, from one start of the sandbox. */
export function runProgramCases(subject: Subject, command: string[], inputs: ProgramInput[]): Promise<Outcome[]> {
  return runBatch(subject, inputs, (folder, cases) =>
    driverScript(
      folder,
      command,
      cases.map(([at, { argv }]) => [at, argv]),
    ),
  );
}
