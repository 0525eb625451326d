/** A text's UTF-16 code units. Lexers run twice as fast on these as on strings, whose forms in V8 vary. */
export type Codes = Uint16Array;

/** Adds the tokens of `codes`, from `from` up to `to`. */
export type Lexer = (codes: Codes, from: number, to: number, tokens: Tokens) => void;

/** The tokens or words of a text, with their offsets. Equal tokens have equal ids. An id is never 0. */
export type Stream = { ids: Int32Array; starts: Int32Array; ends: Int32Array };

/** `room`, where it is given, is written over. */
export function codesOf(text: string, room = Buffer.allocUnsafe(2 * text.length)): Codes {
  room.write(text, "utf16le");
  return new Uint16Array(room.buffer, room.byteOffset, text.length);
}

/** A stream in the making. */
export class Tokens implements Stream {
  length = 0;
  ids: Int32Array;
  starts: Int32Array;
  ends: Int32Array;

  /** Starts with room for what is usual in so many characters. Large allocations make V8 collect garbage. */
  constructor(characters: number) {
    const capacity = 16 + (characters >> 3);
    this.ids = roomFor(capacity);
    this.starts = roomFor(capacity);
    this.ends = roomFor(capacity);
  }

  add(id: number, start: number, end: number): void {
    if (this.length === this.ids.length) this.grow();
    const at = this.length++;
    this.ids[at] = id;
    this.starts[at] = start;
    this.ends[at] = end;
  }

  get stream(): Stream {
    const { ids, starts, ends, length } = this;
    return { ids: ids.subarray(0, length), starts: starts.subarray(0, length), ends: ends.subarray(0, length) };
  }

  private grow(): void {
    for (const column of ["ids", "starts", "ends"] as const) {
      const grown = roomFor(2 * this.length);
      grown.set(this[column]);
      this[column] = grown;
    }
  }
}

/** Not cleared, and cut from Node's pool when small. */
function roomFor(count: number): Int32Array {
  const { buffer, byteOffset } = Buffer.allocUnsafe(count * Int32Array.BYTES_PER_ELEMENT);
  return new Int32Array(buffer, byteOffset, count);
}
