import { lazy } from "./columns.js";
import { foldLookAlikes } from "./look-alikes.js";
import { findPhrases, keyOf, type Phrase, partsOf } from "./phrases.js";

const MAX_PUBLIC_LENGTH = 200;
/** Public names are looked for only near a match, a block at a time. The margin holds the longest name. */
const BLOCK_CHARS = 1024;
const MARGIN_CHARS = 256;
const QUALIFIED_NAME = /^[\p{L}\p{N}_$]+(?:(?:\.|::|#)[\p{L}\p{N}_$]+)+(?:\(\))?$/u;

export type PublicNames = { keys: ReadonlySet<string>; sortedKeys: readonly string[] };

/** One text under check, with what the channels share. `Known` is the part of the corpus that a rule reads. */
export type Subject<Known> = {
  corpus: Known;
  /** With look-alike letters folded. Offsets are those of the text as written. */
  text: string;
  /** Where the text spells one of these keys. */
  phrases(sortedKeys: readonly string[]): Phrase[];
  /** Whether this is a public name or literal as a whole, in any casing. */
  isPublic(name: string): boolean;
  /** Whether this stretch of the text lies within a public name or literal. */
  withinPublic(start: number, end: number): boolean;
};

export function subjectOf<Known extends { publicNames: WeakMap<ReadonlySet<string>, PublicNames> }>(
  corpus: Known,
  written: string,
  names: ReadonlySet<string>,
): Subject<Known> {
  const publicNames = corpus.publicNames.get(names) ?? readPublicNames(names);
  corpus.publicNames.set(names, publicNames);
  const text = foldLookAlikes(written);
  const parts = lazy(() => partsOf(text));
  const blocks = new Map<number, Int32Array>();
  return {
    corpus,
    text,
    phrases: (sortedKeys) => (sortedKeys.length > 0 ? findPhrases(parts(), sortedKeys) : []),
    isPublic: (name) => publicNames.keys.has(keyOf(name)),
    withinPublic(start, end) {
      const from = start - (start % BLOCK_CHARS);
      const until = blocks.get(from) ?? publicUntil(text, from, publicNames);
      blocks.set(from, until);
      return (until[start - from] ?? 0) >= end;
    },
  };
}

/** For each offset of the block at `from`: where the public name that covers it ends. */
function publicUntil(text: string, from: number, { sortedKeys }: PublicNames): Int32Array {
  const until = new Int32Array(BLOCK_CHARS);
  if (sortedKeys.length === 0) return until;
  const origin = Math.max(0, from - MARGIN_CHARS);
  for (const phrase of findPhrases(partsOf(text.slice(origin, from + BLOCK_CHARS + MARGIN_CHARS)), sortedKeys)) {
    const [start, end] = [Math.max(origin + phrase.start, from), origin + phrase.end];
    if (phrase.wholeNames && end > start && end > (until[start - from] ?? 0)) until.fill(end, start - from, end - from);
  }
  return until;
}

/** A qualified name such as `bytes.format` also makes each of its members public. */
function readPublicNames(names: ReadonlySet<string>): PublicNames {
  const allowed = [...names].filter((name) => name.length <= MAX_PUBLIC_LENGTH).map(foldLookAlikes);
  const members = allowed.filter((name) => QUALIFIED_NAME.test(name)).flatMap((name) => name.split(/\.|::|#/));
  const keys = new Set([...allowed, ...members].map(keyOf));
  return { keys, sortedKeys: [...keys].sort() };
}
