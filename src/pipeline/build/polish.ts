import { inFile, problemIf } from "../../artifacts/problems.js";
import type { Observed } from "../../artifacts/reports.js";
import { portSections } from "../../checks/port/port-brief.js";
import { checkIds, commandsOf } from "../../checks/verification.js";
import { sectionsOf } from "../../engine/question.js";
import { specRefsOf } from "../../engine/sight.js";
import type { Work } from "../../engine/snapshot.js";
import { inSpecMount, now } from "../../engine/units.js";
import type { Assignment, Outputs, SeatStep } from "../../seats/seat-step.js";
import { shellLine } from "../../support/text.js";
import { iterationRef, REFS } from "../../task/layout.js";
import { cleanBrief } from "../clean-brief.js";
import { tablesForBuilder } from "../table-briefs.js";
import { reviewBuild } from "./building.js";

/** The polish reviewer reads the whole package, or one iteration's code, with fresh eyes, and mends what it finds. */
export const polish: SeatStep<Outputs<"polish-draft">, Outputs<"polish-draft"> & { observed: Observed }> = {
  role: "clean-polish-reviewer",

  async assign(work) {
    const { lane, covered } = work;
    if (lane.whole) return wholeAssignment(work);
    const { sections, readFirst } = cleanBrief(work);
    const report = work.read(iterationRef("clean", lane.round, "implementation-report"));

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

  review(work, outputs) {
    const { final_status, abstract_delta_tickets } = outputs["polish-draft"];
    const succeeded = final_status !== "failed";
    const unexplained = problemIf(
      !succeeded && !abstract_delta_tickets.length,
      "$.abstract_delta_tickets",
      "Say what must change.",
    );
    return reviewBuild(work, outputs, { succeeded, problems: inFile("polish-draft", unexplained) });
  },

  accept(tx, { "polish-draft": report, observed }) {
    const { lane, unit } = tx;
    tx.put(iterationRef("clean", lane.round, "polish-report"), {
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
    Object.assign(lane, { polishes: false, unfinished: report.final_status === "failed" });
    return "done";
  },
};

function wholeAssignment(work: Work): Assignment {
  const { units } = work.state.manifest;
  const specs = specRefsOf(work).map(inSpecMount);
  const isSmall = units.length <= 2;
  return {
    nextAction:
      "Every unit is built and covered. Review the whole package, mend what needs it, and write the commit message for your changes.",
    sections: sectionsOf({
      "The units. A ticket's summary names the one that it is for": units.map(
        ({ unit_id, intent }) => `${unit_id}: ${intent}`,
      ),
      "Their specs, for look-up": isSmall ? [] : specs,
      "Checks, for run_check": [
        ...commandsOf(work).map((check) => `${check.command_id}: ${shellLine(check.command)}`),
        ...checkIds(work).slice(commandsOf(work).length),
      ],
      ...portSections(work),
      Tables: tablesForBuilder(work),
      "The user's rules": work.read(REFS.context).user_rules.clean_safe,
    }),
    readFirst: [inSpecMount(REFS.context), inSpecMount(REFS.skeleton), ...(isSmall ? specs : [])],
    outputs: ["polish-draft"],
  };
}
