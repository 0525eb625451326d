export type Strictness = "same-language" | "across-languages";
type Fields = Record<string, unknown>;

const MOST_DEPTH = 500;
const FUNCTIONS: unknown[] = [true, "first", "second", "upper", "ascending", "descending"];
const LIST = { holds: "a list", fits: Array.isArray };
const FIELDS = { holds: "an object", fits: isFields };

const TAGS: Record<string, { holds: string; fits(content: unknown): boolean }> = {
  $bytes: { holds: "base64 text", fits: matches(/^[A-Za-z0-9+/]*={0,2}$/, (text) => text.length % 4 === 0) },
  $number: { holds: '"NaN", "Infinity", "-Infinity" or "-0"', fits: matches(/^(NaN|-?Infinity|-0)$/) },
  $integer: { holds: "decimal digits as text", fits: matches(/^-?\d+$/) },
  $float: { holds: "a number", fits: Number.isFinite },
  $decimal: { holds: "a number as text", fits: matches(/^[+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|Infinity|s?NaN\d*)$/i) },
  $undefined: { holds: "true", fits: (content) => content === true },
  $tuple: LIST,
  $set: LIST,
  $iterator: LIST,
  $map: {
    holds: "a list of [key, value] pairs",
    fits: (content) => Array.isArray(content) && content.every((pair) => Array.isArray(pair) && pair.length === 2),
  },
  $date: { holds: 'an ISO 8601 date or "invalid"', fits: matches(/./, (t) => t === "invalid" || instantOf(t) !== t) },
  $regex: { holds: "text", fits: (content) => typeof content === "string" },
  $object: FIELDS,
  $literal: FIELDS,
  $function: {
    holds: '"first", "second", "upper", "ascending", "descending", {"returns": value} or true',
    fits: (content) => FUNCTIONS.includes(content) || (isFields(content) && Object.keys(content).join() === "returns"),
  },
  $symbol: { holds: "text", fits: (content) => typeof content === "string" },
  $ref: { holds: "a path", fits: (content) => typeof content === "string" },
  $result: { holds: "the position of a call", fits: (content) => Number.isInteger(content) && Number(content) >= 0 },
};

/** The order of keys and of a set's or map's entries never counts. A malformed value equals nothing. */
export function sameValue(expected: unknown, actual: unknown, strictness: Strictness): boolean {
  if (valueProblem(expected) || valueProblem(actual)) return false;
  const across = strictness === "across-languages";
  return canonical(expected, across) === canonical(actual, across);
}

/** The only key of an object, if it starts with `$`: "$bytes", for example. The tag may be an unknown one. */
export function tagOf(value: unknown): string | undefined {
  const keys = isFields(value) ? Object.keys(value) : [];
  return keys.length === 1 && keys[0]?.startsWith("$") ? keys[0] : undefined;
}

/** A sentence on the first tagged object that is malformed or unknown. */
export function valueProblem(value: unknown): string | undefined {
  return problemAt(value, 0);
}

function problemAt(value: unknown, depth: number): string | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (depth > MOST_DEPTH) return `A value is nested more than ${MOST_DEPTH} levels deep.`;
  const tag = tagOf(value);
  const content = tag ? (value as Fields)[tag] : value;
  if (tag) {
    const rule = TAGS[tag];
    if (!rule) return `${JSON.stringify(tag.slice(0, 40))} is not a known tag; wrap a plain object in "$literal".`;
    if (!rule.fits(content)) return `"${tag}" must hold ${rule.holds}.`;
  }
  for (const part of typeof content === "object" ? Object.values(content as Fields) : []) {
    const problem = problemAt(part, depth + 1);
    if (problem) return problem;
  }
  return undefined;
}

/** A text that equal values share. `value` is well-formed. */
function canonical(value: unknown, across: boolean): string {
  const of = (part: unknown) => canonical(part, across);
  const entries = (pairs: unknown[][]) => `{${pairs.map(([key, part]) => `${of(key)}:${of(part)}`).sort()}}`;
  if (Array.isArray(value)) return `[${value.map(of)}]`;
  if (Number.isInteger(value)) return BigInt(value as number).toString();
  if (!isFields(value)) return String(JSON.stringify(value));
  const tag = tagOf(value);
  if (!tag) return entries(Object.entries(value));
  const content = value[tag];
  const sameLanguageTag = across ? "" : tag;
  switch (tag) {
    case "$float":
      return of(content);
    case "$literal":
      return entries(Object.entries(content as Fields));
    case "$object":
      return sameLanguageTag + entries(Object.entries(content as Fields));
    case "$map":
      return sameLanguageTag + entries(content as unknown[][]);
    case "$tuple":
      return sameLanguageTag + of(content);
    case "$integer":
      return sameLanguageTag + BigInt(content as string);
    case "$undefined":
      return `${sameLanguageTag}null`;
    case "$number":
      return across && content === "-0" ? "0" : tag + of(content);
    case "$set":
      return `${tag}[${(content as unknown[]).map(of).sort()}]`;
    case "$date":
      return tag + of(instantOf(content as string));
    default:
      return tag + of(content);
  }
}

/** Microseconds since 1970, or the text itself if it is no date. A time without a zone counts as UTC. */
function instantOf(text: string): string {
  const parts = /^((?:[+-]\d\d)?\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d(?::\d\d)?)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)?)?$/.exec(text);
  if (!parts) return text;
  const [, day, time = "00:00", fraction = "", zone = "Z"] = parts;
  const milliseconds = Date.parse(`${day}T${time}${zone}`);
  if (Number.isNaN(milliseconds)) return text;
  return String(BigInt(milliseconds) * 1000n + BigInt(fraction.padEnd(6, "0").slice(0, 6)));
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function matches(pattern: RegExp, also = (_text: string) => true): (content: unknown) => boolean {
  return (content) => typeof content === "string" && pattern.test(content) && also(content);
}
