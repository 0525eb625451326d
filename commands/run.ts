import { CleanroomCommand } from "../src/ui/command.js";
import { DASHBOARD_PORT, runFlags, runOptionsOf } from "../src/ui/flags.js";
import type { Outcome } from "../src/ui/output.js";

export default class Run extends CleanroomCommand {
  static override summary = "Rebuild the original, several units at a time.";
  static override description =
    "With neither --attended nor --unattended, the task's recorded mode holds. Ctrl-C stops at a safe point.\n\n" +
    "Exit codes: 0 done; 2 bad input; 3 stopped, and can go on; 4 the wall said no; 130 interrupted, and can go on.";
  static override examples = [
    "cleanroom run --attended",
    "cleanroom run --unattended --max-iterations 10 --max-cost 5",
    "cleanroom run --attended --dashboard",
    "cleanroom run --dry-run",
  ];
  static override flags = runFlags;

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Run);
    const { findTask } = await import("../src/task/task.js");
    const task = findTask(flags);
    const options = runOptionsOf(flags);
    const { showPreview, showRun } = await import("../src/ui/run.js");
    if (flags["dry-run"]) return showPreview(task, options);
    const dashboardPort = flags.dashboard ? (flags.port ?? DASHBOARD_PORT) : undefined;
    return showRun(task, options, { interactive: this.interactive, dashboardPort, fetch: flags.fetch });
  }
}
