import { isUtf8 } from "node:buffer";
import { textOf } from "./case-folder.js";

export type Mode = "exact" | "fuzzy" | "semantic";

/** Where two outputs first part, and what each has there. Null where it has nothing. */
export interface TextDifference {
  /** Such as `line 3` or `$.items[0]`. */
  at: string;
  original: string | null;
  candidate: string | null;
}

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const EXCERPT_CHARS = 200;
const LEAD_CHARS = 40;

/** Undefined when the two are the same in that mode. */
export function firstDifference(original: Buffer, candidate: Buffer, mode: Mode): TextDifference | undefined {
  if (original.equals(candidate)) return undefined;
  const [left, right] = mode === "semantic" ? [jsonValues(original), jsonValues(candidate)] : [];
  if (left && right) return jsonDifference(left, right);
  // One character per byte, so that no two byte sequences read alike.
  const [a, b] = [original.toString("latin1"), candidate.toString("latin1")];
  if (mode !== "exact") return wordDifference(a, b);
  const offset = sharedLength(a, b);
  return lineDifference(lineAt(a, offset), lineAt(b, offset));
}

/** Any run of white space equals any other, and none is needed at either end. */
function wordDifference(a: string, b: string): TextDifference | undefined {
  const [left, right] = [a.matchAll(/[^ \t-\r]+/g), b.matchAll(/[^ \t-\r]+/g)];
  for (;;) {
    const [x, y] = [left.next().value, right.next().value];
    if (!x && !y) return undefined;
    if (x?.[0] === y?.[0]) continue;
    const shared = sharedLength(x?.[0] ?? "", y?.[0] ?? "");
    return lineDifference(x && lineAt(a, x.index + shared), y && lineAt(b, y.index + shared));
  }
}

type Place = { line: number; text: string | null } | undefined;

function lineDifference(a: Place, b: Place): TextDifference {
  const other = a && b && a.line !== b.line ? ` (the candidate's ${b.line})` : "";
  return { at: `line ${(a ?? b)?.line}${other}`, original: a?.text ?? null, candidate: b?.text ?? null };
}

/** The line around a byte offset, with its line break. */
function lineAt(raw: string, offset: number): Place {
  const before = raw.slice(0, offset).split("\n");
  const start = offset - (before.at(-1)?.length ?? 0);
  const line = raw.slice(start, raw.indexOf("\n", offset) + 1 || undefined);
  const text = textOf(Buffer.from(line, "latin1"));
  const column = Buffer.from(before.at(-1) ?? "", "latin1").toString().length;
  return { line: before.length, text: line ? excerpt(text, column) : null };
}

/** One value, or those of JSON Lines. Strings, keys included, gain an `s`; numbers become `n` and their spelling. */
function jsonValues(bytes: Buffer): unknown[] | undefined {
  if (!isUtf8(bytes)) return undefined;
  const text = bytes.toString().replace(/^\ufeff/, "");
  for (const documents of [[text], text.split("\n").filter((line) => line.trim())]) {
    try {
      for (const document of documents) JSON.parse(document);
    } catch {
      continue;
    }
    const tag = (token: string) => (token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token}"`);
    return documents.map((document) => JSON.parse(document.replace(JSON_TOKEN, tag)));
  }
  return undefined;
}

/** Keeps its own stack, since output may nest deeper than calls can. */
function jsonDifference(left: unknown[], right: unknown[]): TextDifference | undefined {
  const count = Math.max(left.length, right.length);
  const pending = Array.from({ length: count }, (_, at): [string, unknown, unknown] => {
    return [count > 1 ? `value ${at + 1}, $` : "$", left[at], right[at]];
  }).reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [path, a, b] = next;
    if (isContainer(a) && isContainer(b) && Array.isArray(a) === Array.isArray(b)) {
      for (const key of [...new Set([...Object.keys(a), ...Object.keys(b)])].reverse()) {
        pending.push([path + (Array.isArray(a) ? `[${key}]` : member(key.slice(1))), a[key], b[key]]);
      }
    } else if (canonical(a) !== canonical(b)) {
      const [x, y] = [spelling(a), spelling(b)];
      const shared = sharedLength(x ?? "", y ?? "");
      return { at: excerpt(path, path.length), original: x && excerpt(x, shared), candidate: y && excerpt(y, shared) };
    }
  }
  return undefined;
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function member(key: string): string {
  return /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

/** A number as its significant digits and exponent, so that no precision is lost. */
function canonical(value: unknown): unknown {
  const parts = typeof value === "string" && /^n(-?)(\d+)\.?(\d*)(?:[eE](.+))?$/.exec(value);
  if (!parts) return value;
  const [, sign, whole = "", fraction = "", exponent = "0"] = parts;
  const digits = whole + fraction;
  const first = digits.search(/[1-9]/);
  if (first < 0) return "n0";
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return `n${sign}${digits.slice(first, end)}e${BigInt(exponent) + BigInt(whole.length - end)}`;
}

function spelling(value: unknown): string | null {
  if (value === undefined) return null;
  if (isContainer(value)) {
    const inside = Object.keys(value).length > 0 ? "…" : "";
    return Array.isArray(value) ? `[${inside}]` : `{${inside}}`;
  }
  if (typeof value !== "string") return String(value);
  return value.startsWith("n") ? value.slice(1) : JSON.stringify(value.slice(1));
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** The part of a long text that holds `column`. */
function excerpt(text: string, column: number): string {
  const start = column < EXCERPT_CHARS - LEAD_CHARS ? 0 : column - LEAD_CHARS;
  const end = start + EXCERPT_CHARS;
  return `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`.toWellFormed();
}
