import { join } from "node:path";
import type { Spending } from "../artifacts/ledgers.js";
import { type OpenSession, openSessions } from "../artifacts/progress.js";
import { Transcript } from "../session/transcript.js";
import { REFS, sessionFolder } from "../task/layout.js";
import type { Task } from "../task/task.js";

export type Totals = Omit<Spending, "role" | "unit_id" | "model" | "sessions">;

export function transcriptFile({ store }: Task, sessionId: string): string {
  return join(store.pathOf(sessionFolder(sessionId)), "transcript.jsonl");
}

export function transcriptOf(task: Task, sessionId: string): Transcript {
  return new Transcript(transcriptFile(task, sessionId));
}

/** The ledger's rows, and those of the open sessions so far. */
export function spendingRows(task: Task, progress = task.store.peek(REFS.progress)): Spending[] {
  const ended = mergeRows(task.store.peek(REFS.costs)?.rows ?? [], progress?.format_1?.recent_costs ?? []);
  return openSessions(progress).reduce(
    (rows, open) => withSession(rows, open, transcriptOf(task, open.session_id)),
    ended,
  );
}

/** `rows` with a session's turns added. The turns of an outside seat use no tokens that could be counted here. */
export function withSession(rows: Spending[], { role, unit_id }: OpenSession, transcript: Transcript): Spending[] {
  const none = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, estimated: false };
  const outside = transcript.all("reply").filter(({ billing }) => !billing);
  const billings = [...transcript.billings, ...outside.map(() => ({ model: "external", usage: none, costUsd: 0 }))];

  const own = [...new Set(billings.map(({ model }) => model))].map((model) => {
    const turns = billings
      .filter((billing) => billing.model === model)
      .map(({ usage, costUsd }) => ({
        turns: 1,
        input_tokens: usage.input,
        cache_read_tokens: usage.cacheRead,
        cache_write_tokens: usage.cacheWrite,
        output_tokens: usage.output,
        cost_usd: costUsd,
        estimated: usage.estimated,
      }));
    return { role, unit_id, model, sessions: 1, ...totalOf(turns) };
  });
  return mergeRows(rows, own);
}

export function mergeRows(rows: Spending[], more: Spending[]): Spending[] {
  return more.reduce((merged, row) => {
    const { role, unit_id, model } = row;
    const earlier = merged.find((other) => other.unit_id === unit_id && other.role === role && other.model === model);
    const sum = earlier ? { ...row, sessions: earlier.sessions + row.sessions, ...totalOf([earlier, row]) } : row;
    return [...merged.filter((other) => other !== earlier), sum];
  }, rows);
}

/** One unknown cost makes the total unknown. */
export function totalOf(rows: Totals[]): Totals {
  const sum = (pick: (row: Totals) => number) => rows.reduce((total, row) => total + pick(row), 0);
  return {
    turns: sum((row) => row.turns),
    input_tokens: sum((row) => row.input_tokens),
    cache_read_tokens: sum((row) => row.cache_read_tokens),
    cache_write_tokens: sum((row) => row.cache_write_tokens),
    output_tokens: sum((row) => row.output_tokens),
    cost_usd: rows.some((row) => row.cost_usd === null) ? null : sum((row) => row.cost_usd ?? 0),
    estimated: rows.some((row) => row.estimated),
  };
}
