import type { Lines, Reach } from "../../artifacts/reach.js";

/** The reach of several units together. A file that they share counts once, and a line is reached if any reaches it. */
export function overallReach(units: Reach[]): Lines {
  const files = new Map<string, { total: number; unreached: number[] }>();
  for (const file of units.flatMap(({ files }) => files)) {
    const key = keyOf(file);
    const { unreached } = files.get(key) ?? file;
    files.set(key, { total: file.total, unreached: unreached.filter((line) => file.unreached.includes(line)) });
  }
  const all = [...files.values()];
  const total = all.reduce((sum, file) => sum + file.total, 0);
  return { reached: total - all.flatMap(unreachedOf).length, total };
}

/** One unit's reach, where a line of a shared file is reached if any of the `others` reaches it. */
export function withSharedLines<T extends Reach>(own: T, others: Reach[]): T {
  if (!own.lines) return own;
  const theirs = others.flatMap(({ files }) => files);
  const files = own.files.map((file) => {
    const shared = theirs.filter((other) => keyOf(other) === keyOf(file)).map(({ unreached }) => new Set(unreached));
    const unreached = file.unreached.filter((line) => shared.every((lines) => lines.has(line)));
    return { ...file, unreached, reached: file.reached + file.unreached.length - unreached.length };
  });
  const gained = own.files.flatMap(unreachedOf).length - files.flatMap(unreachedOf).length;
  return { ...own, files, lines: { ...own.lines, reached: own.lines.reached + gained } };
}

const keyOf = ({ path, spans }: Reach["files"][number]) => JSON.stringify([path, spans]);
const unreachedOf = ({ unreached }: { unreached: number[] }) => unreached;
