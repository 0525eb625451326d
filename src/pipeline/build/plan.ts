import { Material } from "../../artifacts/common.js";
import { PlanDraft, SkeletonDraft } from "../../artifacts/plan.js";
import { unless } from "../../artifacts/problems.js";
import { mappingTask } from "../../checks/port/port-brief.js";
import { sectionsOf } from "../../engine/question.js";
import { laterUnits, sightOf } from "../../engine/sight.js";
import type { Snapshot, Transaction } from "../../engine/snapshot.js";
import { now, planOf } from "../../engine/units.js";
import type { Outputs, SeatStep } from "../../seats/seat-step.js";
import { shellLine } from "../../support/text.js";
import { iterationRef, laneRef, REFS, type Ref } from "../../task/layout.js";
import { findSkeleton } from "../../workspace/skeleton.js";
import { cleanBrief } from "../clean-brief.js";
import { groundworkOf } from "../groundwork.js";
import { planProblems } from "./plan-checks.js";

const MAX_LISTED = 40;

/** The architect keeps the map of the destination, and plans one unit's work. */
export const plan: SeatStep<Outputs<"skeleton-draft" | "plan-draft">> = {
  role: "clean-architect",

  async assign(work) {
    const { sections, readFirst, obligations } = cleanBrief(work);
    const skeleton = findSkeleton(work);
    const earlier = work.covered.plan_ref ? planOf(work, work.covered) : undefined;
    const { programs } = await work.commands.toolchain();
    const working = work.state.progress.runner?.commands ?? [];
    const version = await work.commands.runtimeVersion();
    const groundwork = groundworkOf(work);
    return {
      nextAction: earlier ? "Revise the plan, for the present spec and the tickets." : "Plan this unit's work.",
      sections: sectionsOf({
        ...sections,
        "The port's mapping": mappingTask(work),
        "Obligation refs, each for some work item's public_contract_refs": obligations,
        "The sandbox": [
          `A verification command starts with one of: ${programs.join(", ")}.`,
          "It runs in a copy of code/, with no network, no shell and nothing installed but the plan's dependencies.",
          ...(version ? [`It has ${version}.`] : []),
          ...(working.length > 0 ? [`Tried, and known to work there: ${working.join("; ")}. Others may not.`] : []),
        ],
        ...groundwork.sections,
        "The last plan verified with": latestCommands(work),
        "Other units, which are built beside this one or after it": laterUnits(work)
          .slice(0, MAX_LISTED)
          .map(({ unit_id, intent }) => `${unit_id}: ${intent}`),
      }),
      readFirst: [...readFirst, ...groundwork.readFirst],
      outputs: ["skeleton-draft", "plan-draft"],
      seeds: {
        "skeleton-draft": skeleton && SkeletonDraft.strip().parse(skeleton),
        "plan-draft": earlier && PlanDraft.strip().parse(earlier),
      },
    };
  },

  async review(work, outputs) {
    return unless(await planProblems(work, outputs["skeleton-draft"], outputs["plan-draft"]), outputs);
  },

  accept(tx, { "skeleton-draft": skeleton, "plan-draft": draft }) {
    const { lane, unit, covered } = tx;
    const ref = iterationRef("clean", lane.round, "implementation-plan");
    storeSkeleton(tx, laneRef("clean", unit.unit_id, "skeleton-manifest"), skeleton);
    tx.put(ref, {
      plan_id: `plan-${lane.round}`,
      unit_id: unit.unit_id,
      created_at: now(),
      source_artifacts: [REFS.context, covered.spec_ref ?? []].flat(),
      architecture_manifest_ref: REFS.skeleton,
      code_hygiene_policy: tx.goal.code_hygiene_policy,
      ...draft,
    });
    covered.plan_ref = ref;
    lane.replans = false;
    return "done";
  },
};

export function storeSkeleton(tx: Transaction, ref: Ref<"skeleton-manifest">, skeleton: SkeletonDraft): void {
  tx.put(ref, {
    manifest_id: `skeleton-${tx.task.id}`,
    target_language: tx.goal.target_stack.language,
    ...skeleton,
    implementation_forbidden_material: Material.options,
  });
}

function latestCommands(view: Snapshot): string[] {
  const { cases } = sightOf(view);
  const latest = view.state.coverage.source_units.findLast(
    (row) => row.plan_ref && (Object.hasOwn(cases, row.unit_id) || row.unit_id === view.lane?.unit_id),
  );
  const commands = latest ? planOf(view, latest).verification_strategy : [];
  return commands.map(({ command_id, command }) => `${command_id}: ${shellLine(command)}`);
}
