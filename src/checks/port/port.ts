import type { Outcome } from "../../artifacts/cases.js";
import { isSpecOnly } from "../../artifacts/goal.js";
import type { Mapping } from "../../artifacts/mapping.js";
import { type Snapshot, takesAnyOriginal } from "../../engine/snapshot.js";
import { agreesInPort } from "../../parity/mapping/agreement.js";
import { agrees } from "../../parity/outcomes.js";
import { stackOf } from "../../wall/sandbox/stacks.js";
import { findSkeleton } from "../../workspace/skeleton.js";
import { usesDrivers } from "../drivers.js";
import { CUSTOMS, type Customs } from "./customs.js";

/** Whether the new code is in another language than the original. That of a program seen from outside is not known. */
export function isPort({ state, goal, config, original }: Snapshot): boolean {
  if (!takesAnyOriginal(state) || isSpecOnly(goal) || !original.setup) return false;
  const hasLanguage = config.original.evidence === "source" && (stackOf(original.setup)?.name ?? "Shell") !== "Shell";
  return (hasLanguage || original.setup.library !== undefined) && original.strictness === "across-languages";
}

/** Undefined: the task is no port, or the table lacks its language. Rust behind a C ABI keeps Rust's ways too. */
export function customsOf(view: Snapshot): Customs | undefined {
  const language = stackOf(view.goal.target_stack)?.name ?? "";
  return isPort(view) || (view.original.isSameAbi && language === "Rust") ? CUSTOMS[language] : undefined;
}

/** Otherwise its cases are runs of a program or a driver, and the mapping only guides the API. */
export function takesCalls(view: Snapshot): boolean {
  return view.config.pipeline.cases && view.original.setup?.library !== undefined && !usesDrivers(view);
}

export function mappingOf(view: Snapshot): Mapping | undefined {
  return isPort(view) ? findSkeleton(view)?.mapping : undefined;
}

/** How the new code's outcomes are held against the expected ones: in a port, by its mapping. */
export function agreementOf(view: Snapshot): (expected: Outcome, actual: Outcome) => boolean {
  const { setup, strictness } = view.original;
  const mapping = mappingOf(view);
  if (!mapping || !setup) return (expected, actual) => agrees(expected, actual, strictness);
  return (expected, actual) => agreesInPort(expected, actual, { mapping, from: stackOf(setup)?.name });
}
