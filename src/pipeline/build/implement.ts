import { inFile, type Problem, problemIf } from "../../artifacts/problems.js";
import type { Observed } from "../../artifacts/reports.js";
import { checkIds } from "../../checks/verification.js";
import { sectionsOf } from "../../engine/question.js";
import type { Work } from "../../engine/snapshot.js";
import { inSpecMount, now, planOf, specOf } from "../../engine/units.js";
import type { Outputs, SeatStep } from "../../seats/seat-step.js";
import { shellLine, someOf } from "../../support/text.js";
import { iterationRef } from "../../task/layout.js";
import { isUnder, workableAreas } from "../../workspace/ownership.js";
import { skeletonOf, skeletonRefOf } from "../../workspace/skeleton.js";
import { currentTree, hashIn } from "../../workspace/tree.js";
import { cleanBrief } from "../clean-brief.js";
import { openIncident } from "../incident.js";
import { reviewBuild } from "./building.js";

type Reports = Outputs<"implementation-draft" | "qc-draft">;

/** The implementer writes one unit's code and tests. */
export const implement: SeatStep<Reports, Reports & { observed: Observed }> = {
  role: "clean-qa-editor",

  async assign(work) {
    const { covered } = work;
    const plan = planOf(work, covered);
    const { sections, readFirst } = cleanBrief(work);
    const areas = skeletonOf(work).areas.filter(({ area_id }) => workableAreas(plan).has(area_id));
    return {
      nextAction: covered.report_ref
        ? "This unit has code already. Meet the tickets, and bring it up to the present spec. Work items that are done stay done."
        : "Carry out the plan's work items.",
      sections: sectionsOf({
        ...sections,
        "You may write, below code/": [areas.flatMap((area) => area.owned_path_prefixes).join(", ")],
        "Work items": plan.work_items.map(({ work_item_id, status }) => `${work_item_id} (${status})`),
        "Checks, for run_check": [
          ...plan.verification_strategy.map((c) => `${c.command_id}: ${shellLine(c.command)}`),
          ...checkIds(work).slice(plan.verification_strategy.length),
        ],
      }),
      readFirst: [...readFirst, inSpecMount(covered.plan_ref)],
      outputs: ["implementation-draft", "qc-draft"],
    };
  },

  review(work, outputs) {
    const succeeded = outputs["implementation-draft"].final_status === "complete";
    return reviewBuild(work, outputs, { succeeded, problems: reportProblems(work, outputs) });
  },

  accept(tx, { "implementation-draft": report, "qc-draft": qc, observed }) {
    const { lane, unit, covered } = tx;
    const header = { unit_id: unit.unit_id, created_at: now() };
    const complete = report.final_status === "complete";
    const flawless = qc.untested_scenarios.length === 0 && qc.architecture_status === "aligned";
    const reviewed = [covered.spec_ref, covered.plan_ref, skeletonRefOf(tx)].flatMap((ref) => ref ?? []);
    const ref = iterationRef("clean", lane.round, "implementation-report");

    tx.put(ref, { ...header, plan_ref: covered.plan_ref ?? "", ...report, ...observed });
    tx.put(iterationRef("clean", lane.round, "qc-report"), {
      ...header,
      artifact_hashes: reviewed.map((artifact) => ({ artifact, sha256: tx.task.store.inventory.get(artifact) ?? "" })),
      schema_status: "passed",
      coverage_status: complete && qc.untested_scenarios.length > 0 ? "partial" : report.final_status,
      ...qc,
      final_status: complete ? (flawless ? "passed" : "passed-with-gaps") : "blocked",
    });
    covered.report_ref = ref;
    lane.unfinished = !complete;
    if (qc.leakage_status === "failed") {
      openIncident(tx, {
        cause: "role-report",
        role: this.role,
        summary: "The implementer saw source material in its inputs.",
      });
    }
    return "done";
  },
};

function reportProblems(work: Work, { "implementation-draft": report, "qc-draft": qc }: Reports): Problem[] {
  const { covered } = work;
  const items = planOf(work, covered).work_items;
  const scenarios = specOf(work, covered).test_scenarios.map(({ scenario_id }) => scenario_id);
  const blocked = report.blocked_work_items.map(({ work_item_id }) => work_item_id);
  const complete = report.final_status === "complete";
  const tree = currentTree(work);
  const exists = (path: string) =>
    hashIn(tree, path) !== null || Object.keys(tree.files).some((file) => isUnder(path, file));

  const ofItems = items.flatMap(({ work_item_id: id, target_paths, test_paths }) => {
    const done = report.completed_work_items.includes(id);
    const missing = [...target_paths, ...test_paths].filter(
      (path) => !exists(path) && !Object.hasOwn(tree.uncommitted, path),
    );
    return [
      ...problemIf(done === blocked.includes(id), "$", `List ${id} as either completed or blocked.`),
      ...problemIf(
        done && missing.length,
        "$.completed_work_items",
        `${id} is not done: code/ has no ${someOf(missing)}.`,
      ),
    ];
  });
  const strangers = [...report.completed_work_items, ...blocked].filter(
    (id) => !items.some((item) => item.work_item_id === id),
  );
  const unknown = qc.untested_scenarios.map(({ scenario_id }) => scenario_id).filter((id) => !scenarios.includes(id));
  return [
    ...inFile("implementation-draft", [
      ...ofItems,
      ...problemIf(strangers.length, "$", `The plan has no work item ${someOf(strangers)}.`),
      ...problemIf(complete && blocked.length, "$.final_status", "With a blocked work item, it is partial or blocked."),
      ...problemIf(
        !complete && !report.abstract_delta_tickets.length,
        "$.abstract_delta_tickets",
        "Say in a ticket what is needed.",
      ),
    ]),
    ...inFile(
      "qc-draft",
      problemIf(unknown.length, "$.untested_scenarios", `The spec has no scenario ${someOf(unknown)}.`),
    ),
  ];
}
