import type { JournalEntry } from "../task/events.js";
import type { Standing } from "../views/lanes.js";

/** A unit that has outrun the others still has this share of their time ahead. */
const LEAST_SHARE = 0.1;

/** Times a run's sessions, to say how long its other units will take. */
export class Pace {
  private jobs = 1;
  private readonly startedMs = new Map<string, number>();
  private readonly workedMs = new Map<string, number>();
  private readonly seenFromStart = new Set<string>();

  read(entry: JournalEntry): void {
    if (entry.type === "run.started") this.jobs = entry.jobs ?? 1;
    if (entry.type === "session.started" && entry.unit_id) {
      this.startedMs.set(entry.session_id, Date.parse(entry.time));
      if (entry.step === "analyse" && entry.attempt === 1) this.seenFromStart.add(entry.unit_id);
    }
    if (entry.type !== "session.ended" || !entry.unit_id) return;
    const endedMs = Date.parse(entry.time);
    const tookMs = endedMs - (this.startedMs.get(entry.session_id) ?? endedMs);
    this.workedMs.set(entry.unit_id, (this.workedMs.get(entry.unit_id) ?? 0) + tookMs);
  }

  /** Undefined until this run has taken a unit from start to end. A foundation is too small to go by. */
  leftMs(units: Standing["units"]): number | undefined {
    const worked = (unitId: string) => this.workedMs.get(unitId) ?? 0;
    const sum = (times: number[]) => times.reduce((all, one) => all + one, 0);
    const samples = units
      .filter(
        (unit) => unit.status === "complete" && unit.unit_kind !== "foundation" && this.seenFromStart.has(unit.unit_id),
      )
      .map(({ unit_id }) => worked(unit_id));
    const ahead = units.filter(({ status }) => status !== "complete" && status !== "blocked");
    if (samples.length === 0 || ahead.length === 0) return undefined;
    const usual = sum(samples) / samples.length;
    const left = ahead.map(({ unit_id }) => Math.max(usual - worked(unit_id), usual * LEAST_SHARE));
    return Math.max(sum(left) / this.jobs, ...left);
  }
}

export function timeLeftWords(ms: number): string {
  const minutes = Math.round(ms / 60_000);
  if (minutes < 1) return "under a minute left";
  return minutes < 90 ? `about ${minutes} min left` : `about ${(minutes / 60).toFixed(1)} h left`;
}
