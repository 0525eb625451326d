import { isProgram } from "../../source/file-kinds.js";
import { countUpTo, lineStarts } from "./columns.js";
import type { Corpus } from "./corpus.js";
import type { Finding, Hit } from "./finding.js";
import { findImages } from "./images.js";
import { type JsonString, passagesOf } from "./json-strings.js";
import { lexLines } from "./lines.js";
import { findDeniedTerms, findPrivateNames } from "./names.js";
import { findFolderNames, findRelativePaths, findRoots } from "./paths.js";
import { findRuns, type Search } from "./runs.js";
import { findShapes } from "./shapes.js";
import { withoutStandardImports } from "./standard-imports.js";
import { lexCode, streamOf, streamsOf } from "./streams.js";
import { type Subject, subjectOf } from "./subject.js";
import {
  copyFromAfar,
  exactInCode,
  exactInText,
  exampleInCode,
  LEAST_IN_CODE,
  renamedInCode,
  renamedInText,
} from "./token-rules.js";
import type { Stream } from "./tokens.js";
import { linesInText, wordsInCode, wordsInText } from "./word-rules.js";
import { lexWords } from "./words.js";

export type CheckOptions = {
  /** Earned identifiers, exempt in any casing, and literals of at most 200 characters. They never exempt code. */
  publicNames: ReadonlySet<string>;
};

export type TextOptions = CheckOptions & {
  /** For inputs and outputs of test cases, which may equal the source's own: compares with its code only, as written. */
  testCases?: boolean;
};

export type CodeOptions = CheckOptions & {
  path?: string;
  /** False leaves out the private names and paths that stand alone, which in code are only ever for review. */
  loneNames?: boolean;
};

export type JsonFinding = Finding & JsonString;

const PROSE_PATH = /\.(?:md|markdown|rst|adoc|txt)$|(?:^|\/)readme$/i;
const TEST_PATH = /(?:^|[/._-])(?:tests?|specs?)[/._-]/i;
/** What a diff, a quotation or a numbered listing puts before each line. */
const GUTTER = /^[ \t]{0,16}(?:(?:> ?){0,4}\d{1,7}(?: ?[|:]|\t)|(?:> ?){1,4}|[+-])/gm;
const FIELD_NAME = /^[a-z][a-z0-9_]*$/;

/** For all that crosses the wall. Findings are in the order of the text. */
export function checkText(corpus: Corpus, text: string, options: TextOptions): Finding[] {
  const subject = subjectOf(corpus, text, options.publicNames);
  return withLines(text, strongest(textHits(subject, options)));
}

/** For new code. `path` tells prose files and tests from the rest. Honest authors converge on names and file names. */
export function checkCode(
  corpus: Corpus,
  text: string,
  { publicNames, path = "", loneNames = true }: CodeOptions,
): Finding[] {
  const subject = subjectOf(corpus, text, publicNames);
  const { code, quoted } = streamsOf(subject.text, lexWords);
  const words = PROSE_PATH.test(path) ? streamOf(subject.text, lexWords) : quoted;
  const convergent = loneNames
    ? [findPrivateNames, findRelativePaths, findFolderNames, findImages].flatMap((find) => find(subject))
    : [];
  const hits = [
    tokenHits(subject, code, path),
    // In a page of docs or a file of an unknown kind, backticks and quotes may hold a listing.
    isProgram(path) || !path ? [] : listingHits(subject),
    ...[corpus.code, corpus.supporting].map((among) =>
      findRuns(subject, words, { kind: "words", among, allowed: corpus.helpers, judge: wordsInCode }),
    ),
    findDeniedTerms(subject),
    findRoots(subject),
    convergent.map((hit): Hit => ({ ...hit, level: "review" })),
  ];
  return withLines(text, strongest(hits.flat()));
}

/** For a dependency that is installed beside new code: whether it is, or holds, the original's own code. */
export function checkInstalled(corpus: Corpus, text: string, { publicNames }: CheckOptions): Finding[] {
  const subject = subjectOf(corpus, text, publicNames);
  const tokens = streamOf(subject.text, lexCode);
  const { afar, renamedAfar } = LEAST_IN_CODE;
  const search = { among: corpus.code, allowed: corpus.helpers, judge: copyFromAfar };
  const hits = [
    ...findRuns(subject, tokens, { ...search, kind: "exact", least: afar }),
    ...findRuns(subject, tokens, { ...search, kind: "renamed", least: renamedAfar }),
  ];
  return withLines(text, strongest(hits.length > 0 ? hits : corpus.wholeFiles.own().find(subject.text, [])));
}

function tokenHits(subject: Subject<Corpus>, tokens: Stream, path: string): Hit[] {
  const { code, supporting, examples, installed, helpers, wholeFiles } = subject.corpus;
  const { exact, example, renamed, afar, renamedAfar } = LEAST_IN_CODE;
  const suspects = new Set<string>();
  const onWholeFile = (file: string) => suspects.add(file);
  const fromAfar = { kind: "renamed", least: renamedAfar, judge: copyFromAfar } as const;
  const searches: Search[] = [
    { kind: "exact", among: code, least: exact, judge: exactInCode, onWholeFile },
    { kind: "exact", among: supporting, least: example, judge: exampleInCode, onWholeFile },
    { kind: "exact", among: installed, least: afar, judge: copyFromAfar },
    TEST_PATH.test(path)
      ? { ...fromAfar, among: code }
      : { kind: "renamed", among: code, least: renamed, judge: renamedInCode },
    { ...fromAfar, among: examples },
  ];
  const hits = searches.flatMap((search) => findRuns(subject, tokens, { ...search, allowed: helpers }));
  if (hits.some(({ level }) => level === "block")) return hits;
  return [...hits, ...wholeFiles.own().find(subject.text, suspects), ...wholeFiles.installed().find(subject.text, [])];
}

