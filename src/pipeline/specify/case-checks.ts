import type { CaseDraft, CaseList, CaseSet } from "../../artifacts/cases.js";
import { type Problem, problemIf } from "../../artifacts/problems.js";
import { obligationRef, type SpecDraft, specIdOf } from "../../artifacts/spec.js";
import { obligationsTestedBy, portabilityProblem } from "../../checks/case-sets.js";
import { headerProblem } from "../../checks/service.js";
import type { Snapshot, Work } from "../../engine/snapshot.js";
import { caseProblem, inputOf, keyOf } from "../../parity/drafts.js";
import { draftRef, REFS } from "../../task/layout.js";

/** Fewer cannot be split into tiers that mean anything. */
const LEAST_CASES = 10;

export function approvedSpec(work: Work): SpecDraft {
  return work.read(draftRef(work.unit.unit_id, "sanitized", "spec-draft"));
}

/** Every case tests the package's own name. */
export function testableNames({ goal }: Snapshot, spec: SpecDraft): string[] {
  return [...new Set(spec.public_surface.map(({ name }) => name))].filter((name) => !goal.public_names.includes(name));
}

export function goalChanges(view: Snapshot): string[] {
  const { add_features, remove_features } = view.read(REFS.context).goal_contract.feature_policy;
  return [...add_features, ...remove_features];
}

export function coverageOf(work: Work, draft: CaseDraft): string[] {
  return obligationsTestedBy(work, approvedSpec(work), inputOf(draft), draft.covers);
}

export function draftProblems(view: Snapshot, { cases, retired }: CaseList, set: CaseSet): Problem[] {
  const changes = goalChanges(view);
  return [
    ...cases.flatMap((draft, at) => {
      const unfounded = draft.goal_change !== undefined && !changes.includes(draft.goal_change);
      const fault =
        caseProblem(draft) ??
        portabilityProblem(view, inputOf(draft)) ??
        headerProblem(view, draft) ??
        (unfounded ? "goal_change must be one of the brief's entries, as written." : "");
      return problemIf(fault, `$.cases[${at}]`, fault);
    }),
    ...retired.flatMap((id) =>
      problemIf(!set.cases.some(({ case_id }) => case_id === id), "$.retired", `${id} is no case.`),
    ),
  ];
}

export function breadthProblems(work: Work, { cases, retired, untestable }: CaseList, set: CaseSet): Problem[] {
  const spec = approvedSpec(work);
  const specId = specIdOf(work.unit.unit_id);
  const kept = set.cases.filter(({ case_id }) => !retired.includes(case_id));
  const covered = new Set([
    ...kept.flatMap(({ covers }) => covers),
    ...cases.flatMap((draft) => coverageOf(work, draft)),
  ]);
  const excused = new Set([...set.untestable, ...untestable].map(({ name }) => name));
  const needed = testableNames(work, spec).filter((name) => !excused.has(name));
  const untested = spec.public_surface.filter(
    (entry) => needed.includes(entry.name) && !covered.has(obligationRef(specId, entry)),
  );
  const count = new Set([...kept.map(({ input }) => input), ...cases.map(inputOf)].map(keyOf)).size;
  return [
    ...untested.map(({ name }) => ({
      path: "$.cases",
      message: `No case tests ${JSON.stringify(name)}. Add one, name it in a case's covers, or list it as untestable.`,
    })),
    ...problemIf(
      (count > 0 || excused.size === 0) && count < LEAST_CASES,
      "$.cases",
      `Write at least ${LEAST_CASES} different cases.`,
    ),
  ];
}
