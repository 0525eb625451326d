import { sha256 } from "../support/hash.js";

/** A stream of choices that depends on nothing but its seed. */
export class Random {
  private state: number;

  constructor(seed: string) {
    this.state = Number.parseInt(sha256(seed).slice(-8), 16) || 1;
  }

  /** A whole number from 0 up to, but without, `limit`. */
  below(limit: number): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return Math.floor(((Math.imul(this.state, 0x9e3779b1) >>> 0) / 2 ** 32) * limit);
  }

  pick<T>(items: readonly [T, ...T[]]): T;
  pick<T>(items: readonly T[]): T | undefined;
  pick<T>(items: readonly T[]): T | undefined {
    return items[this.below(items.length)];
  }
}
