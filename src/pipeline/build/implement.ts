import type { Problem } from "../../artifacts/problems.js";
import type { Observed } from "../../artifacts/reports.js";
import { checkIds } from "../../checks/verification.js";
import { sectionsOf } from "../../engine/question.js";
import { advance } from "../../engine/rounds.js";
import type { Run } from "../../engine/snapshot.js";
import { inSpecMount, now, planOf, specOf, workOf } from "../../engine/units.js";
import { inFile, type Outputs, problemIf, type SeatStep } from "../../seats/seat-step.js";
import { shellLine, someOf } from "../../support/text.js";
import { iterationRef, REFS } from "../../task/layout.js";
import { isUnder, plannedPaths, workableAreas } from "../../workspace/ownership.js";
import { currentTree, hashIn } from "../../workspace/tree.js";
import { cleanBrief } from "../clean-brief.js";
import { openIncident } from "../incident.js";
import { protectUserWork, reviewBuild } from "./building.js";

type Reports = Outputs<"implementation-draft" | "qc-draft">;

/** The implementer writes one unit's code and tests. */
export const implement: SeatStep<Reports, Reports & { observed: Observed }> = {
  role: "clean-qa-editor",

  async assign(run) {
    const { covered } = workOf(run);
    const plan = planOf(run, covered);
    const planned = plannedPaths(plan);
    const inTheWay = (await protectUserWork(run)).filter((path) => planned.some((prefix) => isUnder(prefix, path)));
    if (inTheWay.length > 0) {
      const message = `The plan changes ${someOf(inTheWay)}, where you have uncommitted work. Commit or stash it first.`;
      return { id: "unit-blocked", message };
    }

    const { sections, readFirst } = cleanBrief(run);
    const areas = run.read(REFS.skeleton).areas.filter(({ area_id }) => workableAreas(plan).has(area_id));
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
          ...checkIds(run).slice(plan.verification_strategy.length),
        ],
      }),
      readFirst: [...readFirst, inSpecMount(covered.plan_ref)],
      outputs: ["implementation-draft", "qc-draft"],
    };
  },

  review(run, outputs) {
    const succeeded = outputs["implementation-draft"].final_status === "complete";
    return reviewBuild(run, outputs, { succeeded, problems: reportProblems(run, outputs) });
  },

  accept(run, { "implementation-draft": report, "qc-draft": qc, observed }) {
    const { iteration, unit, covered } = workOf(run);
    const header = { unit_id: unit.unit_id, created_at: now() };
    const complete = report.final_status === "complete";
    const flawless = qc.untested_scenarios.length === 0 && qc.architecture_status === "aligned";
    const reviewed = [covered.spec_ref, covered.plan_ref, REFS.skeleton].flatMap((ref) => ref ?? []);
    const ref = iterationRef("clean", iteration.number, "implementation-report");

    run.put(ref, { ...header, plan_ref: covered.plan_ref ?? "", ...report, ...observed });
    run.put(iterationRef("clean", iteration.number, "qc-report"), {
      ...header,
      artifact_hashes: reviewed.map((artifact) => ({ artifact, sha256: run.task.store.inventory.get(artifact) ?? "" })),
      schema_status: "passed",
      coverage_status: complete && qc.untested_scenarios.length > 0 ? "partial" : report.final_status,
      ...qc,
      final_status: complete ? (flawless ? "passed" : "passed-with-gaps") : "blocked",
    });
    covered.report_ref = ref;
    if (complete) advance(run);
    else iteration.todo = ["screen", "review-implementation", "settle"];
    if (qc.leakage_status === "failed") {
      openIncident(run, {
        cause: "role-report",
        role: this.role,
        summary: "The implementer saw source material in its inputs.",
      });
    }
  },
};

function reportProblems(run: Run, { "implementation-draft": report, "qc-draft": qc }: Reports): Problem[] {
  const { covered } = workOf(run);
  const items = planOf(run, covered).work_items;
  const scenarios = specOf(run, covered).test_scenarios.map(({ scenario_id }) => scenario_id);
  const blocked = report.blocked_work_items.map(({ work_item_id }) => work_item_id);
  const complete = report.final_status === "complete";
  const tree = currentTree(run);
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
