import * as Flags from "@oclif/core/flags";
import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import { jobsFlag, textFlag } from "../src/ui/flags.js";
import type { Outcome } from "../src/ui/output.js";

export default class Demo extends CleanroomCommand {
  static override summary = "Replay a recorded run. It needs no key and costs nothing.";
  static override description =
    "The recording rebuilds the npm package bytes 3.1.2. Only the models' side is replayed: " +
    "the tools, the wall, the sandbox, the tests and git really run. It ends with the report and a signed package.";
  static override examples = ["cleanroom demo", "cleanroom demo --base /tmp/demo", "cleanroom demo --play implementer"];
  static override flags = {
    play: Flags.string({
      summary: "Stop at this role's first session, and hand its seat to you.",
      description: "A role's id, or one of: manager, analyst, sanitizer, case-writer, architect, implementer, polish.",
      helpValue: "ROLE",
    }),
    model: textFlag({ summary: "Let this model fill the seats, in place of the recording.", helpValue: "MODEL" }),
    jobs: jobsFlag,
    base: taskFlags.base,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Demo);
    const { showDemo } = await import("../src/ui/demo.js");
    return showDemo(flags, this.jsonEnabled());
  }
}
