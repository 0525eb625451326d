import { expandPath } from "../../src/support/paths.js";
import { plural } from "../../src/support/text.js";
import { CleanroomCommand } from "../../src/ui/command.js";
import { evalFlags, textFlag } from "../../src/ui/flags.js";
import { MARKS, type Outcome } from "../../src/ui/output.js";

export default class EvalExport extends CleanroomCommand {
  static override summary = "Save the model's side of an evaluation, to replay it.";
  static override description =
    "Play it with `cleanroom eval run --model replay:DIR`, and the same target, prompt, rubric and changes.";
  static override examples = ["cleanroom eval export --out recordings/newcomer"];
  static override flags = {
    out: textFlag({ summary: "The folder to write.", helpValue: "DIR", required: true }),
    ...evalFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(EvalExport);
    const { findTrial } = await import("../../src/evaluation/trial.js");
    const { exportTrial } = await import("../../src/evaluation/recording.js");
    const saved = exportTrial(findTrial(flags), expandPath(flags.out));
    return { json: saved, lines: [[MARKS.done, ` Saved ${plural(saved.calls, "tool call")} in ${saved.file}`]] };
  }
}
