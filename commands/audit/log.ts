import * as Flags from "@oclif/core/flags";
import { UserError } from "../../src/support/errors.js";
import { auditFlags } from "../../src/ui/audit-flags.js";
import { CleanroomCommand, STREAMED } from "../../src/ui/command.js";
import type { Outcome } from "../../src/ui/output.js";

export default class AuditLog extends CleanroomCommand {
  static override summary = "Show what happened in a task, from its journal.";
  static override description =
    "It works while the task runs. If CLEANROOM_USER is set, that user is recorded as having seen the journal. It exits 4 and names the line if the journal's chain is broken.";
  static override examples = [
    "cleanroom audit log",
    "cleanroom audit log --denials",
    "cleanroom audit log --role implementer --since 10m --follow",
    "cleanroom audit log --type gate.crossed --json",
  ];
  static override flags = {
    all: Flags.boolean({ summary: "Also show each model reply and each publication of artifacts." }),
    follow: Flags.boolean({ summary: "Go on showing new events until Ctrl-C. Not with --json." }),
    ...auditFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(AuditLog);
    if (flags.follow && this.jsonEnabled()) {
      throw new UserError("BAD_USAGE", "--json prints one JSON value, so it cannot go with --follow.", {
        remedy: "Leave one of them out. To poll for new events, use --json with --since.",
      });
    }
    const { openRecord } = await import("../../src/seats/exposure.js");
    const { printPieces, showLog } = await import("../../src/ui/audit.js");
    const task = await openRecord(flags);
    if (this.jsonEnabled()) {
      const { checkedEntries, entryFilter } = await import("../../src/report/audit.js");
      const { exportText } = await import("../../src/report/audit-export.js");
      await printPieces(exportText(task, checkedEntries(task, entryFilter(flags)), "json"));
    } else await showLog(task, flags);
    return STREAMED;
  }
}
