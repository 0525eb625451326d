import type { Random } from "./random.js";

const EXTRAS = [..." \t\n.,-_=:;\"'"];
const MOST_GROWTH = 80;

export const characters = (text: string): string[] => [...text];
export const tokens = (text: string): string[] => text.match(/%[\da-f]{2}|[\p{L}\p{M}]+|\d+|\r\n|./gisu) ?? [];
export const lines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** One small edit, with material from the texts `seen` in the same place. */
export function editText(text: string, seen: string[], random: Random): string {
  const donor = random.pick(seen) ?? text;
  const byLine = text.includes("\n") && random.below(3) === 0;
  const split = byLine
    ? (whole: string) => lines(whole.replace(/(?<!\n)$/, "\n"))
    : random.pick([characters, tokens, tokens]);
  const own = split(text);
  const lent = !byLine && random.below(8) === 0 ? EXTRAS : split(donor);
  const edited =
    random.below(8) === 0
      ? [...own.slice(0, random.below(own.length + 1)), ...split(donor).slice(random.below(lent.length))]
      : editList(own, random.pick(lent), random);
  const result = edited.join("");
  return result.length <= text.length + MOST_GROWTH ? result : text;
}

/** Inserts, deletes, doubles, swaps or replaces one item. */
export function editList<T>(items: T[], lent: T | undefined, random: Random): T[] {
  const at = random.below(items.length);
  const fresh = lent === undefined ? [] : [lent];
  return random.pick([
    () => items.toSpliced(random.below(items.length + 1), 0, ...fresh),
    () => items.toSpliced(at, 1),
    () => items.toSpliced(at, 0, ...items.slice(at, at + 1)),
    () => items.toSpliced(at, 2, ...items.slice(at, at + 2).reverse()),
    () => items.toSpliced(at, 1, ...fresh),
  ])();
}
