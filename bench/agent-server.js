// A loopback model for real coding clients. Unlike the tests' server it takes any request, since the clients are not ours.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";

export const KEY = "dummy-bench-credential";

/**
 * `answer({ tools, sent, turn })` gives the calls of the next reply, as `{ name, input }`; none ends the conversation.
 * `sent` is the request's whole text. It is an HTTP proxy to itself too. `routes` maps other paths to JSON answers.
 * `identity` is the key and certificate with which it answers a tunnel to port 443.
 */
export async function startModel(answer, routes = {}, identity = {}) {
  const requests = [];
  async function serve(request, response) {
    const sent = await text(request);
    const { pathname } = new URL(request.url, "http://model");
    const record = { url: request.url, headers: request.headers, sent, tools: [] };
    requests.push(record);
    if (routes[pathname])
      return response.setHeader("content-type", "application/json").end(JSON.stringify(routes[pathname]));
    const protocol = /(\/messages|:streamRawPredict)$/.test(pathname)
      ? messages
      : pathname.endsWith("/responses") && responses;
    if (!protocol || request.method !== "POST") return response.writeHead(404).end();
    const body = JSON.parse(sent);
    record.tools = protocol.toolsOf(body);
    const turn = new Set(sent.match(/call_turn\d+/g)).size;
    const calls = answer({ tools: record.tools, sent, turn }).map((call, at) => ({
      ...record.tools.find(({ name }) => name === call.name),
      ...call,
      id: `call_turn${turn}_${at}`,
    }));
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(
      protocol
        .eventsOf(calls)
        .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
        .join(""),
    );
  }
  const secure = createSecureServer(identity, serve);
  const server = createServer(serve).on("connect", ({ url }, client) => {
    client.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    (url.endsWith(":443") ? secure : server).emit("connection", client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/** A made-up authority in `folder`, and a certificate from it for `names`. */
export function makeIdentity(folder, names) {
  const issue = (name, ...more) =>
    execFileSync(
      "openssl",
      [
        ..."req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes".split(" "),
        ...["-subj", `/CN=${name}`, "-keyout", `${name}.key`, "-out", `${name}.pem`, ...more],
      ],
      { cwd: folder, stdio: "pipe" },
    );
  issue("authority");
  const extensions = ["basicConstraints=CA:FALSE", `subjectAltName=${names.map((name) => `DNS:${name}`)}`];
  issue("server", "-CA", "authority.pem", "-CAkey", "authority.key", ...extensions.flatMap((one) => ["-addext", one]));
  const [key, cert] = ["server.key", "server.pem"].map((name) => readFileSync(join(folder, name)));
  return { key, cert, authority: join(folder, "authority.pem") };
}

const messages = {
  toolsOf: ({ tools = [] }) => tools.map(({ name }) => ({ name })),
  eventsOf(calls) {
    const blocks = calls.map(({ id, name, input }) => [
      { type: "tool_use", id, name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(input) },
    ]);
    if (calls.length === 0)
      blocks.push([
        { type: "text", text: "" },
        { type: "text_delta", text: "Done." },
      ]);
    const usage = { input_tokens: 1, output_tokens: 1 };
    return [
      {
        type: "message_start",
        message: {
          id: `msg_${crypto.randomUUID()}`,
          type: "message",
          role: "assistant",
          content: [],
          model: "loopback",
          usage,
        },
      },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

const responses = {
  toolsOf: ({ tools = [], input }) =>
    [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap((tool) =>
      tool.type === "namespace"
        ? tool.tools.map(({ name, type }) => ({ name, type, namespace: tool.name }))
        : { name: tool.name ?? tool.type, type: tool.type },
    ),
  eventsOf(calls) {
    const items = calls.map(({ id, name, namespace, input }) =>
      typeof input === "string"
        ? { type: "custom_tool_call", call_id: id, name, namespace, input }
        : { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(input) },
    );
    if (calls.length === 0)
      items.push({ type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] });
    const response = { id: "resp", usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
    return [
      { type: "response.created", response },
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response },
    ];
  },
};
