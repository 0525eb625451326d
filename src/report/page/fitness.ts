import { type Content, html } from "../../support/html.js";
import { code, list, note, small, table } from "../../support/page.js";
import { type Fitness, fitnessLines } from "../../views/shortfalls.js";

/** What was measured of the whole package, and why some of the original's lines were never run. */
export function fitness(summary: Fitness): Content {
  const lines = fitnessLines(summary);
  const explained = (summary.reach?.units ?? []).flatMap(({ unit_id, explained }) =>
    explained.map(({ path, from, to, reason }) => [
      [code(`${path}:${from === to ? from : `${from}-${to}`}`), small(unit_id)],
      reason,
    ]),
  );
  return [
    lines.length > 0 && html`<h3>As it ships</h3>${list(lines, "")}`,
    shortfallNote(summary),
    explained.length > 0 && table(["Lines that no case reaches", "Why (model-written)"], explained),
  ];
}

export function shortfallNote({ shortfalls }: Fitness): Content {
  const messages = shortfalls.map(({ message }) => message);
  return messages.length > 0 && note("warn", html`<strong>The result falls short.</strong>`, ...messages);
}
