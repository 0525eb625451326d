import { unzipSync } from "node:zlib";
import { classify } from "../../source/file-kinds.js";
import { LEAK_CHECK_LIMITS } from "../../source/limits.js";
import { cellsOf } from "../../source/tables/find.js";
import { numberOf, type Value } from "../../source/tables/tokens.js";
import { entriesOf, flatten } from "../../source/tables/values.js";
import { decodeText } from "../../support/encoding.js";
import { HASH_SEED, hashStep } from "./characters.js";

/** A row of values, each cut to 16 bits, so that its type's width and sign do not count. None is 0. */
export type Reading = Int32Array;

/** How numbers may lie in bytes: the distance between two, where the first starts, and the order of its bytes. */
type Packing = readonly [stride: number, offset: number, bigEndian: boolean];

export const LEAST_VALUES = 64;

const ALIGNED: Packing[] = [2, 4].map((stride) => [stride, 0, false]);
const ANYWHERE: Packing[] = [2, 4].flatMap((stride) =>
  Array.from({ length: 2 * stride }, (_, at): Packing => [stride, at >> 1, at % 2 === 1]),
);
const NUMERIC = /^-?(0x[\da-f]+|\d+(\.\d+)?(e[+-]?\d+)?)$/i;
const FLOAT = new DataView(new ArrayBuffer(4));

/** The rows of values that a file, or a table of the original, may stand for. New files are read in more ways. */
export function* readingsOf(path: string, bytes: Buffer, side: "original" | "new"): Generator<Reading> {
  const packings = side === "new" ? ANYWHERE : ALIGNED;
  const text = decodeText(bytes)?.text;
  if (text === undefined || side === "new") yield* unpacked(bytes, packings);
  if (text !== undefined) yield* written(path, text, packings, side);
}

function* written(path: string, text: string, packings: Packing[], side: string): Generator<Reading> {
  const { language, category } = classify(path, "");
  const entries = entriesOf(text, language);
  const all = flatten(entries, "kept");
  const values = flatten(entries, "dropped");
  yield idsOf(all);
  if (values.length < all.length) yield* [idsOf(values), idsOf(flatten(entries, "sorted"))];
  const isCode = category === "code";
  if (side === "new" || !isCode) yield idsOf(cellsOf(text));

  const strings = all.filter((value) => typeof value === "string" && value.length >= LEAST_VALUES / 4) as string[];
  const long = strings.filter(({ length }) => length >= LEAST_VALUES);
  for (const packed of new Set([strings.join(""), ...long, ...(isCode ? [] : [text])])) {
    if (packed.length < LEAST_VALUES) continue;
    const bare = packed.replace(/\s+/g, "");
    if (/^\d+$/.test(bare)) yield idsOf([...bare]);
    if (/^[\da-f]+$/i.test(bare)) yield* unpacked(Buffer.from(bare, "hex"), packings);
    else if (/^[\w+/=-]+$/.test(bare)) yield* unpacked(Buffer.from(bare, "base64"), packings);
    else if (packed === text) continue;
    else if (/^[\d,;.-]+$/.test(bare)) yield idsOf(cellsOf(packed));
    else if (/[^\0-\xff]/.test(packed)) yield idsOf([...packed]);
    else if (/[^\s -~]/.test(packed)) yield* unpacked(Buffer.from(packed, "latin1"), packings);
  }
}

function* unpacked(packed: Buffer, packings: Packing[]): Generator<Reading> {
  const bytes = inflated(packed);
  const text = bytes === packed ? undefined : decodeText(bytes)?.text;
  if (text !== undefined) yield* written("inflated.json", text, packings, "new");
  yield new Int32Array(bytes).map((byte) => byte + 1);
  for (const [stride, offset, bigEndian] of packings) {
    const ids = new Int32Array(Math.max(0, Math.ceil((bytes.length - offset - 1) / stride)));
    const [low, high] = bigEndian ? [offset + 1, offset] : [offset, offset + 1];
    for (let at = 0; at < ids.length; at++)
      ids[at] = (bytes[at * stride + low] ?? 0) + 256 * (bytes[at * stride + high] ?? 0) + 1;
    yield ids;
  }
}

function inflated(bytes: Buffer): Buffer {
  try {
    return unzipSync(bytes, { maxOutputLength: LEAK_CHECK_LIMITS.max_file_bytes });
  } catch {
    return bytes;
  }
}

function idsOf(values: Value[]): Reading {
  return Int32Array.from(values, (value) => (idOf(value) & 0xffff) + 1);
}

function idOf(value: Value): number {
  if (typeof value === "bigint") return Number(value & 0xffffn);
  if (typeof value !== "string") {
    const number = Number(value);
    if (Number.isInteger(number)) return number;
    FLOAT.setFloat32(0, number);
    return FLOAT.getUint32(0);
  }
  if (NUMERIC.test(value)) return idOf(numberOf(value));
  if (value.length === 1) return value.charCodeAt(0);
  let hash = HASH_SEED;
  for (let at = 0; at < value.length; at++) hash = hashStep(hash, value.charCodeAt(at));
  return hash ^ (hash >>> 16);
}
