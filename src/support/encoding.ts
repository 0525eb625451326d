import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";

export type Encoding = "utf8" | "utf16le" | "utf16be" | "windows-1252";

export interface DecodedText {
  /** Without its byte-order mark. */
  text: string;
  encoding: Encoding;
  bom: boolean;
}

const MARKS: [Encoding, Buffer][] = [
  ["utf8", Buffer.from([0xef, 0xbb, 0xbf])],
  ["utf16le", Buffer.from([0xff, 0xfe])],
  ["utf16be", Buffer.from([0xfe, 0xff])],
];
const SAMPLE_BYTES = 8192;

/** Reads a file's bytes as people save them. Undefined means binary. */
export function decodeText(bytes: Buffer): DecodedText | undefined {
  const mark = MARKS.find(([, mark]) => bytes.subarray(0, mark.length).equals(mark));
  const encoding = mark?.[0] ?? guessEncoding(bytes);
  if (!encoding) return undefined;
  const body = bytes.subarray(mark?.[1].length ?? 0);
  const text = encoding === "utf8" ? body.toString("utf8") : iconv().decode(body, encoding);
  return { text, encoding, bom: mark !== undefined };
}

/** The inverse of `decodeText`. Undefined when the encoding has no place for one of the characters. */
export function encodeText({ text, encoding, bom }: DecodedText): Buffer | undefined {
  const marked = bom ? `\ufeff${text}` : text;
  if (encoding === "utf8") return marked.isWellFormed() ? Buffer.from(marked) : undefined;
  const bytes = iconv().encode(marked, encoding);
  return iconv().decode(bytes, encoding) === text ? bytes : undefined;
}

function guessEncoding(bytes: Buffer): Encoding | undefined {
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  if (!sample.includes(0)) return isUtf8(bytes) ? "utf8" : "windows-1252";
  // Unmarked UTF-16 of mostly Latin text has a zero in every other byte, and hardly any elsewhere.
  const zerosAt = (parity: number) => sample.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.max(even, odd) < sample.length * 0.35 || Math.min(even, odd) > sample.length * 0.01) return undefined;
  return odd > even ? "utf16le" : "utf16be";
}

/** Loaded on demand, since nearly every file is UTF-8. */
function iconv(): typeof import("iconv-lite") {
  return createRequire(import.meta.url)("iconv-lite");
}
