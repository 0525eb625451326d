import * as Flags from "@oclif/core/flags";
import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import type { Outcome } from "../src/ui/output.js";

export default class Doctor extends CleanroomCommand {
  static override summary = "Check that this machine can do a run, and say how to mend what is broken.";
  static override description =
    "It checks Node, git, API keys, the denylist, sandboxes and toolchains. It calls no model and prints no key. " +
    "It exits with 1 if something that a run needs is broken.";
  static override examples = ["cleanroom doctor", "cleanroom doctor --task task-0a1b2c3d --json"];
  static override flags = {
    ...taskFlags,
    task: Flags.string({ summary: "Check this task's models, stack and sandbox settings.", helpValue: "ID|DIR" }),
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Doctor);
    const { findTask } = await import("../src/task/task.js");
    const { diagnose } = await import("../src/admin/doctor/doctor.js");
    const { showDiagnosis } = await import("../src/ui/doctor.js");
    const chosen = flags.task !== undefined || flags.base !== undefined;
    return showDiagnosis(await diagnose(chosen ? findTask(flags) : undefined));
  }
}
