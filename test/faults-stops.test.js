import { afterEach, expect, test, vi } from "vitest";
import { amendTask } from "../src/admin/amend.js";
import { spendingRows, totalOf } from "../src/engine/spending.js";
import { previewRun } from "../src/runner/preview.js";
import { REFS } from "../src/task/layout.js";
import { skipBackoffs } from "./support/loopback-clock.js";
import { COUNTING, call, FOUNDATION, scriptedTask, sets, unitDraft } from "./support/scripted.js";

skipBackoffs();

const WRITE = { calls: [call("write_file", { path: "out/units.json", content: { units: [unitDraft(FOUNDATION)] } })] };
const SUBMIT = { calls: [call("submit")] };
const FULL = { fault: "context-overflow" };

afterEach(() => vi.unstubAllEnvs());

/** A task whose manager gives these replies, one a request. `scope` runs it as far as the review of its split. */
async function managed(kind, replies, request) {
  const decompose = () => Array(20).fill(replies.shift());
  const model = kind === "compatible" ? {} : { model: `${kind}:m` };
  const room = await scriptedTask({ script: { decompose }, ...model, ...request });
  for (const [name, value] of Object.entries(room.server.env)) vi.stubEnv(name, value);
  return Object.assign(room, {
    scope: () => room.run({ mode: "attended" }),
    sent: () => room.server.requests.map(({ conversation }) => conversation),
    endings: () => room.events("model.replied").map(({ ending }) => ending),
    spent: () => totalOf(spendingRows(room.task)),
  });
}

const unavailable = (words) => ({
  id: "provider-unavailable",
  message: expect.stringContaining(words),
  next_command: expect.stringContaining("resume"),
});

async function expectOneGoodSession(room) {
  expect(await room.scope()).toMatchObject({ id: "approval-needed" });
  expect(room.sessions()).toEqual(["decompose.1"]);
}

test.each([
  ["a missing key", "anthropic:m", { ANTHROPIC_API_KEY: "" }, "ANTHROPIC_API_KEY is not set"],
  ["a wrong key", "openai:m", { OPENAI_API_KEY: "wrong" }, "refused the key in OPENAI_API_KEY"],
  ["an unknown id", "anthropic:no-such", {}, "anthropic:no-such is no model"],
])("%s stops a run, and a dry run, before the source is indexed", async (_, model, env, words) => {
  const room = await managed("compatible", [], { model });
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  expect((await previewRun(room.task, {})).stop).toMatchObject(unavailable(words));
  expect(await room.run()).toMatchObject(unavailable(words));
  expect([room.events("source.indexed"), room.sessions(), room.sent()]).toEqual([[], [], []]);
});

test("billing, key and refusal stop at once, and a resume sends the same request again", async () => {
  const stops = { billing: "out of credit", key: "refused the key", refused: "refused to go on" };
  const room = await managed("openai", [WRITE, ...Object.keys(stops).map((fault) => ({ fault })), SUBMIT]);
  for (const words of Object.values(stops)) expect(await room.scope()).toMatchObject(unavailable(words));
  await expectOneGoodSession(room);
  expect(room.sent().slice(1)).toEqual(Array(4).fill(room.sent()[1]));
  expect(room.events("model.waiting")).toEqual([]);
});

test.each([
  ["anthropic", ["end_turn", "stop_sequence"], ["pause_turn", "compaction"], "max_tokens", "server_timeout"],
  ["openai", [undefined], [], "max_output_tokens", "max_messages"],
  ["compatible", ["stop", "function_call"], [], "length", "abort"],
])("%s: a session goes on after each stop reason", async (kind, ends, pauses, cut, other) => {
  const stopping = (reply) => (stop) => ({ ...reply, fault: stop && { stop } });
  const room = await managed(kind, [
    ...ends.map(stopping({ text: "Done." })),
    WRITE,
    ...pauses.map(stopping({ text: "Thinking." })),
    ...[cut, other].map(stopping({ calls: [call("delete_file", { path: "out/units.json" })] })),
    SUBMIT,
  ]);
  await expectOneGoodSession(room);
  const paused = pauses.map(() => "paused");
  expect(room.endings()).toEqual([
    ...ends.map(() => "complete"),
    "complete",
    ...paused,
    "cut-off",
    "unfinished",
    "complete",
  ]);
  expect(room.results("decompose.1", "delete_file")).toEqual([]);
});

