import type { JournalEntry } from "../task/events.js";
import { type EntryOf, entriesOf } from "./seating.js";

export interface Moment {
  seq: number;
  time: string;
  what: string;
}

export interface OrderProof {
  rule: string;
  unit_id: string | null;
  verdict: "held" | "broken" | "not-applicable";
  before: Moment | null;
  after: Moment | null;
}

type Step = [entry: JournalEntry | undefined, what: string];

/** What came before what, from the sequence of events alone. A rule whose later event never came does not apply. */
export function orderOf(entries: JournalEntry[]): OrderProof[] {
  const units = new Map<string, JournalEntry[]>();
  for (const entry of entries) {
    const unit = "unit_id" in entry && entry.unit_id;
    if (unit) units.get(unit)?.push(entry) ?? units.set(unit, [entry]);
  }
  const holdout = entriesOf(entries, "holdout.scored").findLast(({ again }) => !again);
  return [
    proof(
      "The original was indexed before any model began.",
      null,
      [entriesOf(entries, "source.indexed")[0], "the index"],
      [entriesOf(entries, "session.started")[0], "the first session"],
    ),
    ...[...units].flatMap(([unit, own]) => unitProofs(unit, own)),
    proof(
      "The held-out cases were scored on code that had passed its tests.",
      null,
      [holdout && lastPassed(entries, holdout, holdout.tree_sha256), "the passing tests"],
      [holdout, "the scoring"],
    ),
  ];
}

function unitProofs(unit: string, entries: JournalEntry[]): OrderProof[] {
  const crossed = entriesOf(entries, "gate.crossed").find(({ files }) =>
    Object.keys(files).some((ref) => ref.startsWith("clean/specs/")),
  );
  const started = entriesOf(entries, "session.started");
  const plans = new Set(started.flatMap(({ step, session_id }) => (step === "plan" ? session_id : [])));
  const planned = entriesOf(entries, "session.ended").find(
    (end) => plans.has(end.session_id) && end.outcome === "submitted",
  );
  const writes = entriesOf(entries, "tool.called").filter(writesCode);
  // A task that ends with specs has no code to test.
  const built = writes.length > 0 || started.some(({ step }) => step === "implement");
  const covered = built ? entriesOf(entries, "iteration.ended").findLast((end) => end.covered) : undefined;
  const lastWrite = writes.findLast(({ seq }) => covered && seq < covered.seq);
  const verified = covered && lastPassed(entries, covered);
  return [
    proof(
      "The spec crossed the gate before the clean side began.",
      unit,
      [crossed, "the handoff"],
      [started.find(({ role }) => role.startsWith("clean-")), "the first clean session"],
    ),
    proof(
      "The plan was accepted before any code was written.",
      unit,
      [planned, "the plan"],
      [writes[0], "the first code"],
    ),
    ...entriesOf(entries, "code.committed").flatMap((commit) => commitProofs(entries, commit)),
    proof(
      "The last code passed its tests before the unit was called covered.",
      unit,
      [isUntested(entries, verified, lastWrite, covered) ? undefined : verified, "the passing tests"],
      [covered, "coverage"],
    ),
  ];
}

function commitProofs(entries: JournalEntry[], commit: EntryOf<"code.committed">): OrderProof[] {
  const { unit_id, tree_sha256, seq } = commit;
  const after: Step = [commit, `the commit ${commit.commit.slice(0, 7)}`];
  const screened = entriesOf(entries, "code.screened").findLast((s) => s.seq < seq && s.tree_sha256 === tree_sha256);
  return [
    proof(
      "Exactly this code passed its tests before it was committed.",
      unit_id,
      [lastPassed(entries, commit, tree_sha256), "the passing tests"],
      after,
    ),
    proof(
      "Exactly this code was compared with the original before it was committed.",
      unit_id,
      [screened, "the comparison"],
      after,
    ),
  ];
}

/** Writes after the tests do no harm when they left the same tree, which the next screening shows. */
function isUntested(
  entries: JournalEntry[],
  verified?: EntryOf<"code.verified">,
  write?: JournalEntry,
  covered?: JournalEntry,
): boolean {
  if (!verified || !write || !covered || write.seq < verified.seq) return false;
  const screened = entriesOf(entries, "code.screened").findLast(({ seq }) => seq > write.seq && seq < covered.seq);
  return screened?.tree_sha256 !== verified.tree_sha256;
}

function lastPassed(entries: JournalEntry[], before: JournalEntry, tree?: string) {
  return entriesOf(entries, "code.verified").findLast(
    ({ seq, passed, tree_sha256 }) => seq < before.seq && passed && (tree ?? tree_sha256) === tree_sha256,
  );
}

function writesCode({ tool, outcome, path = "" }: EntryOf<"tool.called">): boolean {
  return outcome === "ok" && /^(write|edit|delete|format)_file$/.test(tool) && /^(\.\/)?code\//.test(path);
}

function proof(rule: string, unit_id: string | null, ...steps: [Step, Step]): OrderProof {
  const [before = null, after = null] = steps.map(
    ([entry, what]) => entry && { seq: entry.seq, time: entry.time, what },
  );
  const verdict = !after ? "not-applicable" : before && before.seq < after.seq ? "held" : "broken";
  return { rule, unit_id, verdict, before, after };
}
