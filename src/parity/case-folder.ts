import { isUtf8 } from "node:buffer";
import { lstatSync, mkdirSync, readdirSync, readlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Content } from "../artifacts/cases.js";
import { readRegularFile } from "../wall/safe-files.js";

export const MAX_ENTRIES = 10_000;
/** What may be one character of UTF-8 beyond ASCII, or else one byte. */
const SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Makes a case's working folder. A path that ends in a slash is a folder. Throws when two paths collide. */
export function writeCaseFolder(folder: string, files: Record<string, Content> = {}): void {
  mkdirSync(folder, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    const target = join(folder, path);
    mkdirSync(path.endsWith("/") ? target : dirname(target), { recursive: true });
    if (!path.endsWith("/")) writeFileSync(target, bytesOf(content), { flag: "wx" });
  }
}

/**
 * The files that a program left, sorted by path. A link is named and never followed.
 * Undefined when they are too many, over `maxBytes` in all, or unreadable.
 */
export function readCaseFolder(folder: string, maxBytes: number): Map<string, Buffer> | undefined {
  const files: [string, Buffer][] = [];
  let room = maxBytes;
  try {
    const paths = lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
    for (const path of paths) {
      const place = join(folder, path);
      const stats = lstatSync(place);
      if (stats.isDirectory()) {
        for (const name of readdirSync(place)) paths.push(`${path}/${name}`);
      } else {
        room -= stats.size;
        if (room < 0) return undefined;
        const other = stats.isSymbolicLink() ? `[a link to ${readlinkSync(place)}]` : "[not a regular file]";
        const bytes = stats.isFile() ? readRegularFile(place) : Buffer.from(other);
        if (!bytes) return undefined;
        files.push([path, bytes]);
      }
      if (paths.length > MAX_ENTRIES) return undefined;
    }
  } catch {
    return undefined;
  }
  return new Map(files.sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function bytesOf(content: Content): Buffer {
  return typeof content === "string" ? Buffer.from(content) : Buffer.from(content.$bytes, "base64");
}

/** Bytes as text that no other bytes give. A byte NN that is not UTF-8 becomes the lone surrogate U+DCNN, as in Python. */
export function exactTextOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const escaped = (byte: string) => String.fromCharCode(0xdc00 + byte.charCodeAt(0));
  return bytes.toString("latin1").replace(SEQUENCE, (sequence) => {
    const raw = Buffer.from(sequence, "latin1");
    return isUtf8(raw) ? raw.toString() : sequence.replace(/./gs, escaped);
  });
}

/** Bytes as text for people. Where they are not UTF-8, those beyond ASCII read `\xNN`. */
export function textOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString("latin1").replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
}

export function replaceBytes(bytes: Buffer, from: string, to: string): Buffer {
  if (!bytes.includes(from)) return bytes;
  const raw = (text: string) => Buffer.from(text).toString("latin1");
  return Buffer.from(bytes.toString("latin1").split(raw(from)).join(raw(to)), "latin1");
}
