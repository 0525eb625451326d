import * as Flags from "@oclif/core/flags";
import { CleanroomCommand } from "../src/ui/command.js";
import type { Outcome } from "../src/ui/output.js";

export default class Scan extends CleanroomCommand {
  static override summary = "Check code or text for what it shares with an original.";
  static override description =
    "Runs the leak check alone, with no task and no model. The original's exported and documented names count as " +
    "public. Every file on both sides is read, or listed as unread. " +
    "Terms in the files that $CLEAN_ROOM_PRIVATE_IDENTIFIER_DENYLIST names always block. The output quotes " +
    "the original.\n\n" +
    "Exit codes: 0 clear, or findings for review only; 2 bad input; 4 a finding blocks, or a file cannot be read.";
  static override examples = [
    "cleanroom scan --source original --code rebuild",
    "cleanroom scan --source original --text spec.json notes.md --reference rfcs --json",
  ];
  static override flags = {
    source: Flags.string({ summary: "The original's folders.", helpValue: "DIR", multiple: true, required: true }),
    code: Flags.string({ summary: "A folder of new code to check.", helpValue: "DIR", exactlyOne: ["code", "text"] }),
    text: Flags.string({
      summary: "Specs or other texts to check, by the stricter rules for what crosses the wall.",
      helpValue: "FILE",
      multiple: true,
    }),
    reference: Flags.string({ summary: "Folders whose content may be shared.", helpValue: "DIR", multiple: true }),
    "public-name": Flags.string({ summary: "More names that count as public.", helpValue: "NAME", multiple: true }),
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Scan);
    const { readDenylist } = await import("../src/wall/denylist.js");
    const { scan } = await import("../src/wall/scan.js");
    const { showScan } = await import("../src/ui/scan.js");
    const result = await scan({
      source: flags.source,
      checked: flags.code === undefined ? { text: flags.text ?? [] } : { code: flags.code },
      references: flags.reference ?? [],
      publicNames: flags["public-name"] ?? [],
      deniedTerms: readDenylist(process.env).terms,
    });
    return showScan(result, process.stdout.columns || Number(process.env.COLUMNS) || undefined);
  }
}
