import type { VerificationResult } from "../artifacts/reports.js";
import { isThorough, type Snapshot } from "../engine/snapshot.js";
import { describeInput, describeOutcome, finerPoints } from "../parity/outcomes.js";
import { unship } from "../parity/shipping/ship.js";
import { missingFrom } from "../parity/surface/missing.js";
import { REFS } from "../task/layout.js";
import { type Candidate, markerOf, shippedAdapter, shippedSubject } from "./candidate.js";
import { visibleCases } from "./case-sets.js";

/** The check that `run_check` has beside the plan's commands. */
export const VISIBLE_CASES = "visible-cases";
const MAX_SHOWN = 20;
const MANIFESTS: Record<string, string> = {
  node: "`files` in package.json, or the ignore file that hides it",
  python: "the list of packages in pyproject.toml, or add the __init__.py that a folder lacks",
};

/** `printed` is all in the result that came from the code. */
export async function checkVisibleCases(view: Snapshot): Promise<{ result: VerificationResult; printed: string }> {
  const cases = visibleCases(view);
  const candidate = await shippedSubject(view);
  const failed = (await markerOf(view, candidate)(cases)).filter(({ passed }) => !passed);
  if ("subject" in candidate) unship(candidate.subject);
  const faults = await abiFaults(view, candidate);
  const notes = [...(isThorough(view.state) ? shippingNotes(view, candidate) : []), ...faults];
  const isWhole = "failure" in candidate || candidate.leftOut.length + faults.length === 0;
  const shown = "failure" in candidate && notes.length > 0 ? [] : failed.slice(0, MAX_SHOWN);
  const lines = shown.map(
    ({ case_id, input, expected, actual }) =>
      `${case_id}: ${describeInput(input)}\n  expected: ${describeOutcome(expected)}\n  yours:    ${describeOutcome(actual)}${finerPoints(expected, actual)}`,
  );
  const more = failed.length > shown.length && shown.length > 0 ? ` The first ${shown.length} are shown.` : "";
  return {
    result: {
      command_id: VISIBLE_CASES,
      command: [],
      status: failed.length === 0 && isWhole ? "passed" : "failed",
      tests_run: cases.length,
      output_summary: [
        ...lines,
        ...notes,
        `${cases.length - failed.length} passed, ${failed.length} failed.${more}`,
      ].join("\n"),
    },
    printed: [
      ...shown.map(({ expected, actual }) => describeOutcome(actual) + finerPoints(expected, actual)),
      ...notes,
    ].join("\n"),
  };
}

/** Where the code has a part of the ABI otherwise. What it lacks may be a later unit's, and the examination tells that. */
async function abiFaults(view: Snapshot, candidate: Candidate): Promise<string[]> {
  const wanted = view.original.isSameAbi && view.find(REFS.surface);
  if (!wanted || "failure" in candidate || !candidate.offer) return [];
  const offer = await candidate.offer();
  if ("failure" in offer) return [offer.failure];
  const found = offer.surface;
  return missingFrom(wanted, found)
    .filter(({ entry }) => entry.name === "" || found.entries.some(({ name }) => name === entry.name))
    .slice(0, MAX_SHOWN)
    .map(({ text }) => `The ABI differs: ${text}.`);
}

function shippingNotes(view: Snapshot, candidate: Candidate): string[] {
  if ("failure" in candidate) return [candidate.failure];
  const { leftOut, unchecked } = candidate;
  const manifest = MANIFESTS[shippedAdapter(view) ?? ""];
  if (!manifest) return [];
  const files = leftOut.slice(0, MAX_SHOWN).join(", ") + (leftOut.length > MAX_SHOWN ? " and more" : "");
  const lack = `Cases run on the packed and installed package, which leaves out ${files}. Mend ${manifest}.`;
  return [...(leftOut.length > 0 ? [lack] : []), ...unchecked];
}
