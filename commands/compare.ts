import * as Errors from "@oclif/core/errors";
import * as Flags from "@oclif/core/flags";
import { CleanroomCommand } from "../src/ui/command.js";
import { textFlag } from "../src/ui/flags.js";
import type { Outcome } from "../src/ui/output.js";

const MAX_SECONDS = 86_400;

const secondsFlag = Flags.custom<number>({
  helpValue: "SECONDS",
  async parse(input) {
    const seconds = /^\d*\.?\d+$/.test(input) ? Number(input) : 0;
    if (seconds > 0 && seconds <= MAX_SECONDS) return seconds;
    throw new Errors.CLIError(`Expected seconds above 0 and up to ${MAX_SECONDS}, but received: ${input}`);
  },
});

export default class Compare extends CleanroomCommand {
  static override summary = "Run two commands on the same cases and show where they differ.";
  static override description =
    "Needs no task and no model. Both commands are shell command lines, and run on this machine with your rights. " +
    'Each line of the cases file is a JSON object such as {"argv": ["-n"], "stdin": "text"}. A case with "files" ' +
    "runs in a fresh folder, whose files are compared too.\n\n" +
    "Exit codes: 0 every case matches; 1 a mismatch; 2 bad input, or a command that cannot start.";
  static override examples = [
    'cleanroom compare --original "node old/cli.js" --candidate "python3 new/cli.py" --cases cases.jsonl',
    "cleanroom compare --original ./old --candidate ./new --cases cases.jsonl --mode semantic --json",
  ];
  static override flags = {
    original: textFlag({ summary: "The command that sets the standard.", helpValue: "CMD", required: true }),
    candidate: textFlag({ summary: "The command to check against it.", helpValue: "CMD", required: true }),
    cases: textFlag({ summary: "The cases, as JSON Lines.", helpValue: "FILE", required: true }),
    mode: Flags.option({ options: ["exact", "fuzzy", "semantic"] as const })({
      summary: "Compare bytes, words whatever the white space, or JSON values.",
      default: "exact",
    }),
    stderr: Flags.boolean({ summary: "Compare standard error too." }),
    timeout: secondsFlag({ summary: "The time that each command gets for one case.", default: 10 }),
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Compare);
    const { showComparison, watchComparison } = await import("../src/ui/compare.js");
    const result = await watchComparison({
      original: flags.original,
      candidate: flags.candidate,
      casesFile: flags.cases,
      mode: flags.mode,
      stderr: flags.stderr === true,
      timeoutSeconds: flags.timeout,
    });
    return showComparison(result);
  }
}
