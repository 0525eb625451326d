import { readsSource } from "../seats/roles.js";
import { plural, someOf } from "../support/text.js";
import { identityOf } from "../support/user.js";
import type { JournalEntry } from "../task/events.js";
import { examinedWords, isFlawless } from "../views/examined.js";
import { type NotChecked, sinceWords } from "../views/freshness.js";
import { attestationsOf } from "./attestation.js";
import { presentTests, presentTree } from "./landed.js";
import { orderOf } from "./order.js";
import { type EntryOf, entriesOf, sittingsOf } from "./seating.js";

/** Enforced: the program left no other way. Observed: it measured so. Attested: a person says so. */
export type Basis = "enforced" | "observed" | "attested" | "not tested";

export interface Claim {
  id: string;
  text: string;
  basis: Basis;
  /** Never true of what was not tested. */
  holds: boolean;
  detail: string;
  /** A few lines of the journal that bear on it. */
  events: number[];
}

type Finding = Pick<Claim, "basis" | "holds" | "detail"> & { events?: { seq: number }[] };

const CLAIMS: [id: string, text: string, judge: (entries: JournalEntry[]) => Finding][] = [
  ["authorization", "The study of the original was authorized.", authorization],
  ["no-source", "The builders were never given the original.", noSource],
  ["separation", "No switch of roles made the wall ceremonial.", separation],
  ["fresh-sessions", "Each role began with no memory of any other.", freshSessions],
  ["gate", "All that crossed the wall was first checked against the original's text.", gate],
  ["sandbox", "The builders' commands ran in a sandbox, without the original or a network.", sandbox],
  ["no-copy", "The new code shares no long passage with the original.", noCopy],
  ["no-incident", "No contamination was suspected at any time.", noIncident],
  ["no-hand-edits", "The new code was not edited by hand during the work.", noHandEdits],
  ["order", "Specs came before plans, plans before code, and tests before acceptance.", order],
  ["tests", "The new code passes its own tests.", tests],
  ["parity", "The new code behaves as the original does on inputs that its builders never saw.", parity],
  ["statements", "The people involved have signed statements of their part.", statements],
  [
    "training",
    "Whether a model remembers the original from its training.",
    () => untested("Nothing here can show what a model was trained on."),
  ],
  [
    "design",
    "Whether a design or an algorithm was carried over in other words.",
    () => untested("The check finds copied and renamed text. Ideas are judged only by models."),
  ],
  ["law", "How the result stands in law.", () => untested("That is for counsel. This record is no legal opinion.")],
];

/** What the journal supports, and how well. A claim that is stale is unknown, unless it had failed already. */
export function claimsOf(entries: JournalEntry[], stale: NotChecked | null = null): Claim[] {
  return CLAIMS.map(([id, text, judge]) => {
    const { events = [], ...finding } = judge(entries);
    const claim = { id, text, ...finding, events: events.slice(0, 5).map(({ seq }) => seq) };
    const since = stale?.since.filter(({ topics }) => topics.some((topic) => topic === id)) ?? [];
    if (since.length === 0 || claim.basis === "not tested") return claim;
    const detail = `${sinceWords(since)} Before that: ${claim.detail}`;
    return claim.holds ? { ...claim, ...untested(detail), events: claim.events } : { ...claim, detail };
  });
}

function authorization(entries: JournalEntry[]): Finding {
  const events = entriesOf(entries, "run.started").slice(0, 1);
  if (events.length === 0) return untested("No run has begun.");
  return {
    basis: "attested",
    holds: true,
    detail: "The requester says so. No run begins without that statement.",
    events,
  };
}

function separation(entries: JournalEntry[]): Finding {
  if (entriesOf(entries, "session.started").length === 0 && !ceremony(entries))
    return untested("No role has worked yet.");
  return ceremony(entries) ?? { basis: "observed", holds: true, detail: "No switch of roles is on record." };
}

