import { CleanroomCommand, taskFlags } from "../../src/ui/command.js";
import { textFlag, unitFlag } from "../../src/ui/flags.js";
import type { Outcome } from "../../src/ui/output.js";

export default class IncidentAccept extends CleanroomCommand {
  static override summary = "Bring the open incident's work back from quarantine, with your reason on record.";
  static override description =
    "It covers the files as they are. If one changes and still matches, that is a new incident.";
  static override examples = ['cleanroom incident accept --reason "The table is fixed by the public standard."'];
  static override flags = {
    reason: textFlag({ summary: "Why the work may stay. No model sees it.", required: true }),
    unit: unitFlag,
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(IncidentAccept);
    const { showDecision } = await import("../../src/ui/incidents.js");
    return showDecision(flags, "accept");
  }
}
