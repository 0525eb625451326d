import type { Hit } from "./finding.js";
import { keyOf, partsOf } from "./phrases.js";
import type { Subject } from "./subject.js";
import { ORDINARY_PATH_WORDS } from "./vocabulary.js";

export type SourcePaths = {
  /** Each tail of two or more segments of a file's path. */
  tails: ReadonlySet<string>;
  fileNames: ReadonlySet<string>;
  /** The sorted keys of the roots' own names. */
  folderKeys: string[];
  plainWordKeys: ReadonlySet<string>;
};

const SEGMENTS = /[\p{L}\p{N}_.@+/\\-]{1,4096}/gu;
/** A separator, and the segment after it as far as that is ASCII. */
const JOINT = /[/\\]([\w.@+-]+|(?=[\u0080-\uffff]))([\u0080-\uffff]?)/g;
const MAX_SEGMENTS = 32;

/** Absolute paths at or below a source root. Nothing exempts them. */
export function findRoots({ corpus, text }: Subject<{ roots: string[] }>): Hit[] {
  if (!corpus.roots.some((root) => text.includes(root.slice(root.lastIndexOf("/") + 1)))) return [];
  const slashed = text.replaceAll("\\", "/");
  const hits: Hit[] = [];
  for (const root of corpus.roots) {
    for (let start = slashed.indexOf(root); start >= 0; start = slashed.indexOf(root, start + root.length)) {
      const end = start + root.length;
      // A root as short as /src is also the middle of many an innocent path.
      const embedded = root.lastIndexOf("/") === 0 && /[\w.]/.test(slashed.charAt(start - 1));
      if (!embedded && !/[\w-]/.test(slashed.charAt(end))) hits.push(pathHit(start, end, root));
    }
  }
  return hits;
}

/** Paths of source files, unless each segment is public or ordinary, as in `lib/index.js`. */
export function findRelativePaths(subject: Subject<{ paths(): SourcePaths }>): Hit[] {
  const { tails, fileNames } = subject.corpus.paths();
  const hits: Hit[] = [];
  for (const { path, index } of pathsIn(subject.text, fileNames)) {
    const tail = tailsOf(path).find((candidate) => tails.has(candidate));
    if (!tail || subject.isPublic(tail)) continue;
    const stems = tail.split("/").map((segment) => segment.replace(/(?<=.)\..*/, ""));
    if (stems.every((stem) => isOrdinary(stem) || subject.isPublic(stem))) continue;
    hits.push(pathHit(index + path.length - tail.length, index + path.length, tail));
  }
  return hits;
}

/** The name of a source root. One plain word may well be English, so it is only for review, and only once. */
export function findFolderNames(subject: Subject<{ paths(): SourcePaths }>): Hit[] {
  const { folderKeys, plainWordKeys } = subject.corpus.paths();
  const reviewed = new Set<string>();
  // Far quicker than splitting a text into words, and most texts hold no such name.
  const mayHold = (key: string) => new RegExp([...key].join("[^\\p{L}\\p{N}]*"), "iu").test(subject.text);
  return subject.phrases(folderKeys.filter(mayHold)).flatMap(({ key, parts, start, end, wholeNames }): Hit[] => {
    const spaced = parts.slice(1).some((part) => part.link === "space");
    if (!wholeNames || spaced || reviewed.has(key) || subject.withinPublic(start, end)) return [];
    const plain = plainWordKeys.has(key);
    if (plain) reviewed.add(key);
    return [{ level: plain ? "review" : "block", kind: "source-path", start, end, length: parts.length }];
  });
}

export function normalRoots(rootPaths: string[]): string[] {
  return rootPaths.map((root) => root.replaceAll("\\", "/").replace(/\/+$/, "")).filter((root) => root !== "");
}

export function indexPaths(paths: string[], roots: string[], references: string[]): SourcePaths {
  const tails = new Set(paths.flatMap((path) => tailsOf(path.replaceAll("\\", "/"))));
  const fileNames = new Set([...tails].map((tail) => tail.slice(tail.lastIndexOf("/") + 1)));
  let folders = roots.map((root) => root.slice(root.lastIndexOf("/") + 1)).filter((name) => !isOrdinary(name));
  for (const reference of references) {
    for (const { path } of pathsIn(reference, fileNames)) for (const tail of tailsOf(path)) tails.delete(tail);
    const lowerCase = reference.toLowerCase();
    folders = folders.filter((name) => !lowerCase.includes(name.toLowerCase()));
  }
  const plainWords = folders.filter((name) => partsOf(name).length === 1);
  return {
    tails,
    fileNames,
    folderKeys: folders.map(keyOf).sort(),
    plainWordKeys: new Set(plainWords.map(keyOf)),
  };
}

/** Only the lines that may end a path in one of the file names are split up. */
function* pathsIn(text: string, fileNames: ReadonlySet<string>): Iterable<{ path: string; index: number }> {
  const joints = new RegExp(JOINT);
  for (let joint = joints.exec(text); joint; joint = joints.exec(text)) {
    const [, segment = "", beyondAscii] = joint;
    if (!beyondAscii && !fileNames.has(segment.endsWith(".") ? segment.replace(/\.{1,3}$/, "") : segment)) continue;
    const from = text.lastIndexOf("\n", joint.index) + 1;
    joints.lastIndex = text.indexOf("\n", joint.index) + 1 || text.length;
    for (const { 0: found, index } of text.slice(from, joints.lastIndex).matchAll(SEGMENTS)) {
      if (/[/\\]/.test(found)) yield { path: found.replaceAll("\\", "/").replace(/\.{1,3}$/, ""), index: from + index };
    }
  }
}

/** Longest first. */
function tailsOf(path: string): string[] {
  const segments = path.split("/").slice(-MAX_SEGMENTS);
  return segments.slice(0, -1).map((_, first) => segments.slice(first).join("/"));
}

function isOrdinary(name: string): boolean {
  return partsOf(name).every(({ key }) => key.length < 2 || /^\d+$/.test(key) || ORDINARY_PATH_WORDS.has(key));
}

function pathHit(start: number, end: number, path: string): Hit {
  return { level: "block", kind: "source-path", start, end, length: partsOf(path).length };
}
