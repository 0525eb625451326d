import * as Flags from "@oclif/core/flags";
import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import { textFlag } from "../src/ui/flags.js";
import type { Outcome } from "../src/ui/output.js";

export default class Reject extends CleanroomCommand {
  static override summary = "Send back what a stopped run asks about.";
  static override description =
    "A reason that is bound for the clean side must pass the leak check, so use your own words. `resume` then goes on.";
  static override examples = [
    'cleanroom reject --reason "The spec says nothing of negative sizes."',
    'cleanroom reject --unit parsing --reason "An empty string must be refused."',
  ];
  static override flags = {
    reason: textFlag({ summary: "What is wrong.", required: true }),
    unit: Flags.string({
      summary: "The unit that it concerns, where several wait or the question is about them all.",
      helpValue: "ID",
    }),
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Reject);
    const { showAnswer } = await import("../src/ui/answer.js");
    return showAnswer(flags, { decision: "reject", reason: flags.reason, unit: flags.unit });
  }
}
