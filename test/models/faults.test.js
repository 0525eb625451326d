import { getEventListeners } from "node:events";
import { describe, expect, test } from "vitest";
import { skipBackoffs } from "../support/loopback-clock.js";
import { events, KINDS, seated } from "./seated.js";

skipBackoffs();

const OK = { text: "Ok." };
const failing = (status, body, headers) => ({ fault: { status, body, headers } });
const never = () => new Promise(() => {});

describe.each(KINDS)("%s", (kind) => {
  test.each(["rate-limit", "overloaded", "cut-stream", "closed-stream", "stream-error"])(
    "tries again after %s, and keeps nothing of the failed attempt",
    async (fault) => {
      const { server, ask, waits } = await seated(kind, [{ text: "Lost", calls: [{ name: "read" }], fault }, OK]);
      const told = [];
      const reply = await ask(undefined, { onWait: (wait) => told.push(wait) });
      expect(reply.message).toMatchObject({ text: "Ok.", calls: [] });
      expect(told).toEqual([{ seconds: waits[0], attempt: 1, reason: expect.stringMatching(/\w/) }]);
      expect(server.requests.map(({ body }) => body)).toEqual([server.requests[0].body, server.requests[0].body]);
    },
  );

  test.each([
    ["before", never],
    ["after", { fault: "silent-stream" }],
  ])("gives up on a server that falls silent %s the headers", async (_, script) => {
    const { ask, waits } = await seated(kind, [script], { idleSeconds: 0.05 });
    await expect(ask()).rejects.toMatchObject({ fault: "unavailable", message: expect.stringMatching(/sent nothing/) });
    expect(waits).toHaveLength(2);
  });

  test.each([
    ["key", "key"],
    ["billing", "billing"],
    ["bad-request", "request"],
  ])("stops at once on a %s fault", async (injected, fault) => {
    const { server, ask } = await seated(kind, [{ fault: injected }]);
    await expect(ask()).rejects.toMatchObject({ name: "ModelError", fault });
    expect(server.requests).toHaveLength(1);
  });

  test("reports an overflow as a full context", async () => {
    const { ask } = await seated(kind, [{ fault: "context-overflow" }]);
    expect(await ask()).toMatchObject({ ending: "context-full", message: { calls: [] }, usage: { input: 0 } });
  });

  test("backs off, and gives up after eight attempts on a server that has never answered", async () => {
    const { server, ask, waits } = await seated(kind, [failing(502, "<html>Bad gateway</html>")]);
    await expect(ask()).rejects.toMatchObject({ fault: "unavailable", message: expect.stringMatching(/Bad gateway/) });
    expect(server.requests).toHaveLength(8);
    expect([1, 2, 4, 8, 16, 32, 64].every((most, n) => waits[n] <= most && waits[n] >= most * 0.7)).toBe(true);
  });

  test.each(["the request", "the stream", "a wait"])("rejects with the signal's reason during %s", async (moment) => {
    const stop = new AbortController();
    const reason = new Error("stopped");
    const abortSoon = () => void setTimeout(() => stop.abort(reason), 30);
    const script = {
      "the request": () => abortSoon() ?? never(),
      "the stream": () => abortSoon() ?? { fault: "silent-stream" },
      "a wait": failing(429, {}, { "retry-after": "500" }),
    }[moment];
    const { ask } = await seated(kind, [script]);
    await expect(ask(undefined, { signal: stop.signal, onWait: abortSoon })).rejects.toBe(reason);
  });

  test("leaves no listener on the caller's signal", async () => {
    const { signal } = new AbortController();
    await (await seated(kind, [{ fault: "overloaded" }, OK])).ask(undefined, { signal });
    expect(getEventListeners(signal, "abort")).toEqual([]);
  });

  test("keeps the key and control characters out of its errors", async () => {
    const echo = () => failing(400, { error: { message: `\u001b[2J ${server.requests[0].headers.authorization}` } });
    const { server, ask } = await seated(kind, [echo]);
    const error = await ask().catch((thrown) => thrown);
    expect(error.message).toContain("400 [2J Bearer [key]");
    expect(error.cause).toBeUndefined();
  });

  test("reuses no connection, which a server may have closed", async () => {
    const { server, ask } = await seated(kind, [OK]);
    await ask();
    expect(server.requests[0].headers.connection).toBe("close");
  });

  test("follows no redirect", async () => {
    const { server, ask } = await seated(kind, [failing(307, "", { location: "/elsewhere" })]);
    await expect(ask()).rejects.toMatchObject({ fault: "request", message: expect.stringContaining("307") });
    expect(server.refusals).toEqual([]);
  });
});

