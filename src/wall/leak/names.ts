import type { Finding, Hit } from "./finding.js";
import { keyOf, type Part, type Phrase, partsOf } from "./phrases.js";
import type { Subject } from "./subject.js";
import { FILLER_WORDS } from "./vocabulary.js";

export type PrivateNames = { sortedKeys: string[]; contentWords: ReadonlyMap<string, number> };
export type DeniedTerms = { sortedKeys: string[]; severalWords: ReadonlySet<string>; symbolic: RegExp[] };

const IDENTIFIER = /[\p{L}\p{N}_]{1,256}(?:-[\p{L}\p{N}_]{1,256}){0,16}/gu;
const MIN_NAME_LENGTH = 6;
/** With this many content words, a name is no longer something that prose says by chance. */
const DISTINCTIVE_WORDS = 3;

export function findPrivateNames(subject: Subject<{ privateNames(): PrivateNames }>): Hit[] {
  const { sortedKeys, contentWords } = subject.corpus.privateNames();
  return subject.phrases(sortedKeys).flatMap((phrase) => {
    const level = levelOfName(phrase, contentWords.get(phrase.key) ?? 0);
    return level && !subject.withinPublic(phrase.start, phrase.end) ? [nameHit(phrase, level)] : [];
  });
}

/** Finds a term in any casing, also as part of an identifier. Neither a reference nor a public name exempts it. */
export function findDeniedTerms({ corpus, phrases, text }: Subject<{ deniedTerms: DeniedTerms }>): Hit[] {
  const { sortedKeys, severalWords, symbolic } = corpus.deniedTerms;
  const spelled = phrases(sortedKeys)
    .filter((phrase) => severalWords.has(phrase.key) || linksOf(phrase).every(isTight))
    .map((phrase) => nameHit(phrase, "block"));
  const literal = symbolic
    .flatMap((term) => [...text.matchAll(term)])
    .map(
      ({ 0: term, index }): Hit => ({
        level: "block",
        kind: "private-name",
        start: index,
        end: index + term.length,
        length: 1,
      }),
    );
  return [...spelled, ...literal];
}

/** Keeps compound names only: denying single words would stop most honest prose. */
export function indexPrivateNames(
  declared: string[],
  builtInKeys: ReadonlySet<string>,
  references: string[],
): PrivateNames {
  const contentWords = new Map<string, number>();
  for (const name of new Set(declared.flatMap((qualified) => qualified.match(IDENTIFIER) ?? []))) {
    const words = partsOf(name).filter((part) => /^\p{L}{2}/u.test(part.key));
    const key = keyOf(name);
    if (words.length < 2 || key.length < MIN_NAME_LENGTH || builtInKeys.has(key)) continue;
    contentWords.set(key, words.filter((word) => !FILLER_WORDS.has(word.key)).length);
  }
  for (const reference of references) {
    for (const name of new Set(reference.match(IDENTIFIER))) {
      for (const spelling of [name, ...name.split("-")]) contentWords.delete(keyOf(spelling));
    }
  }
  return { sortedKeys: [...contentWords.keys()].sort(), contentWords };
}

/** A term that starts or ends in a symbol, such as `C++`, would lose its meaning as a key and is matched as written. */
export function indexDeniedTerms(terms: string[]): DeniedTerms {
  const trimmed = terms.map((term) => term.trim()).filter((term) => term !== "");
  const isSymbolic = (term: string) => /^[^\p{L}\p{N}_]|[^\p{L}\p{M}\p{N}_]$/u.test(term) || keyOf(term) === "";
  const spelled = trimmed.filter((term) => !isSymbolic(term));
  return {
    sortedKeys: spelled.map(keyOf).sort(),
    severalWords: new Set(spelled.filter((term) => partsOf(term).length > 1).map(keyOf)),
    symbolic: trimmed.filter(isSymbolic).map((term) => new RegExp(term.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), "gi")),
  };
}

/** English joins two words too, as in "whitespace" and "case-insensitive", so those forms need a longer name to block. */
function levelOfName(phrase: Phrase, contentWords: number): Finding["level"] | undefined {
  const links = linksOf(phrase);
  const distinctive = contentWords >= DISTINCTIVE_WORDS;
  if (!phrase.wholeNames || links.includes("other")) return undefined;
  if (links.includes("space")) return distinctive ? "review" : undefined;
  if (links.includes("hyphen")) return distinctive ? "block" : "review";
  return distinctive || links.length > 0 ? "block" : undefined;
}

function isTight(link: Part["link"]): boolean {
  return link === "joined" || link === "hyphen";
}

function linksOf(phrase: Phrase): Part["link"][] {
  return phrase.parts.slice(1).map((part) => part.link);
}

function nameHit({ start, end, parts }: Phrase, level: Finding["level"]): Hit {
  return { level, kind: "private-name", start, end, length: parts.length };
}
