import type { Corpus } from "./corpus.js";
import type { Finding } from "./finding.js";
import { KIND, kindOf, renamedId } from "./lexer.js";
import { keyOf } from "./phrases.js";
import type { SharedRun } from "./runs.js";
import type { Subject } from "./subject.js";

type Level = Finding["level"] | undefined;

/** In new code, a shorter run is not looked for. */
export const LEAST_IN_CODE = { exact: 16, renamed: 30, example: 40, afar: 80, renamedAfar: 120 };
/** Honest authors converge on keywords, operators, built-ins and public names. This many others make a run a copy. */
const OWN_TO_BLOCK = 3;
/** Logic of this length is a copy even if every name in it is public. */
const BEYOND_CONVERGENCE = 80;
/** Distinct literals in a row that has no logic. A short table is a fact. */
const TABLE = { review: 12, block: 40 };
/** A short stretch with no space and no statement end is one pattern or formula, such as a standard may give. */
const ONE_PATTERN = /^[^\s;]{1,200}$/;

/** Any 12 tokens of code block. A declaration (a signature, a list of options) does only with private names in it. */
export function exactInText(run: SharedRun, subject: Subject<Corpus>): Level {
  const { logic, distinct, names, literals } = measure(run, subject);
  if ((logic > 0 && distinct >= 4) || names >= OWN_TO_BLOCK) return "block";
  return levelOfTable(literals);
}

export function renamedInText(run: SharedRun, subject: Subject<Corpus>): Level {
  const { logic, shapes, names } = measure(run, subject);
  return shapes >= 6 && (logic > 0 || names >= OWN_TO_BLOCK) ? "block" : undefined;
}

export function exactInCode(run: SharedRun, subject: Subject<Corpus>): Level {
  const { length } = run.ids;
  const { logic, distinct, names, literals } = measure(run, subject);
  if (distinct < 6) return undefined;
  if (logic === 0 && names < OWN_TO_BLOCK) return levelOfTable(literals);
  return levelOfLogic(run, subject, length >= 24 && names + literals >= OWN_TO_BLOCK);
}

export function renamedInCode(run: SharedRun, subject: Subject<Corpus>): Level {
  const { length } = run.ids;
  const { logic, shapes, names, literals } = measure(run, subject);
  if (shapes < 8 || logic === 0) return undefined;
  return levelOfLogic(run, subject, length >= 40 && names + literals >= OWN_TO_BLOCK);
}

/** New code against the source's tests, docs and configuration, whose calls and results are facts. */
export function exampleInCode(run: SharedRun, subject: Subject<Corpus>): Level {
  return run.ids.length >= BEYOND_CONVERGENCE && measure(run, subject).names >= OWN_TO_BLOCK ? "block" : "review";
}

/**
 * For long runs where shorter ones prove nothing: installed dependencies are vast and full of common idiom, and tests
 * all look alike once their names are gone.
 */
export function copyFromAfar(run: SharedRun, subject: Subject<Corpus>): Level {
  const { logic, shapes, names } = measure(run, subject);
  return logic > 0 && shapes >= 8 && names >= OWN_TO_BLOCK ? "block" : undefined;
}

function levelOfLogic({ ids, starts, ends }: SharedRun, subject: Subject<Corpus>, distinctive: boolean): Level {
  if (ONE_PATTERN.test(subject.text.slice(starts[0], ends.at(-1)))) return "review";
  return distinctive || ids.length >= BEYOND_CONVERGENCE ? "block" : "review";
}

function levelOfTable(literals: number): Level {
  if (literals >= TABLE.block) return "block";
  return literals >= TABLE.review ? "review" : undefined;
}

/**
 * All counts are of distinct tokens. `names` and `literals` leave out what is public, built in or trivial;
 * `shapes` counts all names as one.
 */
function measure({ ids, starts, ends }: SharedRun, subject: Subject<Corpus>) {
  const seen = new Set<number>();
  const counts = { logic: 0, names: 0, literals: 0 };
  for (const [at, id] of ids.entries()) {
    if (seen.has(id)) continue;
    seen.add(id);
    const kind = kindOf(id);
    if (kind === KIND.logic) counts.logic++;
    if (kind === KIND.logic || kind === KIND.syntax) continue;
    const spelling = subject.text.slice(starts[at], ends[at]);
    if (/^(?:[012]|''|""|``)$/.test(spelling)) continue;
    const key = keyOf(spelling);
    if (subject.corpus.builtInKeys().has(key) || (key !== "" && subject.isPublic(spelling))) continue;
    counts[kind === KIND.name ? "names" : "literals"]++;
  }
  return { ...counts, distinct: seen.size, shapes: new Set([...seen].map(renamedId)).size };
}
