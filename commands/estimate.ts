import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import type { Outcome } from "../src/ui/output.js";

export default class Estimate extends CleanroomCommand {
  static override summary = "Estimate the tokens and dollars that the rest of a task will take.";
  static override description = "It calls no model and changes nothing. The range narrows as units are finished.";
  static override examples = ["cleanroom estimate", "cleanroom estimate --task task-0a1b2c3d --json"];
  static override flags = taskFlags;

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Estimate);
    const { findTask } = await import("../src/task/task.js");
    const { estimateTask } = await import("../src/views/estimate-task.js");
    const { estimateLines } = await import("../src/ui/estimate.js");
    const { taskHeading } = await import("../src/ui/summary.js");
    const task = findTask(flags);
    const estimate = await estimateTask(task);
    return { json: estimate, lines: [taskHeading(task), ...estimateLines(estimate)] };
  }
}
