import * as Flags from "@oclif/core/flags";
import { UserError } from "../../src/support/errors.js";
import { plural } from "../../src/support/text.js";
import { auditFlags } from "../../src/ui/audit-flags.js";
import { CleanroomCommand, STREAMED } from "../../src/ui/command.js";
import { textFlag } from "../../src/ui/flags.js";
import { MARKS, type Outcome } from "../../src/ui/output.js";

export default class AuditExport extends CleanroomCommand {
  static override summary = "Export a task's journal as JSON or CSV.";
  static override description =
    "The chain is checked first, and a broken one exports nothing. The export names paths of the original: keep it from the clean side.";
  static override examples = [
    "cleanroom audit export --out journal.csv",
    "cleanroom audit export --denials --format csv",
    "cleanroom audit export --role implementer --out implementer.json",
  ];
  static override flags = {
    format: Flags.option({
      options: ["json", "csv"] as const,
      summary: "The default is csv if --out ends in .csv, else json.",
    })(),
    out: textFlag({ summary: "The file to write. The default is stdout.", helpValue: "FILE" }),
    ...auditFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(AuditExport);
    const { openRecord } = await import("../../src/seats/exposure.js");
    const { checkedEntries, entryFilter } = await import("../../src/report/audit.js");
    const { exportText, exportToFile, formatOf } = await import("../../src/report/audit-export.js");
    const { printPieces } = await import("../../src/ui/audit.js");
    const format = flags.format ?? formatOf(flags.out);
    if (format === "csv" && !flags.out && this.jsonEnabled()) {
      throw new UserError("BAD_USAGE", "With --json, stdout holds one JSON value and cannot take the CSV.", {
        remedy: "Add --out FILE, or leave out --json.",
      });
    }
    const task = await openRecord(flags);
    const entries = checkedEntries(task, entryFilter(flags));
    if (!flags.out) {
      await printPieces(exportText(task, entries, format));
      return STREAMED;
    }
    const written = await exportToFile(task, entries, format, flags.out);
    return { json: written, lines: [[MARKS.done, ` Wrote ${plural(written.events, "event")} to ${written.file}.`]] };
  }
}