/** What a switch of roles leaves of each claim about who saw what. */
function ceremony(entries: JournalEntry[]): Finding | undefined {
  const events = entriesOf(entries, "role.switched");
  if (events.length === 0) return undefined;
  const users = someOf([...new Set(events.map(({ user }) => user))]);
  const detail = `The wall was ceremonial: ${users} switched roles ${plural(events.length, "time")}, and forgot nothing.`;
  return { basis: "observed", holds: false, detail, events };
}

function noSource(entries: JournalEntry[]): Finding {
  const sessions = entriesOf(entries, "session.started").filter(({ role }) => !readsSource(role));
  if (sessions.length === 0) return untested("No source-denied role has worked yet.");
  const reported = entriesOf(entries, "incident.opened").filter(({ cause }) => cause === "role-report");
  if (reported.length > 0)
    return {
      basis: "observed",
      holds: false,
      detail: "A role reported source material in its inputs.",
      events: reported,
    };
  const detail = `The original was absent from the files of ${plural(sessions.length, "session")}.`;
  return ceremony(entries) ?? bySeating(entries, sessions, detail, "what else they could reach");
}

function freshSessions(entries: JournalEntry[]): Finding {
  const sessions = entriesOf(entries, "session.started");
  if (sessions.length === 0) return untested("No role has worked yet.");
  return (
    ceremony(entries) ??
    bySeating(
      entries,
      sessions,
      `Each of ${plural(sessions.length, "session")} began from its own brief.`,
      "that each was a fresh one",
    )
  );
}

/** The controller answers for a conversation only when it held the whole of it, or confined the agent that did. */
function bySeating(
  entries: JournalEntry[],
  events: EntryOf<"session.started">[],
  detail: string,
  unseen: string,
): Finding {
  const all = sittingsOf(entries);
  const sittings = events.flatMap((event) => all.get(event) ?? []);
  const count = (wanted: string) => sittings.filter(({ seating }) => seating === wanted).length;
  const [outside, recorded, confined] = [count("outside"), count("recorded"), count("confined")];
  const reasons = [...new Set(sittings.flatMap(({ reasons }) => reasons))];
  const addresses = [...new Set(sittings.flatMap(({ addresses }) => addresses))].join(", ") || "no address";
  const agents = `Agents filled ${confined} of them in the sandbox, each with a new home, and could reach ${addresses}.`;
  const caveats = [
    outside > 0 && `Outside agents or people filled ${outside} of them, and only the operator can say ${unseen}.`,
    ...reasons.map((reason) => `An agent ran outside the sandbox, since ${reason}.`),
    recorded > 0 &&
      `Of them, ${recorded} were replayed: the tools ran here, and the models' side rests on the word of whoever recorded it.`,
  ].filter(Boolean);
  return {
    basis: caveats.length > 0 ? "attested" : "enforced",
    holds: true,
    detail: [detail, ...(confined > 0 ? [agents] : []), ...caveats].join(" "),
    events,
  };
}

function gate(entries: JournalEntry[]): Finding {
  const events = entriesOf(entries, "gate.crossed");
  if (events.length === 0) return untested("Nothing has crossed yet.");
  return {
    basis: "enforced",
    holds: true,
    detail: `${plural(events.length, "crossing")}, each with its digests on record.`,
    events,
  };
}

function sandbox(entries: JournalEntry[]): Finding {
  const events = [...entriesOf(entries, "sandbox.ready"), ...entriesOf(entries, "code.verified")];
  const unconfined = events.filter(({ backend }) => backend === "none");
  if (unconfined.length > 0)
    return {
      basis: "observed",
      holds: false,
      detail: "The operator turned the sandbox off for some or all of the work.",
      events: unconfined,
    };
  if (!events.some(({ type }) => type === "code.verified")) return untested("No builder's command has run yet.");
  const backends = [...new Set(events.map(({ backend }) => backend))].join(" and ");
  return {
    basis: "enforced",
    holds: true,
    detail: `The sandbox (${backends}) passed a self-test before each run.`,
    events,
  };
}

