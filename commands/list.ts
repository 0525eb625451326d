import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import type { Outcome } from "../src/ui/output.js";

export default class List extends CleanroomCommand {
  static override summary = "List the tasks, oldest first.";
  static override examples = ["cleanroom list", "cleanroom list --base ~/rebuilds --json"];
  static override flags = { base: taskFlags.base };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(List);
    const { showTasks } = await import("../src/ui/list.js");
    return showTasks(flags.base);
  }
}
