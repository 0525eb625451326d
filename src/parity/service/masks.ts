import type { HttpResponse, Masks, ServiceInput, ServiceOutcome, ServiceRules } from "../../artifacts/service.js";
import type { Received } from "./client/exchange.js";
import { mapLeaves } from "./client/references.js";

export const PLACEHOLDER = /<(uuid|id|number)-\d+>/g;
const UUID = /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi;
const TIME =
  /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?|\b[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT/g;
/** A shorter id could stand in any text by chance. */
const LEAST_ID_CHARS = 6;

/** A case's responses as they are compared. Equal ids get equal placeholders, and what the case itself sent stays. */
export function masked(received: Received[], input: ServiceInput | undefined, rules: ServiceRules): ServiceOutcome {
  const masker = new Masker(rules.masks, JSON.stringify(input));
  const bodies = received.map(({ json }) => mapLeaves(json, (leaf, field) => masker.field(leaf, field)));
  const responses = received.map(({ status, headers, body }, at): HttpResponse => {
    const chosen = Object.entries(headers)
      .filter(([name]) => rules.headers.some((wanted) => wanted.toLowerCase() === name))
      .map(([name, value]) => [name, masker.text(plainHeader(name, value), name === "location")]);
    const content = body === undefined ? { json: masker.json(bodies[at]) } : { body: masker.text(body) };
    return { status, headers: Object.fromEntries(chosen), ...content };
  });
  return { responses };
}

/** Without what frameworks spell in different ways. */
export function plainHeader(name: string, value: string): string {
  if (name === "content-type") return value.toLowerCase().replace(/\s*;\s*charset="?utf-?8"?/, "");
  return name === "allow"
    ? value
        .split(/\s*,\s*/)
        .sort()
        .join(", ")
    : value;
}

class Masker {
  private readonly ids = new Map<string, string>();
  private readonly masks: Masks;
  private readonly sent: string;

  constructor(masks: Masks, sent: string) {
    this.masks = masks;
    this.sent = sent;
  }

  field(leaf: unknown, name: string): unknown {
    if (typeof leaf !== "string" && typeof leaf !== "number") return leaf;
    const pair = `${JSON.stringify(name)}:${JSON.stringify(leaf)}`;
    if ([",", "}"].some((end) => this.sent.includes(pair + end))) return leaf;
    if (this.masks.time_fields.includes(name)) return "<time>";
    if (!this.masks.id_fields.includes(name)) return leaf;
    return this.placeholder(typeof leaf === "number" ? "number" : "id", `${leaf}`);
  }

  json(value: unknown): unknown {
    if (typeof value === "string") return this.text(value);
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.json(item));
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key), this.json(item)]));
  }

  /** The id of a field is found in other texts too. In a location, even a short one is. */
  text(text: string, isLocation = false): string {
    const { uuids, times, patterns } = this.masks;
    const steps: [RegExp, (found: string) => string][] = patterns.map((source) => [
      new RegExp(source, "g"),
      (found) => this.placeholder("id", found),
    ]);
    if (uuids) steps.push([UUID, (found) => this.placeholder("uuid", found)]);
    if (times) steps.push([TIME, () => "<time>"]);
    const known = (word: string) => (isLocation || word.length >= LEAST_ID_CHARS ? this.ids.get(word) : undefined);
    return steps.reduce(
      (rest, [pattern, mask]) => outsidePlaceholders(rest, pattern, (it) => (this.sent.includes(it) ? it : mask(it))),
      outsidePlaceholders(text, /[\w-]+/g, (word) => known(word) ?? word),
    );
  }

  private placeholder(kind: string, value: string): string {
    const placeholder = this.ids.get(value) ?? `<${kind}-${this.ids.size + 1}>`;
    this.ids.set(value, placeholder);
    return placeholder;
  }
}

function outsidePlaceholders(text: string, pattern: RegExp, replace: (found: string) => string): string {
  return text
    .split(/(<(?:uuid|id|number)-\d+>|<time>)/)
    .map((part, at) => (at % 2 ? part : part.replace(pattern, replace)))
    .join("");
}
