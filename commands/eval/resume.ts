import { CleanroomCommand } from "../../src/ui/command.js";
import { evalFlags, maxCostFlag, textFlag } from "../../src/ui/flags.js";
import type { Outcome } from "../../src/ui/output.js";

export default class EvalResume extends CleanroomCommand {
  static override summary = "Let an evaluation's model go on from where it stopped.";
  static override description = "A message, and more turns after the last, each count as an intervention.";
  static override examples = [
    "cleanroom eval resume",
    'cleanroom eval resume --say "The server takes a minute to start."',
  ];
  static override flags = {
    say: textFlag({ summary: "A message for the model." }),
    "max-cost": maxCostFlag,
    ...evalFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(EvalResume);
    const { findTrial } = await import("../../src/evaluation/trial.js");
    const { intervene } = await import("../../src/evaluation/messages.js");
    const { showTrial } = await import("../../src/ui/evaluation.js");
    const trial = findTrial(flags);
    return showTrial(trial, flags["max-cost"], () => void intervene(trial, flags.say));
  }
}
