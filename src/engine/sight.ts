import { exemptNames, type PublicNames, type UnitCoverage } from "../artifacts/ledgers.js";
import type { Unit } from "../artifacts/manifest.js";
import type { Sight } from "../artifacts/progress.js";
import { specIdOf } from "../artifacts/spec.js";
import { REFS, type Ref, specRef, ticketRef } from "../task/layout.js";
import type { Gate } from "../wall/gate.js";
import { foundationsOf } from "./graph.js";
import { isInLane, type LaneTransaction, outsideLanes, type Snapshot, type Work, workflowOf } from "./snapshot.js";

const HANDED_OFF = /^clean\/(?:specs|cases|tickets|handoffs)\/.*\.json$/;

/** What the lane knows of the other units. Outside a lane, and under workflow 1, that is all there is. */
export function sightOf(view: Snapshot): Sight {
  const { lane, state } = view;
  if (lane?.sight) return lane.sight;
  const others = state.coverage.source_units.filter(({ unit_id }) => unit_id !== lane?.unit_id);
  return sightFrom(view, others, lane ? others.filter(isCovered) : others);
}

/** Lets the lane see the present specs of the units that it builds on. `withCode`: it has all covered units' code, too. */
export function lookAgain(tx: LaneTransaction, withCode = false): void {
  const { lane, state } = tx;
  if (workflowOf(state) === 1) return;
  const below = foundationsOf(state.manifest, tx.unit);
  const others = state.coverage.source_units.filter(({ unit_id }) => unit_id !== lane.unit_id);
  const built = others.filter((row) =>
    withCode ? isCovered(row) : Object.hasOwn(lane.sight?.cases ?? {}, row.unit_id),
  );
  const seen = sightFrom(tx, [...others.filter(({ unit_id }) => below.has(unit_id)), ...built], built);
  lane.sight = withCode ? seen : { ...seen, cases: lane.sight?.cases ?? {} };
}

function sightFrom({ read }: Snapshot, specified: UnitCoverage[], built: UnitCoverage[]): Sight {
  return {
    names: read(REFS.publicNames).names.length,
    specs: Object.fromEntries(specified.flatMap((row) => (row.spec_ref ? [[row.unit_id, row.spec_version]] : []))),
    cases: Object.fromEntries(built.map((row) => [row.unit_id, row.cases_version ?? 0])),
  };
}

const isCovered = ({ coverage_state }: UnitCoverage) => coverage_state === "covered";

/** The specs in sight, and the lane's own. */
export function specRefsOf(view: Snapshot): Ref<"behavior-spec">[] {
  const others = Object.entries(sightOf(view).specs).map(([unit, version]) => specRef(unit, version));
  const own = isInLane(view) && view.covered.spec_ref ? [specRef(view.unit.unit_id, view.covered.spec_version)] : [];
  // One that an incident has since taken away is gone for all.
  return [...others, ...own].filter((ref) => view.find(ref));
}

/** The names that have been earned in sight. Those of the original's exports are in everyone's. */
export function earnedInSight(view: Snapshot): PublicNames["names"] {
  const { names } = view.read(REFS.publicNames);
  const { lane } = view;
  if (!lane?.sight) return names;
  const [own, others] = [specIdOf(lane.unit_id), new Set(Object.keys(lane.sight.specs).map(specIdOf))];
  const before = lane.sight.names;
  return names.filter(({ spec_id, exports }, at) => exports || spec_id === own || (at < before && others.has(spec_id)));
}

export function exemptNamesOf(view: Snapshot): string[] {
  return exemptNames(view.goal, { names: earnedInSight(view) });
}

/** In a lane, its verdicts rest on what is in sight, and so not on how far other lanes have got. */
export function gateOf(view: Snapshot): Gate {
  const viewer = view.lane?.sight ? view.lane.unit_id : "";
  return view.wall.gate(exemptNamesOf(view), () => view.wall.crossed(viewer, crossings(view, viewer)));
}

/** With the lane's names, against the pieces of all that has crossed from any lane. */
export function wholeGateOf(view: Snapshot): Gate {
  return view.wall.gate(exemptNamesOf(view), () => view.wall.crossed("", crossings(outsideLanes(view), "")));
}

/** What has crossed, in every version, and the briefs and tickets that passed the gate and wait to cross. */
function crossings(view: Snapshot, unitId: string): [string, () => unknown][] {
  const { manifest, coverage, progress } = view.state;
  const tickets = coverage.abstract_delta_tickets.filter((ticket) => !unitId || ticket.unit_id === unitId);
  const own = [
    `clean/specs/${specIdOf(unitId)}/`,
    `clean/cases/${unitId}/`,
    ...tickets.map((t) => ticketRef(t.ticket_id)),
  ];
  const stored = [...view.task.store.inventory.keys()].filter((ref) =>
    unitId ? ref.endsWith(".json") && own.some((prefix) => ref.startsWith(prefix)) : HANDED_OFF.test(ref),
  );
  const texts = [
    ...(progress.surveyed ? [view.read(REFS.context)] : []),
    ...manifest.units.map(({ unit_id, intent }) => [unit_id, intent]),
    ...(manifest.tables ?? []).map(({ table_id, purpose }) => [table_id, purpose]),
    ...tickets.map(({ summary, requested_clean_change }) => [summary, requested_clean_change]),
  ];
  return [
    // A handoff's spec is not stored until its cases have been checked.
    ...[...stored, ...specRefsOf(view)].map((ref): [string, () => unknown] => [ref, () => view.read(ref as Ref)]),
    ...texts.map((value): [string, () => unknown] => [JSON.stringify(value), () => value]),
  ];
}

/** The units whose code the lane does not have. */
export function laterUnits(work: Work): Unit[] {
  const { cases } = sightOf(work);
  return work.state.manifest.units.filter(
    ({ unit_id }) => unit_id !== work.unit.unit_id && !Object.hasOwn(cases, unit_id),
  );
}
