import { posix } from "node:path";
import { decodeText } from "../support/encoding.js";
import { archiveKind, membersOf } from "./archives.js";

export type Text = { path: string; text: string };
export type Unread = { path: string; reason: string };

export interface Contents {
  /** The file's own text, and what it embeds. Such a path is the file's, then `!/`, then the inner one. */
  texts: Text[];
  /** The stretches of text in binary files. */
  scraps: Text[];
  unread: Unread[];
}

export const INSIDE = "!/";
const MAX_NESTING = 3;
const SAMPLE_BYTES = 8192;
/** Text with a stray zero byte in it is still text. */
const MAX_CONTROL_SHARE = 0.02;
/** Shorter stretches of a binary file are chance, or too short to hold a copy. */
const SCRAP_BYTES = 120;
const INLINE_MAP = /sourceMappingURL=data:[\w/;=+-]{0,80};base64,/g;

/** All the text in a file, whatever it is called. Archives may unpack to `maxBytes` in all. */
export function textsIn(path: string, bytes: Buffer, maxBytes: number): Contents {
  const contents: Contents = { texts: [], scraps: [], unread: [] };
  let room = maxBytes;
  const queue = [{ path, bytes, nesting: 0 }];
  for (const file of queue) {
    if (archiveKind(file.bytes)) {
      const mayOpen = file.nesting < MAX_NESTING && room > 0;
      const members = mayOpen ? membersOf(posix.basename(file.path), file.bytes, room) : undefined;
      for (const { path: inner, bytes } of members ?? []) {
        room -= bytes.length;
        queue.push({ path: file.path + INSIDE + inner, bytes, nesting: file.nesting + 1 });
      }
      if (members) continue;
      contents.unread.push({ path: file.path, reason: "closed-archive" });
    }
    const text = textOf(file.bytes);
    if (text === undefined && !archiveKind(file.bytes))
      contents.unread.push({ path: file.path, reason: "binary-file" });
    // What only starts as UTF-16 does may go on in another encoding.
    if (text === undefined || mayBeWide(file.bytes, text))
      contents.scraps.push({ path: file.path, text: scrapsOf(file.bytes) });
    if (text !== undefined)
      for (const each of [{ path: file.path, text }, ...embeddedIn(file.path, text)]) contents.texts.push(each);
  }
  return contents;
}

/** Whether a file that starts with these bytes has anything for `textsIn` but scraps. */
export function holdsText(start: Buffer): boolean {
  return archiveKind(start) !== undefined || textOf(start) !== undefined;
}

function textOf(bytes: Buffer): string | undefined {
  const decoded = decodeText(bytes);
  if (decoded) return decoded.text;
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  if (sample.filter(isControl).length > sample.length * MAX_CONTROL_SHARE) return undefined;
  return decodeText(Buffer.from(bytes.map((byte) => byte || 0x20)))?.text;
}

function mayBeWide(bytes: Buffer, text: string): boolean {
  return Math.abs(bytes.length - 2 * text.length) <= 3;
}

function isControl(byte: number): boolean {
  return byte < 0x09 || (byte > 0x0d && byte < 0x20 && byte !== 0x1b);
}

function scrapsOf(bytes: Buffer): string {
  const scraps: string[] = [];
  for (let start = 0, at = 0; at <= bytes.length; at++) {
    if (!isControl(bytes[at] ?? 0)) continue;
    if (at - start >= SCRAP_BYTES) scraps.push(bytes.toString("utf8", start, at));
    start = at + 1;
  }
  return scraps.join("\n");
}

/** The sources in a text's source maps, or the cells of a notebook. */
export function embeddedIn(path: string, text: string): Text[] {
  const documents = /^\s*(?:\)\]\}'?\s*)?\{/.test(text) && /"(?:sourcesContent|nbformat)"/.test(text) ? [text] : [];
  if (text.includes("sourceMappingURL=data:")) {
    for (const { 0: opening, index } of text.matchAll(INLINE_MAP)) {
      const data = /[A-Za-z0-9+/]*/y;
      data.lastIndex = index + opening.length;
      documents.push(Buffer.from(data.exec(text)?.[0] ?? "", "base64").toString());
    }
  }
  return documents
    .flatMap((document) => sourcesIn(parsed(document)))
    .map((inner) => ({ path: path + INSIDE + inner.path, text: inner.text }));
}

function sourcesIn(document: Record<string, unknown>): Text[] {
  const maps = [document, ...listOf(document.sections).map((section) => recordOf(recordOf(section).map))];
  const sources = maps.flatMap(({ sources: names, sourcesContent }) =>
    listOf(sourcesContent).flatMap((text, at) => {
      const name = listOf(names)[at];
      const path = (typeof name === "string" && name.replace(/^(\w+:)?[./]*/, "")) || String(at + 1);
      return typeof text === "string" ? { path, text } : [];
    }),
  );
  const cells = listOf(document.cells).map((cell) =>
    [recordOf(cell).source]
      .flat()
      .filter((line) => typeof line === "string")
      .join(""),
  );
  return cells.length > 0 ? [...sources, { path: "cells", text: cells.join("\n") }] : sources;
}

function parsed(json: string): Record<string, unknown> {
  try {
    return recordOf(JSON.parse(json.slice(json.indexOf("{"))));
  } catch {
    return {};
  }
}

function recordOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
