import { writeFileSync } from "node:fs";
import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import { textFlag } from "../src/ui/flags.js";
import { MARKS, type Outcome } from "../src/ui/output.js";

export default class Report extends CleanroomCommand {
  static override summary = "Write the report for counsel: one HTML page that prints well.";
  static override description = "It works at any stage of a task. It may quote the original.";
  static override examples = ["cleanroom report --out report.html"];
  static override flags = {
    out: textFlag({ summary: "The file to write.", helpValue: "FILE", required: true }),
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Report);
    const { openRecord } = await import("../src/seats/exposure.js");
    const { renderReport } = await import("../src/report/report.js");
    const { writeOutFile } = await import("../src/report/out-file.js");
    const task = await openRecord(flags);
    const page = renderReport(task);
    const file = await writeOutFile(task, flags.out, (temporary) => writeFileSync(temporary, page));
    return {
      json: { task_id: task.id, file },
      lines: [
        [MARKS.done, ` Wrote ${file}`],
        [MARKS.warning, " It may quote the original. Keep it from the clean side."],
      ],
    };
  }
}
