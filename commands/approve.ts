import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import { textFlag, unitFlag } from "../src/ui/flags.js";
import type { Outcome } from "../src/ui/output.js";

export default class Approve extends CleanroomCommand {
  static override summary = "Approve what a stopped run asks about.";
  static override description =
    "The approval is bound to what was shown, and is void if that changes. `resume` then goes on.";
  static override examples = ["cleanroom approve", 'cleanroom approve --reason "The licence allows this use."'];
  static override flags = {
    reason: textFlag({ summary: "Why, for the record. Some stops need one." }),
    unit: unitFlag,
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Approve);
    const { showAnswer } = await import("../src/ui/answer.js");
    return showAnswer(flags, { decision: "approve", reason: flags.reason, unit: flags.unit });
  }
}
