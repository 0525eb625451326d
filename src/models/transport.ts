import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { messageOf, systemCode } from "../support/errors.js";
import { objectIn } from "./calls.js";
import { type Endpoint, StreamError } from "./protocol.js";

/** The options that both SDKs share. With these they neither retry, nor log, nor pick a server of their own. */
export function clientOptions(endpoint: Endpoint) {
  return {
    baseURL: endpoint.url,
    maxRetries: 0,
    logLevel: "off",
    fetch: async (url: string | URL | Request, init: RequestInit = {}) =>
      responseOf(await send(new URL(String(url)), init, endpoint.idleSeconds), init.method),
  } as const;
}

/**
 * Node's own `fetch` gives up after five quiet minutes, and follows redirects with the prompt in hand.
 * This watches the socket instead, so a server's keep-alive pings count as signs of life.
 */
function send(url: URL, init: RequestInit, idleSeconds: number): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const request = (url.protocol === "https:" ? https : http).request(url, {
      method: init.method,
      headers: Object.fromEntries(new Headers(init.headers)),
      signal: init.signal ?? undefined,
      timeout: idleSeconds * 1000,
      // llama.cpp closes a connection that it has promised to keep, so each request gets its own.
      agent: false,
    });
    request.setSocketKeepAlive(true, 60_000);
    let reply: IncomingMessage | undefined;
    request.on("response", (incoming) => {
      reply = incoming;
      resolve(incoming);
    });
    request.on("timeout", () => {
      (reply ?? request).destroy(new StreamError(`the server sent nothing for ${idleSeconds} seconds`));
    });
    request.on("error", (error) => reject(broken(error)));
    request.end(init.body);
  });
}

async function responseOf(reply: IncomingMessage, method?: string): Promise<Response> {
  const headers = Object.entries(reply.headers).map(([name, value]) => [name, String(value)]);
  const status = reply.statusCode ?? 502;
  if (status === 200 && reply.headers["content-type"]?.includes("text/event-stream")) {
    return new Response(chunksOf(reply), { headers });
  }
  const body = await text(chunksOf(reply));
  if (status === 200 && method === "GET") return Response.json(objectIn(body) ?? {});
  if (status === 200 && /^data:/m.test(body)) return new Response(body, { headers });
  // The SDKs read only `{ error }`. Some servers put that in an array, and some send its content bare.
  const parsed = objectIn(body.replace(/^\s*\[(.*)\]\s*$/s, "$1"));
  if (status >= 400) return Response.json({ error: parsed?.error ?? parsed ?? body }, { status, headers });
  if (parsed?.error) return new Response(`event: error\ndata: ${JSON.stringify(parsed)}\n\n`, { headers });
  const message = `(the server answered ${status} without an event stream)`;
  return Response.json({ error: { message } }, { status: 400 });
}

async function* chunksOf(reply: IncomingMessage): AsyncGenerator<Uint8Array> {
  try {
    yield* reply;
  } catch (error) {
    throw broken(error);
  }
}

function broken(error: unknown): StreamError {
  if (error instanceof StreamError) return error;
  return new StreamError(`the connection failed (${[systemCode(error), messageOf(error)].filter(Boolean).join(": ")})`);
}
