import type { Question } from "../../engine/question.js";
import type { Review } from "../../runner/answer.js";
import { type Content, html } from "../../support/html.js";
import { code, list } from "../../support/page.js";
import type { Task } from "../../task/task.js";
import { draftsOf } from "../../views/drafts.js";
import { summarize } from "../../views/summary.js";
import { LATER } from "../question.js";
import { comparison } from "./spec.js";

/** A question that waits, with the form that answers it. */
export function reviewPanel(task: Task, { question, digest, live }: Review & { live: boolean }): Content {
  const { title, sections, files, onApprove, onReject, reasonNeeded, pause, unit_id } = question;
  // The page keeps what was typed by its id, so no id outlasts its question.
  const key = `${unit_id ?? "task"}-${digest.slice(0, 12)}`;
  const units =
    pause === "review-coverage"
      ? summarize(task)
          .units.map(({ unit_id }) => unit_id)
          .reverse()
      : [];
  // At an incident the safe way on is to rebuild, so that is what stands out.
  const [usual, yes, no] = pause === "incident" ? ["reject", "Accept", "Rebuild"] : ["approve", "Approve", "Reject"];
  const choice = (value: string, label: string, effect: string) =>
    html`<button id="${value}-${key}" class="${value === usual ? "usual" : ""}" name="decision" value="${value}" aria-describedby="${value}-effect-${key}">${label}</button><span id="${value}-effect-${key}" class="soft">${effect}</span>`;
  return html`<div class="review"><div>
<h3 id="question-${key}" class="question">${title}</h3>
${pause === "review-handoff" && handoffOf(task, question, key)}
${sections.map(({ heading, lines }) => html`<h3>${heading}</h3>${list(lines)}`)}
${files.length > 0 && html`<h3>Worth opening</h3>${list(files.map(code))}`}</div>
<form aria-labelledby="question-${key}"><input type="hidden" name="digest" value="${digest}">
${unit_id && html`<input type="hidden" name="unit" value="${unit_id}">`}
<label for="reason-${key}">Reason <span class="soft">(needed${!reasonNeeded && " to reject"})</span></label>
<textarea id="reason-${key}" name="reason" rows="4" placeholder="Your own words, never the original's."></textarea>
${units.length > 0 && html`<label for="unit-${key}">On rejection, open again</label><select id="unit-${key}" name="unit">${units.map((id) => html`<option>${id}</option>`)}</select>`}
<div class="choices">${choice("approve", yes, onApprove)}${choice("reject", no, onReject)}
${live && choice("later", "Later", LATER)}</div></form></div>`;
}

function handoffOf(task: Task, question: Question, key: string): Content {
  const { draft, sanitized, analysis } = draftsOf(task, question.unit_id ?? "");
  const doubts = analysis?.doubtful_passages.map(({ ref, doubt }) => [code(ref), ` ${doubt}`]) ?? [];
  return [
    draft && sanitized && comparison(draft, sanitized, key),
    doubts.length > 0 && [html`<h3>The analyst's doubts</h3>`, list(doubts)],
  ];
}
