import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Suite } from "../examiner.js";
import { blank, masked } from "../masked.js";
import { PRIVATE } from "./layout.js";
import { PLUMBING } from "./surface.js";

const INCLUDE = /^[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]+)[">].*$/gm;
/** Code for C89 defines these itself. They are the language's names, and no secret of the library. */
const OWN_BOOLEANS = /#\s*define\s+true\b/;
const EMPTY_MACRO = /^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t\r]*$/gm;
const CODE = /\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl|ipp)$/;

/** The tests' own files that `file` includes, however indirectly, each with the folder in which it was found. */
export function includedBy(file: string, { code }: Suite): Map<string, string> {
  const found = new Map([[file, "."]]);
  for (const from of found.keys()) {
    for (const [, mark, path = ""] of (code.get(from) ?? "").matchAll(INCLUDE)) {
      const target = find(path, from, mark === '"', [...code.keys()]);
      if (!target || found.has(target)) continue;
      const isBeside = mark === '"' && target === join(dirname(from), path);
      found.set(target, isBeside ? "." : target.slice(0, -path.length) || ".");
    }
  }
  found.delete(file);
  return found;
}

/**
 * A test's text, in which each include of the library's files names only public headers. One of a source or of a private
 * header becomes the public and the system's headers that it leads to. `standIn` gives the path of a file with that text.
 */
export function withPublicIncludes(file: string, suite: Suite, standIn: (text: string) => string): string {
  return (suite.code.get(file) ?? "").replace(INCLUDE, (line, mark: string, path: string) => {
    const isQuoted = mark === '"';
    if (suite.code.has(join(dirname(file), path)) && isQuoted) return line;
    const target = find(path, file, isQuoted, ownFiles(suite));
    if (!target) return line;
    const spelling = spellingOf(target, suite);
    return spelling ? `#include <${spelling}>` : `#include <${standIn(standInFor(target, suite))}>`;
  });
}

/**
 * Its function blanks the macros that the public headers define as nothing, such as one for a calling convention. No
 * surface promises those, so the new code need not have them.
 */
export function withoutEmptyMacros(suite: Suite): (text: string) => string {
  const headers = ownFiles(suite).filter((file) => spellingOf(file, suite));
  const text = headers.map((file) => masked(readFileSync(suite.product.get(file) ?? "", "utf8"))).join("\n");
  const empty = new Set([...text.matchAll(EMPTY_MACRO)].map(([, name]) => name));
  const isIdle = (word: string) => empty.has(word) && PLUMBING.test(word);
  return (code) => code.replace(/^[ \t]*#.*|"(?:[^"\\\n]|\\.)*"|\w+/gm, (word) => (isIdle(word) ? blank(word) : word));
}

function standInFor(file: string, suite: Suite): string {
  const own = ownFiles(suite);
  const [seen, lines] = [new Set([file]), new Set<string>()];
  const follow = (from: string) => {
    const text = readFileSync(suite.product.get(from) ?? "", "utf8");
    if (OWN_BOOLEANS.test(text)) lines.add(ifPresent("stdbool.h"));
    for (const [, mark, path = ""] of text.matchAll(INCLUDE)) {
      const target = find(path, from, mark === '"', own);
      const spelling = target && spellingOf(target, suite);
      if (spelling) lines.add(`#include <${spelling}>`);
      else if (!target && mark === "<") lines.add(ifPresent(path));
      else if (target && !seen.has(target)) {
        seen.add(target);
        follow(target);
      }
    }
  };
  follow(file);
  const hasPublic = [...lines].some((line) => line.startsWith("#include"));
  const fallback = hasPublic ? [] : suite.imports.slice(0, 1).map((path) => `#include <${path}>`);
  return [...lines, ...fallback, ""].join("\n");
}

function ifPresent(header: string): string {
  return `#if __has_include(<${header}>)\n#include <${header}>\n#endif`;
}

function spellingOf(file: string, { imports }: Suite): string | undefined {
  const listed = imports.find((path) => file === path || file.endsWith(`/${path}`));
  return listed ?? (file.startsWith("include/") && !PRIVATE.test(file) ? file.slice("include/".length) : undefined);
}

function ownFiles({ product }: Suite): string[] {
  return [...product.keys()].filter((file) => CODE.test(file));
}

/** The build's include paths are not known, so the shallowest file with that ending is taken. */
function find(path: string, from: string, isQuoted: boolean, files: string[]): string | undefined {
  const beside = join(dirname(from), path);
  if (isQuoted && files.includes(beside)) return beside;
  const ending = path.replace(/^(\.\.?\/)+/, "");
  const fitting = files.filter((file) => file === ending || file.endsWith(`/${ending}`));
  const [first] = fitting.sort((a, b) => a.split("/").length - b.split("/").length);
  // `<time.h>` is the system's, though a deeper folder has such a file.
  const home = first?.slice(0, -ending.length) ?? "";
  return isQuoted || /^(src\/|lib\/)?$|(^|\/)include\/$/.test(home) ? first : undefined;
}
