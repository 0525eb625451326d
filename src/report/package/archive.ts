import { createHash } from "node:crypto";
import { closeSync, fstatSync, fsyncSync, openSync, readSync, statSync, writeFileSync } from "node:fs";
import { Header } from "tar/header";
import { Pax } from "tar/pax";

/** A file of a package: its bytes, or the host file that holds them. */
export type Part = { name: string; bytes: Buffer } | { name: string; file: string };

const BLOCK = 512;
const CHUNK_BYTES = 1 << 20;
const END = Buffer.alloc(2 * BLOCK);

/** Where a package differs from what was signed. */
export class Tampered extends Error {
  readonly place: string;

  constructor(place: string, fault: string) {
    super(fault);
    this.place = place;
  }
}

/** A plain tar in which names and contents decide every byte, so that a reader can tell when any one differs. */
export function writeArchive(file: string, parts: Part[]): void {
  const out = openSync(file, "w", 0o600);
  try {
    for (const part of parts) {
      const size = "bytes" in part ? part.bytes.length : statSync(part.file).size;
      writeFileSync(out, headerOf(part.name, size));
      for (const chunk of chunksOf(part)) writeFileSync(out, chunk);
      writeFileSync(out, paddingOf(size));
    }
    writeFileSync(out, END);
    fsyncSync(out);
  } finally {
    closeSync(out);
  }
}

export function hashOfPart(part: Part): string {
  const hash = createHash("sha256");
  for (const chunk of chunksOf(part)) hash.update(chunk);
  return hash.digest("hex");
}

/** Reads what `writeArchive` wrote, and throws `Tampered` at the first byte that it would not have written. */
export class ArchiveReader {
  private readonly descriptor: number;
  private readonly size: number;
  private offset = 0;

  constructor(descriptor: number) {
    this.descriptor = descriptor;
    this.size = fstatSync(descriptor).size;
  }

  /** The next part, which must have this name, in pieces. */
  *part(name: string): Generator<Buffer> {
    const start = this.offset;
    const header = this.take(headerOf(name, 0).length, name);
    const { size = 0, path } = decode(header.subarray(-BLOCK));
    if (!header.equals(headerOf(name, size))) {
      const other = path && path !== name ? `was removed or moved: ${path} stands` : undefined;
      throw new Tampered(name, `It ${other ?? "was removed, or its header was changed,"} at byte ${start}.`);
    }
    for (let left = size; left > 0; left -= CHUNK_BYTES) yield this.take(Math.min(left, CHUNK_BYTES), name);
    const padding = paddingOf(size);
    if (!this.take(padding.length, name).equals(padding)) throw new Tampered(name, "The padding after it was changed.");
  }

  end(): void {
    const [place, start] = ["the end of the package", this.offset];
    const mark = this.take(END.length, place);
    const added = decode(mark).path;
    if (added) throw new Tampered(added, `It was added at byte ${start}, and is not signed.`);
    if (!mark.equals(END)) throw new Tampered(place, `The end mark at byte ${start} was changed.`);
    if (this.offset < this.size) throw new Tampered(place, `Something was appended at byte ${this.offset}.`);
  }

  private take(length: number, place: string): Buffer {
    const bytes = Buffer.alloc(length);
    if (readSync(this.descriptor, bytes, 0, length, this.offset) < length)
      throw new Tampered(place, `The package is cut short there, at byte ${this.size}.`);
    this.offset += length;
    return bytes;
  }
}

function headerOf(path: string, size: number): Buffer {
  const block = Buffer.alloc(BLOCK);
  const tooLong = new Header({ path, size, type: "File", mode: 0o644, uid: 0, gid: 0, mtime: new Date(0) }).encode(
    block,
  );
  return tooLong ? Buffer.concat([new Pax({ path }).encode(), block]) : block;
}

function decode(block: Buffer): { size?: number; path?: string } {
  try {
    const header = new Header(block);
    return header.cksumValid ? header : {};
  } catch {
    return {};
  }
}

function paddingOf(size: number): Buffer {
  return Buffer.alloc((BLOCK - (size % BLOCK)) % BLOCK);
}

function* chunksOf(part: Part): Generator<Buffer> {
  if ("bytes" in part) return yield part.bytes;
  const [descriptor, chunk] = [openSync(part.file, "r"), Buffer.allocUnsafe(CHUNK_BYTES)];
  try {
    for (let read = readSync(descriptor, chunk); read > 0; read = readSync(descriptor, chunk))
      yield chunk.subarray(0, read);
  } finally {
    closeSync(descriptor);
  }
}
