import { once } from "node:events";
import { CleanroomCommand, STREAMED, taskFlags } from "../src/ui/command.js";
import { DASHBOARD_PORT, portFlag } from "../src/ui/flags.js";
import { type Outcome, printOutcome } from "../src/ui/output.js";

export default class Dashboard extends CleanroomCommand {
  static override summary = "Watch a task in your browser, and decide what waits.";
  static override description =
    "It serves three live views on loopback, each with its own token, until Ctrl-C. " +
    "To answer a run while it goes on, use `cleanroom run --dashboard`.";
  static override examples = ["cleanroom dashboard", "cleanroom dashboard --port 0 --json"];
  static override flags = { port: portFlag(), ...taskFlags };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Dashboard);
    const { openRecord } = await import("../src/seats/exposure.js");
    const { openDashboard } = await import("../src/ui/dashboard/server.js");
    const { linkLines } = await import("../src/ui/dashboard/links.js");
    const task = await openRecord(flags);
    const dashboard = await openDashboard(task, flags.port ?? DASHBOARD_PORT);
    const stopped = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
    const lines = [...linkLines(dashboard), "Ctrl-C stops the dashboard."];
    printOutcome({ json: { task_id: task.id, urls: dashboard.urls }, lines }, this.jsonEnabled());
    await stopped;
    await dashboard.close();
    return STREAMED;
  }
}
