import { ROLE_NAMES } from "../../artifacts/common.js";
import { readsSource } from "../../seats/roles.js";
import { type Content, html } from "../../support/html.js";
import { badge, code, note, small, table } from "../../support/page.js";
import { plural, someOf } from "../../support/text.js";
import type { JournalEntry } from "../../task/events.js";
import { describeEvent, isDenial } from "../audit-events.js";
import type { Dossier, SessionRecord } from "../dossier.js";
import { decisionWords, incidentsOf } from "../matches.js";
import { entriesOf, modelLabel, seatingOf } from "../seating.js";
import { teamOf } from "../team.js";
import { shortDigest, timeWords, when } from "./words.js";

const MOST_PATHS = 30;
/** What the other sections show, or what only says that the machinery worked. */
const ROUTINE =
  /^(agent|artifacts|model|context|session|tool|gate|runner|sandbox|source|step|team|access)\.|^(person\.attested|user\.called)$/;

export function team({ entries }: Dossier): Content {
  const members = teamOf(entries);
  const rows = members.map(({ name, kind, side, roles, seen_original, sessions }) => [
    [name, small(kind === "model" ? plural(sessions, "session") : "a person")],
    side,
    roles.join(", "),
    seen_original === null ? "not stated" : seen_original ? "yes" : kind === "model" ? "not in this task" : "no",
  ]);
  const signed = members
    .flatMap(({ attestations }) => attestations)
    .map(({ name, time, statement, key_id, valid, current }) => [
      [name, small(timeWords(time))],
      statement,
      shortDigest(key_id),
      valid ? badge(current ? "good" : "warn", current ? "signed" : "signed on earlier code") : badge("bad", "invalid"),
    ]);
  const caveat = members.find((member) => member.caveat)?.caveat;
  return html`${table(["Name", "Side", "Roles", "Has seen the original"], rows, "Nobody yet.")}
${caveat && html`<p>Of each model: ${caveat}</p>`}
<h3>Signed statements</h3>${table(["By", "Statement", "Key", "Signature"], signed, "Nobody has signed one.")}`;
}

export function sessions({ entries, sessions }: Dossier): Content {
  const rows = sessions.map((session) => {
    const { start, end } = session;
    return [
      [
        html`<span class="mark">#${start.seq} ${ROLE_NAMES[start.role]}</span>`,
        small(start.unit_id),
        small(modelLabel(start.model)),
      ],
      readsSource(start.role) ? badge("warn", "may read it") : badge("good", "denied"),
      readingsOf(session),
      end?.outcome ?? "open",
    ];
  });
  const denials = entries.filter(isDenial).map((entry) => [when(entry), describeEvent(entry)]);
  return html`<p>Each session begins with a brief. The full package holds every word of each.
${sessions.some(({ start }) => seatingOf(start.model) === "recorded") && "A recording leaves out the calls that only read, so a replay cannot list them."}</p>
${table(["Session", "Original", "Files", "Ended"], rows, "No role has worked yet.")}
<h3>Refused calls</h3>${table(["When", "What"], denials, "No role asked for anything that it may not have.")}`;
}

export function crossings({ entries }: Dossier): Content {
  const rows = entriesOf(entries, "gate.crossed").flatMap((crossing) =>
    Object.entries(crossing.files).map(([ref, digest], at) => [
      at === 0 && when(crossing),
      at === 0 && (crossing.unit_id ?? "the whole task"),
      code(ref),
      shortDigest(digest),
    ]),
  );
  return table(["When", "For", "File", "SHA-256 begins"], rows, "Nothing has crossed yet.");
}

export function attempts(dossier: Dossier): Content {
  const incidents = incidentsOf(dossier.run.task).map((incident) =>
    note(
      "bad",
      html`<strong>${incident.incident_id}</strong>, on ${incident.unit_id} (${incident.cause})`,
      incident.summary,
      decisionWords(incident),
    ),
  );
  const rows = dossier.entries
    .filter(isNotable)
    .map((entry) => [
      html`<span class="mark">#${entry.seq}</span>`,
      html`<span class="mark soft">${timeWords(entry.time)}</span>`,
      describeEvent(entry),
    ]);
  const none = dossier.entries.some(({ type }) => type === "rebuild.replayed")
    ? "The replay opened no incident. Those of the recorded run are left out, at the places listed below."
    : "There was no incident.";
  return html`${incidents.length > 0 ? incidents : html`<p>${none}</p>`}
<p>Nothing that failed is deleted: it is kept in the quarantine.</p>${table(["Event", "UTC", "What happened"], rows)}`;
}

function isNotable(entry: JournalEntry): boolean {
  if (entry.type === "session.ended") return entry.outcome !== "submitted";
  if (entry.type === "tool.called") return entry.tool === "submit" && entry.outcome !== "ok";
  return !ROUTINE.test(entry.type);
}

function readingsOf({ calls, briefed }: SessionRecord): Content {
  const done = calls.filter(({ outcome }) => outcome === "ok");
  const pathsOf = (tools: RegExp) => [
    ...new Set(done.flatMap(({ tool, path }) => (tools.test(tool) ? (path ?? "everything it had") : []))),
  ];
  const lines = {
    "Pointed to": briefed.map(({ path }) => path),
    Read: pathsOf(/^(read_file|view_image)$/),
    Searched: pathsOf(/^search$/),
    Wrote: pathsOf(/^(write|edit|delete|format)_file$/),
  };
  const probes = done.filter(({ tool }) => tool === "probe").length;
  return [
    Object.entries(lines).map(
      ([verb, paths]) =>
        paths.length > 0 && html`<div><span class="soft">${verb}</span> ${code(someOf(paths, MOST_PATHS))}</div>`,
    ),
    probes > 0 && small(`Ran the original ${plural(probes, "time")}.`),
  ];
}
