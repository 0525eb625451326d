import { type Content, html } from "../../support/html.js";
import { plural } from "../../support/text.js";
import type { TaskSummary } from "../../views/summary.js";

type Stage = [label: string, steps: string[]];

const ZONES: [side: string, title: string, stages: Stage[]][] = [
  [
    "dirty",
    "Contaminated side",
    [
      ["Scope", ["survey", "decompose", "review-scope"]],
      ["Analyse", ["analyse"]],
      ["Sanitize", ["sanitize"]],
      ["Cases", ["cases"]],
    ],
  ],
  ["wall", "Wall", [["Hand off", ["review-handoff", "hand-off"]]]],
  [
    "clean",
    "Clean side",
    [
      ["Plan", ["plan", "outline"]],
      ["Build", ["implement", "screen", "review-implementation"]],
      ["Polish", ["polish", "review-polish"]],
    ],
  ],
  [
    "dirty",
    "Against the original",
    [
      ["Score", ["score", "holdout"]],
      ["Verify", ["verify", "appraise", "commit", "settle", "review-coverage"]],
    ],
  ],
];

/** The stages on each side of the wall, with the one in hand marked. */
export function pipeline({ current, stop, units, iterations, next_command, target }: TaskSummary): Content {
  const stage = ([label, steps]: Stage) =>
    html`<li${current && steps.includes(current.step) && html` aria-current="step"`}>${label}</li>`;
  const done = units.filter(({ status }) => status === "complete").length;
  // The command for a waiting seat holds its token.
  const next = stop && stop.id !== "seat-waiting" && stop.id !== "approval-needed" && next_command;
  return html`<div class="pipeline">${ZONES.map(([side, title, stages]) => html`<div class="zone ${side}"><small>${title}</small><ol>${stages.map(stage)}</ol></div>`)}</div>
<p id="standing"><strong>${target}</strong>: ${done} of ${plural(units.length, "unit")} complete.
${current?.unit_id && `Iteration ${iterations} is on ${current.unit_id}.`}
${stop && html`<span class="${stop.id === "coverage-complete" ? "good" : "warn"}"><strong>${stop.id}</strong>: ${stop.message}</span>`}
${next && html`Next: <code>${next}</code>`}</p>`;
}