const LOG = "write_file out/units.json\n  -> Saved";

test.each([
  ["are its own", "anthropic", { fault: "context-full" }, { text: "Only submit is left." }, "Only submit is left."],
  ["overflow too", "openai", FULL, FULL, LOG],
  ["are a bad request", "compatible", FULL, { fault: "bad-request" }, LOG],
  ["are refused", "compatible", FULL, { text: "I will not.", fault: "refused" }, LOG],
])("a full context goes on afresh with its files when the notes %s", async (_, kind, full, notes, carried) => {
  const room = await managed(kind, [WRITE, full, notes, SUBMIT]);
  await expectOneGoodSession(room);
  expect(room.sent().at(-1).messages).toEqual([{ role: "user", text: expect.stringContaining(carried) }]);
  expect(room.events("context.restarted")).toHaveLength(1);
});

test("a fault during the notes stops the run with its broken streams counted, and a resume asks again", async () => {
  const outage = [{ fault: "cut-stream" }, { fault: "stream-error" }, { fault: "billing" }];
  const room = await managed("anthropic", [WRITE, FULL, ...outage, { text: "Go." }, SUBMIT]);
  expect(await room.scope()).toMatchObject(unavailable("out of credit"));
  expect(room.endings()).toEqual(["complete", "context-full", "broken", "broken"]);
  const outputs = room.events("model.replied").map(({ usage }) => usage.output);
  expect(room.spent().output_tokens).toBe(outputs[0] + 2 * outputs[2]);

  await expectOneGoodSession(room);
  expect(room.sent().at(-2)).toEqual(room.sent()[2]);
});

test("a unit that keeps filling the context is split by the manager", async () => {
  const room = await scriptedTask({
    config: { pipeline: { polish: false, commit: false } },
    units: [FOUNDATION, "unit-text"],
    script: {
      "analyse.unit-text": () => [FULL],
      [`analyse.${COUNTING}`]: () => [{ fault: "billing" }],
      "decompose.2": sets("units", { units: [FOUNDATION, COUNTING, "unit-initials"].map(unitDraft) }),
    },
  });
  expect(await room.run()).toMatchObject(unavailable("out of credit"));
  expect(room.events("context.restarted")).toHaveLength(3);
  expect(room.events("ticket.raised")).toMatchObject([{ unit_id: "unit-text", kind: "split-required" }]);
  expect(room.sessions()).toEqual(expect.arrayContaining(["decompose.2", `analyse.${COUNTING}.1`]));
});

test("a manager that keeps filling its context has no unit to split", async () => {
  const room = await managed("compatible", Array(7).fill(FULL));
  expect(await room.scope()).toMatchObject({ id: "scope-too-large" });
});

test("other models take over in mid-session, and each is billed for its own turns", async () => {
  const outOfCredit = { fault: "billing" };
  const list = { text: "Looking.", calls: [call("list_files")] };
  const room = await managed("compatible", [WRITE, outOfCredit, list, outOfCredit, list, outOfCredit, SUBMIT]);
  const successors = ["anthropic:m", "openai:m", "openai:other"];
  for (const model of successors) {
    expect(await room.scope()).toMatchObject(unavailable("out of credit"));
    await amendTask(room.task, { model }, async () => {});
  }
  await expectOneGoodSession(room);
  expect(room.sent().at(-1).messages).toHaveLength(7);
  expect(room.read(REFS.costs).rows.map(({ model }) => model)).toEqual(["compatible:scripted", ...successors]);
});

test("a server that reports no usage is held to the cost cap by an estimate", async () => {
  const room = await managed("compatible", [{ ...WRITE, fault: "no-usage" }]);
  expect(await room.run({ maxCostUsd: 0.001 })).toMatchObject({ id: "budget-exhausted" });
  expect(room.spent()).toMatchObject({ turns: 1, estimated: true });
});

test("a server that silently cuts the prompt stops the run before its reply has any effect", async () => {
  const room = await managed("compatible", [{ ...WRITE, fault: "truncated-prompt" }]);
  expect(await room.scope()).toMatchObject(unavailable("Enlarge the server's context"));
  expect(room.events("tool.called")).toEqual([]);
});
