import * as Flags from "@oclif/core/flags";
import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import type { Outcome } from "../src/ui/output.js";

export default class Status extends CleanroomCommand {
  static override summary = "Show where a task stands, and the command that goes on.";
  static override description = "It changes nothing, and works while the task runs.";
  static override examples = [
    "cleanroom status",
    "cleanroom status --costs",
    "cleanroom status --task task-0a1b2c3d --json",
  ];
  static override flags = {
    costs: Flags.boolean({ summary: "Show tokens and dollars by role, unit and model." }),
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Status);
    const { findTask } = await import("../src/task/task.js");
    const { summarize } = await import("../src/views/summary.js");
    const { nextLines, summaryLines, taskHeading } = await import("../src/ui/summary.js");
    const { costLines } = await import("../src/ui/spending.js");
    const task = findTask(flags);
    const summary = summarize(task);
    const asks = summary.lanes.length > 1 && summary.lanes.some(({ waits_for }) => waits_for === "person");
    const reviews = asks && !flags.json ? await (await import("../src/runner/answer.js")).pendingReviews(task) : [];
    const costs = flags.costs ? costLines(summary.costs) : [];
    return {
      json: summary,
      lines: [
        taskHeading(task),
        ...summaryLines(summary),
        ...costs,
        ...nextLines(
          task,
          summary,
          reviews.map(({ question }) => question),
        ),
      ],
    };
  }
}
