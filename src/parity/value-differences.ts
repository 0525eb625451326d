import type { Details } from "../artifacts/details.js";
import { plural } from "../support/text.js";
import { stepsOf } from "../wall/case-texts.js";
import { type Strictness, sameValue, tagOf } from "./values.js";

type Fields = Record<string, unknown>;
type Notes = NonNullable<Details["notes"]>;

/** With notes, values are compared strictly: with their exact types, their order and all that the notes say. */
export type Comparison = { expected: Notes; actual: Notes } | Strictness;

const SHOWN_CHARS = 80;
const LEAD_CHARS = 20;
const LISTS = ["$tuple", "$set", "$iterator", "$map"];
const KINDS: Record<string, string> = {
  $tuple: "a tuple",
  $set: "a set",
  $iterator: "an iterator",
  $map: "a map",
  $object: "an instance",
  $function: "a function",
};

/** Where two well-formed values part, as lines such as `at [0].name: "a", not "b"`. The actual one is named first. */
export function* valueDifferences(
  expected: unknown,
  actual: unknown,
  path: string,
  how: Comparison,
): Generator<string> {
  const strict = typeof how === "object";
  if (strict ? isSameLeaf(expected, actual) : sameValue(expected, actual, how)) {
    if (strict) yield* noteDifferences(expected, path, how);
    return;
  }
  const [wanted, found] = [partsOf(expected), partsOf(actual)];
  if (!wanted || !found || wanted.kind !== found.kind || (!strict && ["$set", "$map"].includes(wanted.kind))) {
    yield `${placeOf(path)}: ${contrast(actual, expected)}`;
    return;
  }
  if (strict) yield* noteDifferences(expected, path, how);
  const [keys, foundKeys] = [Object.keys(wanted.parts), Object.keys(found.parts)];
  const isList = Array.isArray(wanted.parts);
  if (isList && keys.length !== foundKeys.length)
    yield `${placeOf(path)}: ${plural(foundKeys.length, "item")}, not ${keys.length}`;
  yield* partDifferences(wanted.parts, found.parts, path, how);
  // An instance may have further fields, and has them in any order.
  if (isList || (strict && wanted.kind === "$object")) return;
  const further = foundKeys.filter((key) => !Object.hasOwn(wanted.parts, key));
  for (const key of further) yield `${placeOf(below(path, key))}: ${brief(found.parts[key])} should not be there`;
  if (!strict || further.length > 0 || keys.length !== foundKeys.length) return;
  const [order, foundOrder] = [how.expected[path]?.key_order ?? keys, how.actual[path]?.key_order ?? foundKeys];
  if (json(order) !== json(foundOrder)) {
    yield `${placeOf(path)}: the keys come in the order ${excerpts(json(foundOrder), json(order))}`;
  }
}

function* partDifferences(wanted: Fields, found: Fields, path: string, how: Comparison): Generator<string> {
  for (const [key, part] of Object.entries(wanted)) {
    if (Object.hasOwn(found, key)) yield* valueDifferences(part, found[key], below(path, key), how);
    else if (!Array.isArray(wanted)) yield `${placeOf(below(path, key))}: missing; it should be ${brief(part)}`;
  }
}

/** `value` stands at the path's root. */
export function partAt(value: unknown, path: string): unknown {
  return stepsOf(path)
    .slice(1)
    .reduce((whole, step) => partsOf(whole)?.parts[step], value);
}

