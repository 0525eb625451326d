import { type Content, html } from "../../support/html.js";
import { badge, table } from "../../support/page.js";
import { plural } from "../../support/text.js";
import type { TaskSummary } from "../../views/summary.js";
import { laneName, laneWords } from "../lane-words.js";

type Stage = [label: string, steps: string[]];

const ZONES: [side: string, title: string, stages: Stage[]][] = [
  [
    "dirty",
    "Contaminated side",
    [
      ["Scope", ["survey", "decompose", "review-scope"]],
      ["Analyse", ["analyse"]],
      ["Sanitize", ["sanitize"]],
      ["Cases", ["cases", "reach", "widen"]],
    ],
  ],
  ["wall", "Wall", [["Hand off", ["review-handoff", "hand-off"]]]],
  [
    "clean",
    "Clean side",
    [
      ["Plan", ["branch", "plan", "check-paths", "outline"]],
      ["Build", ["implement", "screen", "review-implementation"]],
      ["Polish", ["polish", "screen-polish", "review-polish"]],
    ],
  ],
  [
    "dirty",
    "Against the original",
    [
      ["Score", ["score", "score-whole", "examine", "grade", "holdout"]],
      ["Verify", ["weigh", "verify", "appraise", "diagnose", "review-coverage"]],
      ["Land", ["merge", "screen-merge", "score-merge", "commit", "settle", "close"]],
    ],
  ],
];

/** The stages on each side of the wall, with those in hand marked, and each lane. */
export function pipeline({ current, stop, units, lanes, next_command, target }: TaskSummary): Content {
  const inHand = lanes.filter(({ waits_for }) => waits_for !== "units").map(({ step }) => step);
  if (current && !current.unit_id) inHand.push(current.step);
  const stageOf = (step: string) => ZONES.flatMap(([, , stages]) => stages).find(([, steps]) => steps.includes(step));
  const rows = lanes.map((lane) => [
    html`<strong class="whole">${laneName(lane)}</strong>`,
    stageOf(lane.step)?.[0] ?? "Not begun",
    lane.waits_for === "person" ? badge("warn", laneWords(lane)) : laneWords(lane),
  ]);
  const stage = ([label, steps]: Stage) =>
    html`<li${inHand.some((step) => steps.includes(step)) && html` aria-current="step"`}>${label}</li>`;
  const done = units.filter(({ status }) => status === "complete").length;
  // The command for a waiting seat holds its token.
  const next = stop && stop.id !== "seat-waiting" && stop.id !== "approval-needed" && next_command;
  return html`<div class="pipeline">${ZONES.map(([side, title, stages]) => html`<div class="zone ${side}"><small>${title}</small><ol>${stages.map(stage)}</ol></div>`)}</div>
<p id="standing"><strong>${target}</strong>: ${done} of ${plural(units.length, "unit")} complete.
${stop && html`<span class="${stop.id === "coverage-complete" ? "good" : "warn"}"><strong>${stop.id}</strong>: ${stop.message}</span>`}
${next && html`Next: <code>${next}</code>`}</p>
${rows.length > 0 && html`<div id="lanes">${table(["Lane", "Stage", "State"], rows)}</div>`}`;
}
