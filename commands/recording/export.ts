import { Flags } from "@oclif/core";
import { expandPath } from "../../src/support/paths.js";
import { plural } from "../../src/support/text.js";
import { CleanroomCommand, taskFlags } from "../../src/ui/command.js";
import { textFlag } from "../../src/ui/flags.js";
import { MARKS, type Outcome } from "../../src/ui/output.js";
import { cautionLines } from "../../src/ui/summary.js";
import { freshnessOf } from "../../src/views/freshness.js";

export default class RecordingExport extends CleanroomCommand {
  static override summary = "Save the models' side of a task, to replay it.";
  static override description =
    "Play it with `cleanroom recording replay`. The export is refused if any text of the original would remain in it.";
  static override examples = ["cleanroom recording export --out recordings/first"];
  static override flags = {
    out: textFlag({ summary: "The folder to write.", helpValue: "DIR", required: true }),
    before: textFlag({
      summary: "Save only the sessions before this one, to record the rest again.",
      helpValue: "SESSION",
    }),
    "so-far": Flags.boolean({
      summary: "Save every session that has ended, while the task is unfinished or still running.",
      exclusive: ["before"],
    }),
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(RecordingExport);
    const { findTask } = await import("../../src/task/task.js");
    const { exportRecording } = await import("../../src/runner/recording.js");
    const task = findTask(flags);
    const saved = await exportRecording(task, expandPath(flags.out), { before: flags.before, soFar: flags["so-far"] });
    const held = `${plural(saved.sessions, "session")} and ${plural(saved.calls, "tool call")}`;
    const leftOut = saved.left_out.map(
      (id) => `${id} is left out: its work matched the original, so a replay goes on with the rebuild.`,
    );
    const freshness = freshnessOf(task);
    return {
      json: { ...saved, ...freshness },
      lines: [[MARKS.done, ` Saved ${held} in ${saved.folder}`], ...leftOut, ...cautionLines(freshness)],
    };
  }
}
