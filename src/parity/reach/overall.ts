import type { Lines, Reach } from "../../artifacts/reach.js";

/** The reach of several units together. A file that they share counts once, and a line is reached if any reaches it. */
export function overallReach(units: Reach[]): Lines {
  const files = new Map<string, { total: number; unreached: number[] }>();
  for (const file of units.flatMap(({ files }) => files)) {
    const key = JSON.stringify([file.path, file.spans]);
    const { unreached } = files.get(key) ?? file;
    files.set(key, { total: file.total, unreached: unreached.filter((line) => file.unreached.includes(line)) });
  }
  const all = [...files.values()];
  const total = all.reduce((sum, file) => sum + file.total, 0);
  return { reached: total - all.flatMap(({ unreached }) => unreached).length, total };
}
