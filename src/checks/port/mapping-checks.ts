import type { Mapping } from "../../artifacts/mapping.js";
import type { PlanDraft, SkeletonDraft } from "../../artifacts/plan.js";
import { inFile, type Problem, problemIf } from "../../artifacts/problems.js";
import type { Snapshot } from "../../engine/snapshot.js";
import { digestOf } from "../../support/hash.js";
import { REFS } from "../../task/layout.js";
import { stackOf } from "../../wall/sandbox/stacks.js";
import { ownerOf } from "../../workspace/ownership.js";
import { customsOf, isPort, takesCalls } from "./port.js";
import { FORMAT, LINT } from "./style.js";

const NEEDED = "This is a port, so say here how names, errors, options and absent values map. The brief tells how.";

export function portProblems(view: Snapshot, skeleton: SkeletonDraft, plan: PlanDraft): Problem[] {
  const { mapping } = skeleton;
  if (!isPort(view)) return inFile("skeleton-draft", problemIf(mapping, "$.mapping", "This is no port. Leave it out."));
  const landed = view.find(REFS.skeleton)?.mapping;
  const taken = plan.verification_strategy.find(({ command_id }) => [FORMAT, LINT].includes(command_id));
  return [
    ...inFile("skeleton-draft", [
      ...problemIf(!mapping, "$.mapping", NEEDED),
      ...(!mapping ? [] : landed ? changesTo(landed, mapping) : foreignWays(view, mapping)),
      ...[["README.md"], customsOf(view)?.manifests ?? []].flatMap((paths) =>
        problemIf(
          paths.length > 0 && !paths.some((path) => ownerOf(skeleton, path)),
          "$.areas",
          `A port has ${paths.join(" or ")}, and no area owns it.`,
        ),
      ),
    ]),
    ...inFile(
      "plan-draft",
      problemIf(taken, "$.verification_strategy", `${taken?.command_id} is the id of a check of the controller's.`),
    ),
  ];
}

/** Go's errors have no kinds, on whichever side of a call case they are. */
export function lacksErrorKinds(view: Snapshot): boolean {
  return (
    takesCalls(view) &&
    [view.goal.target_stack, view.original.setup].some((side) => side && stackOf(side)?.name === "Go")
  );
}

/** Code has been written to the landed mapping, so a later unit may only add renames. */
export function changesTo(landed: Mapping, mapping: Mapping): Problem[] {
  const renames = Object.entries(mapping.names.renames).filter(([name]) => Object.hasOwn(landed.names.renames, name));
  const kept = { ...mapping, names: { ...mapping.names, renames: Object.fromEntries(renames) } };
  return (["names", "errors", "options", "absent"] as const).flatMap((part) =>
    problemIf(
      digestOf(kept[part]) !== digestOf(landed[part]),
      `$.mapping.${part}`,
      `The mapping is stated once, and you may only add renames. Keep ${JSON.stringify(landed[part])}.`,
    ),
  );
}

function foreignWays(view: Snapshot, { errors, options, absent }: Mapping): Problem[] {
  const customs = customsOf(view);
  const { language } = view.goal.target_stack;
  const outside = (path: string, chosen: string[], usual: string[] = chosen) =>
    problemIf(
      chosen.some((way) => !usual.includes(way)),
      path,
      `In ${language}, choose from ${usual.join(", ")}.`,
    );
  return [
    ...outside("$.mapping.options.as", [options.as], customs?.options),
    ...outside("$.mapping.absent.as", absent.as, customs?.absent),
    ...problemIf(
      lacksErrorKinds(view) && errors.merged !== "all",
      "$.mapping.errors.merged",
      'Cases cannot tell kinds of error apart in this port, so it is "all".',
    ),
  ];
}
