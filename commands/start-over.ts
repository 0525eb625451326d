import * as Flags from "@oclif/core/flags";
import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import type { Outcome } from "../src/ui/output.js";

export default class StartOver extends CleanroomCommand {
  static override summary = "Archive a task, and begin its next generation with the same answers.";
  static override description = "Nothing is deleted, and no spec, plan or quarantined work is used again.";
  static override examples = ["cleanroom start-over", "cleanroom start-over --yes --reason contamination"];
  static override flags = {
    yes: Flags.boolean({ char: "y", summary: "Ask nothing, and keep the earlier answers." }),
    reason: Flags.option({ options: ["user-requested", "contamination", "scope-change", "invalid-state"] as const })({
      summary: "Why, for the new task's manifest.",
      default: "user-requested",
    }),
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(StartOver);
    const { findTask } = await import("../src/task/task.js");
    const { showStartOver } = await import("../src/ui/recovery.js");
    return showStartOver(findTask(flags), flags.reason, { yes: flags.yes, interactive: this.interactive });
  }
}
