import { ROLE_NAMES } from "../../artifacts/common.js";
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
    "Take the seat that waits for your role, and read its brief. Call this first.",
    {},
    async () => {
      const { task, post } = desk;
      const waiting = waitingSeats(task).find(({ role }) => post.seats.includes(role));
      const token = post.token ?? waiting?.token;
      if (!token) {
        const roles = post.seats.map((role) => ROLE_NAMES[role]).join(" or ");
        return failed(`No seat waits for the ${roles} now. Whoever leads the task must advance the run.`);
      }
      const instructions = await seatInstructions(task, token, desk.sitter);
      desk.token = token;
      return ok(instructions);
    },
  );
}

/** They are listed before a seat is taken, since many clients read the list only once. */
export function seatToolSpecs(desk: Desk): ToolSpec[] {
  const task = desk.taskIfAny;
  return task ? offeredTools(snapshotOf(task), desk.post.seats) : [];
}

/** The session journals the call itself, under the user's name. */
export async function callInSeat(desk: Desk, token: string, name: string, args: string): Promise<Reply> {
  const { text, outcome, image, ended } = await seatCall(desk.task, token, name, args, { sitter: desk.sitter });
  if (ended) desk.token = undefined;
  return { text, outcome, image: image && { mediaType: image.media_type, base64: image.base64 } };
}
