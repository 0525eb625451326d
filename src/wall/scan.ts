import { classify } from "../source/file-kinds.js";
import { categoryInCheck } from "../source/original.js";
import { lineStarts } from "./leak/columns.js";
import { isComparable } from "./leak/corpus.js";
import { type Finding, verdictOf } from "./leak/finding.js";
import { warmUp } from "./leak/warm-up.js";
import { type Original, scanCode, scanTexts } from "./scan-checks.js";
import { readFolders, readNamedFiles, realFolder, requireText, type Unread } from "./scan-files.js";
import type { Located } from "./scan-json.js";
import { type SourceFile, SourceNames } from "./scan-names.js";

export interface ScanRequest {
  source: string[];
  checked: { code: string } | { text: string[] };
  references: string[];
  publicNames: string[];
  deniedTerms: string[];
}

export type Excerpt = { file: string; line: number; end_line: number; excerpt: string };
export type Match = Excerpt & Pick<Finding, "level" | "kind" | "length"> & { json_path?: string; source?: Excerpt };
export type ScanFinding = Match | (Required<Unread> & { kind: "unreadable"; line: 1 });

export interface ScanResult {
  verdict: ReturnType<typeof verdictOf>;
  /** Blocking ones first, and among them the longest. */
  findings: ScanFinding[];
  checked_files: number;
  source_files: number;
  /** What was not read and holds no text. What may hold some is among the findings. */
  skipped: Unread[];
  /** How many of both there are on each side, by reason. */
  unread: Record<"checked" | "source", Record<string, number>>;
}

const MAX_EXCERPT = 600;

/** The leak check without a task. Its result quotes the source. */
export async function scan(request: ScanRequest): Promise<ScanResult> {
  warmUp();
  const target = request.checked;
  const isCode = "code" in target;
  // Each side may lie within another, as an original in the new code's `node_modules` does.
  const apart = [
    ...(isCode ? [realFolder(target.code, "--code")] : []),
    ...request.source.map((folder) => realFolder(folder, "--source")),
    ...request.references.map((folder) => realFolder(folder, "--reference")),
  ];
  const checked = isCode ? readFolders([target.code], "--code", apart) : readNamedFiles(target.text, "--text");
  const source = readFolders(request.source, "--source", isCode ? apart.slice(0, 1 + request.source.length) : []);
  const references = readFolders(request.references, "--reference", apart);
  const files = [...source.read, ...source.installed].map((file) => ({
    ...file,
    language: classify(file.path, file.text).language,
    category: categoryInCheck(file),
  }));
  requireText(files.filter(isComparable), source.unread, "--source");
  const own = files.filter(({ origin }) => origin === "own");

  // Findings name a source file by its path, which two roots may both have.
  const byPath = new Map(files.map((file) => [source.roots.length > 1 ? file.file : file.path, file]));
  const original: Original = {
    names: new SourceNames(own.some(({ category }) => category === "code") ? own : files),
    sourceOf: (finding) => byPath.get(finding.source?.path ?? ""),
    publicNames: request.publicNames,
    corpus: {
      files: [...byPath].map(([path, file]) => ({ ...file, path })),
      deniedTerms: request.deniedTerms,
      rootPaths: source.roots,
      references: references.read.map(({ text }) => text),
    },
  };
  const quote = quoter();
  const texts = [...checked.read, ...checked.installed, ...checked.scraps];
  const results = await (isCode ? scanCode : scanTexts)(texts, original);
  const matches = results.flatMap(({ file, found }) =>
    found.map((finding) => {
      const shared = original.sourceOf(finding);
      return matchOf(file.file, finding, shared && finding.source && quote(shared, finding.source));
    }),
  );
  matches.sort((a, b) => a.level.localeCompare(b.level) || b.length - a.length);

  const unread = [checked, source, references].flatMap((side) => side.unread);
  const gaps = unread.flatMap(({ level, ...file }): ScanFinding[] =>
    level ? [{ ...file, level, kind: "unreadable", line: 1 }] : [],
  );
  const findings = [...gaps, ...matches].sort((a, b) => a.level.localeCompare(b.level));
  return {
    verdict: verdictOf(findings),
    findings,
    checked_files: checked.read.length + checked.installed.length,
    source_files: files.length,
    skipped: unread.filter(({ level }) => !level),
    unread: { checked: countsOf(checked.unread), source: countsOf(source.unread) },
  };
}

function countsOf(unread: Unread[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { reason } of unread) counts[reason] = (counts[reason] ?? 0) + 1;
  return counts;
}

function matchOf(file: string, finding: Located, source: Excerpt | undefined): Match {
  const { level, kind, line, endLine, length, jsonPath, text, start, end } = finding;
  return {
    file,
    level,
    kind,
    line,
    end_line: endLine,
    length,
    excerpt: excerptOf(text, start, end),
    ...(jsonPath && { json_path: jsonPath }),
    ...(source && { source }),
  };
}

/** Quotes lines of the source, counting the lines of each file once. */
function quoter() {
  const known = new Map<SourceFile, Int32Array>();
  return (source: SourceFile, { line, endLine }: { line: number; endLine: number }): Excerpt => {
    const { file, text } = source;
    const starts = known.get(source) ?? lineStarts(text);
    known.set(source, starts);
    const excerpt = excerptOf(text, starts[line - 1] ?? 0, starts[endLine] ?? text.length);
    return { file, line, end_line: endLine, excerpt };
  };
}

function excerptOf(text: string, start: number, end: number): string {
  if (end - start <= MAX_EXCERPT) return text.slice(start, end).trimEnd();
  return `${text.slice(start, start + MAX_EXCERPT).toWellFormed()}…`;
}
