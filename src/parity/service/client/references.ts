import type { HttpRequest } from "../../../artifacts/service.js";

export const REFERENCE = /\{\{(\d+)((?:\.[^.{}\s"]+)+)\}\}/g;

/** A copy of a JSON value with each string, number, boolean and null converted. `field` is the nearest key above it. */
export function mapLeaves(value: unknown, convert: (leaf: unknown, field: string) => unknown, field = ""): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, convert, field));
  if (typeof value !== "object" || value === null) return convert(value, field);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, convert, key)]));
}

/** The positions of the responses that a request draws on. */
export function referredBy(request: HttpRequest): number[] {
  return [...JSON.stringify(request).matchAll(REFERENCE)].map(([, at]) => Number(at));
}

/** In `json`, a text that is one reference becomes the value itself. Throws where a response lacks the value. */
export function filledIn(request: HttpRequest, earlier: { status: number }[]): HttpRequest {
  const lookUp = (reference: string): unknown => {
    const steps = reference.slice(2, -2).split(".");
    const value = steps.reduce<unknown>(
      (held, step) =>
        Object.getOwnPropertyDescriptor(held ?? {}, steps[1] === "headers" ? step.toLowerCase() : step)?.value,
      earlier,
    );
    if (value !== undefined) return value;
    throw new Error(
      `it needs ${reference}, which that response lacks (its status is ${earlier[Number(steps[0])]?.status})`,
    );
  };
  const inText = (text: unknown) =>
    String(text).replace(REFERENCE, (reference) => {
      const value = lookUp(reference);
      return typeof value === "string" ? value : JSON.stringify(value);
    });
  const inJson = (leaf: unknown) => {
    if (typeof leaf !== "string") return leaf;
    return leaf.match(REFERENCE)?.[0] === leaf ? lookUp(leaf) : inText(leaf);
  };
  const { method, path, headers, body, json } = request;
  return {
    method,
    path: inText(path),
    headers: mapLeaves(headers ?? {}, inText) as Record<string, string>,
    body: body && inText(body),
    json: mapLeaves(json, inJson),
  };
}
