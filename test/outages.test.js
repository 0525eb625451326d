import { expect, onTestFinished, test, vi } from "vitest";
import { spendingRows, totalOf } from "../src/engine/spending.js";
import { Backoff } from "../src/models/backoff.js";
import { connect } from "../src/models/connect.js";
import { occupy } from "../src/session/occupy.js";
import { newDesk } from "./session/desk.js";
import { startLoopback } from "./support/loopback-server.js";
import { call, handIn, scriptedTask } from "./support/scripted.js";

const MINUTE = 60_000;
const OK = { text: "Ok." };
const failing = (status, message = "Not now.", headers = {}) => ({
  fault: { status, headers, body: { error: { message } } },
});

/** Time passes only in `sleep`, and at once. */
function newClock() {
  const clock = {
    at: 0,
    now: () => clock.at,
    async sleep(ms) {
      clock.at += ms;
    },
  };
  return clock;
}

/** A model whose server answers by `answer(number of the request)`. */
async function modelFor(answer, clock = newClock()) {
  const server = await startLoopback(() => answer(server.requests.length, clock));
  onTestFinished(server.close);
  const model = await connect({ kind: "compatible", id: "m" }, { env: server.env, baseUrl: server.url });
  const backoff = new Backoff(clock);
  const waits = [];
  const request = { conversationId: "c", system: "", tools: [], messages: [{ role: "user", text: "Begin." }] };
  const ask = (more) => model.complete({ ...request, backoff, onWait: ({ seconds }) => waits.push(seconds), ...more });
  return { server, clock, waits, ask, check: () => model.check(undefined, backoff) };
}

/** A task whose manager lists its files, then meets `trouble()` for as long as that gives a fault. */
async function troubled(trouble, request) {
  const decompose = (files) => [[call("list_files")], trouble() ?? handIn(files)];
  const room = await scriptedTask({ script: { decompose }, ...request });
  const clock = newClock();
  return Object.assign(room, { clock, scope: (options) => room.run({ mode: "attended", clock, ...options }) });
}

test("a run outlives two hours of outage in one session, and journals each wait", async () => {
  const room = await troubled(() => (room.clock.at < 120 * MINUTE ? failing(502) : undefined));
  expect(await room.scope()).toMatchObject({ id: "approval-needed" });
  const waits = room.events("model.waiting").map(({ seconds }) => seconds);
  expect(waits.reduce((sum, seconds) => sum + seconds) * 1000).toBeCloseTo(room.clock.at);
  expect([room.sessions(), Math.max(...waits) <= 300, waits.length < 45]).toEqual([["decompose.1"], true, true]);
});

test("max_minutes ends an outage, and the session goes on later", async () => {
  const goal = { controller_policy: { max_minutes: 30 } };
  const room = await troubled(() => (room.clock.at < 40 * MINUTE ? failing(503) : undefined), { goal });
  expect(await room.scope()).toMatchObject({ id: "budget-exhausted", message: expect.stringContaining("max_minutes") });
  expect(await room.scope()).toMatchObject({ id: "approval-needed" });
});

test.each([
  ["a request", () => new Promise(() => {})],
  ["a stream", () => ({ fault: "silent-stream" })],
  ["a wait", () => failing(429, "Later.", { "retry-after": "3000" })],
])("a budget that runs out ends %s", async (_, answer) => {
  const server = await startLoopback(answer);
  onTestFinished(server.close);
  const overBudget = () => (server.requests.length > 0 ? "Spent." : undefined);
  const terms = { models: { base_url: server.url, prices: {} }, overBudget, signal: AbortSignal.timeout(5000) };
  expect(await occupy(newDesk().session, "compatible:m", terms)).toEqual({ kind: "over-budget", message: "Spent." });
});

test("streams that break before any count are booked by estimate, so the cost cap ends their retries", async () => {
  const room = await troubled(() => ({ text: "Half", fault: "cut-stream" }));
  expect(await room.scope({ maxCostUsd: 0.2 })).toMatchObject({ id: "budget-exhausted" });
  const broken = room.events("model.replied").slice(1);
  expect(broken.length).toBeGreaterThan(1);
  for (const event of broken) expect(event).toMatchObject({ ending: "broken", usage: { estimated: true } });
  expect(totalOf(spendingRows(room.task)).estimated).toBe(true);
});

