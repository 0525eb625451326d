import type { Review } from "../../runner/answer.js";
import { type Content, html } from "../../support/html.js";
import type { Task } from "../../task/task.js";

export const VIEW_NAMES = ["bridge", "dirty", "clean"] as const;
export type ViewName = (typeof VIEW_NAMES)[number];

/** What a view is drawn from. `live` says that a run in this process waits for that review's answer. */
export interface Scene {
  task: Task;
  reviews(): Promise<(Review & { live: boolean })[]>;
}

export interface View {
  title: string;
  notice: string;
  /** By heading, in the page's order. */
  panels(scene: Scene): Promise<Record<string, Content>>;
  /** The headings of the panels that take the whole width. */
  wide: string[];
}

/** The page keeps it open or shut across updates, by its id. */
export function fold(id: string, summary: Content, body: Content, open = false): Content {
  return html`<details id="${id}"${open && html` open`}><summary id="${id}-summary">${summary}</summary>${body}</details>`;
}

export function orNone(parts: Content[], none: string): Content {
  return parts.length > 0 ? parts : html`<p class="soft">${none}</p>`;
}
