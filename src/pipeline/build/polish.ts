import type { Observed } from "../../artifacts/reports.js";
import { sectionsOf } from "../../engine/question.js";
import { advance } from "../../engine/rounds.js";
import { inSpecMount, now, workOf } from "../../engine/units.js";
import { inFile, type Outputs, problemIf, type SeatStep } from "../../seats/seat-step.js";
import { iterationRef } from "../../task/layout.js";
import { cleanBrief } from "../clean-brief.js";
import { protectUserWork, reviewBuild } from "./building.js";

/** The polish reviewer reads the iteration's code with fresh eyes, and mends what it finds. */
export const polish: SeatStep<Outputs<"polish-draft">, Outputs<"polish-draft"> & { observed: Observed }> = {
  role: "clean-polish-reviewer",

  async assign(run) {
    const { iteration, covered } = workOf(run);
    const { sections, readFirst } = cleanBrief(run);
    const report = run.read(iterationRef("clean", iteration.number, "implementation-report"));
    await protectUserWork(run);
    return {
      nextAction: "Review this iteration's changes, mend what needs it, and write the commit message.",
      sections: sectionsOf({
        ...sections,
        "The implementer says": [report.summary],
        "Changed in this iteration": report.changed_paths.map(({ path, action }) => `code/${path} (${action})`),
        "For look-up": [inSpecMount(covered.plan_ref)],
      }),
      readFirst,
      outputs: ["polish-draft"],
    };
  },

  review(run, outputs) {
    const { final_status, abstract_delta_tickets } = outputs["polish-draft"];
    const succeeded = final_status !== "failed";
    const unexplained = problemIf(
      !succeeded && !abstract_delta_tickets.length,
      "$.abstract_delta_tickets",
      "Say what must change.",
    );
    return reviewBuild(run, outputs, { succeeded, problems: inFile("polish-draft", unexplained) });
  },

  accept(run, { "polish-draft": report, observed }) {
    const { iteration, unit } = workOf(run);
    run.put(iterationRef("clean", iteration.number, "polish-report"), {
      unit_id: unit.unit_id,
      created_at: now(),
      ...report,
      ...observed,
      git: {
        commit_status: "not-run",
        include_paths: observed.changed_paths.map(({ path }) => path),
        commit_hash: null,
      },
    });
    if (report.final_status === "failed") iteration.todo = ["screen", "review-polish", "settle"];
    else advance(run);
  },
};
