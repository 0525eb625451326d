import { checkCode, checkInstalled } from "./leak/check.js";
import { buildCorpus, type CorpusInput } from "./leak/corpus.js";
import type { Finding } from "./leak/finding.js";
import type { ScanFile } from "./scan-files.js";
import { checkDocument, jsonStrings, type Located } from "./scan-json.js";
import type { SourceFile, SourceNames } from "./scan-names.js";

/** What files are checked against. */
export interface Original {
  corpus: Omit<CorpusInput, "declaredNames">;
  names: SourceNames;
  /** The user's own. */
  publicNames: string[];
  sourceOf(finding: Finding): SourceFile | undefined;
}

/** No list of public names or declarations is this long by chance. */
const PAST_DOUBT_TOKENS = 400;

type Check = (file: ScanFile, publicNames: ReadonlySet<string>) => Located[];
type Checked = { file: ScanFile; found: Located[] };

export async function scanTexts(files: ScanFile[], original: Original): Promise<Checked[]> {
  const { names } = original;
  await names.learnForText(files.flatMap(({ text }) => [text, [...jsonStrings(text).keys()].join(";")]));
  const corpus = buildCorpus({ ...original.corpus, declaredNames: names.privateNames });
  return settle(files, original, ({ text }, publicNames) => checkDocument(corpus, text, { publicNames }));
}

/**
 * A private name is reported where a file first has it, not at each use. Large trees share hundreds of names and paths by chance,
 * and a name alone never blocks code, so a large source is not parsed for them.
 */
export async function scanCode(files: ScanFile[], original: Original): Promise<Checked[]> {
  const loneNames = await original.names.learnIfSmall();
  const corpus = buildCorpus({ ...original.corpus, declaredNames: original.names.privateNames });
  return settle(files, original, (file, publicNames) => {
    const check = file.origin === "installed" ? checkInstalled : checkCode;
    return located(file, check(corpus, file.text, { publicNames, path: file.path, loneNames }));
  });
}

function located({ text }: ScanFile, findings: Finding[]): Located[] {
  const seen = new Set<string>();
  return findings
    .filter(({ kind, start, end }) => kind !== "private-name" || seen.size < seen.add(text.slice(start, end)).size)
    .map((finding) => ({ ...finding, text }));
}

function knownNames({ names, publicNames }: Original): Set<string> {
  return new Set([...publicNames, ...names.publicNames]);
}

/**
 * A run weighs less once its names prove to be exported, which only a parse of its source file can tell. That is done
 * for the runs that block, unless one is so long that the verdict stands whatever its names are.
 */
async function settle(files: ScanFile[], original: Original, check: Check): Promise<Checked[]> {
  const { names, sourceOf } = original;
  const before = knownNames(original);
  const first = files.map((file) => ({ file, found: check(file, before) }));
  const blocking = first.flatMap(({ found }) => found.filter(({ level }) => level === "block"));
  if (blocking.some(({ kind, length }) => kind === "exact" && length >= PAST_DOUBT_TOKENS)) return first;

  await names.learn(blocking.flatMap((finding) => sourceOf(finding) ?? []));
  const after = knownNames(original);
  if (after.size === before.size) return first;
  return first.map(({ file, found }) => ({ file, found: found.length > 0 ? check(file, after) : found }));
}
