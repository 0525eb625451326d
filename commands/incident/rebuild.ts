import { CleanroomCommand, taskFlags } from "../../src/ui/command.js";
import { textFlag, unitFlag } from "../../src/ui/flags.js";
import type { Outcome } from "../../src/ui/output.js";

export default class IncidentRebuild extends CleanroomCommand {
  static override summary = "Leave the open incident's work in quarantine, and have it done again.";
  static override description = "A fresh session does the work, and is told nothing of the incident.";
  static override examples = ["cleanroom incident rebuild"];
  static override flags = {
    reason: textFlag({ summary: "Why, for the record. No model sees it." }),
    unit: unitFlag,
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(IncidentRebuild);
    const { showDecision } = await import("../../src/ui/incidents.js");
    return showDecision(flags, "rebuild");
  }
}
