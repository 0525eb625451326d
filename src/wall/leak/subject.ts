import { lazy } from "./columns.js";
import type { Corpus } from "./corpus.js";
import { foldLookAlikes } from "./look-alikes.js";
import { findPhrases, keyOf, type Part, partsOf } from "./phrases.js";

const MAX_PUBLIC_LENGTH = 200;
const QUALIFIED_NAME = /^[\p{L}\p{N}_$]+(?:(?:\.|::|#)[\p{L}\p{N}_$]+)+(?:\(\))?$/u;

export type PublicNames = { keys: ReadonlySet<string>; sortedKeys: readonly string[] };

/** One text under check, with what the channels share. */
export type Subject = {
  corpus: Corpus;
  /** With look-alike letters folded. Offsets are those of the text as written. */
  text: string;
  parts: Part[];
  /** Whether this is a public name or literal as a whole, in any casing. */
  isPublic(name: string): boolean;
  /** Whether this stretch of the text lies within a public name or literal. */
  withinPublic(start: number, end: number): boolean;
};

export function subjectOf(corpus: Corpus, written: string, publicNames: PublicNames): Subject {
  const text = foldLookAlikes(written);
  const parts = partsOf(text);
  const publicUntil = lazy(() => {
    const until = new Int32Array(text.length);
    for (const { start, end, wholeNames } of findPhrases(parts, publicNames.sortedKeys)) {
      if (wholeNames && end > (until[start] ?? 0)) until.fill(end, start, end);
    }
    return until;
  });
  return {
    corpus,
    text,
    parts,
    isPublic: (name) => publicNames.keys.has(keyOf(name)),
    withinPublic: (start, end) => (publicUntil()[start] ?? 0) >= end,
  };
}

/** A qualified name such as `bytes.format` also makes each of its members public. */
export function readPublicNames(names: ReadonlySet<string>): PublicNames {
  const allowed = [...names].filter((name) => name.length <= MAX_PUBLIC_LENGTH).map(foldLookAlikes);
  const members = allowed.filter((name) => QUALIFIED_NAME.test(name)).flatMap((name) => name.split(/\.|::|#/));
  const keys = new Set([...allowed, ...members].map(keyOf));
  return { keys, sortedKeys: [...keys].sort() };
}
