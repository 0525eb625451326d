import type { VerificationResult } from "../artifacts/reports.js";
import type { Snapshot } from "../engine/snapshot.js";
import { describeInput, describeOutcome, finerPoints } from "../parity/outcomes.js";
import { prepareCandidate } from "./candidate.js";
import { visibleCases } from "./case-sets.js";

/** The check that `run_check` has beside the plan's commands. */
export const VISIBLE_CASES = "visible-cases";
const MAX_SHOWN = 20;

/** `printed` is all in the result that came from the code. */
export async function checkVisibleCases(view: Snapshot): Promise<{ result: VerificationResult; printed: string }> {
  const cases = visibleCases(view);
  const mark = await prepareCandidate(view);
  const failed = (await mark(cases)).filter(({ passed }) => !passed);
  const shown = failed.slice(0, MAX_SHOWN);
  const lines = shown.map(
    ({ case_id, input, expected, actual }) =>
      `${case_id}: ${describeInput(input)}\n  expected: ${describeOutcome(expected)}\n  yours:    ${describeOutcome(actual)}${finerPoints(expected, actual)}`,
  );
  const more = failed.length > shown.length ? ` The first ${shown.length} are shown.` : "";
  return {
    result: {
      command_id: VISIBLE_CASES,
      command: [],
      status: failed.length === 0 ? "passed" : "failed",
      tests_run: cases.length,
      output_summary: [...lines, `${cases.length - failed.length} passed, ${failed.length} failed.${more}`].join("\n"),
    },
    printed: shown.map(({ expected, actual }) => describeOutcome(actual) + finerPoints(expected, actual)).join("\n"),
  };
}
