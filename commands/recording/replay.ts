import * as Args from "@oclif/core/args";
import { CleanroomCommand, taskFlags } from "../../src/ui/command.js";
import { jobsFlag, preparingFlags, textFlag } from "../../src/ui/flags.js";
import type { Outcome } from "../../src/ui/output.js";

const NOTICE = [
  "This is a replay. No model is called. The tools, the wall, the sandbox, the tests and git really run.",
];

export default class RecordingReplay extends CleanroomCommand {
  static override summary = "Play a recording again, in a new task.";
  static override description =
    "The task takes its goal, seed and steps from the recording. A recording holds nothing of the original, so name that.";
  static override examples = ["cleanroom recording replay fixtures/recordings/ini --source node_modules/ini"];
  static override args = { recording: Args.string({ description: "The recording's folder.", required: true }) };
  static override flags = {
    source: textFlag({ summary: "The original that was recorded.", helpValue: "DIR", required: true, multiple: true }),
    exam: textFlag({
      summary: "All of the exam, if any of it lay outside the source.",
      helpValue: "PATH",
      multiple: true,
    }),
    corpus: textFlag({ summary: "The corpus, if it lay outside the source.", helpValue: "DIR" }),
    reference: textFlag({ summary: "The references, if the run had any.", helpValue: "DIR", multiple: true }),
    data: textFlag({ summary: "The training data, if the run had any.", helpValue: "DIR", multiple: true }),
    play: textFlag({ summary: "Stop at this role's first session, and hand its seat to you.", helpValue: "ROLE" }),
    fetch: preparingFlags.fetch,
    "fetch-command": preparingFlags["fetch-command"],
    jobs: jobsFlag,
    base: taskFlags.base,
  };

  protected async perform(): Promise<Outcome> {
    const { args, flags } = await this.parse(RecordingReplay);
    const { createReplayTask } = await import("../../src/admin/replay.js");
    const { showRun } = await import("../../src/ui/run.js");
    const { base, play, exam, corpus, data, fetch, "fetch-command": fetchCommand } = flags;
    const folders = { sources: flags.source, references: flags.reference, exam, corpus, data };
    const task = createReplayTask(args.recording, { ...folders, base, play, fetchCommand });
    return showRun(
      task,
      { mode: "unattended", jobs: flags.jobs },
      { interactive: false, fetch, opening: NOTICE, closing: ["", ...NOTICE] },
    );
  }
}
