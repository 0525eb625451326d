import type { CaseInput } from "../artifacts/cases.js";
import { canLend } from "./mutate-kinds.js";
import { changed, type Entries, type Site, sitesOf } from "./mutate-sites.js";
import { tokens } from "./mutate-text.js";
import type { Random } from "./random.js";
import type { Vocabulary } from "./vocabulary.js";

export interface Boldness {
  vocabulary: Vocabulary;
  /** Only then do both sides agree on what a character is, and on what a value of the wrong kind means. */
  isSameLanguage: boolean;
}

/** The values that the parents and donors have in the same place. */
type Seen = <S extends Site>(site: S) => S["value"][];

const PUNCTUATION = [..."!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ \t\n\r"];
const RARE_CHARACTERS = [..."\v\f\x1f\x7f\xa0éÉßЖ名😀", "\r\n"];
const BRACKETS = ["()", "[]", "{}", '""', "''", "``", "  "];
/** Beyond these, an input could take so long that its answer depends on the machine. */
const MOST_LENGTH = 300;
const MOST_SETTING = 130;

/**
 * One edit that the cases themselves do not suggest: a term or a limit from the spec, any character, an empty or a long
 * text, several options at once.
 */
export function boldEdit(input: CaseInput, seen: Seen, boldness: Boldness, random: Random): CaseInput | undefined {
  const sites = sitesOf(input).filter((site) => site.kind !== "options" || seen(site).some(hasEntries));
  const rich = sites.filter(({ kind }) => kind === "text" || kind === "number");
  const site = random.pick(rich.length > 0 && random.below(3) === 0 ? rich : sites);
  if (!site) return undefined;
  return changed(input, site, () => boldValue(site, seen, boldness, random));
}

function boldValue(site: Site, seen: Seen, boldness: Boldness, random: Random): unknown {
  const { numbers } = boldness.vocabulary;
  switch (site.kind) {
    case "text":
    case "choice":
      return boldText(site.value, seen(site), boldness, random);
    case "number":
      return boldNumber(site.value, seen(site), numbers, random);
    case "setting": {
      const limit = random.pick(numbers.filter((number) => Number.isInteger(number) && number <= MOST_SETTING)) ?? 0;
      return random.pick([random.below(4) - 1, limit + random.below(3) - 1, random.below(40)]);
    }
    case "list":
      return random.pick([[], site.value.slice(0, 1), site.value.toReversed(), [...site.value, ...site.value]]);
    case "options": {
      const lent = [1, 2, 3].flatMap(() => Object.entries(random.pick(seen(site).filter(hasEntries)) ?? {}));
      return { ...Object.fromEntries(lent.filter(([, value]) => canLend(value))), ...site.value };
    }
    case "boolean":
      return !site.value;
    default:
      return site.value;
  }
}

function boldText(text: string, seen: string[], { vocabulary, isSameLanguage }: Boldness, random: Random): string {
  const parts = tokens(text);
  const at = random.below(parts.length);
  const wordAt = random.pick(parts.flatMap((part, index) => (/^[\p{L}\d]/u.test(part) ? index : []))) ?? at;
  const term = () => random.pick(vocabulary.terms) ?? "a";
  const character = () => random.pick(isSameLanguage && random.below(12) === 0 ? RARE_CHARACTERS : PUNCTUATION) ?? "";
  const put = (index: number, removed: number, ...added: string[]) =>
    parts.toSpliced(index, removed, ...added).join("");
  const stretch = () => parts.slice(at, at + 1 + random.below(parts.length - at));
  return random.pick<() => string>([
    () => put(wordAt, 1, term()),
    () => put(wordAt, 1, term()),
    () => put(wordAt, 0, term(), " "),
    () => put(at, random.below(2), character()),
    () => put(at, random.below(2), character(), random.below(2) ? character() : ""),
    () => (random.below(2) ? character() + text : text + character()),
    () => random.pick(["", character(), term(), term(), stretch().join("")]),
    () => put(at, stretch().length),
    () => put(wordAt, 1, recased(parts[wordAt] ?? "", random)),
    () => {
      const [inner, [open = "", close = ""] = ""] = [stretch(), random.pick(BRACKETS)];
      return put(at, inner.length, open, ...inner, close);
    },
    () => {
      const lent = tokens(random.pick(seen) ?? "");
      const from = random.below(lent.length);
      return put(at, random.below(2), ...lent.slice(from, from + 2 + random.below(12)));
    },
    () => {
      const limit = random.pick(vocabulary.numbers.filter((number) => number > 1 && number <= MOST_LENGTH)) ?? 2;
      const word = parts[wordAt]?.match(/^\w+$/)?.[0] ?? "a";
      const length = Math.floor(limit) + random.below(3) - 1;
      return put(wordAt, 1, /^\d/.test(word) ? String(length) : word.repeat(length).slice(0, length));
    },
  ])();
}

function recased(word: string, random: Random): string {
  const [first = "", ...rest] = word.toLowerCase();
  const others = [word.toUpperCase(), word.toLowerCase(), first.toUpperCase() + rest.join("")];
  return random.pick(others.filter((other) => other !== word)) ?? word;
}

/** At or beside a limit, or anywhere in the range of the cases. Digits that are held as text stay text, and whole. */
function boldNumber(value: number | string, seen: (number | string)[], limits: number[], random: Random) {
  const most = Math.min(10 ** 15, Math.max(10, ...seen.map((other) => Math.abs(Number(other)))) * 10);
  const limit = random.pick(limits.filter((number) => number <= most)) ?? 0;
  const power = 10 ** random.below(Math.log10(most));
  const near = random.pick([limit, limit, power, random.below(3), random.below(25), random.below(power * 10)]);
  const hasFractions = typeof value === "number" && seen.some((other) => String(other).includes("."));
  const step = random.pick(hasFractions ? [0, 0, 0, 1, -1, 0.5, -0.5, 0.005, -0.005] : [0, 0, 1, -1]);
  const sign = random.below(8) === 0 ? -1 : 1;
  const number = Number((sign * ((hasFractions ? near : Math.floor(near)) + step)).toFixed(6)) || 0;
  return typeof value === "string" ? String(number) : number;
}

function hasEntries(entries: Entries): boolean {
  return Object.keys(entries).length > 0;
}
