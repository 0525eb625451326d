import { text } from "node:stream/consumers";
import * as Args from "@oclif/core/args";
import * as Flags from "@oclif/core/flags";
import { EXIT, UserError } from "../../src/support/errors.js";
import { CleanroomCommand } from "../../src/ui/command.js";
import { seatFlags, textFlag } from "../../src/ui/flags.js";
import type { Outcome } from "../../src/ui/output.js";

const EXITS = { ok: EXIT.done, error: EXIT.failed, denied: EXIT.refused };

export default class SeatCall extends CleanroomCommand {
  static override summary = "Use one of a seat's tools, or several in a batch.";
  static override description =
    "In a batch, each call is a line of a mark such as @@@, the tool, and a path or JSON arguments. The lines after " +
    "write_file are the file's content, as it is. A line of the mark and `NAME:` begins any other text argument.\n\n" +
    "Control characters in the result are shown as escapes; --json gives the exact text.\n\n" +
    "Exit codes: 0 done; 1 the tool reported an error; 4 the wall denied the call. A batch has the highest code of its calls.";
  static override examples = [
    "cleanroom seat call list_files --token TOKEN",
    `cleanroom seat call read_file --token TOKEN --args '{"path": "out/spec.json"}'`,
    "cleanroom seat call edit_file --token TOKEN --args - < arguments.json",
    "cleanroom seat call write_file --token TOKEN --write code/main.py < main.py",
    "cleanroom seat call submit --token TOKEN",
    "cleanroom seat call --token TOKEN --batch < calls.txt",
  ];
  static override args = {
    tool: Args.string({ description: "A tool that the brief lists. Left out with --batch.", ignoreStdin: true }),
  };
  static override flags = {
    args: Flags.string({
      summary: "The tool's arguments as a JSON object, or - to read them from stdin.",
      helpValue: "JSON|-",
      default: "{}",
    }),
    write: textFlag({
      summary: "For write_file, in place of --args: the path to write. The content is read from stdin, as it is.",
      helpValue: "PATH",
      exclusive: ["args"],
    }),
    stdin: textFlag({
      summary: "In place of --args: the tool's one argument, whose text is read from stdin, as it is.",
      helpValue: "NAME",
      exclusive: ["args", "write"],
    }),
    save: textFlag({
      summary: "A new file for the picture that view_image shows. Without it, --json holds the picture as base64.",
      helpValue: "FILE",
    }),
    batch: Flags.boolean({
      summary: "In place of a tool: read several calls from stdin, and make them in order as one turn.",
      exclusive: ["args", "write", "stdin", "save"],
    }),
    ...seatFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { args, flags } = await this.parse(SeatCall);
    if (Boolean(flags.batch) === (args.tool !== undefined)) {
      throw new UserError("USAGE", "Name one tool, or give --batch in its place.", {
        remedy: "See `cleanroom seat call --help`.",
        exit: EXIT.usage,
      });
    }
    const { batchFor, batchLines, callFor } = await import("../../src/ui/seats.js");
    if (args.tool === undefined) {
      const batch = await batchFor(flags, await text(process.stdin));
      return { json: batch, lines: batchLines(batch), exit: EXITS[batch.outcome] };
    }
    const result = await callFor(flags, args.tool, await argumentsOf(flags));
    const hint = result.image ? ["To get the picture, add --save FILE or --json."] : [];
    return { json: result, lines: [result.text.replace(/\n$/, ""), ...hint], exit: EXITS[result.outcome] };
  }
}

async function argumentsOf({ args, write, stdin }: { args: string; write?: string; stdin?: string }): Promise<string> {
  if (stdin) return JSON.stringify({ [stdin]: await text(process.stdin) });
  if (write) return JSON.stringify({ path: write, content: await text(process.stdin) });
  return args === "-" ? text(process.stdin) : args;
}
