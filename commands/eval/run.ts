import * as Flags from "@oclif/core/flags";
import { CleanroomCommand, taskFlags } from "../../src/ui/command.js";
import { maxCostFlag, textFlag } from "../../src/ui/flags.js";
import type { Outcome } from "../../src/ui/output.js";

export default class EvalRun extends CleanroomCommand {
  static override summary = "Give a project and a neutral task to a fresh model, and record how it fares.";
  static override description =
    "The model gets a copy of the project's public files and a shell, in a sandbox without a network. It never sees the rubric.\n\n" +
    "Exit codes: 0 the model has finished; 2 bad input, or a prompt that gives too much away; 3 stopped, and can go on.";
  static override examples = [
    "cleanroom eval run --target ../project --prompt task.md --rubric rubric.yaml",
    "cleanroom eval run --task task-0a1b2c3d --prompt task.md --model external",
  ];
  static override flags = {
    target: textFlag({
      summary: "The project: a folder or a git URL.",
      helpValue: "DIR|URL",
      exactlyOne: ["target", "task"],
    }),
    task: textFlag({ summary: "In place of --target: this task's implementation.", helpValue: "ID|DIR" }),
    prompt: textFlag({ summary: "The task, in a user's words.", helpValue: "FILE", required: true }),
    rubric: textFlag({ summary: "How each milestone is recognised, in JSON or YAML.", helpValue: "FILE" }),
    model: textFlag({
      summary: "As for init. The default is a small model of the vendor whose key is set.",
      helpValue: "MODEL",
    }),
    "base-url": textFlag({ summary: "The server of a compatible: model.", helpValue: "URL" }),
    inherited: textFlag({
      summary: "An instruction that an outside agent brings along, for the record.",
      helpValue: '"SOURCE: EFFECT"',
      multiple: true,
    }),
    "max-turns": Flags.integer({
      summary: "Turns for each message.",
      helpValue: "N",
      min: 1,
      max: 10_000,
      default: 80,
    }),
    "max-cost": maxCostFlag,
    base: taskFlags.base,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(EvalRun);
    const { findTask } = await import("../../src/task/task.js");
    const { createTrial } = await import("../../src/evaluation/create.js");
    const { showTrial } = await import("../../src/ui/evaluation.js");
    const target = flags.target ?? findTask(flags).roots.implementation;
    const trial = await createTrial({ ...flags, target, baseUrl: flags["base-url"], maxTurns: flags["max-turns"] });
    return showTrial(trial, flags["max-cost"]);
  }
}
