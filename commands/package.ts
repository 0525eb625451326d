import * as Flags from "@oclif/core/flags";
import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import { textFlag } from "../src/ui/flags.js";
import type { Outcome } from "../src/ui/output.js";

export default class Package extends CleanroomCommand {
  static override summary = "Write the task's evidence as one signed file.";
  static override description =
    "The file is a tar under an in-toto statement, signed with your Ed25519 key. The key is made on first use, " +
    "at $CLEAN_ROOM_SIGNING_KEY, else ~/.config/cleanroom/signing-key.pem.";
  static override examples = ["cleanroom package --out evidence.tar", "cleanroom package --shareable --out public.tar"];
  static override flags = {
    out: textFlag({ summary: "The file to write.", helpValue: "FILE", required: true }),
    shareable: Flags.boolean({ summary: "Leave out all that came from the original.", default: false }),
    key: textFlag({ summary: "Sign with this private key instead.", helpValue: "FILE" }),
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Package);
    const { findTask } = await import("../src/task/task.js");
    const { makePackage } = await import("../src/report/package/make.js");
    const { showPackage } = await import("../src/ui/evidence.js");
    return showPackage(await makePackage(findTask(flags), flags));
  }
}
