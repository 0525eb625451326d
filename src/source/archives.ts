import { createRequire } from "node:module";
import { gunzipSync } from "node:zlib";

export type Member = { path: string; bytes: Buffer };

/** By what stands at an offset, in hexadecimal. A file's name says nothing. */
const SIGNATURES = [
  ["gzip", 0, "1f8b08"],
  ["zip", 0, "504b0304"],
  ["tar", 257, "757374617200"],
  ["tar", 257, "7573746172202000"],
  // xz, bzip2, Zstandard, 7-Zip, RAR and a Debian package.
  ["closed", 0, "fd377a585a00"],
  ["closed", 4, "314159265359"],
  ["closed", 0, "28b52ffd"],
  ["closed", 0, "377abcaf271c"],
  ["closed", 0, "526172211a07"],
  ["closed", 8, "64656269616e2d62696e617279"],
] as const;

export function archiveKind(bytes: Buffer): (typeof SIGNATURES)[number][0] | undefined {
  return SIGNATURES.find(
    ([, at, mark]) =>
      bytes[at] === Number.parseInt(mark.slice(0, 2), 16) && bytes.toString("hex", at, at + mark.length / 2) === mark,
  )?.[0];
}

/** The files in an archive. Undefined if it is broken, of a kind that is not opened, or holds over `maxBytes`. */
export function membersOf(name: string, bytes: Buffer, maxBytes: number): Member[] | undefined {
  try {
    const kind = archiveKind(bytes);
    if (kind === "zip") return unzip(bytes, maxBytes);
    if (kind === "tar") return untar(bytes);
    if (kind !== "gzip") return undefined;
    const plain = gunzipSync(bytes, { maxOutputLength: maxBytes });
    return archiveKind(plain) === "tar" ? untar(plain) : [{ path: name.replace(/\.gz$/i, ""), bytes: plain }];
  } catch {
    return undefined;
  }
}

function unzip(bytes: Buffer, maxBytes: number): Member[] {
  const { unzipSync }: typeof import("fflate") = createRequire(import.meta.url)("fflate");
  const names = new Set<string>();
  let total = 0;
  const files = unzipSync(bytes, {
    filter({ name, size, originalSize }) {
      total += Math.max(size, originalSize);
      if (total > maxBytes || names.has(name)) throw new RangeError("Not every member can be read.");
      names.add(name);
      return !name.endsWith("/");
    },
  });
  return Object.entries(files).map(([path, data]) => ({
    path,
    bytes: Buffer.from(data.buffer, data.byteOffset, data.length),
  }));
}

function untar(bytes: Buffer): Member[] {
  const { Parser }: typeof import("tar") = createRequire(import.meta.url)("tar");
  const members: Member[] = [];
  const parser = new Parser({
    strict: true,
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      entry.on("data", (chunk) => chunks.push(chunk));
      entry.on("end", () => entry.size > 0 && members.push({ path: entry.path, bytes: Buffer.concat(chunks) }));
    },
  });
  parser.end(bytes);
  return members;
}
