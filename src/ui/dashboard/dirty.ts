import { peekState } from "../../engine/peek.js";
import { type Content, html } from "../../support/html.js";
import { badge, code, list, small, type Tone, table } from "../../support/page.js";
import type { Task } from "../../task/task.js";
import { draftsOf } from "../../views/drafts.js";
import { summarize, type UnitSummary } from "../../views/summary.js";
import { eventList } from "./events.js";
import { sizeOf, specTable } from "./spec.js";
import { fold, orNone, type View } from "./view.js";

const TONES: Record<string, Tone> = { complete: "good", blocked: "bad", "in-progress": "warn", gap: "warn" };
/** A task may have 2,000 units, and each draft is long. */
const MOST_DRAFTS = 20;

export const dirtyRoom: View = {
  title: "Dirty room",
  notice: "May quote the original. Keep it from the clean side.",
  wide: ["Units", "Drafts"],
  async panels({ task }) {
    const { units } = summarize(task);
    const leads = (peekState(task)?.coverage.source_units ?? []).flatMap(({ unit_id, discovery_leads }) =>
      discovery_leads.map(({ description, source_ref, priority, status }) => [
        [description, small([unit_id, " · ", code(source_ref)])],
        priority,
        status,
      ]),
    );
    const begun = units.filter(({ status }) => status !== "pending").slice(-MOST_DRAFTS);
    return {
      Units: table(
        ["Unit", "Status", "Intent", "Public names"],
        units.map(unitRow),
        "The manager has not split the work yet.",
      ),
      Drafts: orNone(
        begun.flatMap(({ unit_id }) => draftOf(task, unit_id) ?? []),
        "No analyst has handed in a draft yet.",
      ),
      Leads: table(
        ["Seen outside its unit", "Priority", "Status"],
        leads,
        "No analyst has reported behaviour outside its unit.",
      ),
      Activity: eventList(
        task,
        (entry) => "role" in entry && entry.role.startsWith("contaminated-") && entry.type !== "model.replied",
      ),
    };
  },
};

function unitRow({ unit_id, status, intent, covered, obligations, gaps, not_checked }: UnitSummary): Content[] {
  return [
    html`<strong class="whole">${unit_id}</strong>`,
    not_checked ? badge("warn", "not checked since") : badge(TONES[status] ?? "plain", status),
    [intent, gaps.map(small)],
    obligations > 0 ? html`<span class="whole">${covered} of ${obligations} covered</span>` : "",
  ];
}

function draftOf(task: Task, unitId: string): Content {
  const { draft, analysis, review } = draftsOf(task, unitId);
  if (!draft) return undefined;
  const verdict = review
    ? badge(review.status === "passed" ? "good" : "bad", `sanitizer: ${review.status}`)
    : badge("plain", "not sanitized");
  const evidence = analysis?.evidence.map(({ description, evidence_location_ref }) => [
    code(evidence_location_ref),
    ` ${description}`,
  ]);
  return fold(
    `draft-${unitId}`,
    [html`<strong>${unitId}</strong>`, ` · ${sizeOf(draft)} `, verdict],
    [specTable(draft), html`<h3>Evidence</h3>`, list(evidence ?? [])],
  );
}
