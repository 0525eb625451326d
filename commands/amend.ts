import * as Flags from "@oclif/core/flags";
import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import { dollarsFlag, textFlag } from "../src/ui/flags.js";
import type { Outcome } from "../src/ui/output.js";

export default class Amend extends CleanroomCommand {
  static override summary = "Change a task's goal, config or source on purpose.";
  static override description =
    "It takes in its flags, your edits to the task's preflight-goal.json and init-config.json, and changes to the " +
    "source and the references. It shows them with the work that they wind back, asks, and journals the answer.";
  static override examples = [
    "cleanroom amend",
    "cleanroom amend --yes --model openai:gpt-6.2-sol --max-cost 50",
    'cleanroom amend --goal more-features.yaml --unit unit-formatting --reason "The team needs a strict mode."',
  ];
  static override flags = {
    yes: Flags.boolean({ char: "y", summary: "Do not ask." }),
    reason: textFlag({ summary: "Why, for the record. No model sees it." }),
    goal: textFlag({ helpValue: "FILE", summary: "Fields of the goal to replace, in JSON or YAML." }),
    config: textFlag({ helpValue: "FILE", summary: "Fields of the config to replace." }),
    unit: textFlag({
      helpValue: "ID",
      multiple: true,
      summary: "The units that a new requirement concerns. The default is all.",
    }),
    success: textFlag({ summary: "What the new code must do to count as finished." }),
    authorization: textFlag({ summary: "What allows you to study and rebuild the original." }),
    source: textFlag({ helpValue: "DIR", multiple: true, summary: "The folders that hold the original." }),
    reference: textFlag({
      helpValue: "DIR",
      multiple: true,
      summary: "The reference folders, whose files are read anew.",
    }),
    data: textFlag({ helpValue: "DIR", multiple: true, summary: "The folders of training data, which are read anew." }),
    exam: textFlag({
      helpValue: "PATH",
      multiple: true,
      summary: "The original's own tests. No role sees them from now on.",
    }),
    "exam-command": textFlag({ helpValue: "CMD", summary: "The line that runs those tests." }),
    corpus: textFlag({ helpValue: "DIR", summary: "Real input files, which become cases." }),
    model: textFlag({ helpValue: "MODEL", summary: "The default model. Overrides by domain and role stay." }),
    "base-url": textFlag({ helpValue: "URL", summary: "The server of a compatible: model." }),
    "public-name": textFlag({ helpValue: "NAME", multiple: true, summary: "More names that specs and code may keep." }),
    block: textFlag({ helpValue: "TERM", multiple: true, summary: "More packages that the new code may never use." }),
    "allow-unattended": Flags.boolean({ allowNo: true, summary: "Allow runs that do not pause for approval." }),
    cases: Flags.boolean({ allowNo: true, summary: "Write executable cases, and confirm them on the original." }),
    "max-cost": dollarsFlag({ summary: "The cost cap of the whole task." }),
    "max-iterations": Flags.integer({ min: 1, helpValue: "N", summary: "The most iterations of the whole task." }),
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Amend);
    const { findTask } = await import("../src/task/task.js");
    const { readConfigFile, readGoalFile } = await import("../src/admin/init/files.js");
    const { showAmend } = await import("../src/ui/recovery.js");
    const request = {
      reason: flags.reason,
      goal: flags.goal ? readGoalFile(flags.goal) : undefined,
      config: flags.config ? readConfigFile(flags.config) : undefined,
      units: flags.unit,
      success: flags.success,
      authorization: flags.authorization,
      sources: flags.source,
      references: flags.reference,
      data: flags.data,
      exam: flags.exam,
      examCommand: flags["exam-command"],
      corpus: flags.corpus,
      model: flags.model,
      baseUrl: flags["base-url"],
      publicNames: flags["public-name"],
      block: flags.block,
      allowUnattended: flags["allow-unattended"],
      cases: flags.cases,
      maxCostUsd: flags["max-cost"],
      maxIterations: flags["max-iterations"],
    };
    return showAmend(findTask(flags), request, { yes: flags.yes, interactive: this.interactive });
  }
}
