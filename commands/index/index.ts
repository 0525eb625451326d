// oclif takes commands/index.ts for the root command, so this one has a folder.
import * as Args from "@oclif/core/args";
import * as Flags from "@oclif/core/flags";
import { CleanroomCommand } from "../../src/ui/command.js";
import { textFlag } from "../../src/ui/flags.js";
import type { Outcome } from "../../src/ui/output.js";

const patterns = (summary: string) =>
  textFlag({ summary, helpValue: "PATTERN", multiple: true, multipleNonGreedy: true });

export default class Index extends CleanroomCommand {
  static override summary = "Index a source folder as a run would: its files, public names and batches.";
  static override description = "It runs nothing in the folder, writes nothing to it, and sends nothing to a model.";
  static override examples = ["cleanroom index ./original", "cleanroom index ./original --out source-index.json"];
  static override args = {
    dir: Args.string({ description: "The folder that holds the original.", required: true, ignoreStdin: true }),
  };
  static override flags = {
    include: patterns("Files to index although they are ignored, vendored, generated or minified."),
    exclude: patterns("Files to leave out, as in a .gitignore."),
    screenshots: Flags.boolean({ summary: "Index the folder's images, as a task made with --screenshots would." }),
    out: Flags.string({ summary: "Write the whole index to this file, as JSON.", helpValue: "FILE" }),
  };

  protected async perform(): Promise<Outcome> {
    const { args, flags } = await this.parse(Index);
    const { showIndex } = await import("../../src/ui/source-index.js");
    return showIndex(args.dir, {
      out: flags.out,
      screenshots: flags.screenshots,
      include: flags.include,
      exclude: flags.exclude,
      json: this.jsonEnabled(),
    });
  }
}
