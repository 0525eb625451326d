import { type Content, html } from "../../support/html.js";
import { code, list, table } from "../../support/page.js";
import { fitnessLines } from "../../views/shortfalls.js";
import type { TaskSummary } from "../../views/summary.js";

/** What was measured of the whole package, and why some of the original's lines were never run. */
export function fitness(summary: TaskSummary): Content {
  const lines = fitnessLines(summary);
  const explained = (summary.reach?.units ?? []).flatMap(({ explained }) =>
    explained.map(({ path, from, to, reason }) => [code(`${path}:${from === to ? from : `${from}-${to}`}`), reason]),
  );
  return [
    lines.length > 0 && html`<h3>As it ships</h3>${list(lines, "")}`,
    explained.length > 0 && table(["Lines that no case reaches", "Why (model-written)"], explained),
  ];
}
