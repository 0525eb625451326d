import { ROLE_NAMES, RoleId } from "../../artifacts/common.js";
import { type Content, html } from "../../support/html.js";
import { plural } from "../../support/text.js";
import { REFS } from "../../task/layout.js";
import { isDenial } from "../audit-events.js";
import type { Dossier } from "../dossier.js";
import { entriesOf } from "../seating.js";
import { timeWords } from "./words.js";

const [LEFT, RIGHT, LANE] = [110, 890, 26];

export function wallDiagram({ run, entries, sessions, summary }: Dossier): Content {
  const count = (pattern: RegExp) => plural(sessions.filter(({ start }) => pattern.test(start.role)).length, "session");
  const box = (x: number, title: string, ...lines: string[]) =>
    html`<rect class="box" x="${x}" y="62" width="128" height="76" rx="6"/><text class="title middle" x="${x + 64}" y="86">${title}</text>
${lines.map((line, at) => html`<text class="minor middle" x="${x + 64}" y="${106 + at * 16}">${line}</text>`)}`;
  const arrow = (from: number, to: number) => html`<path class="stroke" d="M${from} 100H${to}m-6 -5l6 5l-6 5"/>`;
  const files = run.find(REFS.index)?.aggregate_metrics.files ?? 0;
  return html`<p>A role sees only the files that the program hands it, and has no shell and no network. Descriptions cross the wall through one
gate, which compares them with the original's text. The new code is compared with the original too, and the builders never learn the result.</p>
<svg viewBox="0 0 900 230" role="img" aria-label="The original, its readers and the sanitizer lie on one side of the gate, and the builders and the new code on the other.">
<rect class="dirty" x="1" y="14" width="470" height="200" rx="8"/><rect class="clean" x="581" y="14" width="318" height="200" rx="8"/>
<text class="title" x="16" y="40">Contaminated side</text><text class="title" x="596" y="40">Clean side</text>
<rect class="solid" x="519" y="0" width="14" height="228"/><rect class="solid" x="482" y="62" width="88" height="76" rx="6"/>
<text class="title middle inverse" x="526" y="94">Gate</text>
<text class="minor middle inverse" x="526" y="114">${plural(entriesOf(entries, "gate.crossed").length, "crossing")}</text>
${box(16, "The original", plural(files, "file"))}${arrow(144, 170)}
${box(172, "Its readers", "manager, analyst", count(/manager|analyst/))}${arrow(300, 326)}
${box(328, "Never shown it", "sanitizer, case writer", count(/sanitizer|case-writer/))}${arrow(456, 480)}${arrow(570, 596)}
${box(598, "The builders", "plan, code, polish", count(/^clean-/))}${arrow(726, 754)}
${box(756, "The new code", plural(summary.commits.length, "commit"))}
<path class="stroke dashed" d="M820 138V176H236V140m-5 6l5 -6l5 6"/>
<text class="minor" x="244" y="196">compared with the original ${plural(entriesOf(entries, "code.screened").length, "time")}</text>
<text class="minor" x="596" y="196">${plural(entries.filter(isDenial).length, "refused call")} in all, ${plural(entriesOf(entries, "incident.opened").length, "incident")}</text>
</svg>`;
}

/** The axis is the journal's sequence, so that a night's pause does not squeeze the work out of sight. */
export function timeline({ entries, sessions }: Dossier): Content {
  if (sessions.length === 0) return html`<p class="soft">No role has worked yet.</p>`;
  const x = (seq: number) => Number((LEFT + ((RIGHT - LEFT) * seq) / entries.length).toFixed(1));
  const y = (role: RoleId) => 22 + RoleId.options.indexOf(role) * LANE + (role.startsWith("clean-") ? LANE : 0);
  const [wall, bottom] = [y("clean-architect") - LANE / 2, 22 + (RoleId.options.length + 1) * LANE];
  const side = (role: RoleId) => (role.startsWith("clean-") ? "clean" : "dirty");
  const marks = (
    type: "gate.crossed" | "code.committed" | "incident.opened",
    at: number,
    shape: string,
    style: string,
  ) => entriesOf(entries, type).map(({ seq }) => html`<path class="${style}" d="M${x(seq)} ${at}${shape}"/>`);
  return html`<p>Each bar is one session of a role, in the journal's order. ◆ is a crossing, ■ a commit and ▼ an incident.</p>
<svg viewBox="0 0 900 ${bottom + 44}" role="img" aria-label="The sessions of each role over time. The tables below hold the same facts.">
${RoleId.options.map((role) => html`<rect class="${side(role)} lane" x="${LEFT}" y="${y(role) + 1}" width="${RIGHT - LEFT}" height="${LANE - 2}"/><text x="0" y="${y(role) + 17}">${ROLE_NAMES[role]}</text>`)}
<path class="stroke" d="M${LEFT} ${wall}H${RIGHT}"/><text class="title" x="0" y="${wall + 5}">the wall</text>
${sessions.map(({ start, end }) => html`<rect class="on-${side(start.role)}" x="${x(start.seq)}" y="${y(start.role) + 6}" width="${Math.max(1, x(end?.seq ?? entries.length) - x(start.seq)).toFixed(1)}" height="14" rx="2"><title>${start.session_id}</title></rect>`)}
${marks("gate.crossed", wall - 8, "l8 8l-8 8l-8 -8z", "solid")}${marks("code.committed", bottom + 5, "h5v10h-10v-10z", "solid")}${marks("incident.opened", 18, "l-7 -14h14z", "alarm")}
<text class="minor" x="${LEFT}" y="${bottom + 36}">#1, ${timeWords(entries[0]?.time ?? "")}</text>
<text class="minor end" x="${RIGHT}" y="${bottom + 36}">#${entries.length}, ${timeWords(entries.at(-1)?.time ?? "")} UTC</text>
</svg>`;
}
