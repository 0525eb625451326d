import { type Content, html } from "../support/html.js";
import { standalonePage } from "../support/page.js";
import type { Task } from "../task/task.js";
import { type Dossier, dossierOf } from "./dossier.js";
import { timeline, wallDiagram } from "./page/drawings.js";
import { allClaims, firstScreen, orderOfEvents } from "./page/findings.js";
import { attempts, crossings, sessions, team } from "./page/history.js";
import { matches, publicNames } from "./page/likeness.js";
import { cost, coverage, dependencies, digests, stillOpen } from "./page/results.js";
import { REPORT_STYLE } from "./page/style.js";
import { tables } from "./page/tables.js";

const SECTIONS: [id: string, title: string, render: (dossier: Dossier) => Content][] = [
  ["claims", "Every claim", allClaims],
  ["wall", "The wall", wallDiagram],
  ["timeline", "Timeline", timeline],
  ["order", "Order of events", orderOfEvents],
  ["team", "Who took part", team],
  ["sessions", "Who saw what", sessions],
  ["crossings", "What crossed", crossings],
  ["names", "Names kept from the original", publicNames],
  ["matches", "Passages that match the original", (dossier) => [matches(dossier), tables(dossier)]],
  ["attempts", "Attempts, decisions and incidents", attempts],
  ["coverage", "Coverage and parity", coverage],
  ["dependencies", "Dependencies", dependencies],
  ["cost", "Cost", cost],
  ["open", "Still open", stillOpen],
  ["digests", "Checking this report", digests],
];

/** The page for counsel. It quotes the original. */
export function renderReport(task: Task): string {
  const dossier = dossierOf(task);
  return standalonePage(`Clean-room record ${task.id}`, REPORT_STYLE, [
    firstScreen(dossier),
    html`<nav aria-label="Contents"><ol>${SECTIONS.map(([id, title]) => html`<li><a href="#${id}">${title}</a></li>`)}</ol></nav>`,
    SECTIONS.map(
      ([id, title, render], at) => html`<section id="${id}"><h2>${at + 1}. ${title}</h2>${render(dossier)}</section>\n`,
    ),
  ]);
}
