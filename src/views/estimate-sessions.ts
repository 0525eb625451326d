import type { RoleId } from "../artifacts/common.js";
import { type Config, rolesOf } from "../artifacts/config.js";
import type { Workflow } from "../artifacts/manifest.js";
import type { SizedUnit } from "./estimate-units.js";

/** What decides which sessions a unit has. */
export interface Route {
  config: Config;
  workflow: Workflow;
  specOnly: boolean;
}

/** They wait for the specs that a unit builds on. The others wait for the code. */
export const SPECIFYING: RoleId[] = [
  "contaminated-source-analyst",
  "contaminated-handoff-sanitizer",
  "contaminated-case-writer",
];

/** The role of each session in a unit's first iteration. The analyst has a second one, for lines that no case reaches. */
export function rolesOn({ isFoundation }: SizedUnit, route: Route): RoleId[] {
  const { config, workflow, specOnly } = route;
  const sits: Partial<Record<RoleId, boolean>> = {
    "contaminated-case-writer": !isFoundation,
    "clean-qa-editor": !specOnly,
    "clean-polish-reviewer": !specOnly && !polishesOnce(route),
    "contaminated-manager-verifier": !isFoundation || workflow === 1 || specOnly,
  };
  const roles = rolesOf(config).filter((role) => sits[role] ?? true);
  const widens = workflow > 2 && config.original.evidence === "source" && roles.includes("contaminated-case-writer");
  return widens ? [...roles, "contaminated-source-analyst"] : roles;
}

export function isExamined({ workflow, specOnly }: Route): boolean {
  return workflow > 2 && !specOnly;
}

export function polishesOnce({ config, workflow, specOnly }: Route): boolean {
  return workflow > 1 && config.pipeline.polish === true && !specOnly;
}

/** The most sessions that must follow each other, however many jobs there are. */
export function longestChain(units: SizedUnit[], route: Route): number {
  const [specified, built] = [new Map<string, number>(), new Map<string, number>()];
  // The foundation may be listed anywhere, and any other unit is listed after all that it needs.
  for (const unit of units.toSorted((a, b) => Number(b.isFoundation) - Number(a.isFoundation))) {
    const roles = rolesOn(unit, route);
    const specifying = roles.filter((role) => SPECIFYING.includes(role)).length;
    const after = (ends: Map<string, number>) => Math.max(0, ...unit.needs.map((id) => ends.get(id) ?? 0));
    const crossed = after(route.workflow === 1 ? built : specified) + specifying;
    specified.set(unit.id, crossed);
    built.set(unit.id, Math.max(crossed, after(built)) + roles.length - specifying);
  }
  return Math.max(0, ...built.values());
}
