import type { Case, CaseDraft, Outcome } from "../artifacts/cases.js";
import type { Problem } from "../artifacts/problems.js";
import type { Snapshot } from "../engine/snapshot.js";
import { RESTS_ON_TABLES } from "../original/hollow.js";
import { expectationOf, inputOf } from "../parity/drafts.js";
import { OUTSIDE_CONTRACT } from "../parity/drivers.js";
import { isUndefinedBehaviour } from "../parity/languages/endings.js";
import { agrees, describeInput, describeOutcome } from "../parity/outcomes.js";
import { UNANSWERED } from "../parity/run-cases.js";
import { BROKEN_SCRIPT } from "../parity/script.js";
import { scriptObstacle } from "./case-kinds.js";
import { demandOf } from "./case-sets.js";
import { usesDrivers } from "./drivers.js";
import { disagreement } from "./service.js";

const UNSTABLE = "The original does not give the same result each time. Remove the case.";
const NO_ANSWER =
  "The original has no such name, or gives no answer. Spell names as public_surface does, or remove it.";
const UNDEFINED = "The original has undefined behaviour here, so it sets no standard. Remove the case.";
const UNENDING = "The original crashes or hangs. Remove the case.";
const NOT_COMPILED = "The script does not compile";
const DIFFERS =
  "The original gives something else. Work the result out again from the spec, and mend it. " +
  'If the spec does say what you wrote, keep the case and add "insist": true.';
const AS_SCRIPT =
  "Make it a `script` that holds the input with its known truth, and prints only whether the result is right by the rule.";
const MISJUDGED =
  "It rests on trained tables, and the original prints something else. Print only whether the result is right by the rule. " +
  "If you do, give a longer or more typical input, or remove the case.";

export type Checked = Pick<Case, "input" | "expected" | "standing" | "judged"> & { draft: CaseDraft };

/**
 * Tries each draft on the original. The writer learns which fail, and never what the original gave: a writer who copied
 * that would hide the spec's fault. `disputes` is for the analyst.
 */
export async function confirmDrafts(view: Snapshot, drafts: CaseDraft[], earned: ReadonlySet<string>) {
  const runnable = (await view.original.obstacle()) === undefined;
  const inputs = drafts.map(inputOf);
  const outcomes = runnable ? await view.original.steady(inputs) : [];
  const rests = await view.original.restOnTables(inputs, outcomes);
  const problems: Problem[] = [];
  const disputes: string[] = [];
  const cases = drafts.map((draft, at): Checked => {
    const [input, written, outcome = UNANSWERED] = [inputOf(draft), expectationOf(draft), outcomes[at]];
    const asWritten = { draft, input, expected: written };
    if (draft.goal_change) return { ...asWritten, standing: "goal-change" };
    if (!runnable) return { ...asWritten, standing: "unconfirmed" };
    if (rests[at] && !("script" in input)) {
      const remedy = scriptObstacle(view) ? "Remove the case." : AS_SCRIPT;
      problems.push({ path: `$.cases[${at}]`, message: `${describeInput(input)}: ${RESTS_ON_TABLES} ${remedy}` });
      return { ...asWritten, standing: "unconfirmed" };
    }
    if (outcome !== "unstable" && agrees(written, outcome, "across-languages")) {
      return {
        draft,
        input,
        expected: demandOf(narrowed(outcome, written), earned),
        standing: "confirmed",
        ...(rests[at] && { judged: true }),
      };
    }
    if (outcome !== "unstable" && draft.insist) {
      const results = `By the spec: ${describeOutcome(written)}. The original: ${describeOutcome(outcome)}.`;
      disputes.push(`The spec is wrong or unclear about ${describeInput(input)}. ${results}`);
    } else
      problems.push({
        path: `$.cases[${at}]`,
        message: `${describeInput(input)}: ${disagreement(written, outcome)}${rests[at] ? MISJUDGED : complaintAbout(outcome, usesDrivers(view))}`,
      });
    return { ...asWritten, standing: "unconfirmed" };
  });
  return { cases, problems, disputes };
}

/** Earlier cases, without those that the original no longer bears out: its source may have been amended. */
export async function stillTrue(view: Snapshot, cases: Case[]): Promise<Case[]> {
  if (await view.original.obstacle()) return cases;
  const outcomes = await view.original.answer(cases.map(({ input }) => input));
  return cases.filter(
    ({ standing, expected }, at) =>
      standing !== "confirmed" || agrees(expected, outcomes[at] ?? UNANSWERED, "same-language"),
  );
}

function complaintAbout(outcome: Outcome | "unstable", isDriven: boolean): string {
  if (outcome === "unstable") return UNSTABLE;
  if (!("no_answer" in outcome)) return DIFFERS;
  if (isUndefinedBehaviour(outcome.no_answer)) return UNDEFINED;
  if (!isDriven && outcome.no_answer.startsWith(NOT_COMPILED)) return notCompiled(outcome.no_answer);
  if (isDriven && !outcome.no_answer.startsWith(OUTSIDE_CONTRACT)) return UNENDING;
  if (outcome.no_answer.startsWith(OUTSIDE_CONTRACT)) return `${OUTSIDE_CONTRACT}. Keep to its contract.`;
  return outcome.no_answer.startsWith(BROKEN_SCRIPT) ? `${BROKEN_SCRIPT}. Mend it.` : NO_ANSWER;
}

/** A compiler's words may quote the original, so the writer gets only the lines of its own script. */
function notCompiled(said: string): string {
  const lines = new Set(said.match(/(?<=\b(script\.c(pp)?|main\.(go|rs)|\w\.java):)\d+/g));
  const where = lines.size > 0 ? `, at line ${[...lines].join(", ")}` : " or link";
  return `${NOT_COMPILED}${where}. Mend it, and use names and types only as the spec has them.`;
}

/** A case demands nothing of files or responses that its writer did not. */
function narrowed(outcome: Outcome, written: Outcome): Outcome {
  if ("responses" in written) return written;
  if (!("stdout" in outcome) || "files" in written) return outcome;
  const { files: _any, entries: _too, ...rest } = outcome;
  return rest;
}
