import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { messageOf, systemCode } from "../support/errors.js";
import { objectIn } from "./calls.js";
import { ModelError } from "./model.js";
import { idleError, watched } from "./progress.js";
import { type Endpoint, StreamError } from "./protocol.js";
import { agentFor, type ProxyServer } from "./proxy.js";

/** The longest that a timer can wait. */
const NEVER_MS = 2 ** 31 - 1;
const ERROR_BODY_SECONDS = 30;
const ERROR_BODY_LENGTH = 1_000_000;

/** The options that all the SDKs share. With these they neither retry, time out, log nor pick a server of their own. */
export function clientOptions(endpoint: Endpoint) {
  return {
    baseURL: endpoint.url,
    maxRetries: 0,
    timeout: NEVER_MS,
    logLevel: "off",
    async fetch(address: string | URL | Request, init: RequestInit = {}) {
      const url = new URL(String(address));
      url.search = endpoint.query;
      return responseOf(await send(url, init, endpoint), endpoint, init.method);
    },
  } as const;
}

/** The user's headers. Where there is no key, they also remove the stand-in that the SDKs insist on. */
export function keyedHeaders({ key, headers }: Endpoint): Record<string, string | null> {
  return key ? headers : { authorization: null, ...headers };
}

/** Node's own `fetch` gives up after five quiet minutes, and follows redirects with the prompt in hand. */
async function send(url: URL, init: RequestInit, { proxy, idleSeconds }: Endpoint): Promise<IncomingMessage> {
  const own = new AbortController();
  const { signal } = own;
  init.signal?.throwIfAborted();
  init.signal?.addEventListener("abort", () => own.abort(init.signal?.reason), { once: true });
  // llama.cpp closes a connection that it has promised to keep, so each request gets its own.
  const agent = proxy ? await agentFor(proxy, url, signal) : false;
  const timer = setTimeout(() => own.abort(idleError(idleSeconds)), idleSeconds * 1000);
  return new Promise<IncomingMessage>((resolve, reject) => {
    const headers = Object.fromEntries(new Headers(init.headers));
    const request = (url.protocol === "https:" ? https : http).request(url, {
      method: init.method,
      headers,
      signal,
      agent,
    });
    request.setSocketKeepAlive(true, 60_000);
    const checkProxy = (status: number | undefined) => {
      if (!proxy || status === 200) return;
      reject(proxyRefusal(proxy, url, status));
      own.abort();
    };
    request.on("proxyConnect", ({ statusCode = 200 }) => checkProxy(statusCode));
    request.on("response", (reply) => {
      if (reply.statusCode === 407) checkProxy(407);
      resolve(reply);
    });
    request.on("error", (error) => reject(signal.aborted ? signal.reason : broken(error, proxy)));
    request.end(init.body);
  }).finally(() => clearTimeout(timer));
}

function proxyRefusal({ variable }: ProxyServer, url: URL, status = 502): Error {
  const message = `the proxy in ${variable} answered ${status} when asked for ${url.host}`;
  if (status >= 500 || status === 408 || status === 429) return new StreamError(message);
  const remedy =
    status === 407
      ? `Put a user and a password that it accepts in ${variable}, as in http://user:password@proxy:3128.`
      : `Have the proxy allow ${url.hostname}, or list that name in NO_PROXY.`;
  return new ModelError(status === 407 ? "key" : "request", `${message}.`, remedy);
}

async function responseOf(reply: IncomingMessage, { idleSeconds }: Endpoint, method?: string): Promise<Response> {
  const headers = Object.entries(reply.headers).map(([name, value]) => [name, String(value)]);
  const status = reply.statusCode ?? 502;
  const type = reply.headers["content-type"] ?? "";
  // Bedrock's frames are watched once its SDK has turned them into events.
  if (status === 200 && type.includes("vnd.amazon.eventstream")) return new Response(bodyOf(reply), { headers });
  if (status === 200 && type.includes("text/event-stream")) {
    return new Response(watched(bodyOf(reply), idleSeconds), { headers });
  }
  const body = await (status === 200 ? text(watched(bodyOf(reply), idleSeconds)) : errorText(reply, idleSeconds));
  if (status === 200 && method === "GET") return Response.json(objectIn(body) ?? {});
  if (status === 200 && /^data:/m.test(body)) return new Response(body, { headers });
  // The SDKs read only `{ error }`. Some servers put that in an array, and some send its content bare.
  const parsed = objectIn(body.replace(/^\s*\[(.*)\]\s*$/s, "$1"));
  if (status >= 400) return Response.json({ error: parsed?.error ?? parsed ?? body }, { status, headers });
  if (parsed?.error) return new Response(`event: error\ndata: ${JSON.stringify(parsed)}\n\n`, { headers });
  const message = `(the server answered ${status} without an event stream)`;
  return Response.json({ error: { message } }, { status: 400 });
}

/** Cancelling it hangs up, even while a read is waiting. */
function bodyOf(reply: IncomingMessage): ReadableStream<Uint8Array> {
  const chunks = reply[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(stream) {
      const { done, value } = await chunks.next().catch((error) => Promise.reject(broken(error)));
      if (done) stream.close();
      else stream.enqueue(value);
    },
    cancel: () => void reply.destroy(),
  });
}

/** As much as arrives soon. The status says the most, and stands even if the rest never comes. */
function errorText(reply: IncomingMessage, idleSeconds: number): Promise<string> {
  const timer = setTimeout(() => reply.destroy(), Math.min(idleSeconds, ERROR_BODY_SECONDS) * 1000);
  let body = "";
  reply.setEncoding("utf8").on("data", (piece) => {
    body += piece;
    if (body.length > ERROR_BODY_LENGTH) reply.destroy();
  });
  return new Promise<string>((resolve) => reply.on("close", () => resolve(body))).finally(() => clearTimeout(timer));
}

function broken(error: unknown, proxy?: ProxyServer): StreamError {
  const cause = [systemCode(error), messageOf(error)].filter(Boolean).join(": ");
  const hint = /SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(cause) ? "; NODE_EXTRA_CA_CERTS can name one to trust" : "";
  return new StreamError(`the connection${proxy ? ` through ${proxy.variable}` : ""} failed (${cause}${hint})`);
}
