import { describeEvent, isDenial } from "../../report/audit-events.js";
import { type Content, html } from "../../support/html.js";
import { badge } from "../../support/page.js";
import type { JournalEntry } from "../../task/events.js";
import type { Task } from "../../task/task.js";
import { orNone } from "./view.js";

const MOST_EVENTS = 60;

/** The latest events that pass, newest first. */
export function eventList({ store }: Task, passes: (entry: JournalEntry) => boolean): Content {
  const latest: JournalEntry[] = [];
  for (const entry of store.journal.entries()) {
    if (passes(entry) && latest.unshift(entry) > MOST_EVENTS) latest.pop();
  }
  const items = latest.map(
    (entry) => html`<li><span class="soft">#${entry.seq} ${entry.time.slice(11, 19)}</span>
<span>${isDenial(entry) && [badge("bad", "denied"), " "]}${describeEvent(entry)}</span></li>`,
  );
  return html`<ol id="events" class="events" tabindex="0" aria-label="Events, newest first, in UTC">${orNone(items, "Nothing yet.")}</ol>`;
}
