/** Two halves, the line between them and a closing note stay within 1 MB. */
const HALF_BYTES = 499_000;
/** Dropped on each side of a cut, since half a host path would not be rewritten. */
const LONGEST_PATH = 4096;

/** Keeps the head and the tail of a stream of any length. */
export class BoundedOutput {
  readonly #head: Buffer[] = [];
  readonly #tail: Buffer[] = [];
  #headBytes = 0;
  #tailBytes = 0;
  #totalBytes = 0;

  add(chunk: Buffer): void {
    this.#totalBytes += chunk.length;
    if (this.#headBytes < HALF_BYTES) {
      this.#head.push(chunk);
      this.#headBytes += chunk.length;
      return;
    }
    this.#tail.push(chunk);
    this.#tailBytes += chunk.length;
    while (this.#tailBytes - (this.#tail[0]?.length ?? 0) >= HALF_BYTES) {
      this.#tailBytes -= this.#tail.shift()?.length ?? 0;
    }
  }

  text(rewrite: (text: string) => string): string {
    const decode = (chunks: Buffer[]) => rewrite(Buffer.concat(chunks).toString());
    if (this.#totalBytes > this.#headBytes + this.#tailBytes) {
      return this.#cut(decode(this.#head).slice(0, -LONGEST_PATH), decode(this.#tail).slice(LONGEST_PATH));
    }
    const whole = decode([...this.#head, ...this.#tail]);
    return Buffer.byteLength(whole) > 2 * HALF_BYTES ? this.#cut(whole, whole) : whole;
  }

  #cut(head: string, tail: string): string {
    const [start, end] = [Buffer.from(head).subarray(0, HALF_BYTES), Buffer.from(tail).subarray(-HALF_BYTES)];
    return `${start}\n[The middle of ${this.#totalBytes} bytes of output is left out.]\n${end}`;
  }
}

/** Replaces whole paths, and the leading folders of longer ones, in one pass. The longest match wins. */
export function pathRewriter(pairs: [from: string, to: string][]): (text: string) => string {
  const targets = new Map(pairs);
  const choices = [...targets.keys()]
    .sort((a, b) => b.length - a.length)
    .map((path) => path.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  // A colour code ends in a letter, yet a path may follow it.
  const pattern = new RegExp(`(?=/)(?<=^|[^\\w.-]|\\[[\\d;]{0,20}m)(?:${choices.join("|")})(?![\\w-])`, "g");
  return (text) => text.replace(pattern, (path) => targets.get(path) ?? path);
}
