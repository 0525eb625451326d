import { describe, expect, test, vi } from "vitest";
import { BEDROCK_STREAM, bedrockChunk, serve } from "../support/gateway.js";
import { anthropic } from "../support/loopback-anthropic.js";
import { chat } from "../support/loopback-chat.js";
import { skipBackoffs } from "../support/loopback-clock.js";
import { responses } from "../support/loopback-responses.js";
import { askAt, firstWait } from "./reached.js";

skipBackoffs();

const SSE = "text/event-stream";
const frame = (event) =>
  `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
const binary = (event) => bedrockChunk(JSON.stringify(event));
const textDelta = (text) => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } });
const chunk = (delta) => ({ id: "c", choices: [{ index: 0, delta }] });
const START = { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } };

/** Sends the pieces a few milliseconds apart, and the last of them for good. */
function dripping(status, type, pieces, onDrip = () => {}) {
  return serve(({ method }, response) => {
    if (method === "GET") return response.writeHead(404).end();
    if (status) response.writeHead(status, { "content-type": type });
    let at = 0;
    const drip = () =>
      status ? response.write(pieces[Math.min(at++, pieces.length - 1)]) : response.writeProcessing();
    const timer = setInterval(() => onDrip(drip()), 4);
    response.on("close", () => clearInterval(timer));
  });
}

test.each([
  ...["anthropic", "openai", "compatible", "azure", "vertex"].map((kind) => [kind, "comments", SSE, [": alive\n\n"]]),
  ["anthropic", "pings", SSE, [frame({ type: "ping" })]],
  ["anthropic", "empty deltas", SSE, [START, textDelta("")].map(frame)],
  ["openai", "news of no change", SSE, [frame({ type: "response.in_progress", response: { status: "in_progress" } })]],
  ["openai", "empty deltas", SSE, [frame({ type: "response.output_text.delta", delta: "", obfuscation: "xyz" })]],
  ["compatible", "empty deltas", SSE, [frame(chunk({ role: "assistant", content: "" }))]],
  ["compatible", "empty arguments", SSE, [frame(chunk({ tool_calls: [{ id: "a", function: { name: "read" } }] }))]],
  ["compatible", "blanks before its JSON", "application/json", [" "]],
  ["bedrock", "pings", BEDROCK_STREAM, [binary({ type: "ping" })]],
  ["bedrock", "frames with no event", BEDROCK_STREAM, [binary({})]],
])("%s gives up on a reply of only %s, and hangs up", async (kind, _, type, pieces) => {
  const server = await dripping(200, type, pieces);
  const { reason } = await firstWait(kind, server.origin, { idleSeconds: 0.04 });
  expect(reason).toMatch(/sent nothing/);
  await vi.waitFor(() => expect(server.open()).toBe(0), { interval: 5 });
});

test("a server that only ever says that it is processing is given up", async () => {
  const server = await dripping();
  expect((await firstWait("openai", server.origin, { idleSeconds: 0.04 })).reason).toMatch(/sent nothing/);
});

test("an error whose body never ends is judged by its status", async () => {
  const server = await dripping(402, "application/json", ["x"]);
  await expect(askAt("openai", server.origin, { idleSeconds: 0.2 })).rejects.toMatchObject({ fault: "billing" });
});

describe.each([
  ["anthropic", anthropic, SSE, frame],
  ["openai", responses, SSE, frame],
  ["compatible", chat, SSE, frame],
  ["bedrock", anthropic, BEDROCK_STREAM, binary],
])("%s", (kind, protocol, type, encode) => {
  const reply = { id: "r", text: "A slow answer.", calls: [], signature: "s" };
  const { content, ending } = protocol.eventsOf(reply);
  const pieces = [...content, ...ending, { type: "ping" }].map(encode);

  test("outlasts the limit while the reply grows, and ends with it though the server stays", async () => {
    const server = await dripping(200, type, pieces, () => vi.isFakeTimers() && vi.advanceTimersByTime(200_000));
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const outcome = await firstWait(kind, server.origin).finally(() => vi.useRealTimers());
    expect(pieces.length * 200).toBeGreaterThan(1800);
    expect(outcome.message.text).toBe(reply.text);
    await vi.waitFor(() => expect(server.open()).toBe(0), { interval: 5 });
  });

  test("ends on the signal in the middle of keep-alives", async () => {
    const server = await dripping(200, type, [encode({ type: "ping" })]);
    const stop = new AbortController();
    const outcome = askAt(kind, server.origin, { signal: stop.signal }).catch((thrown) => thrown);
    await vi.waitFor(() => expect(server.seen.at(-1)?.method).toBe("POST"), { interval: 20, timeout: 20_000 });
    stop.abort("over budget");
    expect(await outcome).toBe("over budget");
    await vi.waitFor(() => expect(server.open()).toBe(0), { interval: 5 });
  });
});

test.each(["anthropic", "compatible"])("%s waits for headers as long as the user says", async (kind) => {
  const server = await serve(({ method }, response) => method === "GET" && response.writeHead(404).end());
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  try {
    let outcome;
    const asked = firstWait(kind, server.origin, { env: { CLEAN_ROOM_IDLE_SECONDS: "7200" } }).then((wait) => {
      outcome = wait;
    });
    while (server.seen.at(-1)?.method !== "POST") await new Promise(setImmediate);
    await vi.advanceTimersByTimeAsync(7_000_000);
    expect(outcome).toBeUndefined();
    await vi.advanceTimersByTimeAsync(3 * 7_200_000);
    await asked;
    expect(outcome.reason).toMatch(/sent nothing.*CLEAN_ROOM_IDLE_SECONDS/);
  } finally {
    vi.useRealTimers();
  }
});
