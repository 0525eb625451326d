import type { ErrorKind, Outcome } from "../../artifacts/cases.js";
import type { Mapping } from "../../artifacts/mapping.js";
import { isMapping as isFields } from "../../support/json.js";
import { agrees } from "../outcomes.js";
import { sameValue, tagOf, valueProblem } from "../values.js";
import { renamed } from "./renames.js";

/** A port's mapping, and the stack of its original. */
export interface Port {
  mapping: Mapping;
  from: string | undefined;
}

/** How the Go and Java adapters start the message for a call that would not compile. */
const REFUSED = "The types refuse it";
/** What those adapters call an instance's text. */
const TEXTS = ["String()", "toString"];

/** As `agrees`, but by the mapping. An error never stands for a value, nor a value for an error. */
export function agreesInPort(expected: Outcome, actual: Outcome, port: Port): boolean {
  if (agrees(expected, actual, "across-languages")) return true;
  if ("raises" in expected && "raises" in actual) {
    if (actual.message?.startsWith(REFUSED)) return true;
    const isMerged = areMerged(expected.raises, actual.raises, port.mapping);
    return isMerged && agrees(expected, { ...actual, raises: expected.raises }, "across-languages");
  }
  if (!("returns" in expected && "returns" in actual)) return false;
  if (valueProblem(expected.returns) || valueProblem(actual.returns)) return false;
  const wanted = readingsOf(expected.returns, port.from === "Go");
  const found = readingsOf(actual.returns, port.mapping.absent.as.includes("ok-result"));
  return wanted.some((should) => found.some((is) => alike(should, is, port)));
}

/** All that the mapping lets pass, for those who read the score. */
export function loosenessOf({ names, errors, absent }: Mapping): string[] {
  const renames = Object.keys(names.renames).length;
  const merged = errors.merged === "all" ? ["any error equals any other"] : errors.merged.map(mergedWords);
  return [
    `names are matched in any letter case${renames > 0 ? `, and ${renames} renamed` : ""}`,
    ...merged,
    ...(absent.as.includes("zero-value") ? ["a zero or empty value passes for an absent one"] : []),
    ...(absent.as.includes("ok-result") ? ["a false second result is an absent value"] : []),
  ];
}

function mergedWords(kinds: ErrorKind[]): string {
  return `errors of the kinds ${kinds.join(", ")} are equal`;
}

function areMerged(one: ErrorKind, other: ErrorKind, { errors: { merged } }: Mapping): boolean {
  return merged === "all" || merged.some((kinds) => kinds.includes(one) && kinds.includes(other));
}

/** Results that end in a boolean may also mean a value, or its absence. */
function readingsOf(value: unknown, hasOkResults: boolean): unknown[] {
  const results = contentOf(value, "$tuple");
  if (!hasOkResults || !Array.isArray(results) || results.length < 2) return [value];
  const [rest, ok] = [results.slice(0, -1), results.at(-1)];
  if (typeof ok !== "boolean") return [value];
  return [value, ok ? (rest.length === 1 ? rest[0] : rest) : null];
}

function alike(expected: unknown, actual: unknown, port: Port): boolean {
  if (isSame(expected, actual)) return true;
  const { as: absent } = port.mapping.absent;
  if (isSame(expected, null)) {
    return absent.includes("zero-value") ? isZero(actual) : absent.includes("null") && nilKindOf(actual) !== undefined;
  }
  const optional = port.from === "Java" && contentOf(expected, "$object");
  if (isFields(optional) && Object.keys(optional).join() === "value" && alike(optional.value, actual, port))
    return true;

  const nil = nilKindOf(actual);
  const found = nil === "slice" ? [] : nil === "map" ? {} : actual;
  if (nil === "slice" && contentOf(expected, "$bytes") === "") return true;
  if (tagOf(expected) === "$set" && Array.isArray(found)) return isSame(expected, { $set: found });
  const [wanted, items] = [itemsOf(expected), itemsOf(found)];
  if (!wanted || !items) return haveAlikeFields(expected, found, port);
  return wanted.length === items.length && wanted.every((item, at) => alike(item, items[at], port));
}

/** The keys of a map are data, and never change. Those of an instance or a struct are names. */
function haveAlikeFields(expected: unknown, actual: unknown, port: Port): boolean {
  const [wanted, found] = [fieldsOf(expected), fieldsOf(actual)];
  if (!wanted || !found) return false;
  const [isWantedNamed, isFoundNamed] = [expected, actual].map((value) => tagOf(value) === "$object");
  const [text, foundText] = [isWantedNamed && takeText(wanted), isFoundNamed && takeText(found)];
  if (typeof text === "string" && typeof foundText === "string" && text !== foundText) return false;
  for (const [key, value] of wanted) {
    const spellings = isWantedNamed || isFoundNamed ? [renamed(key, port.mapping), key].map(plain) : [];
    const own = found.has(key) ? key : [...found.keys()].find((name) => spellings.includes(plain(name)));
    if (own === undefined || !alike(value, found.get(own), port)) return false;
    found.delete(own);
  }
  // A struct cannot leave a field out, so it must hold an absent value there.
  return found.size === 0 || (isFoundNamed === true && [...found.values()].every((value) => alike(null, value, port)));
}

function takeText(fields: Map<string, unknown>): unknown {
  const text = TEXTS.map((key) => fields.get(key)).find((one) => one !== undefined);
  for (const key of TEXTS) fields.delete(key);
  return text;
}

function fieldsOf(value: unknown): Map<string, unknown> | undefined {
  const pairs = contentOf(value, "$map") as [unknown, unknown][] | undefined;
  if (pairs)
    return pairs.every((pair): pair is [string, unknown] => typeof pair[0] === "string") ? new Map(pairs) : undefined;
  const fields = tagOf(value) ? (contentOf(value, "$object") ?? contentOf(value, "$literal")) : value;
  return isFields(fields) ? new Map(Object.entries(fields)) : undefined;
}

function itemsOf(value: unknown): unknown[] | undefined {
  const items = contentOf(value, "$tuple") ?? contentOf(value, "$iterator") ?? value;
  return Array.isArray(items) ? items : undefined;
}

function isZero(value: unknown): boolean {
  if (nilKindOf(value) || [null, 0, "", false, [], {}].some((zero) => isSame(zero, value))) return true;
  const fields = tagOf(value) === "$object" ? fieldsOf(value) : undefined;
  if (fields) takeText(fields);
  return fields !== undefined && fields.size > 0 && [...fields.values()].every(isZero);
}

/** Go's nil slice or map, which is both empty and absent. */
function nilKindOf(value: unknown): "slice" | "map" | undefined {
  const fields = contentOf(value, "$object");
  return isFields(fields) && (fields.nil === "slice" || fields.nil === "map") ? fields.nil : undefined;
}

function contentOf(value: unknown, tag: string): unknown {
  return isFields(value) && tagOf(value) === tag ? value[tag] : undefined;
}

function isSame(expected: unknown, actual: unknown): boolean {
  return sameValue(expected, actual, "across-languages");
}

function plain(name: string): string {
  return name.replace(/[_-]/g, "").toLowerCase();
}
