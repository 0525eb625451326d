import * as Args from "@oclif/core/args";
import * as Flags from "@oclif/core/flags";
import { UserError } from "../../src/support/errors.js";
import { expandPath } from "../../src/support/paths.js";
import { CleanroomCommand, taskFlags } from "../../src/ui/command.js";
import { textFlag } from "../../src/ui/flags.js";
import type { Outcome } from "../../src/ui/output.js";

export default class AuditVerify extends CleanroomCommand {
  static override summary = "Check a package, or a task's own record.";
  static override description =
    "A package needs no task and no network. Exit codes: 0 it holds; 2 bad input; 4 it fails, and the place is named.";
  static override examples = [
    "cleanroom audit verify",
    "cleanroom audit verify evidence.tar --key signing-key.pem.pub",
    "cleanroom audit verify evidence.tar --source original",
  ];
  static override args = {
    package: Args.string({ description: "A package. Left out, the task is checked.", ignoreStdin: true }),
  };
  static override flags = {
    key: textFlag({ summary: "The only signer to accept: a public key in PEM, or its id.", helpValue: "FILE|ID" }),
    source: Flags.string({
      summary: "Run the leak check again, against this original, over all that source-denied roles were sent.",
      helpValue: "DIR",
      multiple: true,
      multipleNonGreedy: true,
    }),
    reference: Flags.string({
      summary: "With --source: the references whose content may be shared.",
      helpValue: "DIR",
      multiple: true,
      multipleNonGreedy: true,
      dependsOn: ["source"],
    }),
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { args, flags } = await this.parse(AuditVerify);
    if (flags.key && args.package === undefined)
      throw new UserError("BAD_USAGE", "Only a package is signed.", { remedy: "Name one, or leave out --key." });
    const { findTask } = await import("../../src/task/task.js");
    const { pinnedKeyId } = await import("../../src/report/signing.js");
    const { verifyLiveTask, verifyPackage } = await import("../../src/report/verify.js");
    const { showVerification } = await import("../../src/ui/evidence.js");
    const original = flags.source && {
      sources: flags.source.map((dir) => expandPath(dir)),
      references: flags.reference ?? [],
    };
    return showVerification(
      args.package === undefined
        ? await verifyLiveTask(findTask(flags), original)
        : await verifyPackage(expandPath(args.package), flags.key && pinnedKeyId(flags.key), original),
    );
  }
}