function below(path: string, key: string): string {
  return `${path}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

function isSameLeaf(expected: unknown, actual: unknown): boolean {
  return expected === actual || (!partsOf(expected) && json(expected) === json(actual));
}

function partsOf(value: unknown): { kind: string; parts: Fields } | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  const tag = tagOf(value);
  if (!tag) return { kind: Array.isArray(value) ? "list" : "plain", parts: value as Fields };
  const parts = (value as Fields)[tag] as Fields;
  if (tag === "$literal") return { kind: "plain", parts };
  return tag === "$object" || LISTS.includes(tag) ? { kind: tag, parts } : undefined;
}

function* noteDifferences(expected: unknown, path: string, how: Exclude<Comparison, string>): Generator<string> {
  const [wanted = {}, found = {}] = [how.expected[path], how.actual[path]];
  for (const name of Object.keys({ ...wanted, ...found })) {
    const [should, is] = [wanted[name], found[name]];
    if (name === "fields") {
      const foundFields = partsOf(is)?.parts ?? {};
      if (should) yield* partDifferences(partsOf(should)?.parts ?? {}, foundFields, path, how);
      else if (!wanted.type) yield `${placeOf(path)}: it should not have the fields ${brief(foundFields)}`;
    } else if (name === "bases") {
      const lacking = [should ?? []].flat().filter((base) => ![is].flat().includes(base) && base !== found.type);
      if (lacking.length > 0) yield `${placeOf(path)}: its class does not derive from ${lacking.join(", ")}`;
    } else if (json(should) !== json(is) && name !== "key_order") {
      // Where the original's iterator is of no class that users know, any will do.
      if (name === "type" && !should && tagOf(expected) === "$iterator") continue;
      yield `${placeOf(path)}: ${noteWords(name, is, should)}`;
    }
  }
}

function noteWords(name: string, is: unknown, should: unknown): string {
  if (name === "type" || name === "is_class") return `the class is ${classWords(is)}, not ${classWords(should)}`;
  if (name === "same_as" || name === "taken_from") {
    const words = (path: unknown) => (path ? `the same object as ${nameOf(String(path))}` : "an object of its own");
    return `${words(is)}, not ${words(should)}`;
  }
  const words = (fact: unknown) => (fact === undefined ? "unset" : json(fact));
  return `${name.replaceAll("_", " ")} is ${excerpts(words(is), words(should))}`;
}

export function classWords(name: unknown): string {
  if (name === undefined) return "the plain one";
  return String(name).replace(/^(.*)\+$/, "a private subclass of $1");
}

/** `at [0].name` in the result, and else such as `argument 1 at [0].name`. */
function placeOf(path: string): string {
  const [root, steps] = split(path);
  if (!steps) return root;
  return root === "the result" ? `at ${steps}` : `${root} at ${steps}`;
}

export function nameOf(path: string): string {
  const [root, steps] = split(path);
  return steps ? `${steps} of ${root}` : root;
}

function split(path: string): [string, string] {
  const [root = "", ...steps] = stepsOf(path);
  const spelt = steps
    .map((step) =>
      /^\d+$/.test(step) ? `[${step}]` : /^[A-Za-z_$][\w$]*$/.test(step) ? `.${step}` : `[${json(step)}]`,
    )
    .join("");
  const name = root
    .replace(/^(result|error|receiver|options)$/, "the $1")
    .replace(/^call_(\d+)_(.*)/, "$2 of call $1")
    .replace(/^callback_(\d+)/, "the arguments of callback call $1")
    .replace(/^(argument|option)_/, "$1 ");
  return [name, spelt.length > 2 * SHOWN_CHARS ? `…${spelt.slice(-2 * SHOWN_CHARS)}` : spelt];
}

/** `actual, not expected`, with the part of each in which they differ. */
export function contrast(actual: unknown, expected: unknown): string {
  return excerpts(spelling(actual), spelling(expected));
}

export function brief(value: unknown): string {
  return excerpt(spelling(value), 0);
}

function spelling(value: unknown): string {
  const tag = tagOf(value) ?? "";
  const content = tag && (value as Fields)[tag];
  if (tag === "$ref") return `the same object as ${nameOf(String(content))}`;
  if (tag === "$float") return `${content}.0`;
  if (tag === "$undefined") return "undefined";
  return KINDS[tag] ? `${KINDS[tag]}${content === true ? "" : ` ${json(content)}`}` : json(value);
}

function excerpts(actual: string, expected: string): string {
  let shared = 0;
  while (shared < actual.length && actual[shared] === expected[shared]) shared++;
  const start = shared < SHOWN_CHARS - LEAD_CHARS ? 0 : shared - LEAD_CHARS;
  return `${excerpt(actual, start)}, not ${excerpt(expected, start)}`;
}

function excerpt(text: string, start: number): string {
  const end = start + SHOWN_CHARS;
  return `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`.toWellFormed();
}

function json(value: unknown): string {
  return JSON.stringify(value) ?? "null";
}
