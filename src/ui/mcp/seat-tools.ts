import { z } from "zod";
import { ROLE_NAMES } from "../../artifacts/common.js";
import type { WaitingSeat } from "../../artifacts/stops.js";
import { transcriptOf } from "../../engine/spending.js";
import { snapshotOf } from "../../engine/transaction.js";
import type { ToolSpec } from "../../models/model.js";
import { seatCall, seatInstructions } from "../../runner/outside-seat.js";
import { offeredTools } from "../../seats/toolbox.js";
import type { Reply } from "../../session/mcp.js";
import { defineTool, failed, ok, type Tool } from "../../session/tool.js";
import { waitingSeats } from "../../views/lanes.js";
import type { Desk } from "./desk.js";

export function takeSeatTool(desk: Desk): Tool {
  return defineTool(
    "take_seat",
    "Take a seat that waits for your role, and read its brief. Call this first.",
    { unit: z.string().optional().describe("A unit or session id. Left out: a seat that nobody else has taken.") },
    async ({ unit }) => {
      const { task, post } = desk;
      const waiting = waitingSeats(task).filter(({ role }) => post.seats.includes(role));
      const token = post.token ?? (await chooseSeat(desk, waiting, unit))?.token;
      if (!token) return failed(whyNone(desk, waiting, unit));
      try {
        const instructions = await seatInstructions(task, token, desk.sitter);
        desk.token = token;
        return ok(instructions);
      } catch (error) {
        if (!post.token) desk.leave();
        throw error;
      }
    },
  );
}

/** A named seat is taken even from another client, which may have hung. */
async function chooseSeat(desk: Desk, waiting: WaitingSeat[], unit?: string): Promise<WaitingSeat | undefined> {
  const wanted = waiting.find((seat) =>
    unit ? [seat.unit_id, seat.session_id].includes(unit) : seat.token === desk.token,
  );
  if (wanted && wanted.token !== desk.token) await desk.reserve(wanted.session_id);
  if (wanted || unit) return wanted;
  // A seat with work in it may be that of someone who holds its token.
  const isBegun = ({ session_id }: WaitingSeat) => Number(transcriptOf(desk.task, session_id).exchanges.length > 0);
  for (const seat of waiting.toSorted((a, b) => isBegun(a) - isBegun(b))) {
    if (await desk.reserve(seat.session_id)) return seat;
  }
  return undefined;
}

function whyNone({ post }: Desk, waiting: WaitingSeat[], unit?: string): string {
  const roles = post.seats.map((role) => ROLE_NAMES[role]).join(" or ");
  if (waiting.length === 0) return `No seat waits for the ${roles} now. Whoever leads the task must advance the run.`;
  const names = waiting.map(({ unit_id, session_id }) => unit_id ?? session_id).join(", ");
  return unit
    ? `No seat of that unit waits for the ${roles}. These do: ${names}.`
    : `Other clients have taken each seat that waits for the ${roles}. To take one over, give it as the unit: ${names}.`;
}

/** They are listed before a seat is taken, since many clients read the list only once. */
export function seatToolSpecs(desk: Desk): ToolSpec[] {
  const task = desk.taskIfAny;
  return task ? offeredTools(snapshotOf(task), desk.post.seats) : [];
}

/** The session journals the call itself, under the user's name. */
export async function callInSeat(desk: Desk, token: string, name: string, args: string): Promise<Reply> {
  const { text, outcome, image, ended } = await seatCall(desk.task, token, name, args, { sitter: desk.sitter });
  if (ended) desk.leave();
  return { text, outcome, image: image && { mediaType: image.media_type, base64: image.base64 } };
}
