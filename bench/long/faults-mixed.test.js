import { LLMock } from "@copilotkit/aimock";
import fc from "fast-check";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { skipBackoffs } from "../../test/support/loopback-clock.js";
import { COUNTING, scriptedTask, turnsFor } from "../../test/support/scripted.js";

skipBackoffs();

const STEPS = ["decompose", "analyse", "sanitize", "plan", "implement", "polish", "verify"];
const FAULTS = ["rate-limit", "overloaded", "cut-stream", "closed-stream", "stream-error", "cut-off"];

afterEach(() => vi.unstubAllEnvs());

/** Six of every twenty requests fail, one in each way, in an order that the seed fixes. */
function newDeck(seed) {
  const cards = [...FAULTS, ...Array(14).fill(undefined)];
  const rounds = fc.sample(fc.shuffledSubarray(cards, { minLength: cards.length }), { seed, numRuns: 5 });
  const order = rounds.flat();
  const drawn = [];
  const peek = () => order[drawn.length];
  return { drawn, peek, draw: () => drawn[drawn.push(peek()) - 1] };
}

/** What a good model calls in the session, one call a turn. */
const callsFor = (brief) => [{ name: "list_files", arguments: {} }, ...turnsFor(brief, {}, [COUNTING])[0]];

async function expectCompletion(room, env, { drawn }) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  expect(await room.run()).toMatchObject({ id: "coverage-complete" });
  const faults = drawn.filter(Boolean);
  expect(new Set(faults)).toEqual(new Set(FAULTS));
  expect(room.events("model.waiting")).toHaveLength(faults.filter((fault) => fault !== "cut-off").length);
  expect(room.events("session.ended").map(({ outcome }) => outcome)).toEqual(STEPS.map(() => "submitted"));
  const outcomes = room.events("tool.called").map(({ outcome }) => outcome);
  expect(outcomes).toEqual(Array(drawn.length - faults.length).fill("ok"));
}

describe.each([
  ["anthropic", 1],
  ["openai", 2],
  ["compatible", 3],
])("with three requests in ten failing, a task completes through %s", (kind, seed) => {
  test("on the loopback server", async () => {
    const deck = newDeck(seed);
    const play = (_, { brief }) => {
      const fault = deck.draw();
      return callsFor(brief).map((call) => ({ calls: [call], fault }));
    };
    const script = Object.fromEntries(STEPS.map((step) => [step, play]));
    const room = await scriptedTask({
      script,
      units: [COUNTING],
      ...(kind !== "compatible" && { model: `${kind}:scripted` }),
    });
    await expectCompletion(room, room.server.env, deck);
  });

  test("on aimock", async () => {
    const deck = newDeck(seed + 10);
    const url = await startAimock(deck);
    const room = await scriptedTask({
      units: [COUNTING],
      model: `${kind}:scripted`,
      baseUrl: kind === "compatible" ? `${url}/v1` : undefined,
    });
    await expectCompletion(room, { ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: `${url}/v1` }, deck);
  });
});

/** aimock can neither close a stream cleanly nor put an error into one: those cards cut it earlier, and give a 500. */
async function startAimock(deck) {
  const failing = (status, type) => ({ answer: { status, error: { type, message: "Try later." }, retryAfter: 0 } });
  const ways = new Map([
    [undefined, {}],
    ["rate-limit", failing(429, "rate_limit_error")],
    ["overloaded", failing(529, "overloaded_error")],
    ["stream-error", failing(500, "api_error")],
    ["cut-stream", { truncateAfterChunks: 2, latency: 1, chunkSize: 1 }],
    ["closed-stream", { truncateAfterChunks: 1 }],
    ["cut-off", { finishReason: "length" }],
  ]);
  const mock = new LLMock({ host: "127.0.0.1", port: 0, chunkSize: 200 });
  for (const [fault, { answer, finishReason, ...delivery }] of ways) {
    const response = ({ messages }) => {
      deck.draw();
      const calls = callsFor(messages.find(({ role }) => role === "user").content);
      const call = calls[messages.filter(({ role }) => role === "tool").length];
      return answer ?? { toolCalls: [{ name: call.name, arguments: JSON.stringify(call.arguments) }], finishReason };
    };
    mock.addFixture({ match: { predicate: () => deck.peek() === fault }, response, ...delivery });
  }
  onTestFinished(() => mock.stop());
  return mock.start();
}
