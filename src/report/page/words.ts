import type { Tally } from "../../artifacts/parity.js";
import { shareOf } from "../../parity/tally.js";
import { type Html, html } from "../../support/html.js";
import { code } from "../../support/page.js";

/** "2026-03-01 14:05:09", in UTC as the journal has it. */
export function timeWords(time: string): string {
  return time.replace("T", " ").replace(/\.\d+Z$/, "");
}

export function when({ seq, time }: { seq: number; time: string }): Html {
  return html`<span class="mark">#${seq}</span><small class="mark">${timeWords(time)}</small>`;
}

export function shortDigest(digest: string): Html {
  return code(digest.slice(0, 16));
}

export function bar(tally: Tally): Html {
  return html`<span class="bar" aria-hidden="true"><span style="width:${(shareOf(tally) * 100).toFixed(1)}%"></span></span>`;
}
