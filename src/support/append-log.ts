import { closeSync, fdatasyncSync, fstatSync, ftruncateSync, openSync, readSync, writeFileSync } from "node:fs";

const NEWLINE = 0x0a;
const CHUNK_BYTES = 1 << 16;

/** Returns once the lines are on disk. When the write fails, none of it stays. */
export function appendLines(file: string, lines: string[]): void {
  const fd = openSync(file, "a", 0o600);
  const { size } = fstatSync(fd);
  try {
    writeFileSync(fd, lines.map((line) => `${line}\n`).join(""));
    fdatasyncSync(fd);
  } catch (error) {
    ftruncateSync(fd, size);
    throw error;
  } finally {
    closeSync(fd);
  }
}

/** The whole lines from a byte offset on, in flat memory, each with the offset after it. A torn last line is left out. */
export function* readLines(file: string, from = 0): Generator<{ line: string; end: number }> {
  for (const { bytes, end } of readRawLines(file, from)) yield { line: bytes.toString(), end };
}

/** As `readLines`, but not decoded: decoding makes different invalid bytes look the same. */
export function* readRawLines(file: string, from = 0): Generator<{ bytes: Buffer; end: number }> {
  const fd = openSync(file, "r");
  try {
    let pieces: Buffer[] = [];
    for (let position = from; ; ) {
      const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
      const chunk = buffer.subarray(0, readSync(fd, buffer, 0, CHUNK_BYTES, position));
      if (chunk.length === 0) return;
      let start = 0;
      for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, start)) {
        const last = chunk.subarray(start, at);
        yield { bytes: pieces.length > 0 ? Buffer.concat([...pieces, last]) : last, end: position + at + 1 };
        pieces = [];
        start = at + 1;
      }
      pieces.push(chunk.subarray(start));
      position += chunk.length;
    }
  } finally {
    closeSync(fd);
  }
}
