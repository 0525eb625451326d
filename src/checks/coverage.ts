import type { UnitCoverage } from "../artifacts/ledgers.js";
import type { Plan } from "../artifacts/plan.js";
import type { CodeCheck, ImplementationReport, QcReport } from "../artifacts/reports.js";
import type { CoverageVerdict } from "../artifacts/reviews.js";
import { obligationsOf, type Spec } from "../artifacts/spec.js";

export interface Evidence {
  spec: Spec;
  plan: Plan;
  report: ImplementationReport;
  qc: QcReport;
  check: CodeCheck;
  /** Missing when the work never got as far as the manager. */
  verdict?: CoverageVerdict;
}

/** Each obligation by its four links, and all that keeps the code from covering the spec. */
export function judgeCoverage(evidence: Evidence): {
  obligations: UnitCoverage["public_surface_coverage"];
  gaps: string[];
} {
  const { spec, plan, report, qc, check, verdict } = evidence;
  const untested = new Set(qc.untested_scenarios.map(({ scenario_id }) => scenario_id));
  const scenariosFor = (ref: string) =>
    spec.test_scenarios
      .filter(({ scenario_id, coverage }) => coverage.includes(ref) && !untested.has(scenario_id))
      .map(({ scenario_id }) => scenario_id);
  const failing = check.verification_results.filter(({ status }) => status === "failed");
  const gaps = failing.map(({ command_id }) => `The verification ${command_id} fails.`);
  if (report.final_status !== "complete") gaps.push(`The implementer's report is ${report.final_status}.`);

  const obligations = obligationsOf(spec.spec_id, spec).map((ref) => {
    const scenario_refs = scenariosFor(ref);
    const work_item_refs = plan.work_items
      .filter((item) => item.public_contract_refs.includes(ref))
      .map((item) => item.work_item_id);
    const links = {
      "no tested scenario": scenario_refs.length > 0,
      "no work item": work_item_refs.length > 0,
      "an unfinished work item": work_item_refs.every((id) => report.completed_work_items.includes(id)),
      "no covered verdict from the manager":
        verdict?.obligations.find((entry) => entry.ref === ref)?.status === "covered",
    };
    const broken = Object.entries(links).find(([, holds]) => !holds)?.[0];
    if (broken) gaps.push(`${ref} has ${broken}.`);
    return {
      ref,
      status: broken || failing.length > 0 ? ("gap" as const) : ("covered" as const),
      scenario_refs,
      work_item_refs,
      verification_refs: check.verification_results.flatMap(({ command_id, status }) =>
        status === "unchecked" ? [] : command_id,
      ),
    };
  });

  for (const { claim_id } of spec.invariants) {
    if (scenariosFor(claim_id).length === 0) gaps.push(`The invariant ${claim_id} is untested.`);
  }
  if (!verdict && gaps.length === 0) gaps.push("The manager has not compared the code with the original.");
  return { obligations, gaps };
}
