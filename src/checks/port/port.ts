import { isSpecOnly } from "../../artifacts/goal.js";
import type { Mapping } from "../../artifacts/mapping.js";
import { type Snapshot, takesAnyOriginal } from "../../engine/snapshot.js";
import { stackOf } from "../../wall/sandbox/stacks.js";
import { findSkeleton } from "../../workspace/skeleton.js";
import { CUSTOMS, type Customs } from "./customs.js";

/** Whether the new code is in another language than the original. That of a program seen from outside is not known. */
export function isPort({ state, goal, config, original }: Snapshot): boolean {
  if (!takesAnyOriginal(state) || isSpecOnly(goal) || !original.setup) return false;
  const hasLanguage = config.original.evidence === "source" && (stackOf(original.setup)?.name ?? "Shell") !== "Shell";
  return (hasLanguage || original.setup.library !== undefined) && original.strictness === "across-languages";
}

/** Undefined: the task is no port, or the table lacks its language. */
export function customsOf(view: Snapshot): Customs | undefined {
  return isPort(view) ? CUSTOMS[stackOf(view.goal.target_stack)?.name ?? ""] : undefined;
}

export function mappingOf(view: Snapshot): Mapping | undefined {
  return isPort(view) ? findSkeleton(view)?.mapping : undefined;
}
