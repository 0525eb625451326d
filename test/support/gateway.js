import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { onTestFinished } from "vitest";
import { tempFolder } from "./files.js";
import { anthropic } from "./loopback-anthropic.js";
import { chat } from "./loopback-chat.js";
import { responses } from "./loopback-responses.js";
import { demand } from "./loopback-rules.js";

export const hasOpenssl = spawnSync("openssl", ["version"]).status === 0;

export const ALL_KINDS = ["anthropic", "openai", "compatible", "azure", "bedrock", "vertex"];

/** Settings that point every kind of seat at `url`. Each secret reads `secret-<kind>-<what>`. */
export function settingsFor(url) {
  const headers = ALL_KINDS.map((kind) => [
    `${kind === "anthropic" || kind === "openai" ? "" : "CLEAN_ROOM_"}${kind.toUpperCase()}_CUSTOM_HEADERS`,
    `X-Team: red\nX-Gateway-Key: secret-${kind}-header`,
  ]);
  return {
    ...Object.fromEntries(headers),
    ANTHROPIC_API_KEY: "secret-anthropic-key",
    ANTHROPIC_BASE_URL: url,
    OPENAI_API_KEY: "secret-openai-key",
    OPENAI_BASE_URL: url,
    CLEAN_ROOM_COMPATIBLE_API_KEY: "secret-compatible-key",
    AZURE_OPENAI_API_KEY: "secret-azure-key",
    AZURE_OPENAI_ENDPOINT: url,
    AWS_REGION: "eu-west-1",
    AWS_ACCESS_KEY_ID: "AKIDDUMMY",
    AWS_SECRET_ACCESS_KEY: "secret-bedrock-key",
    AWS_SESSION_TOKEN: "secret-bedrock-session",
    ANTHROPIC_BEDROCK_BASE_URL: url,
    CLOUD_ML_REGION: "us-east5",
    ANTHROPIC_VERTEX_PROJECT_ID: "my-project",
    CLOUDSDK_AUTH_ACCESS_TOKEN: "secret-vertex-token",
    ANTHROPIC_VERTEX_BASE_URL: url,
  };
}

/** A server on 127.0.0.1 for one test. `seen` lists its requests, and `open()` counts its connections. */
export async function serve(handle, certificate) {
  const seen = [];
  const sockets = new Set();
  const server = (certificate ? https : http).createServer({ ...certificate }, async (request, response) => {
    const { method, url, headers } = request;
    const record = { method, url, headers, body: await text(request) };
    seen.push(record);
    await handle(record, response);
  });
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const host = `127.0.0.1:${server.address().port}`;
  return { server, seen, host, origin: `${certificate ? "https" : "http"}://${host}`, open: () => sockets.size };
}

/** A self-signed certificate for 127.0.0.1, and its file. */
export function newCertificate() {
  const [key, file] = ["key.pem", "cert.pem"].map((name) => join(tempFolder(), name));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=loopback";
  const rest = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", file];
  execFileSync("openssl", [...request.split(" "), ...rest], { stdio: "ignore" });
  return { key: readFileSync(key), cert: readFileSync(file), file };
}

/** A proxy that wants `user:password`, and reaches only 127.0.0.1. `tunnels` lists the CONNECT requests. */
export async function startProxy(login) {
  const admits = (headers) => headers["proxy-authorization"] === `Basic ${btoa(login)}`;
  const proxy = await serve(({ method, url, headers, body }, response) => {
    if (!admits(headers)) return response.writeHead(407).end();
    const { "proxy-authorization": _, ...passed } = headers;
    const relay = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    http.request(url, { hostname: "127.0.0.1", method, headers: passed }, relay).end(body);
  });
  const tunnels = [];
  proxy.server.on("connect", ({ url, headers }, socket) => {
    tunnels.push({ url, headers });
    socket.on("error", () => {});
    if (!admits(headers)) return socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    const far = connect(Number(url.split(":")[1]), "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
    far.on("error", () => socket.destroy());
    socket.pipe(far).pipe(socket);
  });
  return { ...proxy, tunnels };
}

/**
 * Stands before a loopback model server, and takes requests as gateways, Azure, Bedrock and Vertex do.
 * It checks no credentials: a test reads them in `seen`. A busy one refuses the first request, and quotes its secrets.
 */
export function startGateway(loopback, { certificate, isBusyAtFirst = false } = {}) {
  let isBusy = isBusyAtFirst;
  return serve(async ({ method, url, headers, body }, response) => {
    if (method === "GET") return response.writeHead(404).end("{}");
    if (isBusy) {
      isBusy = false;
      const quoted = [url, ...Object.values(headers)].filter((value) => value.includes("secret"));
      return response.writeHead(429, { "retry-after-ms": "1" }).end(`Busy: ${quoted}`);
    }
    const path = url.split("?")[0];
    const isBedrock = path.endsWith("/invoke-with-response-stream");
    const protocol = path.endsWith("/responses") ? responses : path.endsWith("/completions") ? chat : anthropic;
    try {
      const reply = await fetch(new URL(protocol.path, loopback.url), {
        method,
        headers: { authorization: `Bearer ${protocol.key}`, "anthropic-version": "any" },
        body: isBedrock || path.endsWith(":streamRawPredict") ? fromCloud(JSON.parse(body)) : body,
      });
      const answer = await reply.text();
      if (!isBedrock || !reply.ok)
        return response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(answer);
      response.writeHead(200, { "content-type": BEDROCK_STREAM });
      response.end(Buffer.concat(answer.match(/(?<=^data: ).*/gm).map(bedrockChunk)));
    } catch (error) {
      response.writeHead(400).end(JSON.stringify({ message: error.message }));
    }
  }, certificate);
}

/** The clouds take the model from the path and the version from the body, and a cache mark only on a block. */
function fromCloud({ anthropic_version, ...body }) {
  demand(anthropic_version, "anthropic_version: Field required");
  demand(!body.cache_control && !body.model, "Extra inputs are not permitted");
  const marked = body.messages.flatMap(({ content }) => content).map((block) => Boolean(block.cache_control));
  demand(marked.indexOf(true) === marked.length - 1, "only the last block must be marked for the cache");
  return JSON.stringify({ ...body, model: "m", stream: true, cache_control: { type: "ephemeral" } });
}

export const BEDROCK_STREAM = "application/vnd.amazon.eventstream";

export function bedrockChunk(json) {
  const payload = { bytes: Buffer.from(json).toString("base64") };
  return bedrockFrame({ ":message-type": "event", ":event-type": "chunk" }, payload);
}

/** One message of AWS's event stream: two lengths, a checksum, string headers, the payload and a checksum. */
export function bedrockFrame(fields, payload) {
  const word = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const checked = (...parts) => Buffer.concat([...parts, word(crc32(Buffer.concat(parts)))]);
  const field = ([name, value]) =>
    `${String.fromCharCode(name.length)}${name}\x07\0${String.fromCharCode(value.length)}${value}`;
  const headers = Buffer.from(Object.entries(fields).map(field).join(""));
  const body = Buffer.from(JSON.stringify(payload));
  return checked(checked(word(16 + headers.length + body.length), word(headers.length)), headers, body);
}
