import { isUnspaced } from "./characters.js";
import type { Corpus } from "./corpus.js";
import type { Finding } from "./finding.js";
import { keyOf } from "./phrases.js";
import type { SharedRun } from "./runs.js";
import type { Subject } from "./subject.js";
import { CONTROL_WORDS, VALUE_WORDS } from "./vocabulary.js";
import { FOLLOWS_ON } from "./words.js";

type Level = Finding["level"] | undefined;

const SENTENCE = { length: 8, distinct: 5 };
/** Shared comments of this length are the only trace that a translation into another language leaves. */
const TRANSLATED_LENGTH = 20;
/** Past this, words that form no sentence are no longer a short example but a copied test or listing. */
const LISTING = { length: 32, distinct: 8 };
/** From `pasted` distinct lines on, even a public declaration has to cross in a layout of its own. */
const LINES = { least: 2, ownWords: 3, pasted: 6 };
const WORD = /\p{L}[\p{L}\p{N}_]*/gu;
const LEGAL_WORD = /^(?:copyright|licen[sc]|sublicense|warrant|liab|merchantab|permission|redistribut|hereby)/;
const LEGAL_WORDS = 3;

export function wordsInText(run: SharedRun, subject: Subject<Corpus>): Level {
  const words = measure(run, subject);
  if (isSentence(words)) return words.legal ? "review" : "block";
  if (words.length < LISTING.length || words.own === 0) return undefined;
  return words.own >= LISTING.distinct && words.spoken > 0 ? "block" : "review";
}

export function wordsInCode(run: SharedRun, subject: Subject<Corpus>): Level {
  const words = measure(run, subject);
  if (!isSentence(words)) return undefined;
  return words.length >= TRANSLATED_LENGTH && !words.legal ? "block" : "review";
}

/**
 * Whole lines, repeated to the character, are a copy even where comments and brackets leave too few tokens or words in
 * a row. Closing brackets, bare names, a short public declaration and a legal notice are not.
 */
export function linesInText({ starts, ends }: SharedRun, subject: Subject<Corpus>): Level {
  const lines = [...new Set(Array.from(starts, (start, at) => subject.text.slice(start, ends[at])))];
  const words = lines.join("\n").match(WORD) ?? [];
  if (words.filter((word) => LEGAL_WORD.test(word.toLowerCase())).length >= LEGAL_WORDS) return undefined;
  const telling = lines.filter((line) => /\p{L}/u.test(line) && /[^\p{L}\p{N}_]/u.test(line)).length;
  if (telling < LINES.least) return undefined;
  if (telling >= LINES.pasted) return "block";
  const isLogic = words.some((word) => CONTROL_WORDS.includes(word) || word === "this" || word === "self");
  const own = new Set(words.filter((word) => !VALUE_WORDS.includes(word) && !subject.isPublic(word)));
  return isLogic || own.size >= LINES.ownWords ? "block" : undefined;
}

function isSentence({ length, spoken }: { length: number; spoken: number }): boolean {
  return length >= SENTENCE.length && spoken >= SENTENCE.distinct;
}

/**
 * Counts distinct words that are not public. `spoken` ones stand in a sentence in the source, so that no layout of the
 * checked text changes the count; `own` ones are not built in. `legal` marks a notice that no licence file accounts for.
 */
function measure({ starts, ends, sourceIds }: SharedRun, subject: Subject<Corpus>) {
  const [spoken, own] = [new Set<string>(), new Set<string>()];
  let length = 0;
  let legalWords = 0;
  for (const [at, start] of starts.entries()) {
    const end = ends[at] ?? start;
    const key = keyOf(subject.text.slice(start, end));
    length += isUnspaced(key.charCodeAt(0)) ? 0.5 : 1;
    if (key === "" || subject.withinPublic(start, end)) continue;
    if (LEGAL_WORD.test(key)) legalWords++;
    if (!subject.corpus.builtInKeys().has(key)) own.add(key);
    if (((sourceIds[at] ?? 0) | (sourceIds[at + 1] ?? 0)) & FOLLOWS_ON) spoken.add(key);
  }
  return { length, spoken: spoken.size, own: own.size, legal: legalWords >= LEGAL_WORDS && legalWords * 20 >= length };
}
