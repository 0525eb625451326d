import type { Spec } from "../artifacts/spec.js";
import { isFoundation } from "../engine/schedule.js";
import type { Run } from "../engine/snapshot.js";
import { inSpecMount, specOf, unitOf, workOf } from "../engine/units.js";
import { someOf } from "../support/text.js";

const MAX_NAMES = 40;

export interface Groundwork {
  specs: Spec[];
  /** The foundation's spec, which binds every unit. */
  readFirst: string[];
  /** A line for each other spec, so that a late unit costs no more reading than an early one. */
  sections: Record<string, string[]>;
}

/** The approved specs that the unit at hand builds on. */
export function groundworkOf(run: Run): Groundwork {
  const { unit } = workOf(run);
  const built = run.state.manifest.units
    .filter((other) => other !== unit && (isFoundation(other) || unit.depends_on.includes(other.unit_id)))
    .map((other) => unitOf(run, other.unit_id))
    .filter(({ covered }) => covered.spec_ref)
    .map(({ unit: other, covered }) => ({ other, path: inSpecMount(covered.spec_ref), spec: specOf(run, covered) }));
  const describe = ({ other, path, spec }: (typeof built)[number]) =>
    `${path}: ${other.intent} Its names: ${someOf(
      spec.public_surface.map(({ name }) => name),
      MAX_NAMES,
    )}.`;
  return {
    specs: built.map(({ spec }) => spec),
    readFirst: built.filter(({ other }) => isFoundation(other)).map(({ path }) => path),
    sections: {
      "Built already. Search these for what you need, rather than reading them": built
        .filter(({ other }) => !isFoundation(other))
        .map(describe),
    },
  };
}
