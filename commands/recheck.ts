import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import { runFlags } from "../src/ui/flags.js";
import type { Outcome } from "../src/ui/output.js";

export default class Recheck extends CleanroomCommand {
  static override summary = "Check a finished task again, after its code or its goal has changed.";
  static override description =
    "It takes in your edits to the code, and journals them as a person's. Then it runs the leak check, the package " +
    "policy, the tests, the cases and the holdout. It calls no model.";
  static override examples = ["cleanroom recheck", "cleanroom recheck --task task-0a1b2c3d --json"];
  static override flags = { "unsafe-no-sandbox": runFlags["unsafe-no-sandbox"], ...taskFlags };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Recheck);
    const { findTask } = await import("../src/task/task.js");
    const { showRun } = await import("../src/ui/run.js");
    const options = { recheck: true, unsafeNoSandbox: flags["unsafe-no-sandbox"] };
    return showRun(findTask(flags), options, { interactive: false });
  }
}
