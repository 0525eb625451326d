import * as Args from "@oclif/core/args";
import * as Flags from "@oclif/core/flags";
import { CleanroomCommand, taskFlags } from "../../src/ui/command.js";
import { textFlag } from "../../src/ui/flags.js";
import type { Outcome } from "../../src/ui/output.js";

export default class TeamAdd extends CleanroomCommand {
  static override summary = "Record a person, their side of the wall, and whether they have seen the original.";
  static override description =
    "Models are entered by the controller. Whoever has seen the original is refused the clean side.";
  static override examples = [
    "cleanroom team add analyst-a --side contaminated",
    "cleanroom team add builder-b --side clean --role reviewer",
  ];
  static override args = {
    name: Args.string({ description: "The person's name.", required: true, ignoreStdin: true }),
  };
  static override flags = {
    side: Flags.option({
      summary: "Their side of the wall.",
      options: ["contaminated", "clean"] as const,
      required: true,
    })(),
    role: textFlag({ summary: "What they do." }),
    "seen-original": Flags.boolean({
      summary: "The default is yes on the contaminated side, and no on the clean one.",
      allowNo: true,
    }),
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { args, flags } = await this.parse(TeamAdd);
    const { findTask } = await import("../../src/task/task.js");
    const { addMember } = await import("../../src/report/team.js");
    const { showMember } = await import("../../src/ui/team.js");
    const task = findTask(flags);
    return showMember(task, await addMember(task, { ...flags, name: args.name, seenOriginal: flags["seen-original"] }));
  }
}
