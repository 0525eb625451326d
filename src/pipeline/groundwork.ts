import type { Spec } from "../artifacts/spec.js";
import { firstUnitOf, isFoundation, needsOf } from "../engine/graph.js";
import { sightOf } from "../engine/sight.js";
import { unitOf, type Work } from "../engine/snapshot.js";
import { inSpecMount } from "../engine/units.js";
import { someOf } from "../support/text.js";
import { specRef } from "../task/layout.js";

const MAX_NAMES = 40;

export interface Groundwork {
  specs: Spec[];
  /** The foundation's spec, which binds every unit. */
  readFirst: string[];
  /** A line for each other spec, so that a late unit costs no more reading than an early one. */
  sections: Record<string, string[]>;
}

/** The approved specs that the unit at hand builds on. */
export function groundworkOf(work: Work): Groundwork {
  const { specs } = sightOf(work);
  const built = needsOf(work.state.manifest, work.unit).flatMap((id) => {
    const ref = specRef(id, specs[id] ?? 0);
    const spec = work.find(ref);
    return spec ? { other: unitOf(work, id).unit, path: inSpecMount(ref), spec } : [];
  });
  const describe = ({ other, path, spec }: (typeof built)[number]) =>
    `${path}: ${other.intent} Its names: ${someOf(
      spec.public_surface.map(({ name }) => name),
      MAX_NAMES,
    )}.`;
  return {
    specs: built.map(({ spec }) => spec),
    readFirst: built.filter(({ other }) => isFoundation(other)).map(({ path }) => path),
    sections: {
      "The units that this one builds on. Search these for what you need, rather than reading them": built
        .filter(({ other }) => !isFoundation(other))
        .map(describe),
    },
  };
}

/** For the unit that has all the behaviour of a small task. */
export function laysFoundationToo({ state, unit }: Work): boolean {
  return !isFoundation(unit) && firstUnitOf(state.manifest)?.unit_id === unit.unit_id;
}
