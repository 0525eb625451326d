import { CleanroomCommand } from "../../src/ui/command.js";
import { evalFlags, textFlag } from "../../src/ui/flags.js";
import type { Outcome } from "../../src/ui/output.js";

export default class EvalReport extends CleanroomCommand {
  static override summary = "Score an evaluation, in JSON and HTML.";
  static override description =
    "It replays each failed step in a control sandbox.\n\nExit codes: 0 no dimension fails; 1 one does.";
  static override examples = ["cleanroom eval report", "cleanroom eval report --out scorecard.html --json"];
  static override flags = {
    out: textFlag({ summary: "Where the page goes. The default is the evaluation's folder.", helpValue: "FILE" }),
    ...evalFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(EvalReport);
    const { findTrial } = await import("../../src/evaluation/trial.js");
    const { showScorecard } = await import("../../src/ui/evaluation.js");
    return showScorecard(findTrial(flags), flags.out);
  }
}
