import * as Args from "@oclif/core/args";
import * as Flags from "@oclif/core/flags";
import { CleanroomCommand } from "../src/ui/command.js";
import type { Outcome } from "../src/ui/output.js";

export default class Validate extends CleanroomCommand {
  static override summary = "Check goals, configs, specs and other artifacts against their schemas.";
  static override description =
    "A file may be JSON or YAML. Its kind comes from its name (<kind>.json), or else from its fields.\n\n" +
    "Exit codes: 0 all are valid; 1 a file is invalid; 2 a file cannot be read.";
  static override examples = [
    "cleanroom validate preflight-goal.json behavior-spec.json",
    "cleanroom validate --partial goal.yaml",
    "cleanroom validate --kind implementation-plan plan.json --json",
  ];
  static override strict = false;
  static override args = {
    file: Args.string({ description: "The files to check.", required: true, ignoreStdin: true }),
  };
  static override flags = {
    kind: Flags.string({ summary: "The kind of every file, as named in schemas/.", helpValue: "KIND" }),
    partial: Flags.boolean({ summary: "Let a goal or config leave fields out, as `init` does." }),
  };

  protected async perform(): Promise<Outcome> {
    const { argv, flags } = await this.parse(Validate);
    const { validateFiles } = await import("../src/artifacts/validate.js");
    const { showValidations } = await import("../src/ui/validate.js");
    return showValidations(validateFiles(argv.map(String), flags));
  }
}
