import type { Unit } from "../artifacts/manifest.js";
import type { SurfaceEntry } from "../artifacts/surface.js";
import { filesOfRefs } from "../source/refs.js";
import { REFS } from "../task/layout.js";
import { firstUnitOf, isFoundation } from "./graph.js";
import { isInLane, type Snapshot } from "./snapshot.js";

/** The entries that the unit's files define. The first unit lays out every import path and command too. */
export function entriesOf(view: Snapshot, unit: Unit): SurfaceEntry[] {
  const files = pathsOf(view, [unit]);
  const isFirst = firstUnitOf(view.state.manifest)?.unit_id === unit.unit_id;
  const taken = isFoundation(unit) ? pathsOfOthers(view, unit) : new Set<string>();
  return (view.find(REFS.surface)?.entries ?? []).filter(
    ({ name, file = "" }) => (isFirst && name === "") || (files.has(file) && !taken.has(file)),
  );
}

/** A drop-in must have the original's modules, so those do not count against the limit on an iteration's files. */
export function mostFilesOf(view: Snapshot): number {
  const isDropIn = isInLane(view) && view.original.strictness === "same-language";
  const modules = isDropIn ? entriesOf(view, view.unit).filter(({ name }) => name === "") : [];
  return view.goal.code_hygiene_policy.max_files_per_iteration + modules.length;
}

export function pathsOf(view: Snapshot, units: Unit[]): Set<string> {
  const refs = units.flatMap(({ source_index_refs }) => source_index_refs);
  return new Set(filesOfRefs(view.read(REFS.index), refs).map(({ path }) => path));
}

/** The files of the other units that have behaviour. */
export function pathsOfOthers(view: Snapshot, { unit_id }: Unit): Set<string> {
  const others = view.state.manifest.units.filter((unit) => unit.unit_id !== unit_id && !isFoundation(unit));
  return pathsOf(view, others);
}
