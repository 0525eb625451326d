import { findSeat, type SeatResult, seatBatch, seatBrief, seatCall } from "../runner/outside-seat.js";
import type { BatchResult } from "../session/batch.js";
import { parseBatch } from "../session/batch-text.js";
import { EXIT, UserError } from "../support/errors.js";
import type { TaskSelector } from "../task/task.js";

type Request = TaskSelector & { token: string; save?: string };

export async function briefFor(request: Request): Promise<{ session_id: string; role: string; text: string }> {
  const { token, base } = request;
  if (!opensEvaluation(token)) return seatBrief(findSeat(request, token), token);
  return (await import("../evaluation/seat.js")).trialBrief(base, token);
}

export async function callFor(request: Request, tool: string, args: string): Promise<SeatResult> {
  const { token, base, save } = request;
  if (!opensEvaluation(token)) return seatCall(findSeat(request, token), token, tool, args, { saveTo: save });
  return (await import("../evaluation/seat.js")).trialCall(base, token, tool, args);
}

export async function batchFor(request: Request, text: string): Promise<BatchResult> {
  const { token } = request;
  if (opensEvaluation(token)) {
    throw new UserError("BAD_BATCH", "The seat of an evaluation takes one call at a time.", {
      remedy: "Name a tool in place of --batch.",
      exit: EXIT.usage,
    });
  }
  const calls = parseBatch(text);
  return seatBatch(findSeat(request, token), token, calls);
}

/** Each result under a line that names its call. */
export function batchLines({ notes, results, not_run }: BatchResult): string[] {
  const count = results.length + not_run.length;
  const heading = (at: number, { tool, path }: { tool: string; path?: string }, state: string) =>
    `=== ${at + 1} of ${count}: ${tool}${path === undefined ? "" : ` ${JSON.stringify(path)}`}: ${state} ===`;
  return [
    ...notes,
    ...results.flatMap((result, at) => [
      heading(at, result, result.outcome),
      result.text.replace(/\n$/, ""),
      ...(result.image ? ["To get the picture, make this call alone with --save FILE, or add --json."] : []),
    ]),
    ...not_run.map((call, at) => heading(results.length + at, call, `not run, because ${call.reason}`)),
  ];
}

function opensEvaluation(token: string): boolean {
  return token.startsWith("eval-");
}
