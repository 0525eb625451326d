import type { CaseInput } from "../artifacts/cases.js";
import { simplerNumbers } from "./mutate-number.js";
import { changed, type Entries, type Site, sitesOf } from "./mutate-sites.js";
import { characters, lines, tokens } from "./mutate-text.js";

const MOST_CHUNKS = 32;

/** Takes ranges of characters, elements or entries out of a site, or puts a simpler number there. */
export type Cut = { site: Site; ranges: Range[] } | { site: Site; number: number | string };
type Range = [from: number, to: number];

/** The cuts to try on an input, the sites taking turns and each site's coarse cuts coming first. */
export function cutsOf(input: CaseInput): Cut[] {
  return interleave(sitesOf(input).map(siteCuts));
}

/** Makes several cuts of one input at once. Of two numbers for a site, the first counts. */
export function applyCuts(input: CaseInput, cuts: Cut[]): CaseInput {
  // Deepest first, so that no cut moves what the path of a later one leads to.
  const sites = [...new Set(cuts.map(({ site }) => site))].sort((a, b) => b.path.length - a.path.length);
  return sites.reduce((current, site) => {
    const own = cuts.filter((cut) => cut.site === site);
    return changed(current, site, (value) => cutValue(value, own)) ?? current;
  }, input);
}

function cutValue(value: unknown, cuts: Cut[]): unknown {
  const ranges: Range[] = [];
  for (const cut of cuts) {
    if ("number" in cut) return cut.number;
    ranges.push(...cut.ranges);
  }
  const stays = (_: unknown, at: number) => !ranges.some(([from, to]) => from <= at && at < to);
  if (typeof value === "string") return value.split("").filter(stays).join("");
  if (Array.isArray(value)) return value.filter(stays);
  return Object.fromEntries(Object.entries(value as Entries).filter(stays));
}

function siteCuts(site: Site): Cut[] {
  const cutsFor = (all: Range[][]) => all.map((ranges) => ({ site, ranges }));
  switch (site.kind) {
    case "text": {
      const splits = lines(site.value).length > 2 ? [lines, tokens, characters] : [tokens, characters];
      const levels = splits.map((split) => chunks(split(site.value).map((piece) => piece.length)));
      return cutsFor(interleave(levels));
    }
    case "list":
    case "data":
    case "options":
      return cutsFor(chunks(Object.keys(site.value).map(() => 1)));
    case "argv":
      return cutsFor(site.flags.map(({ at, words }) => [[at, at + words.length]]));
    case "number":
      return simplerNumbers(site.value).map((number) => ({ site, number }));
    case "choice":
    case "setting":
    case "boolean":
      return [];
  }
}

/** For pieces of these lengths: without all, each half, each quarter and so on, and with only one large chunk. */
function chunks(lengths: number[]): Range[][] {
  let end = 0;
  const starts = [0, ...lengths.map((length) => (end += length))];
  const found: Range[][] = [];
  for (let parts = 1; parts < 2 * lengths.length && parts <= MOST_CHUNKS; parts *= 2) {
    const count = Math.min(parts, lengths.length);
    const edge = (part: number) => starts[Math.floor((part * lengths.length) / count)] ?? end;
    for (let part = 0; part < count; part++) {
      found.push([[edge(part), edge(part + 1)]]);
      if (parts === 4)
        found.push([
          [0, edge(part)],
          [edge(part + 1), end],
        ]);
    }
  }
  return found;
}

function interleave<T>(lists: T[][]): T[] {
  return lists
    .flatMap((list) => list.map((item, rank) => ({ item, rank })))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
