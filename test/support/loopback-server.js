import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { anthropic } from "./loopback-anthropic.js";
import { chat } from "./loopback-chat.js";
import { responses } from "./loopback-responses.js";
import { checkCallsAreAnswered, checkPlainSchema, demand, digest, Refusal } from "./loopback-rules.js";

const PROTOCOLS = [anthropic, responses, chat];
const STREAM_FAULTS = ["cut-stream", "closed-stream", "silent-stream", "stream-error"];
const QUIRKS = ["no-usage", "truncated-prompt"];

/**
 * A strict stand-in for the three model services, on 127.0.0.1.
 *
 * `answer({ protocol, system, tools, messages })`, which may be async, returns `{ text?, calls?, fault? }`.
 * `protocol` is "anthropic", "responses" or "chat". A call is `{ name, arguments, id? }`. `fault` is one of:
 * - an HTTP failure: "rate-limit", "overloaded" (both ask for a wait of 1 ms), "billing", "key", "bad-request",
 *   "context-overflow", or `{ status, headers?, body }`;
 * - a broken stream: "cut-stream", "closed-stream", "silent-stream", "stream-error";
 * - a stop reason: "cut-off", "refused", "unfinished", for Anthropic also "paused" and "context-full", or `{ stop }`;
 * - "no-usage" or "truncated-prompt".
 *
 * `refusals` lists, as `{ protocol, reason }`, each malformed request and each error that `answer` threw.
 * `lookUps` lists the ids that were looked up. Each is known unless it begins with "no-such", or `lookUpFailure`, a
 * `{ status, body }`, answers them all. Tool schemas must be plain, unless `anySchema` is set.
 */
export async function startLoopback(answer, { lookUpFailure, anySchema = false } = {}) {
  const state = {
    answer,
    anySchema,
    lookUpFailure,
    lookUps: [],
    requests: [],
    refusals: [],
    issued: new Set(),
    cached: new Set(),
  };
  const server = createServer((request, response) => serve(request, response, state));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    env: {
      ANTHROPIC_API_KEY: anthropic.key,
      ANTHROPIC_BASE_URL: `${origin}/anthropic`,
      OPENAI_API_KEY: responses.key,
      OPENAI_BASE_URL: `${origin}/openai/v1`,
      CLEAN_ROOM_COMPATIBLE_API_KEY: chat.key,
    },
    url: `${origin}/compatible/v1`,
    requests: state.requests,
    lookUps: state.lookUps,
    refusals: state.refusals,
    close() {
      const closed = new Promise((resolve) => server.close(() => resolve()));
      server.closeAllConnections();
      return closed;
    },
  };
}

function lookUp(protocol, id, headers, { lookUps, lookUpFailure }) {
  lookUps.push(id);
  if (lookUpFailure) return lookUpFailure;
  if (!hasKey(protocol, headers)) return failureOf(protocol, "key");
  if (id.startsWith("no-such")) return { status: 404, body: protocol.errorBody("not_found_error", `model: ${id}`) };
  return { status: 200, body: { id } };
}

function hasKey(protocol, { authorization }) {
  return authorization === `Bearer ${protocol.key}` || (protocol === chat && authorization === undefined);
}

async function serve(request, response, state) {
  const [, root, id] = (request.method === "GET" && /^(.*\/v1\/)models\/([^/]+)$/.exec(request.url)) || [];
  const asked = root && PROTOCOLS.find(({ path }) => path.startsWith(root));
  if (asked) return sendJson(response, lookUp(asked, decodeURIComponent(id), request.headers, state));
  const protocol = PROTOCOLS.find(({ path }) => path === request.url);
  try {
    demand(protocol && request.method === "POST", `no such route: ${request.method} ${request.url}`, 404);
    const sent = await text(request).catch(() => undefined);
    if (sent === undefined) return;
    const record = { protocol: protocol.name, headers: request.headers, body: JSON.parse(sent) };
    state.requests.push(record);
    const prefixes = prefixesOf(protocol.partsOf(record.body));
    record.conversation = admit(protocol, record, prefixes, state);
    const script = await state.answer(structuredClone(record.conversation));
    const failure = failureOf(protocol, script.fault);
    if (failure) sendJson(response, failure);
    else
      stream(
        response,
        protocol,
        replyOf(protocol, script, { model: record.body.model, prefixes }, state),
        script.fault,
      );
  } catch (error) {
    state.refusals.push({ protocol: protocol?.name, reason: error instanceof Refusal ? error.message : error.stack });
    const body = (protocol ?? chat).errorBody("invalid_request_error", error.message);
    sendJson(response, { status: error.status ?? 400, body });
  }
}

