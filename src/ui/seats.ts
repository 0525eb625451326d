import { findSeat, type SeatResult, seatBrief, seatCall } from "../runner/outside-seat.js";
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

function opensEvaluation(token: string): boolean {
  return token.startsWith("eval-");
}
