import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { Html, html } from "../../support/html.js";
import { BASE_STYLE } from "../../support/page-style.js";
import { packagePath } from "../../support/paths.js";
import { type Panel, VIEWS } from "./board.js";
import type { ViewName } from "./view.js";

const SCRIPT = readFileSync(packagePath("assets", "dashboard.js"), "utf8");
const STYLE = BASE_STYLE + readFileSync(packagePath("assets", "dashboard.css"), "utf8");

const hashOf = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

export const CONTENT_POLICY = `default-src 'none'; script-src ${hashOf(SCRIPT)}; style-src ${hashOf(STYLE)}; img-src data:; connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'`;

export function pageOf(view: ViewName, taskId: string, panels: Panel[]): string {
  const { title, notice } = VIEWS[view];
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · ${taskId}</title><link rel="icon" href="data:,"><style>${new Html(STYLE)}</style></head>
<body class="view-${view}"><header><h1>${title}</h1><span>${taskId}</span><span class="notice">${notice}</span><span id="link" role="status">Connecting</span></header>
<p id="said" role="status" tabindex="-1"></p>
<main>${panels.map(({ id, wide, markup }) => html`<section id="${id}" class="${wide && "wide"}">${new Html(markup)}</section>`)}</main>
<script type="module">${new Html(SCRIPT)}</script></body></html>
`.markup;
}
