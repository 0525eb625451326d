import { CleanroomCommand, taskFlags } from "../../src/ui/command.js";
import type { Outcome } from "../../src/ui/output.js";

export default class TeamList extends CleanroomCommand {
  static override summary = "List the people and models of a task, with their sides and statements.";
  static override examples = ["cleanroom team list", "cleanroom team list --json"];
  static override flags = taskFlags;

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(TeamList);
    const { findTask } = await import("../../src/task/task.js");
    const { showTeam } = await import("../../src/ui/team.js");
    return showTeam(findTask(flags));
  }
}
