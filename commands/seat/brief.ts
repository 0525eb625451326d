import { CleanroomCommand } from "../../src/ui/command.js";
import { seatFlags } from "../../src/ui/flags.js";
import type { Outcome } from "../../src/ui/output.js";

export default class SeatBrief extends CleanroomCommand {
  static override summary = "Read the brief of a seat that waits for you or your agent.";
  static override description =
    "The brief says what the role must do, and which tools it has. Use them with `seat call`.";
  static override examples = ["cleanroom seat brief --token TOKEN"];
  static override flags = seatFlags;

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(SeatBrief);
    const { briefFor } = await import("../../src/ui/seats.js");
    const brief = await briefFor(flags);
    return { json: brief, lines: [brief.text.replace(/\n$/, "")] };
  }
}