/** `prefixes[n]` describes what comes before the nth entry of the history; the last describes the whole request. */
function prefixesOf({ head, history }) {
  demand(Array.isArray(history) && history.length > 0, "the conversation is empty");
  const prefixes = [];
  for (const part of [head, ...history]) {
    const json = JSON.stringify(part, (name, value) => (name === "cache_control" ? undefined : value));
    const before = prefixes.at(-1) ?? { hash: "", tokens: 0 };
    prefixes.push({ hash: digest(before.hash + json), tokens: before.tokens + Math.ceil(json.length / 4) });
  }
  return prefixes;
}

function admit(protocol, { headers, body }, prefixes, { issued, anySchema }) {
  demand(hasKey(protocol, headers), "wrong key", 401);
  for (const name of Object.keys(body)) demand(protocol.parameters.includes(name), `unsupported parameter: ${name}`);
  demand(typeof body.model === "string" && body.model, "model is required");
  demand(body.stream === true, "stream must be true");
  const checkSignature = (index, signature, ids) => {
    const expected = signatureOf(prefixes[index]);
    const ours = ids.some((id) => issued.has(`${body.model} ${id}`));
    demand(signature !== undefined || !ours, "a reply came back without its reasoning");
    demand(signature === undefined || signature === expected, "the reasoning is bound to a different conversation");
  };
  const conversation = { protocol: protocol.name, ...protocol.read(body, checkSignature, headers) };
  for (const name of conversation.tools) demand(/^[\w-]{1,64}$/.test(name ?? ""), `bad tool name: ${name}`);
  demand(new Set(conversation.tools).size === conversation.tools.length, "tool names must be unique");
  if (!anySchema)
    for (const tool of body.tools ?? []) checkPlainSchema(tool.input_schema ?? (tool.function ?? tool).parameters);
  checkCallsAreAnswered(conversation.messages);
  return conversation;
}

function signatureOf(prefix) {
  return `signed-${prefix.hash}`;
}

function failureOf(protocol, fault) {
  if (fault?.status) return fault;
  if (!Object.hasOwn(protocol.failures, fault)) return undefined;
  const [status, type, message] = protocol.failures[fault];
  const headers = fault === "rate-limit" || fault === "overloaded" ? { "retry-after-ms": "1" } : {};
  return { status, headers, body: protocol.errorBody(type, message) };
}

function replyOf(protocol, { text = "", calls = [], fault }, { model, prefixes }, { issued, cached }) {
  const stop = fault?.stop ?? protocol.stops[fault];
  const known = !fault || stop || STREAM_FAULTS.includes(fault) || QUIRKS.includes(fault);
  demand(known, `${protocol.name} has no fault ${JSON.stringify(fault)}`);
  const whole = prefixes.at(-1);
  const written = calls.map((call, index) => {
    const json = typeof call.arguments === "string" ? call.arguments : JSON.stringify(call.arguments ?? {});
    const cut = fault === "cut-off" && index === calls.length - 1;
    const id = call.id ?? `call_${whole.hash}_${index}`;
    return { id, name: call.name, arguments: cut ? json.slice(0, json.length / 2) : json };
  });
  for (const { id } of written) issued.add(`${model} ${id}`);
  const cacheRead = prefixes.findLast(({ hash }) => cached.has(hash))?.tokens ?? 0;
  cached.add(whole.hash);
  const output = 10 + Math.ceil(JSON.stringify([text, written]).length / 4);
  const counts = fault === "truncated-prompt" ? { prompt: 8, cacheRead: 0 } : { prompt: whole.tokens, cacheRead };
  const usage = fault === "no-usage" ? undefined : { ...counts, output };
  return { id: whole.hash, text, calls: written, signature: signatureOf(whole), stop, usage };
}

function stream(response, protocol, reply, fault) {
  const frame = (event) =>
    `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
  const { content, ending } = protocol.eventsOf(reply);
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of content) response.write(frame(event));
  if (fault === "cut-stream") response.write(": cut\n\n", () => response.destroy());
  else if (fault === "closed-stream") response.end();
  else if (fault === "stream-error") response.end(frame(protocol.streamError));
  else if (fault !== "silent-stream") response.end(ending.map(frame).join(""));
}

function sendJson(response, { status, headers, body }) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}
