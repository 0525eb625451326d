import type { CaseInput, Outcome, ProgramInput } from "../artifacts/cases.js";
import type { ScriptRun } from "./languages/kit.js";

/** Programs in the original's language that use it as a library. A run's first argument names one. */
export type Drivers = ReadonlyMap<string, string>;

export const OUTSIDE_CONTRACT = "The driver takes no such input";

export function driverNameOf(unitId: string): string {
  return unitId.replace(/^unit-/, "");
}

/** A run of a driver as the script that it is. Any other input stays as it is. */
export function throughDriver(drivers: Drivers | undefined, input: CaseInput): CaseInput | ScriptRun {
  const script = "argv" in input ? drivers?.get(input.argv[0] ?? "") : undefined;
  if (script === undefined) return input;
  const { argv, ...surroundings } = input as ProgramInput;
  return { script, args: argv, ...surroundings };
}

/** Only a run that ends well counts, so that two drivers need not agree on how they refuse, nor on their files' modes. */
export function driverOutcome(outcome: Outcome): Outcome {
  if (!("stdout" in outcome)) return outcome;
  const { exit_code, stdout, stderr = "", files } = outcome;
  if (exit_code === 0) return { exit_code, stdout, stderr, files };
  return { no_answer: `${OUTSIDE_CONTRACT}: it exits with ${exit_code}. ${stderr.slice(0, 300)}`.trim() };
}
