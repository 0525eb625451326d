// Turns the values of cases into JavaScript's, and back.
import { types } from "node:util";

export const MOST_CHARACTERS = 1_000_000;
export const MOST_DEPTH = 200;

export class NoAnswer extends Error {}

export function resultAt(position, results) {
  if (!Object.hasOwn(results, position)) throw new NoAnswer(`No earlier call has the position ${position}.`);
  return results[position];
}

export function messageOf(error) {
  try {
    return String(error?.message ?? error).slice(0, 2000);
  } catch {
    return "";
  }
}

const ascending = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const FUNCTIONS = new Map([
  ["first", (first) => first],
  ["second", (_, second) => second],
  ["upper", (first) => String(first).toUpperCase()],
]);
const COMPARATORS = new Map([
  ["ascending", ascending],
  ["descending", (a, b) => ascending(b, a)],
]);

/** `spy` may put another function in the place of each callback but the comparators. */
export function decode(value, results, spy = (callback) => callback) {
  const of = (part) => decode(part, results, spy);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(of);
  const tag = tagOf(value);
  if (!tag) return mapFields(value, of);
  const content = value[tag];
  const decoders = {
    $bytes: () => Buffer.from(content, "base64"),
    $number: () => Number(content),
    $float: () => Number(content),
    $decimal: () => Number(content),
    $integer: () => BigInt(content),
    $undefined: () => undefined,
    $tuple: () => content.map(of),
    $set: () => new Set(content.map(of)),
    $map: () => new Map(content.map(of)),
    $iterator: () => content.map(of).values(),
    $date: () => new Date(/T[\d:.]+$/.test(content) ? `${content}Z` : content),
    $regex: () => new RegExp(content),
    $object: () => mapFields(content, of),
    $literal: () => mapFields(content, of),
    $result: () => resultAt(content, results),
    $function: () => {
      if (COMPARATORS.has(content)) return COMPARATORS.get(content);
      if (FUNCTIONS.has(content)) return spy(FUNCTIONS.get(content));
      if (!("returns" in content)) throw new TypeError();
      return spy(() => of(content.returns));
    },
  };
  try {
    return decoders[tag]();
  } catch (error) {
    throw error instanceof NoAnswer ? error : new NoAnswer(`The argument ${tag} is malformed or unknown.`);
  }
}

/** An asynchronous iterator as a synchronous one. */
export async function drained(value) {
  if (!value?.[Symbol.asyncIterator]) return value;
  const items = [];
  for await (const item of value) if (items.push(item) > MOST_CHARACTERS / 10) break;
  if (items.length > MOST_CHARACTERS / 10) throw new NoAnswer("The result is too large.");
  return items.values();
}

export function encode(value, budget, depth) {
  const of = (part) => encode(part, budget, depth + 1);
  budget.left -= 2 + (typeof value === "string" ? value.length : 0);
  if (budget.left < 0) throw new NoAnswer("The result is too large.");
  if (depth > MOST_DEPTH) throw new NoAnswer("The result holds itself, or is nested too deeply.");
  if (value === undefined) return { $undefined: true };
  if (typeof value === "bigint") return { $integer: String(value) };
  if (typeof value === "function") return { $function: true };
  if (typeof value === "symbol") throw new NoAnswer("The result holds a symbol.");
  if (Object.is(value, -0)) return { $number: "-0" };
  if (typeof value === "number" && !Number.isFinite(value)) return { $number: String(value) };
  if (typeof value !== "object" || value === null) return value;
  if (types.isUint8Array(value) || types.isAnyArrayBuffer(value)) {
    return { $bytes: of(Buffer.from(value).toString("base64")) };
  }
  if (Array.isArray(value) || types.isTypedArray(value)) return Array.from(value, of);
  if (types.isBoxedPrimitive(value)) return of(value.valueOf());
  if (types.isSet(value)) return { $set: Array.from(value, of) };
  if (types.isMap(value)) return { $map: Array.from(value, of) };
  if (types.isDate(value)) return { $date: Number.isNaN(value.getTime()) ? "invalid" : value.toISOString() };
  if (types.isRegExp(value)) return { $regex: value.source };
  if (typeof value.next === "function" && value[Symbol.iterator]) return { $iterator: Array.from(value, of) };
  if (isPlain(value)) return tagOf(value) ? { $literal: mapFields(value, of) } : mapFields(value, of);
  const names = Object.keys(value).filter((name) => !name.startsWith("_"));
  return { $object: Object.fromEntries(names.map((name) => [name, of(value[name])])) };
}

/** Some libraries make their dictionaries from an empty prototype that has none itself. */
export function isPlain(value) {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function tagOf(value) {
  const keys = Object.keys(value);
  return keys.length === 1 && keys[0].startsWith("$") ? keys[0] : undefined;
}

/** `Object.fromEntries` keeps `__proto__` as a field. */
export function mapFields(fields, convert, rename = (key) => key) {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [rename(key), convert(value)]));
}
