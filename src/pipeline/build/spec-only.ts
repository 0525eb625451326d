import { SkeletonDraft } from "../../artifacts/plan.js";
import { inFile, problemIf, unless } from "../../artifacts/problems.js";
import type { CoverageVerdict } from "../../artifacts/reviews.js";
import { obligationRef, obligationsOf, specIdOf } from "../../artifacts/spec.js";
import { testPlanRefOf } from "../../checks/case-sets.js";
import { sectionsOf } from "../../engine/question.js";
import type { LaneTransaction } from "../../engine/snapshot.js";
import { describeTicket, openTickets } from "../../engine/tickets.js";
import { inSpecMount, now, specOf } from "../../engine/units.js";
import { evidenceLines } from "../../seats/evidence.js";
import type { Outputs, SeatStep } from "../../seats/seat-step.js";
import { caseSetRef, iterationRef, REFS } from "../../task/layout.js";
import { findSkeleton } from "../../workspace/skeleton.js";
import { cleanBrief } from "../clean-brief.js";
import { goalInput, userRules } from "../ledger-inputs.js";
import { storeSkeleton } from "./plan.js";
import { skeletonProblems } from "./plan-checks.js";
import { verdictProblems } from "./verify.js";

/** For a goal that ends with specs: the architect maps a destination that others will build. */
export const outline: SeatStep<Outputs<"skeleton-draft">> = {
  role: "clean-architect",

  async assign(work) {
    const { sections, readFirst } = cleanBrief(work);
    const skeleton = findSkeleton(work);
    const specId = specIdOf(work.unit.unit_id);
    return {
      nextAction: `This task ends with specs and no code, so write only the skeleton. Some area lists ${specId} in spec_ids.`,
      sections: sectionsOf(sections),
      readFirst,
      outputs: ["skeleton-draft"],
      seeds: { "skeleton-draft": skeleton && SkeletonDraft.strip().parse(skeleton) },
    };
  },

  async review(work, outputs) {
    const skeleton = outputs["skeleton-draft"];
    const mapped = skeleton.areas.flatMap(({ spec_ids }) => spec_ids);
    const earlier = findSkeleton(work)?.areas.flatMap(({ spec_ids }) => spec_ids) ?? [];
    const specs = work.state.manifest.units.map(({ unit_id }) => specIdOf(unit_id));
    const needed = specs.filter((id) => earlier.includes(id) || id === specIdOf(work.unit.unit_id));
    const unmapped = needed.flatMap((id) =>
      problemIf(!mapped.includes(id), "$.areas", `No area has ${id} in spec_ids.`),
    );
    return unless(inFile("skeleton-draft", [...skeletonProblems(work, skeleton), ...unmapped]), outputs);
  },

  accept(tx, { "skeleton-draft": skeleton }) {
    storeSkeleton(tx, REFS.skeleton, skeleton);
    return "done";
  },
};

/** The manager compares the approved spec with the original, since there is no code to compare. */
export const appraise: SeatStep<Outputs<"coverage-verdict">> = {
  role: "contaminated-manager-verifier",

  async assign(work) {
    const { unit, covered } = work;
    const spec = specOf(work, covered);
    return {
      nextAction:
        "Your job: verify this unit's spec. The task ends with specs and no code. An obligation is covered when a builder " +
        "could match the original from the spec alone. Tickets go to the analyst, and resemblance is `independent`.",
      sections: sectionsOf({
        "The unit": [`A ${unit.unit_kind} unit: ${unit.intent}`, unit.description],
        "Its source": evidenceLines(work, unit),
        "The user's rules": userRules(work),
        "Obligation refs": obligationsOf(spec.spec_id, spec),
        "Open tickets": openTickets(work, unit.unit_id).map(describeTicket),
      }),
      readFirst: ["ledgers/goal.json", inSpecMount(covered.spec_ref)],
      inputs: goalInput(work),
      outputs: ["coverage-verdict"],
    };
  },

  async review(work, outputs) {
    const verdict = outputs["coverage-verdict"];
    const suspected = problemIf(
      verdict.resemblance.verdict === "suspected",
      "$.resemblance",
      "There is no code. Raise a ticket.",
    );
    return unless(inFile("coverage-verdict", [...verdictProblems(work, verdict), ...suspected]), outputs);
  },

  accept(tx, { "coverage-verdict": verdict }) {
    tx.put(iterationRef("contaminated", tx.lane.round, "coverage-verdict"), verdict);
    return "done";
  },
};

/** Records each obligation's standing and the QC report, and returns the gaps. */
export function judgeSpec(tx: LaneTransaction, verdict: CoverageVerdict | undefined): string[] {
  const { lane, unit, covered } = tx;
  if (!verdict) return ["The manager has not compared the spec with the original."];
  const spec = specOf(tx, covered);
  const set = tx.find(caseSetRef(unit.unit_id));
  covered.public_surface_coverage = obligationsOf(spec.spec_id, spec).map((ref) => ({
    ref,
    status: verdict.obligations.find((entry) => entry.ref === ref)?.status ?? "gap",
    scenario_refs: spec.test_scenarios.filter(({ coverage }) => coverage.includes(ref)).map((s) => s.scenario_id),
    work_item_refs: [],
    verification_refs:
      set?.cases.filter((c) => c.tier === "visible" && c.covers.includes(ref)).map((c) => c.case_id) ?? [],
  }));
  const gaps = covered.public_surface_coverage.filter(({ status }) => status === "gap");

  const reviewed = [covered.spec_ref ?? [], REFS.skeleton, covered.cases_version ? testPlanRefOf(covered) : []].flat();
  const untestable = spec.public_surface.filter(({ name }) => set?.untestable.some((entry) => entry.name === name));
  tx.put(iterationRef("clean", lane.round, "qc-report"), {
    unit_id: unit.unit_id,
    created_at: now(),
    artifact_hashes: reviewed.map((artifact) => ({ artifact, sha256: tx.task.store.inventory.get(artifact) ?? "" })),
    schema_status: "passed",
    coverage_status: gaps.length === 0 ? "complete" : "partial",
    architecture_status: "aligned",
    leakage_status: "passed",
    untested_scenarios: [],
    findings: untestable.map((entry) => ({
      severity: "low",
      category: "testability",
      summary: `No case can reach ${obligationRef(spec.spec_id, entry)}.`,
    })),
    final_status: gaps.length === 0 && untestable.length === 0 ? "passed" : "passed-with-gaps",
  });
  return gaps.map(({ ref }) => `${ref} has no covered verdict from the manager.`);
}