test.each([
  [{ "retry-after": "5400" }],
  [{ "retry-after-ms": "5400000" }],
  [{ "retry-after": "Mon, 01 Jan 2001 01:30:00 GMT", date: "Mon, 01 Jan 2001 00:00:00 GMT" }],
])("honours %j, even at the first request", async (headers) => {
  const { ask, waits } = await modelFor((n) => (n === 1 ? failing(429, "Later.", headers) : OK));
  await ask();
  expect(waits).toEqual([5400]);
});

test("a server that for ever asks for no wait is not hammered, nor waited for without end", async () => {
  const { ask, server, clock } = await modelFor(() => failing(429, "Later.", { "retry-after": "0" }));
  await expect(ask()).rejects.toMatchObject({ fault: "unavailable", message: expect.stringContaining("6 hours") });
  expect([Math.round(clock.at / (60 * MINUTE)), server.requests.length < 120]).toEqual([6, true]);
});

test("streams that are paid for are not tried for as long", async () => {
  const { ask, server, clock } = await modelFor((n) => (n === 1 ? OK : { fault: "cut-stream" }));
  await ask();
  await expect(ask()).rejects.toMatchObject({ fault: "unavailable" });
  expect([server.requests.length, clock.at > 60 * MINUTE]).toEqual([31, true]);
});

test.each([
  ["has never answered", 3000, () => {}],
  ["has passed its look-up", 360 * MINUTE, (model) => model.check()],
])("an address where nobody listens, and which %s, is tried for %i ms at most", async (_, most, before) => {
  const model = await modelFor(() => OK);
  await before(model);
  await model.server.close();
  await expect(model.ask()).rejects.toMatchObject({ message: expect.stringContaining("ECONNREFUSED") });
  expect([model.clock.at > most / 2, model.clock.at <= most]).toEqual([true, true]);
});

test.each([
  [500, "tools param requires --jinja flag", "--jinja"],
  [400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set', "vLLM"],
  [400, "registry.ollama.ai/library/gemma3:1b does not support tools", "Ollama"],
  [500, "Jinja Exception: Conversation roles must alternate user/assistant", "template"],
  [500, "image input is not supported - hint: you may need to provide the mmproj", "accepts images"],
  [400, "image exceeds 5 MB maximum: 6418576 bytes > 5242880 bytes", "smaller"],
])("%i %j is not waited out, and its remedy is named", async (status, message, remedy) => {
  const { ask, waits } = await modelFor((n) => (n === 1 ? OK : failing(status, message)));
  await ask();
  await expect(ask()).rejects.toMatchObject({ fault: "request", remedy: expect.stringContaining(remedy) });
  expect(waits).toEqual([]);
});

test("sessions that share an endpoint wait together, and one that is interrupted leaves the others waiting", async () => {
  const sleepers = [];
  const clock = {
    now: () => 0,
    sleep: (_, signal) =>
      new Promise((resolve, reject) => {
        sleepers.push(resolve);
        signal?.addEventListener("abort", () => reject(signal.reason));
      }),
  };
  const limited = failing(429, "Later.", { "retry-after": "900" });
  const { ask, waits, server } = await modelFor((n) => (n === 1 ? limited : OK), clock);
  const stop = new AbortController();
  const first = ask({ signal: stop.signal });
  await vi.waitUntil(() => sleepers.length === 1);
  const others = [ask(), ask()];
  await vi.waitUntil(() => sleepers.length === 3);
  stop.abort("stopped");
  await expect(first).rejects.toBe("stopped");
  expect([waits, server.requests.length]).toEqual([[900, 900, 900], 1]);
  for (const wake of sleepers) wake();
  expect(await Promise.all(others)).toMatchObject([{ ending: "complete" }, { ending: "complete" }]);
});

test("a reply that runs on past any model's limit is cut off", async () => {
  const { ask } = await modelFor(() => ({ text: "again ".repeat(400_000), fault: "silent-stream" }));
  const reply = await ask({ signal: AbortSignal.timeout(5000) });
  expect(reply).toMatchObject({ ending: "cut-off", usage: { estimated: true } });
});
