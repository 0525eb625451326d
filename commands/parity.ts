import * as Flags from "@oclif/core/flags";
import { CleanroomCommand } from "../src/ui/command.js";
import { preparingFlags, textFlag } from "../src/ui/flags.js";
import type { Outcome } from "../src/ui/output.js";
import { serviceFlags, serviceWords, statedService } from "../src/ui/service-flags.js";

export default class Parity extends CleanroomCommand {
  static override summary = "Find out whether new code is a drop-in for an original.";
  static override description =
    "Needs no task and no model, and changes neither folder. Each side is a Node or Python package, or a library in C, " +
    "C++, Go, Rust or Java, and runs in a sandbox of its own. Each line of the cases file is an input, whose result the original supplies: " +
    '{"call": "parse", "args": ["a=1"]}, {"calls": […]}, {"script": "…"} or {"argv": ["-n"]}. Two HTTP services take ' +
    '{"requests": [{"path": "/a"}]}. --source and --code are needed, except for a service that already runs.\n\n' +
    "Exit codes: 0 nothing differs; 1 something differs or is missing; 2 bad input, an original that cannot be run, " +
    "or nothing that could be compared.";
  static override examples = [
    "cleanroom parity --source node_modules/ini --code my-ini --cases cases.jsonl",
    "cleanroom parity --source sqlparse-0.4.4 --code rebuilt --exam tests --corpus queries --json",
  ];
  static override flags = {
    source: textFlag({ summary: "The original, which sets the standard.", helpValue: "DIR" }),
    code: textFlag({ summary: "The new code.", helpValue: "DIR" }),
    cases: textFlag({ summary: "The cases, as JSON Lines.", helpValue: "FILE" }),
    case: textFlag({ summary: "One case, as a line of that file.", helpValue: "JSON", multiple: true }),
    corpus: textFlag({ summary: "Real input files, which become cases.", helpValue: "DIR" }),
    exam: textFlag({ summary: "The original's own tests, to run on the new code.", helpValue: "PATH", multiple: true }),
    "exam-command": textFlag({
      summary: "The line that runs those tests, if their runner is not found by itself.",
      helpValue: "CMD",
    }),
    "same-abi": Flags.boolean({
      summary: "For a C original: compare symbols, layouts and leaks too. The new code is C or Rust.",
    }),
    ...preparingFlags,
    ...serviceFlags,
    "code-command": textFlag({ summary: "The new code is an HTTP service that this starts.", helpValue: "CMD" }),
    "code-url": textFlag({ summary: "The new code is an HTTP service that runs at this address.", helpValue: "URL" }),
    messages: Flags.boolean({ summary: "Count the wording of errors, and a program's standard error, too." }),
    "full-reach": Flags.boolean({ summary: "Measure reach on all cases, even where they are many and slow." }),
    "unsafe-no-sandbox": Flags.boolean({
      summary: "Go on where no sandbox works. Both sides then run with your rights.",
    }),
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Parity);
    const { showParity, watchParity } = await import("../src/ui/parity.js");
    const { consentOf } = await import("../src/ui/fetching.js");
    const [command, codeCommand, codeUrl] = [flags["service-command"], flags["code-command"], flags["code-url"]];
    const settings = statedService(flags) ?? (codeCommand || codeUrl ? {} : undefined);
    const report = await watchParity({
      source: flags.source,
      code: flags.code,
      service: settings && { settings, command, codeCommand, codeUrl, flags: serviceWords(flags) },
      casesFile: flags.cases,
      cases: flags.case,
      corpus: flags.corpus,
      exam: flags.exam,
      examCommand: flags["exam-command"],
      sameAbi: flags["same-abi"],
      consent: consentOf(flags.fetch, this.interactive),
      fetchCommand: flags["fetch-command"],
      buildCommand: flags["build-command"],
      messages: flags.messages,
      fullReach: flags["full-reach"],
      unsafeNoSandbox: flags["unsafe-no-sandbox"],
    });
    return showParity(report);
  }
}
