import { Material } from "../../artifacts/common.js";
import { PlanDraft, SkeletonDraft } from "../../artifacts/plan.js";
import { sectionsOf } from "../../engine/question.js";
import { advance } from "../../engine/rounds.js";
import type { Run } from "../../engine/snapshot.js";
import { now, planOf, workOf } from "../../engine/units.js";
import { type Outputs, type SeatStep, unless } from "../../seats/seat-step.js";
import { shellLine } from "../../support/text.js";
import { iterationRef, REFS } from "../../task/layout.js";
import { cleanBrief } from "../clean-brief.js";
import { groundworkOf } from "../groundwork.js";
import { planProblems } from "./plan-checks.js";

/** The architect keeps the map of the destination, and plans one unit's work. */
export const plan: SeatStep<Outputs<"skeleton-draft" | "plan-draft">> = {
  role: "clean-architect",

  async assign(run) {
    const work = workOf(run);
    const { sections, readFirst, obligations } = cleanBrief(run);
    const skeleton = run.find(REFS.skeleton);
    const earlier = work.covered.plan_ref ? planOf(run, work.covered) : undefined;
    const { programs } = await run.commands.toolchain();
    const working = await run.commands.workingCommands();
    const version = await run.commands.runtimeVersion();
    const groundwork = groundworkOf(run);
    return {
      nextAction: earlier ? "Revise the plan, for the present spec and the tickets." : "Plan this unit's work.",
      sections: sectionsOf({
        ...sections,
        "Obligation refs, each for some work item's public_contract_refs": obligations,
        "The sandbox": [
          `A verification command starts with one of: ${programs.join(", ")}.`,
          "It runs in a copy of code/, with no network, no shell and nothing installed but the plan's dependencies.",
          ...(version ? [`It has ${version}.`] : []),
          ...(working.length > 0 ? [`Tried, and known to work there: ${working.join("; ")}. Others may not.`] : []),
        ],
        ...groundwork.sections,
        "The last plan verified with": latestCommands(run),
      }),
      readFirst: [...readFirst, ...groundwork.readFirst],
      outputs: ["skeleton-draft", "plan-draft"],
      seeds: {
        "skeleton-draft": skeleton && SkeletonDraft.strip().parse(skeleton),
        "plan-draft": earlier && PlanDraft.strip().parse(earlier),
      },
    };
  },

  async review(run, outputs) {
    return unless(await planProblems(run, outputs["skeleton-draft"], outputs["plan-draft"]), outputs);
  },

  accept(run, { "skeleton-draft": skeleton, "plan-draft": draft }) {
    const { iteration, unit, covered } = workOf(run);
    const ref = iterationRef("clean", iteration.number, "implementation-plan");
    storeSkeleton(run, skeleton);
    run.put(ref, {
      plan_id: `plan-${iteration.number}`,
      unit_id: unit.unit_id,
      created_at: now(),
      source_artifacts: [REFS.context, covered.spec_ref ?? []].flat(),
      architecture_manifest_ref: REFS.skeleton,
      code_hygiene_policy: run.goal.code_hygiene_policy,
      ...draft,
    });
    covered.plan_ref = ref;
    advance(run);
  },
};

export function storeSkeleton(run: Run, skeleton: SkeletonDraft): void {
  run.put(REFS.skeleton, {
    manifest_id: `skeleton-${run.task.id}`,
    target_language: run.goal.target_stack.language,
    ...skeleton,
    implementation_forbidden_material: Material.options,
  });
}

function latestCommands(run: Run): string[] {
  const planned = run.state.coverage.source_units.filter((row) => row.plan_ref);
  const latest = planned.toSorted((a, b) => (a.plan_ref ?? "").localeCompare(b.plan_ref ?? "")).at(-1);
  const commands = latest ? planOf(run, latest).verification_strategy : [];
  return commands.map(({ command_id, command }) => `${command_id}: ${shellLine(command)}`);
}