const said = (message, more) => ({ error: { message, ...more } });

test.each([
  ["anthropic", failing(429, said("No.", { details: { error_code: "enforced_spend_limit_reached" } })), "billing"],
  ["anthropic", failing(413, said("Too big.", { type: "request_too_large" })), "context-full"],
  ["anthropic", failing(403, said("No.", { type: "permission_error" })), "key"],
  ["anthropic", failing(500, said("No."), { "x-should-retry": "false" }), "unavailable"],
  ["anthropic", failing(429, said("Later."), { "retry-after": "86400" }), "unavailable"],
  ["openai", failing(429, said("No.", { code: "project_spend_limit_exceeded" })), "billing"],
  ["openai", failing(429, said("Request too large for m on tokens per min (TPM)")), "request"],
  ["openai", failing(429, said("Rate limit: the prompt is too long for this minute")), "complete"],
  ["openai", events({ type: "error", code: "context_length_exceeded", message: "Too long." }), "context-full"],
  ["openai", events({ type: "error", code: "invalid_prompt", message: "No." }), "request"],
  ["compatible", failing(400, [said("The input token count (9) exceeds the maximum (8)")]), "context-full"],
  ["compatible", failing(400, said("No.", { type: "exceed_context_size_error" })), "context-full"],
  ["compatible", failing(400, { object: "error", message: "The maximum context length is 8" }), "context-full"],
  ["compatible", failing(429, [said("Quota.", { details: [{ quotaId: "RequestsPerDayPerModel" }] })]), "billing"],
  ["compatible", failing(402, said("No credit.")), "billing"],
  ["compatible", failing(402, said("Busy."), { "retry-after": "1" }), "complete"],
  ["compatible", failing(200, said("No credit.", { code: 402 })), "billing"],
  ["compatible", failing(200, "<html>Welcome</html>"), "request"],
  ["compatible", failing(200, "data: {broken\n\n"), "complete"],
  ["compatible", failing(404, { error: "model not found" }), "request"],
])("%s: %j leads to %s", async (kind, script, outcome) => {
  const { ask } = await seated(kind, [script, OK]);
  const reply = await ask().catch((error) => error);
  expect(reply.ending ?? reply.fault).toBe(outcome);
});

test.each([
  ["anthropic", { fault: "cut-stream" }, { cacheWrite: expect.toSatisfy(Boolean), estimated: true }],
  [
    "openai",
    events({ type: "response.failed", response: { status: "failed", usage: { input_tokens: 9, output_tokens: 4 } } }),
    { input: 9 },
  ],
  ["compatible", events({ usage: { prompt_tokens: 9, completion_tokens: 4 } }), { input: 9, output: 4 }],
])("%s: the tokens that a broken stream reported are told, once", async (kind, script, usage) => {
  const { ask } = await seated(kind, [script, { fault: "overloaded" }, OK]);
  const lost = [];
  await ask(undefined, { onLost: (counts) => lost.push(counts) });
  expect(lost).toMatchObject([{ estimated: false, ...usage }]);
});

test("waits as long as the server asks", async () => {
  const asked = [{ "retry-after": "7" }, { "retry-after-ms": "250" }, { "retry-after": new Date(0).toUTCString() }];
  const { ask, waits } = await seated("openai", [...asked.map((headers) => failing(429, {}, headers)), OK]);
  await ask();
  expect(waits).toEqual([7, 0.25, 0]);
});

test("soon gives up on a server that is not running", async () => {
  const { server, ask, waits } = await seated("compatible", [OK]);
  await server.close();
  await expect(ask()).rejects.toMatchObject({ fault: "unavailable", message: expect.stringMatching(/ECONNREFUSED/) });
  expect(waits).toHaveLength(2);
});
