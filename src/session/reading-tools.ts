import { RE2JS } from "re2js";
import { z } from "zod";
import { FOLDED } from "../source/tables/fold.js";
import { messageOf } from "../support/errors.js";
import { plural } from "../support/text.js";
import type { Mounts } from "../wall/mounts.js";
import { defineTool, failed, ok, refusalOf, type Tool, type ToolResult, worstOf } from "./tool.js";
import type { Part } from "./transcript.js";

const PAGE_CHARS = 24_000;
/** Of all the files that one call reads. */
const SEVERAL_CHARS = 72_000;
const MAX_PATHS = 40;
const MAX_LISTED = 400;
const MAX_MATCHES = 100;
const MATCH_CHARS = 200;
const SEARCH_MS = 10_000;
/** The matcher's time grows with this times the length of a line. */
const MAX_PROGRAM_SIZE = 5000;
/** Longer lines are read, and searched, in pieces. */
const LINE_CHARS = 4000;

const NO_PATH = "The arguments do not fit read_file. Nothing was done.\n- $.path: is required";

const Path = z.string().describe("Such as out/analysis.json.");
const Folder = z.string().optional().describe("A folder or file. Left out: everything that you have.");
const Whole = z.int().min(1);

export function readingTools(mounts: Mounts): Tool[] {
  return [
    defineTool("list_files", "List the files below a folder.", { path: Folder }, ({ path = "" }) =>
      ok(listing(mounts.list(path), path)),
    ),
    defineTool(
      "read_file",
      "Read a text file, or several at once. Each line is shown after its number and a tab, which are not part of the file.",
      {
        path: Path.optional(),
        paths: z.array(z.string()).min(1).max(MAX_PATHS).optional().describe("Several files, in place of path."),
        offset: Whole.optional().describe("The first line to show, from 1."),
        limit: Whole.optional().describe("The most lines to show."),
      },
      ({ path, paths, offset = 1, limit = Number.POSITIVE_INFINITY }) => {
        const read = (file: string) => {
          const text = mounts.readText(file);
          return text === undefined ? failed(`${file} is not text.`) : page(linesOf(text), offset, limit);
        };
        if (paths) return readSeveral(path ? [path, ...paths] : paths, read);
        return path === undefined ? failed(NO_PATH) : read(path);
      },
    ),
    defineTool(
      "search",
      "Find the lines that match a regular expression (RE2 syntax; start with (?i) to ignore case).",
      { pattern: z.string().min(1).max(500), path: Folder },
      ({ pattern, path = "" }) => search(mounts, pattern, path),
    ),
  ];
}

/** The line above each file's text, where a call reads several. */
export function headingOf(path: string): string {
  return `==> ${JSON.stringify(path)} <==\n`;
}

/** A file that cannot be read does not keep the others from being read. */
function readSeveral(paths: string[], read: (path: string) => ToolResult): ToolResult {
  const wanted = [...new Set(paths)];
  const parts: Part[] = [];
  let text = "";
  for (const path of wanted) {
    let result: ToolResult;
    try {
      result = read(path);
    } catch (error) {
      result = refusalOf(error);
    }
    const shown = `${headingOf(path)}${result.text.replace(/\n$/, "")}\n`;
    if (parts.length > 0 && text.length + shown.length > SEVERAL_CHARS) break;
    parts.push({ path, outcome: result.outcome, start: text.length });
    text += shown;
  }
  const left = wanted.length - parts.length;
  if (left > 0) text += `[No room for the last ${plural(left, "file")} of your list. Ask again for what is missing.]`;
  return { text, outcome: worstOf(parts), parts };
}

/** A long list is folded to the folders one level down. */
function listing(files: string[], path: string): string {
  if (files.length <= MAX_LISTED) return files.join("\n") || "No files.";
  const depth = path.split("/").filter((name) => name !== "" && name !== ".").length + 1;
  const counts = new Map<string, number>();
  for (const names of files.map((file) => file.split("/"))) {
    const entry = names.slice(0, depth).join("/") + (names.length > depth ? "/" : "");
    counts.set(entry, (counts.get(entry) ?? 0) + 1);
  }
  const lines = [...counts].map(([entry, count]) =>
    entry.endsWith("/") ? `${entry} (${plural(count, "file")})` : entry,
  );
  const rest = lines.length > MAX_LISTED ? [`[${lines.length - MAX_LISTED} more; use search to find a file]`] : [];
  return [...lines.slice(0, MAX_LISTED), ...rest].join("\n");
}

function linesOf(text: string): string[] {
  if (text === "") return [];
  const pieces = new RegExp(`.{1,${LINE_CHARS}}`, "gsu");
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  return lines.flatMap((line) => (line.length > LINE_CHARS ? (line.match(pieces) ?? []) : line));
}

function page(lines: string[], offset: number, limit: number): ToolResult {
  if (lines.length === 0) return ok("The file is empty.");
  if (offset > lines.length) return failed(`The file has only ${plural(lines.length, "line")}.`);
  const { text, next } = pageFrom(lines, offset, limit);
  if (text === "") return ok("These lines lie inside a table, which is not shown.");
  return ok(next > lines.length ? text : `${text}[${lines.length} lines in all. Go on with offset ${next}.]`);
}

function pageFrom(lines: string[], offset: number, limit = Number.POSITIVE_INFINITY): { text: string; next: number } {
  let text = "";
  let next = offset;
  for (; next <= lines.length && next - offset < limit && text.length < PAGE_CHARS; next++) {
    if (lines[next - 1] === FOLDED) continue;
    text += `${next}\t${lines[next - 1]}\n`;
  }
  return { text, next };
}

/** The `offset` of each `read_file` call that it takes to read all of a text. */
export function pageOffsets(text: string): number[] {
  const lines = linesOf(text);
  const offsets: number[] = [];
  for (let offset = 1; offset <= lines.length; offset = pageFrom(lines, offset).next) offsets.push(offset);
  return offsets;
}

function search(mounts: Mounts, pattern: string, path: string): ToolResult {
  const files = mounts.list(path);
  let matcher: RE2JS;
  try {
    matcher = RE2JS.compile(pattern);
  } catch (error) {
    return failed(`${messageOf(error)}. RE2 has no look-around and no back-references.`);
  }
  if (matcher.programSize() > MAX_PROGRAM_SIZE) return failed("The pattern repeats too much. Use a simpler one.");

  const deadline = Date.now() + SEARCH_MS;
  const found: string[] = [];
  for (const file of files) {
    for (const [at, line] of linesOf(mounts.readText(file) ?? "").entries()) {
      if (line !== FOLDED && matcher.test(line)) found.push(`${file}:${at + 1}: ${aroundMatch(matcher, line)}`);
      if (found.length >= MAX_MATCHES || Date.now() > deadline) {
        return ok([...found, `[Stopped early, in ${file}. Narrow the pattern or the path.]`].join("\n"));
      }
    }
  }
  return ok(found.join("\n") || "No line matches.");
}

function aroundMatch(pattern: RE2JS, line: string): string {
  const match = pattern.matcher(line);
  const start = line.length > MATCH_CHARS && match.find() ? Math.max(0, match.start() - MATCH_CHARS / 2) : 0;
  const shown = line.slice(start, start + MATCH_CHARS);
  return shown.trim().toWellFormed();
}
