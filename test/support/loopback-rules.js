import { createHash } from "node:crypto";

/** What every reply thinks. It must come back to the letter. */
export const THOUGHT = "Weighing the next step.";

export class Refusal extends Error {
  constructor(reason, status) {
    super(reason);
    this.status = status;
  }
}

export function demand(condition, reason, status = 400) {
  if (!condition) throw new Refusal(reason, status);
}

export function checkedText(text) {
  demand(typeof text === "string" && text.trim() !== "", "text must not be blank");
  demand(text.isWellFormed(), "text holds half of a surrogate pair");
  return text;
}

export function checkCallsAreAnswered(messages) {
  demand(messages[0]?.role === "user", "the first message must be the user's");
  const seen = new Set();
  let open = [];
  for (const message of messages) {
    if (message.role === "tool") {
      demand(open.shift() === message.callId, `the result for ${message.callId} does not follow its call`);
      continue;
    }
    demand(open.length === 0, `no result for ${open}`);
    for (const { id, name } of message.calls ?? []) {
      demand(id && name, "a call needs an id and a name");
      demand(!seen.has(id), `the call id ${id} is used twice`);
      seen.add(id);
    }
    open = (message.calls ?? []).map((call) => call.id);
  }
  demand(open.length === 0, `no result for ${open}`);
}

const PLAIN_KEYWORDS = [
  "type",
  "description",
  "enum",
  "required",
  "properties",
  "additionalProperties",
  "items",
  "anyOf",
];

/** Servers that turn a tool's schema into a grammar refuse one keyword or another. */
export function checkPlainSchema(schema) {
  for (const keyword of Object.keys(schema)) demand(PLAIN_KEYWORDS.includes(keyword), `${keyword} in a tool's schema`);
  const { properties = {}, anyOf = [], items, additionalProperties } = schema;
  [...Object.values(properties), ...anyOf, items, additionalProperties].filter(Boolean).forEach(checkPlainSchema);
}

/** A tool message from a protocol that marks failure in the text. */
export function resultOf(callId, content) {
  const text = checkedText(content).replace(/^Tool error: /, "");
  return { role: "tool", callId, text, isError: text !== content };
}

const SIGNATURES = { png: "\x89PNG", jpeg: "\xff\xd8\xff", gif: "GIF8", webp: "RIFF" };

export function checkedImage(mediaType, base64) {
  const signature = SIGNATURES[/^image\/(\w+)$/.exec(mediaType)?.[1]];
  const bytes = Buffer.from(base64 ?? "", "base64");
  demand(bytes.toString("base64") === base64, "an image must be plain base64");
  demand(signature && bytes.toString("latin1").startsWith(signature), `the image is no ${mediaType}`);
  return { mediaType, base64 };
}

export function imageAt(url) {
  const [, mediaType, base64] = /^data:([^;]+);base64,(.+)$/.exec(url) ?? [];
  return checkedImage(mediaType, base64);
}

/** The text and images of a content that is a string, or a list of parts of the protocol's two types. */
export function readParts(content, textType, imageType, imageOf) {
  if (!Array.isArray(content)) return { text: checkedText(content) };
  for (const { type } of content) demand(type === textType || type === imageType, `unknown part: ${type}`);
  const only = (wanted) => content.filter(({ type }) => type === wanted);
  const texts = only(textType).map((part) => checkedText(part.text));
  return { text: texts.join("\n"), images: only(imageType).map(imageOf) };
}

/** Up to three pieces, cut with no regard for the syntax. */
export function piecesOf(text) {
  const size = Math.ceil(text.length / 3);
  return [0, 1, 2].map((n) => text.slice(n * size, (n + 1) * size)).filter(Boolean);
}

export function digest(text) {
  return createHash("sha256").update(text).digest("hex").slice(0, 20);
}
