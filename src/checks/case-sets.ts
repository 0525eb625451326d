import type { Case, CaseInput, CaseSet, Outcome, VisibleCase } from "../artifacts/cases.js";
import { numbered } from "../artifacts/common.js";
import type { UnitCoverage } from "../artifacts/ledgers.js";
import { obligationRef, type SpecDraft, specIdOf } from "../artifacts/spec.js";
import { exemptNamesOf, gateOf, sightOf } from "../engine/sight.js";
import type { Snapshot, Transaction, Work } from "../engine/snapshot.js";
import { namesIn } from "../parity/drafts.js";
import { demandedResponses } from "../parity/service/demands.js";
import { takesRoute } from "../parity/service/requests.js";
import { digestOf } from "../support/hash.js";
import { caseSetRef, type Ref, testPlanRef } from "../task/layout.js";
import { stackOf } from "../wall/sandbox/stacks.js";
import { kindProblem } from "./case-kinds.js";

const MAX_FUZZED_FILE_CHARS = 1000;

/** A copy, to change and `put`. */
export function caseSetOf(view: Snapshot, unitId: string): CaseSet {
  return structuredClone(view.find(caseSetRef(unitId))) ?? { numbered: 0, cases: [], untestable: [] };
}

export function nextCaseId(set: CaseSet, unitId: string): string {
  return numbered(specIdOf(unitId).slice("spec-".length, 55), ++set.numbered);
}

/**
 * The units whose cases count, each with the version of its test plan that does. A lane answers for its own unit, and
 * for the covered ones whose code it has.
 */
export function unitsWithCases(view: Snapshot): UnitCoverage[] {
  const { cases } = sightOf(view);
  return view.state.coverage.source_units.flatMap((row) => {
    const cases_version = row.unit_id === view.lane?.unit_id ? row.cases_version : cases[row.unit_id];
    return cases_version ? { ...row, cases_version } : [];
  });
}

export function testPlanRefOf({ unit_id, cases_version }: UnitCoverage): Ref<"test-plan"> {
  return testPlanRef(unit_id, cases_version ?? 0);
}

/** The cases that the clean side has, of every unit. */
export function visibleCases(view: Snapshot): VisibleCase[] {
  return unitsWithCases(view).flatMap((row) => view.read(testPlanRefOf(row)).cases);
}

/** The unit's visible cases, if they differ from those that were last handed off. */
export function pendingTestPlan(view: Snapshot, row: UnitCoverage): VisibleCase[] | undefined {
  const cases = view.find(caseSetRef(row.unit_id))?.cases.filter(({ tier }) => tier === "visible");
  const plan = cases?.map(({ case_id, input, expected }) => ({ case_id, input, expected }));
  return digestOf(plan) === digestOf(view.find(testPlanRefOf(row))?.cases) ? undefined : plan;
}

/** The gate may have become stricter since the unit's cases were dealt. */
export function withholdStopped(tx: Transaction, unitId: string): void {
  const set = caseSetOf(tx, unitId);
  const gate = gateOf(tx);
  const stopped = set.cases.filter((entry) => entry.tier === "visible" && !gate.admitsCase(entry));
  for (const entry of stopped) entry.tier = "withheld";
  if (stopped.length > 0) tx.put(caseSetRef(unitId), set);
}

/** The obligations of the unit at hand whose names the input spells, or `named` lists. All test the package's own name. */
export function obligationsTestedBy(work: Work, spec: SpecDraft, input: CaseInput, named: string[] = []): string[] {
  const specId = specIdOf(work.unit.unit_id);
  const spelt = new Set([...namesIn(input), ...named, ...work.goal.public_names]);
  const isSpelt = (name: string) =>
    spelt.has(name) ||
    ("requests" in input && takesRoute(input, name)) ||
    spelt.has(name.replace(/\(\)$/, "").split(".").at(-1) ?? "");
  return spec.public_surface.filter(({ name }) => isSpelt(name)).map((entry) => obligationRef(specId, entry));
}

/** What keeps an input from running on both sides. For undefined the new code would get null, and could not tell the two apart. */
export function portabilityProblem(view: Snapshot, input: CaseInput): string | undefined {
  const { goal } = view;
  const unportable = stackOf(goal.target_stack)?.name !== "Node" && JSON.stringify(input).includes('{"$undefined":');
  return unportable ? "The new code's language has no undefined. Leave it out of the input." : kindProblem(view, input);
}

export function isSealed({ tier }: Case): boolean {
  return tier === "sealed" || tier === "withheld";
}

export function isOfCorpus({ origin }: Case): boolean {
  return origin === "corpus" || origin === "source-corpus";
}

/** Thousands of variants of a long file would take far longer than they are worth. */
export function isFitToFuzz(entry: Case): boolean {
  return !isOfCorpus(entry) || JSON.stringify(entry.input).length <= MAX_FUZZED_FILE_CHARS;
}

/** What a case may demand of the new code. An error's text counts only if it is an earned public name. */
export function demandOf(outcome: Outcome, earned: ReadonlySet<string>): Outcome {
  if ("responses" in outcome) return demandedResponses(outcome, (text) => earned.has(text));
  if ("raises" in outcome) {
    const { message = "", ...rest } = outcome;
    return earned.has(message) ? outcome : rest;
  }
  if (!("stdout" in outcome)) return outcome;
  const { stderr = "", ...rest } = outcome;
  return earned.has(stderr.trim()) ? outcome : rest;
}

/** Those of `items` for whose input the original has a steady answer, with what that answer demands. */
export async function answered<T extends { input: CaseInput }>(
  view: Snapshot,
  items: T[],
): Promise<(T & { expected: Outcome })[]> {
  return withOutcomes(view, items, await view.original.confirm(items.map(({ input }) => input)));
}

/** The same, where the original has answered already. */
export function withOutcomes<T>(
  view: Snapshot,
  items: T[],
  outcomes: (Outcome | "unstable")[],
): (T & { expected: Outcome })[] {
  const earned = new Set(exemptNamesOf(view));
  return items.flatMap((item, at) => {
    const outcome = outcomes[at] ?? "unstable";
    return outcome === "unstable" || "no_answer" in outcome ? [] : { ...item, expected: demandOf(outcome, earned) };
  });
}
