import * as Flags from "@oclif/core/flags";
import { TargetProfile } from "../src/artifacts/common.js";
import { plural } from "../src/support/text.js";
import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import { textFlag } from "../src/ui/flags.js";
import { MARKS, type Outcome } from "../src/ui/output.js";

export default class Specs extends CleanroomCommand {
  static override summary = "Write the approved specs as Markdown, or for Spec Kit, OpenSpec, Kiro or GSD.";
  static override examples = [
    "cleanroom specs --out docs/specs --profile markdown",
    "cleanroom specs --out . --profile openspec-delta",
  ];
  static override flags = {
    out: textFlag({ summary: "The folder to write to.", helpValue: "DIR", required: true }),
    profile: Flags.option({
      summary: "The default is the task's own.",
      options: [...TargetProfile.options, "markdown"] as const,
    })(),
    force: Flags.boolean({ summary: "Replace files that differ." }),
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Specs);
    const { findTask } = await import("../src/task/task.js");
    const { exportSpecs } = await import("../src/report/specs.js");
    const { freshnessOf } = await import("../src/views/freshness.js");
    const { cautionLines } = await import("../src/ui/summary.js");
    const task = findTask(flags);
    const written = exportSpecs(task, flags);
    const stale = freshnessOf(task).not_checked;
    const not_checked = stale?.topics.includes("specs") ? stale : null;
    return {
      json: { ...written, not_checked },
      lines: [
        [MARKS.done, ` Wrote ${plural(written.files.length, "file")} in ${written.folder}`],
        ...cautionLines({ not_checked, failed_checks: [] }),
      ],
    };
  }
}
