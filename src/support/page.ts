import { type Content, Html, html } from "./html.js";
import { BASE_STYLE } from "./page-style.js";

export type Tone = "good" | "bad" | "warn" | "plain";

/** Longer than this, a cell may hold a word that is wider than its column. */
const LONG_CHARS = 40;

/** A page that needs no other file, and that may load and run nothing. */
export function standalonePage(title: string, style: string, body: Content): string {
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title><style>${new Html(BASE_STYLE + style)}</style></head>
<body><main>${body}</main></body></html>
`.markup;
}

/** `none` is said in place of a table without rows. */
export function table(header: string[], rows: Content[][], none = "None."): Html {
  if (rows.length === 0) return html`<p class="soft">${none}</p>`;
  const cell = (content: Content) =>
    typeof content === "string" && content.length > LONG_CHARS
      ? html`<td><span class="long">${content}</span></td>`
      : html`<td>${content}</td>`;
  return html`<div class="scroll"><table><thead><tr>${header.map((title) => html`<th scope="col">${title}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map(cell)}</tr>\n`)}</tbody></table></div>`;
}

/** The pairs that have a value. */
export function facts(pairs: Record<string, Content>): Html {
  return html`<dl>${Object.entries(pairs).map(([name, value]) => (value || value === 0) && html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}

export function list(items: Content[], none = "None."): Html {
  return items.length > 0
    ? html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`
    : html`<p class="soft">${none}</p>`;
}

export function badge(tone: Tone, text: string): Html {
  return html`<span class="badge ${tone}">${text}</span>`;
}

export function note(tone: Tone, ...paragraphs: Content[]): Html {
  return html`<div class="note ${tone}">${paragraphs.map((text) => text && html`<p>${text}</p>`)}</div>`;
}

export const code = (text: string): Html => html`<code>${text}</code>`;
export const small = (content: Content): Html => html`<small>${content}</small>`;
