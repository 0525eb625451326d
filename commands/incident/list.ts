import { CleanroomCommand, taskFlags } from "../../src/ui/command.js";
import type { Outcome } from "../../src/ui/output.js";

export default class IncidentList extends CleanroomCommand {
  static override summary = "Show a task's incidents: what matched, and what was decided.";
  static override description = "It names places in the original, so keep it from anyone who builds.";
  static override examples = ["cleanroom incident list", "cleanroom incident list --json"];
  static override flags = taskFlags;

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(IncidentList);
    const { showIncidents } = await import("../../src/ui/incidents.js");
    return showIncidents(flags);
  }
}
