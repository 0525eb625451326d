import { shellLine } from "../../src/support/text.js";
import { CleanroomCommand } from "../../src/ui/command.js";
import { seatFlags } from "../../src/ui/flags.js";
import type { Outcome } from "../../src/ui/output.js";

export default class SeatEnv extends CleanroomCommand {
  static override summary = "Print the variables that put an agent's own tools behind the wall.";
  static override description =
    "Start the agent with them, and with `cleanroom hook` as its PreToolUse hook. A source-denied seat gets only a session id.";
  static override examples = ['eval "$(cleanroom seat env --token TOKEN)"'];
  static override flags = seatFlags;

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(SeatEnv);
    const { findSeat } = await import("../../src/runner/outside-seat.js");
    const { seatEnv } = await import("../../src/runner/seat-env.js");
    const env = await seatEnv(findSeat(flags, flags.token), flags.token);
    return { json: env, lines: Object.entries(env).map(([name, value]) => `export ${name}=${shellLine([value])}`) };
  }
}
