import type { Corpus } from "./corpus.js";
import { PIECE, type PieceKind, pieceAt } from "./crossed.js";
import { KIND, kindOf } from "./lexer.js";
import { foldLookAlikes } from "./look-alikes.js";
import { lexCode, streamOf } from "./streams.js";
import { builtInNames, PLAIN_WORDS } from "./vocabulary.js";
import { FOLLOWS_ON, lexWords, wordIds } from "./words.js";

/**
 * A passage of the source, from `start` in its channel. `ids` are those that are compared, and `sourceIds` those of its
 * stream. `pieces` says where in it each known piece starts.
 */
export type Stretch = { kind: PieceKind; start: number; ids: Int32Array; sourceIds: Int32Array; pieces: number[] };

/** What blocks: tokens of logic with some names or literals of its own, distinct literals, or distinct words in sentences. */
const BLOCKS = { tokens: 24, own: 3, literals: 40, words: 10 };
const PLAIN = new Set(wordsOf(PLAIN_WORDS.join(" ")));
const LEGAL = new Set(
  wordsOf("copyright license licence sublicense warranty warranties liability hereby merchantability"),
);
const LEGAL_WORDS = 2;

/** A stretch's weight is its share of what blocks. What is public, exempt or a repeat weighs nothing. */
export function weigher(corpus: Corpus, publicNames: ReadonlySet<string>): (stretch: Stretch) => number {
  const names = [...publicNames].map(foldLookAlikes);
  const spellings = [...builtInNames(), ...names, ...names.map((name) => JSON.stringify(name)), "0 1 2 ''"];
  const commonTokens = new Set(streamOf(spellings.join("\n"), lexCode).ids);
  const publicWords = new Set<number>();
  const publicPieces = new Set<number>();
  for (const words of names.map(wordsOf)) {
    if (words.length < PIECE.words) for (const word of words) publicWords.add(word);
    for (let at = 0; at + PIECE.words <= words.length; at++) publicPieces.add(pieceAt("words", words, at));
  }

  return (stretch) => {
    const { ids, sourceIds } = stretch;
    const counted = countedIn(stretch, corpus, publicPieces);
    if (stretch.kind === "words") {
      if (ids.filter((id) => LEGAL.has(id)).length >= LEGAL_WORDS) return 0;
      const isSpoken = (at: number) => ((sourceIds[at] ?? 0) | (sourceIds[at + 1] ?? 0)) & FOLLOWS_ON;
      const spoken = new Set(counted.filter(isSpoken).map((at) => ids[at] ?? 0));
      return [...spoken].filter((id) => !PLAIN.has(id) && !publicWords.has(id)).length / BLOCKS.words;
    }
    const distinct = [...new Set(counted.map((at) => ids[at] ?? 0))];
    const own = distinct.filter((id) => kindOf(id) <= KIND.string && !commonTokens.has(id));
    const literals = own.filter((id) => kindOf(id) !== KIND.name).length;
    const isLogic = own.length >= BLOCKS.own && distinct.some((id) => kindOf(id) === KIND.logic);
    return Math.max(isLogic ? counted.length / BLOCKS.tokens : 0, literals / BLOCKS.literals);
  };
}

/** The places that a piece covers where the stretch first has it, unless a reference or a licence has them too. */
function countedIn({ kind, ids, pieces }: Stretch, corpus: Corpus, publicPieces: ReadonlySet<number>): number[] {
  const covered = new Uint8Array(ids.length);
  const seen = new Set<number>();
  for (const at of pieces) {
    const piece = pieceAt(kind, ids, at);
    const isPublic = publicPieces.has(piece) || corpus.declared?.has(piece);
    if (!seen.has(piece) && !isPublic) covered.fill(1, at, at + PIECE[kind]);
    seen.add(piece);
  }
  const { index, least } = corpus.exempt[kind]();
  for (const { start, length } of index.runs(ids, least)) covered.fill(0, start, start + length);
  return [...covered.keys()].filter((at) => covered[at]);
}

function wordsOf(text: string): Int32Array {
  return wordIds(streamOf(text, lexWords).ids);
}
