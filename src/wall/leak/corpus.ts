import { lazy } from "./columns.js";
import { GramIndex } from "./gram-index.js";
import { renamedId } from "./lexer.js";
import { lexLines } from "./lines.js";
import { foldLookAlikes } from "./look-alikes.js";
import { type DeniedTerms, indexDeniedTerms, indexPrivateNames, type PrivateNames } from "./names.js";
import { indexPaths, type SourcePaths } from "./paths.js";
import { keyOf } from "./phrases.js";
import { lexCode, type SourceStream, sourceStreamOf } from "./streams.js";
import { builtInNames } from "./vocabulary.js";
import { lexWords, wordId } from "./words.js";

export type CorpusFile = {
  /** Relative to its source root. */
  path: string;
  text: string;
  /** `other` is guarded like code, since it may be code in an unknown language. What a `licence` says is exempt. */
  category: "code" | "test" | "doc" | "licence" | "config" | "other";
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

/** One view of some files, indexed. `view` maps the id of a token or word to the id that is compared. */
export type Channel = { stream: SourceStream; index: GramIndex; view(id: number): number };
export type Channels = Record<"exact" | "renamed" | "words" | "lines", () => Channel>;

export type Corpus = {
  code: Channels;
  /** Tests, docs and configuration. */
  supporting: Channels;
  /** References and licences. */
  exempt: Channels;
  builtInKeys: () => ReadonlySet<string>;
  privateNames: () => PrivateNames;
  deniedTerms: DeniedTerms;
  paths: () => SourcePaths;
};

/** The shortest run that each channel can see. */
const GRAM = { exact: 12, renamed: 20, words: 8, lines: 4 };

/** Reads each iterable once and keeps the texts. Each index is built by the first check that needs it. */
export function buildCorpus(input: CorpusInput): Corpus {
  const files = Array.from(input.files, (file) => ({ ...file, text: foldLookAlikes(file.text) }));
  const declaredNames = Array.from(input.declaredNames, foldLookAlikes);
  const references = Array.from(input.references, foldLookAlikes);
  const filesOf = (...categories: CorpusFile["category"][]) =>
    files.filter((file) => categories.includes(file.category));
  const builtInKeys = lazy(() => new Set(builtInNames().map(keyOf)));
  const paths = files.map((file) => foldLookAlikes(file.path));
  return {
    code: channelsOf(filesOf("code", "other")),
    supporting: channelsOf(filesOf("test", "doc", "config")),
    exempt: channelsOf([...filesOf("licence"), ...references.map((text) => ({ path: "", text }))]),
    builtInKeys,
    privateNames: lazy(() => indexPrivateNames(declaredNames, builtInKeys(), references)),
    deniedTerms: indexDeniedTerms(input.deniedTerms.map(foldLookAlikes)),
    paths: lazy(() => indexPaths(paths, input.rootPaths.map(foldLookAlikes), references)),
  };
}

function channelsOf(files: { path: string; text: string }[]): Channels {
  const tokens = lazy(() => sourceStreamOf(files, lexCode));
  return {
    exact: lazy(() => channelOf(tokens(), GRAM.exact)),
    renamed: lazy(() => channelOf(tokens(), GRAM.renamed, renamedId)),
    words: lazy(() => channelOf(sourceStreamOf(files, lexWords), GRAM.words, wordId)),
    lines: lazy(() => channelOf(sourceStreamOf(files, lexLines), GRAM.lines)),
  };
}

function channelOf(stream: SourceStream, k: number, view?: Channel["view"]): Channel {
  return { stream, index: new GramIndex(view ? stream.ids.map(view) : stream.ids, k), view: view ?? ((id) => id) };
}
