import * as Flags from "@oclif/core/flags";
import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import type { Outcome } from "../src/ui/output.js";

export default class Refocus extends CleanroomCommand {
  static override summary = "Compare a task with its goal and scope, and return to the earliest step needed.";
  static override description =
    "It restores artifacts that were edited by hand, lists missed gates, open tickets and work outside the scope, " +
    "and reopens units that must be checked again. What it replaces goes to the quarantine. It never widens the scope.";
  static override examples = ["cleanroom refocus --dry-run", "cleanroom refocus"];
  static override flags = {
    "dry-run": Flags.boolean({ summary: "Show what it would wind back, and change nothing." }),
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Refocus);
    const { findTask } = await import("../src/task/task.js");
    const { showRefocus } = await import("../src/ui/recovery.js");
    return showRefocus(findTask(flags), flags["dry-run"]);
  }
}
