import { isProgram } from "../../source/file-kinds.js";
import { lazy } from "./columns.js";
import { compilerHelpersIn } from "./compiler-helpers.js";
import { GramIndex } from "./gram-index.js";
import type { Images } from "./images.js";
import { renamedIds } from "./lexer.js";
import { lexLines } from "./lines.js";
import { foldLookAlikes } from "./look-alikes.js";
import { type DeniedTerms, indexDeniedTerms, indexPrivateNames, type PrivateNames } from "./names.js";
import { indexPaths, normalRoots, type SourcePaths } from "./paths.js";
import { keyOf } from "./phrases.js";
import { lexCode, type SourceStream, sourceStreamOf } from "./streams.js";
import type { PublicNames } from "./subject.js";
import { builtInNames } from "./vocabulary.js";
import { WholeFiles } from "./whole-files.js";
import { lexWords, wordIds } from "./words.js";

export type CorpusFile = {
  /** Relative to its source root. */
  path: string;
  text: string;
  /** `other` is guarded like code, since it may be code in an unknown language. What a `licence` says is exempt. */
  category: "code" | "test" | "doc" | "licence" | "config" | "other" | "installed";
};

export type CorpusInput = {
  files: Iterable<CorpusFile>;
  declaredNames: Iterable<string>;
  /** The user's own private terms. They always block. */
  deniedTerms: string[];
  /** Absolute source roots. */
  rootPaths: string[];
  /** Texts of the approved references. What they contain is exempt. */
  references: Iterable<string>;
};

/** One view of some files, indexed. `view` maps the ids of tokens or words to those that are compared. */
export type Channel = { stream: SourceStream; index: GramIndex; least: number; view?(ids: Int32Array): Int32Array };
export type Channels = Record<"exact" | "renamed" | "words" | "lines", () => Channel>;

export type Corpus = {
  code: Channels;
  /** Tests, docs and configuration. */
  supporting: Channels;
  /** Those of them that are programs. */
  examples: Channels;
  /** The original's dependencies and caches. */
  installed: Channels;
  /** What compilers wrote into the original. New code may have it too. */
  helpers: Channels;
  wholeFiles: Record<"own" | "installed", () => WholeFiles>;
  /** References and licences. */
  exempt: Channels;
  exemptWith(texts: string[]): Channels;
  /** The pieces of an ABI's declarations. They are a header with parts left out, so runs alone would not exempt them. */
  declared?: { has(piece: number): boolean };
  builtInKeys: () => ReadonlySet<string>;
  privateNames: () => PrivateNames;
  deniedTerms: DeniedTerms;
  roots: string[];
  paths: () => SourcePaths;
  /** Only where the evidence is screenshots. */
  images?: Images;
  /** Each set of public names, as it was read for the first check that brought it. */
  publicNames: WeakMap<ReadonlySet<string>, PublicNames>;
};

/** The shortest run that each channel looks for, and the gram that it indexes. A shorter gram means fewer look-ups. */
const SIZES = {
  exact: { least: 12, gram: 10 },
  renamed: { least: 20, gram: 20 },
  words: { least: 8, gram: 5 },
  lines: { least: 4, gram: 4 },
};

const LINE_OF_CODE =
  /(?:[{}]|\w\([^()\n]{0,200}\)[;:])[ \t\r]*$|^[ \t]*(?:def|return|func|fn|const|var) \w|\w ?[=!]==? ?\w/gm;
const LINES_OF_CODE = 3;

/** Reads each iterable once and keeps the texts. Each index is built by the first check that needs it. */
export function buildCorpus(input: CorpusInput): Corpus {
  const files = Array.from(input.files, (file) => ({
    path: file.path,
    text: foldLookAlikes(file.text),
    category: file.category === "licence" && !isLicence(file.text) ? "other" : file.category,
  }));
  const declaredNames = Array.from(input.declaredNames, foldLookAlikes);
  const references = Array.from(input.references, foldLookAlikes);
  const filesOf = (...categories: CorpusFile["category"][]) =>
    files.filter((file) => categories.includes(file.category));
  const builtInKeys = lazy(() => new Set(builtInNames().map(keyOf)));
  const roots = normalRoots(input.rootPaths.map(foldLookAlikes));
  const own = files.filter(({ category }) => category !== "installed");
  const paths = own.map((file) => foldLookAlikes(file.path));
  const supporting = filesOf("test", "doc", "config");
  const programs = (among: typeof files) =>
    among.filter(({ path, category }) => category === "code" || isProgram(path));
  const exemptWith = (texts: string[]) =>
    channelsOf(() => [
      ...filesOf("licence"),
      ...[...references, ...texts.map(foldLookAlikes)].map((text) => ({ path: "", text })),
    ]);
  return {
    code: channelsOf(() => filesOf("code", "other")),
    supporting: channelsOf(() => supporting),
    examples: channelsOf(() => programs(supporting)),
    installed: channelsOf(() => filesOf("installed")),
    helpers: channelsOf(lazy(() => files.map((file) => ({ path: "", text: compilerHelpersIn(file) })))),
    wholeFiles: {
      own: lazy(() => new WholeFiles(programs(own), references)),
      installed: lazy(() => new WholeFiles(programs(filesOf("installed")), references)),
    },
    exempt: exemptWith([]),
    exemptWith,
    builtInKeys,
    publicNames: new WeakMap(),
    privateNames: lazy(() => indexPrivateNames(declaredNames, builtInKeys(), references)),
    deniedTerms: indexDeniedTerms(input.deniedTerms.map(foldLookAlikes)),
    roots,
    paths: lazy(() => indexPaths(paths, roots, references)),
  };
}

/** Whether it is some of the original's own text, and not exempt. */
export function isComparable({ category, text }: CorpusFile): boolean {
  return category !== "installed" && (category !== "licence" || !isLicence(text)) && /\S/.test(text);
}

/** A licence is exempt, so its name alone must not make one of a file that holds code. */
function isLicence(text: string): boolean {
  return (text.match(LINE_OF_CODE)?.length ?? 0) < LINES_OF_CODE;
}

function channelsOf(files: () => { path: string; text: string }[]): Channels {
  const tokens = lazy(() => sourceStreamOf(files(), lexCode));
  return {
    exact: lazy(() => channelOf(tokens(), SIZES.exact)),
    renamed: lazy(() => channelOf(tokens(), SIZES.renamed, renamedIds)),
    words: lazy(() => channelOf(sourceStreamOf(files(), lexWords), SIZES.words, wordIds)),
    lines: lazy(() => channelOf(sourceStreamOf(files(), lexLines), SIZES.lines)),
  };
}

function channelOf(stream: SourceStream, { least, gram }: typeof SIZES.exact, view?: Channel["view"]): Channel {
  return { stream, index: new GramIndex(view?.(stream.ids) ?? stream.ids, gram), least, view };
}
