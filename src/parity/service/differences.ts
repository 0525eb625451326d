import type { HttpResponse, ServiceOutcome } from "../../artifacts/service.js";
import { brief, contrast } from "../value-differences.js";
import { PLACEHOLDER, plainHeader } from "./masks.js";

/** Which placeholder of one side stands for which of the other, in both directions. */
type Pairs = Map<string, string>;

/** What `expected` leaves out may be anything. Placeholders may be numbered otherwise, if they pair off one to one. */
export function* responseDifferences(expected: ServiceOutcome, actual: ServiceOutcome): Generator<string> {
  const pairs: Pairs = new Map();
  for (const [at, should] of expected.responses.entries()) {
    const is = actual.responses[at];
    for (const line of is ? inResponse(should, is, pairs) : ["it is missing"]) yield `response ${at}: ${line}`;
  }
}

function* inResponse(should: HttpResponse, is: HttpResponse, pairs: Pairs): Generator<string> {
  if (should.status !== undefined && should.status !== is.status)
    return yield `the status is ${is.status}, not ${should.status}`;
  for (const [spelt, value] of Object.entries(should.headers ?? {})) {
    const name = spelt.toLowerCase();
    yield* inValue(value && plainHeader(name, value), is.headers?.[name] ?? null, `the header ${name}`, pairs);
  }
  if (should.body !== undefined) {
    if (is.body === undefined) yield `the body is JSON, not the text ${brief(should.body)}`;
    else yield* inValue(should.body, is.body, "the body", pairs);
  }
  if (should.json === undefined) return;
  if (is.json === undefined) yield `the body is not JSON with a JSON content-type, but ${brief(is.body)}`;
  else yield* inValue(should.json, is.json, "json", pairs);
}

function* inValue(should: unknown, is: unknown, place: string, pairs: Pairs): Generator<string> {
  if (isObject(should) && should.$any === true && Object.keys(should).length === 1) return;
  if (typeof should === "string" && typeof is === "string") {
    if (unnumbered(should) !== unnumbered(is)) yield `${place} is ${contrast(is, should)}`;
    else if (!pairOff(should, is, pairs)) yield `${place} holds another id than it should: ${brief(is)}`;
  } else if (Array.isArray(should) && Array.isArray(is)) {
    if (should.length !== is.length) return yield `${place} has ${is.length} items, not ${should.length}`;
    for (const [at, item] of should.entries()) yield* inValue(item, is[at], `${place}[${at}]`, pairs);
  } else if (isObject(should) && isObject(is)) yield* inObject(should, is, place, pairs);
  else if (should !== is) yield `${place} is ${brief(is)}, not ${brief(should)}`;
}

function* inObject(should: Record<string, unknown>, is: Record<string, unknown>, place: string, pairs: Pairs) {
  const left = new Set(Object.keys(is));
  for (const [key, item] of Object.entries(should)) {
    if (key === "$any" && item === true) continue;
    const isPlain = unnumbered(key) === key;
    const own = isPlain ? key : [...left].find((it) => unnumbered(it) === unnumbered(key) && pairOff(key, it, pairs));
    if (own !== undefined && left.delete(own)) yield* inValue(item, is[own], `${place}.${key}`, pairs);
    else yield `${place}.${key} is missing`;
  }
  if (should.$any !== true) for (const key of left) yield `${place}.${key} should not be there`;
}

function pairOff(should: string, is: string, pairs: Pairs): boolean {
  const found = is.match(PLACEHOLDER) ?? [];
  return (should.match(PLACEHOLDER) ?? []).every((placeholder, at) => {
    const [left, right] = [`expected ${placeholder}`, `actual ${found[at]}`];
    if (!pairs.has(left) && !pairs.has(right)) pairs.set(left, right).set(right, left);
    return pairs.get(left) === right;
  });
}

function unnumbered(text: string): string {
  return text.replace(PLACEHOLDER, "<$1>");
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
