import * as Flags from "@oclif/core/flags";
import { currentUser } from "../src/support/user.js";
import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import { textFlag } from "../src/ui/flags.js";
import type { Outcome } from "../src/ui/output.js";

export default class Attest extends CleanroomCommand {
  static override summary = "Sign a statement of your part, bound to the task's digests.";
  static override description =
    "Without --statement, the usual one for your side is offered. The key is the one that `package` uses.";
  static override examples = [
    "cleanroom attest --name builder-b",
    'cleanroom attest --statement "I read the licence." --file licence.pdf',
  ];
  static override flags = {
    name: textFlag({
      summary: "A member of the team. The default is $CLEANROOM_USER, else your account.",
      helpValue: "NAME",
    }),
    statement: textFlag({ summary: "What you state." }),
    file: Flags.string({ summary: "More files to bind it to.", helpValue: "FILE", multiple: true }),
    key: textFlag({ summary: "Sign with this private key instead.", helpValue: "FILE" }),
    yes: Flags.boolean({ summary: "Sign the usual statement without being asked." }),
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Attest);
    const { findTask } = await import("../src/task/task.js");
    const { showAttest } = await import("../src/ui/team.js");
    return showAttest(
      findTask(flags),
      { ...flags, name: flags.name ?? currentUser(), files: flags.file },
      this.interactive,
    );
  }
}
