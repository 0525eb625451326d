import { countUpTo } from "./columns.js";

/** One word of a name or a sentence: `parseHTTPDate` has three. */
export type Part = {
  key: string;
  start: number;
  end: number;
  /** What ties it to the part before. */
  link: "joined" | "hyphen" | "space" | "other";
};

export type Phrase = { key: string; parts: Part[]; start: number; end: number; wholeNames: boolean };

const PART = /\p{Lu}{1,256}(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{M}]{1,256}|\p{N}{1,256}|\p{L}/gu;

export function partsOf(text: string): Part[] {
  const parts: Part[] = [];
  let end = 0;
  for (const { 0: word, index: start } of text.matchAll(PART)) {
    const link = parts.length === 0 ? "other" : linkOf(text.slice(end, start));
    end = start + word.length;
    parts.push({ key: word.toLowerCase(), start, end, link });
  }
  return parts;
}

/** What all casings and spacings of a name have in common. */
export function keyOf(name: string): string {
  return name.replace(/[^\p{L}\p{M}\p{N}]/gu, "").toLowerCase();
}

/** Every stretch of parts that spells one of the sorted keys. `wholeNames` says that it cuts no identifier in two. */
export function findPhrases(parts: readonly Part[], sortedKeys: readonly string[]): Phrase[] {
  const phrases: Phrase[] = [];
  if (sortedKeys.length === 0) return phrases;
  for (const [first, { start, link }] of parts.entries()) {
    let key = "";
    for (let last = first, part = parts[last]; part; part = parts[++last]) {
      key += part.key;
      const place = countUpTo(sortedKeys, key);
      if (sortedKeys[place - 1] === key) {
        const wholeNames = link !== "joined" && parts[last + 1]?.link !== "joined";
        phrases.push({ key, parts: parts.slice(first, last + 1), start, end: part.end, wholeNames });
      }
      if (!sortedKeys[place]?.startsWith(key)) break;
    }
  }
  return phrases;
}

function linkOf(gap: string): Part["link"] {
  if (gap === " ") return "space";
  if (gap === "-") return "hyphen";
  if (!/[^_\p{Cf}]/u.test(gap)) return "joined";
  return gap.trim() === "" ? "space" : "other";
}
