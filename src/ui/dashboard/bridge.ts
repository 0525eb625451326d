import { parityLines } from "../../parity/tally.js";
import { decisionWords, incidentsOf } from "../../report/matches.js";
import { shortfallNote } from "../../report/page/fitness.js";
import { cost } from "../../report/page/results.js";
import { verifyTask } from "../../report/verify-task.js";
import { type Content, html } from "../../support/html.js";
import { list, note, small, table } from "../../support/page.js";
import { plural } from "../../support/text.js";
import type { Task } from "../../task/task.js";
import { fitnessLines } from "../../views/shortfalls.js";
import { summarize } from "../../views/summary.js";
import { cautionsBeyondStop } from "../summary.js";
import { eventList } from "./events.js";
import { pipeline } from "./pipeline.js";
import { reviewPanel } from "./review.js";
import { orNone, type View } from "./view.js";

const ROUTINE = /^(artifacts|model|step)\./;

export const bridge: View = {
  title: "Bridge",
  notice: "Sees both sides. Keep it from the clean one.",
  wide: ["Pipeline", "Review queue", "Parity", "Audit trail"],
  async panels({ task, reviews }) {
    const { faults, events, head } = verifyTask(task);
    if (faults.length > 0) {
      const faulty = faults.slice(0, 5).map(({ place, fault }) => `${place}: ${fault}`);
      return {
        "Audit trail": note(
          "bad",
          html`<strong>The record fails its check.</strong> Nothing else is shown, since it could not be trusted.`,
          ...faulty,
        ),
      };
    }
    const [summary, waiting] = [summarize(task), await reviews()];
    return {
      Pipeline: [
        summary.ceremonial && note("warn", "The wall was ceremonial: one user switched roles."),
        cautionsBeyondStop(summary).map((caution) => note("warn", caution)),
        pipeline(summary),
      ],
      "Review queue": orNone(
        waiting.map((review) => reviewPanel(task, review)),
        "Nothing waits for a decision.",
      ),
      Parity: [
        list([...parityLines(summary.parity), ...fitnessLines(summary)], "No code has been scored yet."),
        shortfallNote(summary),
      ],
      Incidents: incidents(task),
      Cost: cost({ summary }),
      "Audit trail": [
        note(
          "good",
          html`<strong>The chain is unbroken:</strong> ${plural(events, "event")}, up to <code>${head.hash.slice(0, 16)}</code>.`,
        ),
        eventList(task, (entry) =>
          entry.type === "tool.called" ? entry.outcome === "denied" : !ROUTINE.test(entry.type),
        ),
      ],
    };
  },
};

function incidents(task: Task): Content {
  const rows = incidentsOf(task).map((incident) => [
    [incident.incident_id, small(incident.unit_id)],
    incident.summary,
    decisionWords(incident),
  ]);
  return table(["Incident", "What happened", "Decision"], rows, "None so far.");
}
