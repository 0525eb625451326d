import { printable } from "./text.js";

/** Markup that `html` made. A plain string is always text, so nothing from a user, a source or a model is markup. */
export class Html {
  readonly markup: string;

  /** Only for markup that this program holds itself, such as a style sheet. */
  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Content = Html | string | number | false | null | undefined | Content[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

/** A template whose values are safe between tags and inside quoted attributes. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.reduce((markup, part, at) => markup + markupOf(values[at - 1]) + part));
}

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join("");
  if (content === false || content === null || content === undefined) return "";
  return printable(String(content)).replace(/[&<>"']/g, (character) => ENTITIES[character] ?? "");
}