function listingHits(subject: Subject<Corpus>): Hit[] {
  const { quoted } = streamsOf(subject.text, lexCode);
  const search = { kind: "exact", least: LEAST_IN_CODE.afar, judge: copyFromAfar } as const;
  return findRuns(subject, quoted, { ...search, among: subject.corpus.code, allowed: subject.corpus.helpers });
}

/**
 * Checks each decoded string as `checkText` does. A run over consecutive strings of an array is reported in each of
 * them. Keys are checked too, but one in snake_case is taken for a field of the format, not for a name of the source.
 */
export function checkJson(corpus: Corpus, value: unknown, options: TextOptions): JsonFinding[] {
  const { publicNames } = options;
  const known = new Map<string, Hit[]>();
  return [...passagesOf(value)].flatMap(({ strings, isKey }) => {
    const text = strings.map((string) => string.text).join("\n");
    if (isKey && FIELD_NAME.test(text))
      return spreadOver(strings, findDeniedTerms(subjectOf(corpus, text, publicNames)));
    const hits = known.get(text) ?? strongest(textHits(subjectOf(corpus, text, publicNames), options));
    known.set(text, hits);
    return spreadOver(strings, hits);
  });
}

function textHits(subject: Subject<Corpus>, { testCases }: TextOptions): Hit[] {
  const { code, supporting, installed } = subject.corpus;
  const text = withoutStandardImports(subject.text, testCases);
  const bare = text.replace(GUTTER, (gutter) => " ".repeat(gutter.length));
  // Code may stand in the open, behind a gutter, or inside quotes, backticks or comments.
  const readings = Object.values(streamsOf(text, lexCode));
  if (bare !== text) readings.push(streamOf(bare, lexCode));
  const words = streamOf(text, lexWords);
  const lines = [...new Set([text, bare])].map((reading) => streamOf(reading, lexLines));
  const prose = testCases ? [code] : [code, supporting];
  return [
    ...readings.map((tokens) => findRuns(subject, tokens, { kind: "exact", among: code, judge: exactInText })),
    ...(testCases ? [] : readings).map((tokens) =>
      findRuns(subject, tokens, { kind: "renamed", among: code, judge: renamedInText }),
    ),
    ...readings.map((tokens) =>
      findRuns(subject, tokens, { kind: "exact", among: installed, least: LEAST_IN_CODE.afar, judge: copyFromAfar }),
    ),
    ...lines.map((stream) => findRuns(subject, stream, { kind: "lines", among: code, judge: linesInText })),
    ...prose.map((among) => findRuns(subject, words, { kind: "words", among, judge: wordsInText })),
    findDeniedTerms(subject),
    findPrivateNames(subject),
    findRoots(subject),
    findRelativePaths(subject),
    findFolderNames(subject),
    findImages(subject),
    testCases ? [] : findShapes(text),
  ].flat();
}

/** Drops a hit that lies within one as grave of the same kind, and a renamed run that lies within an exact one. */
function strongest(hits: Hit[]): Hit[] {
  const reach = new Map<string, number>();
  const rank = (hit: Hit) => (hit.level === "block" ? 0 : 1);
  const ordered = hits.toSorted((a, b) => a.start - b.start || b.end - a.end || rank(a) - rank(b));
  return ordered.filter(({ kind, level, end }) => {
    const kinds = kind === "renamed" ? [kind, "exact"] : [kind];
    const covers = kinds.flatMap((cover) => [`${cover} block`, `${cover} ${level}`]);
    if (covers.some((cover) => (reach.get(cover) ?? 0) >= end)) return false;
    reach.set(`${kind} ${level}`, end);
    return true;
  });
}

/** Cuts hits in the joined strings into hits in each string. */
function spreadOver(strings: JsonString[], hits: Hit[]): JsonFinding[] {
  let offset = 0;
  let next = 0;
  let open: Hit[] = [];
  return strings.flatMap((string) => {
    const [from, to] = [offset, offset + string.text.length];
    offset = to + 1;
    for (let hit = hits[next]; hit && hit.start < to; hit = hits[++next]) open.push(hit);
    open = open.filter((hit) => hit.end > from);
    if (open.length === 0 || from === to) return [];
    const cut = open.map((hit) => ({
      ...hit,
      start: Math.max(hit.start, from) - from,
      end: Math.min(hit.end, to) - from,
    }));
    return withLines(string.text, cut).map((finding) => ({ ...finding, ...string }));
  });
}

function withLines(text: string, hits: Hit[]): Finding[] {
  if (hits.length === 0) return [];
  const starts = lineStarts(text);
  return hits.map((hit) => ({ ...hit, line: countUpTo(starts, hit.start), endLine: countUpTo(starts, hit.end - 1) }));
}
