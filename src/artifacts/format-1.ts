import { isMapping } from "../support/json.js";
import { numbered } from "./common.js";
import type { Spending } from "./ledgers.js";
import { freshLane, type Lane, type Progress, type Station } from "./progress.js";

/** The part of format 1's progress that lanes replaced. Its hash is in the journal, so it is as it was written. */
interface OldProgress extends Station, Pick<Progress, "incidents"> {
  iteration:
    | (Pick<Lane, "number" | "unit_id" | "revises_spec" | "ticket_ids" | "redrafts" | "fingerprint"> & {
        todo: Lane["step"][];
      })
    | null;
  stalled_unit: string | null;
  recent_costs: Spending[];
}

const OF_THE_TASK = ["decompose", "review-scope", "review-coverage"];

/** `controller-progress.json` in today's form, whichever format it was stored in. */
export function convertProgress(stored: unknown): unknown {
  if (!isMapping(stored) || !("iteration" in stored)) return stored;
  const { iteration, stalled_unit, recent_costs, ...old } = stored as unknown as OldProgress;
  const incident = old.hold?.question === "incident" && { incident_id: numbered("incident", old.incidents) };
  const hold = old.hold && { ...old.hold, ...incident };
  const task = { ...old, hold, ordered: 0, format_1: { recent_costs }, lanes: [] };
  const unitId = iteration?.unit_id ?? hold?.unit_id ?? stalled_unit;
  if (!unitId) return task;

  const part = <T>(record: Partial<Record<string, T>>, ofTask: boolean) =>
    Object.fromEntries(Object.entries(record ?? {}).filter(([key]) => OF_THE_TASK.includes(key) === ofTask));
  const isTasks = {
    session: old.session?.step === "decompose",
    hold: !hold?.unit_id || hold.question === "code-edits" || hold.question === "references",
  };
  const stationOf = (ofTask: boolean) => ({
    session: isTasks.session === ofTask ? old.session : null,
    hold: isTasks.hold === ofTask ? hold && { ...hold, unit_id: ofTask ? null : unitId } : null,
    failures: isTasks.session === ofTask ? old.failures : 0,
    feedback: part(old.feedback, ofTask),
    approvals: part(old.approvals, ofTask),
  });
  const lane = { ...freshLane(unitId), ...(iteration && roundOf(iteration)), stalled: stalled_unit === unitId };
  return { ...task, ...stationOf(true), lanes: [{ ...lane, ...stationOf(false) }] };
}

/** What was a list of steps to do is now the first of them, and the facts from which the rest follow. */
function roundOf({ todo, ...iteration }: NonNullable<OldProgress["iteration"]>): Partial<Lane> {
  const [first = "settle", second] = todo;
  return {
    ...iteration,
    round: String(iteration.number),
    step: first === "screen" && second === "review-polish" ? "screen-polish" : first,
    replans: todo.includes("plan"),
    polishes: todo.includes("polish"),
    unfinished: !todo.includes("commit") && !todo.includes("appraise"),
  };
}
