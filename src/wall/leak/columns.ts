/** A growing list of 32-bit integers. */
export class Column {
  length = 0;
  #values: Int32Array;

  constructor(expected = 16) {
    this.#values = new Int32Array(expected);
  }

  push(value: number): void {
    if (this.length === this.#values.length) this.#grow(1);
    this.#values[this.length++] = value;
  }

  append(values: Int32Array): void {
    if (this.length + values.length > this.#values.length) this.#grow(values.length);
    this.#values.set(values, this.length);
    this.length += values.length;
  }

  #grow(more: number): void {
    const grown = new Int32Array((this.length + more) * 2);
    grown.set(this.values());
    this.#values = grown;
  }

  /** A view, not a copy: the spare room behind it is never touched, so the system does not back it with memory. */
  values(): Int32Array {
    return this.#values.subarray(0, this.length);
  }
}

/** How many of the sorted values are at most `limit`. */
export function countUpTo<T extends number | string>(sorted: ArrayLike<T>, limit: T): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? limit) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The offset at which each line starts. `countUpTo` of an offset is its line number. */
export function lineStarts(text: string): Int32Array {
  const starts = new Column();
  starts.push(0);
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts.values();
}

export function lazy<T extends object>(make: () => T): () => T {
  let made: T | undefined;
  return () => {
    made ??= make();
    return made;
  };
}
