import { join } from "node:path";
import type { CaseInput } from "../artifacts/cases.js";
import { isFoundation } from "../engine/graph.js";
import { isInLane, type Snapshot, stationOf, type Work } from "../engine/snapshot.js";
import { type Drivers, driverNameOf } from "../parity/drivers.js";
import { driverRef, sessionFolder } from "../task/layout.js";
import { readRegularFile } from "../wall/safe-files.js";

/** The languages that take no calls. */
const EXTENSIONS: Record<string, string> = { C: "c", "C++": "cpp", Rust: "rs" };

/** Whether cases reach both sides through drivers, since no script could run on both. */
export function usesDrivers({ config, original }: Snapshot): boolean {
  const takesNoCalls = Object.hasOwn(EXTENSIONS, original.compiler?.name ?? "");
  const isPort = original.strictness === "across-languages";
  return takesNoCalls && isPort && config.pipeline.cases && config.original.evidence === "source";
}

export function writesDriver(work: Work): boolean {
  return usesDrivers(work) && !isFoundation(work.unit);
}

/** Where the analyst writes it. */
export function driverPath({ original }: Snapshot): string {
  return `out/driver.${EXTENSIONS[original.compiler?.name ?? ""]}`;
}

/** The driver as it now stands in the open session of the unit's analyst. */
export function draftDriver(view: Snapshot): string | undefined {
  const open = stationOf(view).session;
  if (open?.step !== "analyse" || !isInLane(view) || !writesDriver(view)) return undefined;
  const folder = view.task.store.pathOf(sessionFolder(open.session_id));
  return readRegularFile(join(folder, driverPath(view)))?.toString() || undefined;
}

/** The draft alone, under its name. */
export function draftDrivers(view: Snapshot): Drivers {
  const source = draftDriver(view);
  return new Map(source && view.lane ? [[driverNameOf(view.lane.unit_id), source]] : []);
}

/** Why the input is no run of the unit's driver, or outside a lane, of any unit's. */
export function driverProblem(view: Snapshot, input: CaseInput): string | undefined {
  const units = isInLane(view) ? [view.unit] : view.state.manifest.units;
  const names = [
    ...draftDrivers(view).keys(),
    ...units.filter(({ unit_id }) => view.find(driverRef(unit_id))).map(({ unit_id }) => driverNameOf(unit_id)),
  ];
  if (names.length === 0) return "The original is run through a driver, and there is none here so far.";
  if ("argv" in input && names.includes(input.argv[0] ?? "")) return undefined;
  return `Give \`argv\`, with the driver's name first: ${[...new Set(names)].join(" or ")}.`;
}