function noCopy(entries: JournalEntry[]): Finding {
  const events = entriesOf(entries, "code.screened");
  const closed = new Set(entriesOf(entries, "incident.closed").map(({ incident_id }) => incident_id));
  const open = entriesOf(entries, "incident.opened").findLast(
    ({ cause, incident_id }) => cause === "code-match" && !closed.has(incident_id),
  );
  // While a match awaits a decision, the clear code of another lane does not answer for it.
  const last =
    events.findLast(({ unit_id, verdict }) => open && unit_id === open.unit_id && verdict === "block") ?? events.at(-1);
  if (!last) return untested("There is no code to compare.");
  const matched = new Set(
    entriesOf(entries, "incident.opened").flatMap((open) => (open.cause === "code-match" ? open.incident_id : [])),
  );
  const accepted = entriesOf(entries, "incident.closed").filter(
    ({ decision, incident_id }) => decision === "accept" && matched.has(incident_id),
  );
  if (accepted.length > 0 || last.verdict === "block") {
    const detail =
      accepted.length > 0
        ? "Code matched the original, and a person chose to keep it."
        : `The latest code matched the original${last.unit_id ? ", and was set aside" : ""}.`;
    return { basis: "observed", holds: false, detail, events: [...accepted, last] };
  }
  const compared = events.filter(({ verdict }) => verdict !== "nothing-read");
  if (compared.length === 0) return untested("The original or the new code has no text to compare.");
  const gaps = compared.reduce((most, event) => Math.max(most, event.gaps ?? 0), 0);
  const notes = [
    compared.some((event) => event.verdict === "review" && !event.gaps) && "Short matches were found, and are listed.",
    entriesOf(entries, "code.generated").some(({ generator }) => !generator) &&
      "Tables of the original were carried over exactly, with approval, and are listed.",
    compared.some((event) => event.passed_tables) &&
      "Generated files equal tables of the original that are standard or approved, and are listed.",
    gaps > 0 &&
      `${plural(gaps, "file")} that may hold text could not be read. The report lists them, and any short match.`,
    last.gaps === undefined &&
      "An earlier release did so, without the original's build output. `cleanroom recheck` reads it all.",
  ];
  return {
    basis: "observed",
    holds: true,
    detail: [
      `What builders wrote was compared with it ${plural(compared.length, "time")}.`,
      ...notes.filter(Boolean),
    ].join(" "),
    events,
  };
}

function noIncident(entries: JournalEntry[]): Finding {
  if (entriesOf(entries, "session.started").length === 0) return untested("No role has worked yet.");
  const events = entriesOf(entries, "incident.opened");
  const decisions = entriesOf(entries, "incident.closed").map(({ decision }) => decision);
  const accepted = decisions.filter((decision) => decision === "accept").length;
  const fates = `${decisions.length - accepted} rebuilt, ${accepted} accepted by a person, ${events.length - decisions.length} open`;
  const detail = events.length > 0 ? `${plural(events.length, "incident")}: ${fates}.` : "No incident was opened.";
  const replayed = entriesOf(entries, "rebuild.replayed");
  if (replayed.length === 0) return { basis: "observed", holds: events.length === 0, detail, events };
  const sessions = entriesOf(entries, "session.ended").filter(({ outcome }) => outcome === "left-out");
  const earlier = `In the recorded run, work matched the original and was rebuilt ${plural(replayed.length, "time")}, so its recording leaves out ${plural(sessions.length, "session")}.`;
  return { basis: "attested", holds: false, detail: `${earlier} Here: ${detail}`, events: [...replayed, ...events] };
}

