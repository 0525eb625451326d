import * as Flags from "@oclif/core/flags";
import { CleanroomCommand } from "../../src/ui/command.js";
import { evalFlags, maxCostFlag, textFlag } from "../../src/ui/flags.js";
import type { Outcome } from "../../src/ui/output.js";

export default class EvalChange extends CleanroomCommand {
  static override summary = "Send the model a staged requirement, and let it go on.";
  static override description =
    "It is refused, with exit code 4, before the first product checkpoint, or if the model could already see it.";
  static override examples = ["cleanroom eval change --requirement change.md"];
  static override flags = {
    requirement: textFlag({
      summary: "The requirement. Each line that starts with a REQ- id begins one.",
      helpValue: "FILE",
      required: true,
    }),
    anyway: Flags.boolean({ summary: "Send it though it is early or was visible. The scorecard then says FAIL." }),
    "max-cost": maxCostFlag,
    ...evalFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(EvalChange);
    const { findTrial } = await import("../../src/evaluation/trial.js");
    const { sendChange } = await import("../../src/evaluation/messages.js");
    const { showTrial } = await import("../../src/ui/evaluation.js");
    const trial = findTrial(flags);
    return showTrial(trial, flags["max-cost"], () => sendChange(trial, flags.requirement, flags.anyway));
  }
}
