import type { Manifest, Unit } from "../artifacts/manifest.js";

/** The units that `--unit` chose, with the foundation and all that they depend on; foundation first. */
export function sliceOf(manifest: Manifest): Unit[] {
  const { units, loop_context } = manifest;
  const chosen = new Set(loop_context.selected_units);
  for (const id of chosen) {
    for (const needed of units.find(({ unit_id }) => unit_id === id)?.depends_on ?? []) chosen.add(needed);
  }
  const first = firstUnitOf(manifest);
  const rest = units.filter((unit) => unit !== first && (chosen.size === 0 || chosen.has(unit.unit_id)));
  return first ? [first, ...rest] : [];
}

export function isFoundation(unit: Pick<Unit, "unit_kind">): boolean {
  return unit.unit_kind === "foundation";
}

/** The unit that lays the foundation. In a small task, that is folded into the unit that has all the behaviour. */
export function firstUnitOf({ units }: Manifest): Unit | undefined {
  return units.find(isFoundation) ?? units[0];
}

/** The ids of the units that this one builds on directly. */
export function needsOf(manifest: Manifest, unit: Unit): string[] {
  const first = firstUnitOf(manifest)?.unit_id ?? unit.unit_id;
  return first === unit.unit_id ? [] : [...new Set([first, ...unit.depends_on])];
}

/** The same, and all that those build on. */
export function foundationsOf(manifest: Manifest, unit: Unit): Set<string> {
  const units = new Map(manifest.units.map((other) => [other.unit_id, other]));
  const below = new Set(needsOf(manifest, unit));
  for (const id of below) for (const needed of units.get(id)?.depends_on ?? []) below.add(needed);
  return below;
}

/** By unit, the length of the longest chain of units that wait on it. A unit is listed after all that it needs. */
export function chainsOf(manifest: Manifest, slice: Unit[]): Map<string, number> {
  const chains = new Map<string, number>();
  for (const unit of slice.toReversed()) {
    const length = (chains.get(unit.unit_id) ?? 0) + 1;
    for (const id of needsOf(manifest, unit)) chains.set(id, Math.max(chains.get(id) ?? 0, length));
  }
  return chains;
}
