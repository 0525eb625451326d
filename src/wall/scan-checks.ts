import { checkCode, checkText } from "./leak/check.js";
import { countUpTo, lineStarts } from "./leak/columns.js";
import { buildCorpus, type CorpusInput } from "./leak/corpus.js";
import type { Finding } from "./leak/finding.js";
import { partsOf } from "./leak/phrases.js";
import type { ScanFile } from "./scan-files.js";
import { checkDocument, jsonStrings, type Located } from "./scan-json.js";
import { namesIn, type SourceFile, type SourceNames } from "./scan-names.js";

/** What files are checked against. */
export interface Original {
  corpus: Omit<CorpusInput, "declaredNames">;
  names: SourceNames;
  /** The user's own. */
  publicNames: string[];
  sourceOf(finding: Finding): SourceFile | undefined;
}

type Checked = { file: ScanFile; found: Located[] };

export async function scanTexts(files: ScanFile[], original: Original): Promise<Checked[]> {
  const { names } = original;
  await names.learnForText(files.flatMap(({ text }) => [text, [...jsonStrings(text).keys()].join(";")]));
  const corpus = buildCorpus({ ...original.corpus, declaredNames: names.privateNames });
  return settle(files, original, ({ text }) =>
    checkDocument(corpus, text, { publicNames: new Set([...original.publicNames, ...names.publicNames]) }),
  );
}

/** A private name is reported where a file first has it, not at each use. */
export async function scanCode(files: ScanFile[], original: Original): Promise<Checked[]> {
  const { names } = original;
  const spelled = new Map(files.map((file) => [file, namesIn(file.text)]));
  const judged = await names.learnForCode([...new Set([...spelled.values()].flat())]);
  const corpus = buildCorpus({ ...original.corpus, declaredNames: [] });
  const checked = await settle(files, original, (file) => {
    const { path, text } = file;
    const publicNames = new Set([...original.publicNames, ...names.publicAmong(spelled.get(file) ?? [])]);
    return checkCode(corpus, text, { publicNames, path }).map((finding) => ({ ...finding, text }));
  });
  const hidden = privateAmong(judged, original);
  return checked.map(({ file, found }) => {
    const own = (spelled.get(file) ?? []).filter((name) => hidden.has(name));
    return { file, found: [...found, ...firstUses(file.text, own)] };
  });
}

/** A run weighs less once its names prove to be exported, which only a parse of its source file can tell. */
async function settle(files: ScanFile[], original: Original, check: (file: ScanFile) => Located[]): Promise<Checked[]> {
  const { names, sourceOf } = original;
  const first = files.map((file) => {
    const found = check(file);
    const inRuns = found.flatMap(({ source, text, start, end }) => (source ? namesIn(text.slice(start, end)) : []));
    return { file, found, inRuns, known: names.publicAmong(inRuns).length };
  });
  await names.learn(first.flatMap(({ found }) => found.flatMap((finding) => sourceOf(finding) ?? [])));
  return first.map(({ file, found, inRuns, known }) => ({
    file,
    found: names.publicAmong(inRuns).length === known ? found : check(file),
  }));
}

/** One check of the list costs far less than one of all the code. */
function privateAmong(candidates: string[], { corpus, names, publicNames }: Original): Set<string> {
  const list = candidates.join("\n;");
  const namesOnly = buildCorpus({ ...corpus, files: [], deniedTerms: [], declaredNames: names.privateNames });
  const findings = checkText(namesOnly, list, { publicNames: new Set(publicNames) });
  const named = findings.filter(({ kind }) => kind === "private-name");
  return new Set(named.map(({ start, end }) => list.slice(start, end)));
}

function firstUses(text: string, names: string[]): Located[] {
  if (names.length === 0) return [];
  const starts = lineStarts(text);
  const uses = text.matchAll(new RegExp(`(?<!\\w)(?:${names.join("|")})(?!\\w)`, "g"));
  const unseen = new Set(names);
  return [...uses]
    .filter(([name]) => unseen.delete(name))
    .map(({ 0: name, index: start }) => {
      const line = countUpTo(starts, start);
      const place = { text, start, end: start + name.length, line, endLine: line };
      return { level: "review", kind: "private-name", length: partsOf(name).length, ...place };
    });
}