function noHandEdits(entries: JournalEntry[]): Finding {
  const first = entriesOf(entries, "session.started").find(({ step }) => step === "implement");
  if (!first) return untested("No builder has begun.");
  const adopted = entriesOf(entries, "code.adopted");
  const events = adopted.filter(({ seq }) => seq > first.seq);
  const earlier = adopted.length > events.length ? " Some files were there before the first builder." : "";
  const found =
    events.length > 0
      ? `Edits were taken in, to ${someOf([...new Set(events.flatMap(({ paths }) => paths))])}.`
      : "None was found up to the last run.";
  return { basis: "observed", holds: events.length === 0, detail: found + earlier, events };
}

function order(entries: JournalEntry[]): Finding {
  const proofs = orderOf(entries).filter(({ verdict }) => verdict !== "not-applicable");
  if (!proofs.some(({ unit_id }) => unit_id)) return untested("The clean side has not begun.");
  const broken = proofs.filter(({ verdict }) => verdict === "broken");
  const detail = `${proofs.length - broken.length} of ${proofs.length} checks of the journal's sequence hold.`;
  return {
    basis: "observed",
    holds: broken.length === 0,
    detail,
    events: (broken.length > 0 ? broken : proofs).flatMap(({ after }) => after ?? []),
  };
}

function tests(entries: JournalEntry[]): Finding {
  if (entriesOf(entries, "code.verified").length === 0) return untested("No tests have run.");
  const last = presentTests(entries);
  if (!last) return untested("Tests have run only on code that has not landed in the implementation.");
  const detail = `The controller ran them itself, and they ${last.passed ? "passed" : "failed"}. Models wrote them.`;
  return { basis: "observed", holds: last.passed, detail, events: [last] };
}

function parity(entries: JournalEntry[]): Finding {
  if (entriesOf(entries, "code.verified").length === 0) return untested("There is no code to compare.");
  const holdout = entriesOf(entries, "holdout.scored").at(-1);
  if (!holdout) return untested("No held-out inputs were scored, so the code is self-tested.");
  const figures = `${holdout.passed} of ${holdout.total} held-out inputs agree`;
  if (entriesOf(entries, "cases.written").some(({ obstacle }) => obstacle))
    return untested(`${figures} with the specs, but the original could not be run to confirm them all.`);
  if (presentTree(entries) !== holdout.tree_sha256) return untested(`${figures}, but the code has changed since.`);
  const again = holdout.again ? " They were scored before, on earlier code or under an earlier goal." : "";
  const driven = entriesOf(entries, "cases.written").some((entry) => entry.driven)
    ? " They were measured through drivers: a test program on each side, which models wrote to one contract."
    : "";
  const detail = `${figures}.${again}${driven} A sample proves no equivalence.`;
  const failed = entriesOf(entries, "task.rechecked")
    .at(-1)
    ?.failures.find(({ check }) => check === "original");
  if (failed) return untested(`${figures}. ${failed.message}`);
  const examined = entriesOf(entries, "package.examined").slice(-1);
  return {
    basis: "observed",
    holds: holdout.passed === holdout.total && examined.every(isFlawless),
    detail: [detail, ...examined.map((entry) => `The package ${examinedWords(entry)}.`)].join(" "),
    events: [holdout, ...examined],
  };
}

function statements(entries: JournalEntry[]): Finding {
  const all = attestationsOf(entries);
  if (all.length === 0) return untested("Nobody has signed one.");
  const unsigned = entriesOf(entries, "team.added").flatMap(({ name }) =>
    all.some((one) => identityOf(one.name) === identityOf(name)) ? [] : name,
  );
  const faults = [
    all.some(({ valid }) => !valid) && "A signature does not hold.",
    unsigned.length > 0 && `None yet from ${someOf([...new Set(unsigned)])}.`,
  ].filter(Boolean);
  const detail = [
    `${plural(all.length, "statement")}, ${all.filter(({ current }) => current).length} on the present code.`,
    ...faults,
  ].join(" ");
  return { basis: "attested", holds: faults.length === 0, detail, events: entriesOf(entries, "person.attested") };
}

function untested(detail: string): Finding {
  return { basis: "not tested", holds: false, detail };
}
