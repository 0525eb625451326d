import { expect, test } from "vitest";
import { skipBackoffs } from "../support/loopback-clock.js";
import { events, result, seated, user } from "./seated.js";

skipBackoffs();

const piece = (name, written, more) => ({
  choices: [{ delta: { tool_calls: [{ ...more, function: { name, arguments: written } }] } }],
});
const stop = { choices: [{ finish_reason: "stop" }] };
const counted = (tokens) =>
  events(piece("read", "{}"), stop, { usage: { prompt_tokens: tokens, completion_tokens: 1 } });

test.each([
  ["no index", [piece("read", '{"n":', { id: "a" }), piece(null, "1}"), piece("read", '{"n":2}', { id: "b" })]],
  ["no index and no id", [piece("read", '{"n":1}'), piece("read", '{"n":2}')]],
  ["one index", [piece("read", '{"n":1}', { index: 0, id: "a" }), piece("read", '{"n":2}', { index: 0, id: "b" })]],
  ["objects for arguments", [piece("read", { n: 1 }, { index: 0 }), piece("read", { n: 2 }, { index: 1 })]],
  [
    "interleaved pieces that repeat the name",
    [
      piece("read", '{"n":', { index: 0, id: "a" }),
      piece("read", '{"n":', { index: 1, id: "b" }),
      piece("read", "1}", { index: 0, id: "a" }),
      piece("read", "2}", { index: 1, id: "b" }),
    ],
  ],
])("puts together calls streamed with %s", async (_, chunks) => {
  const { ask } = await seated("compatible", [events({}, { choices: [{}] }, ...chunks, stop)]);
  const { message, ending } = await ask();
  expect(ending).toBe("complete");
  expect(message.calls.map((call) => `${call.name} ${call.arguments}`)).toEqual(['read {"n":1}', 'read {"n":2}']);
});

test("counts reasoning that appears only in the total", async () => {
  const usage = { prompt_tokens: 50, completion_tokens: 5, total_tokens: 155 };
  const { ask } = await seated("compatible", [events({ ...stop, usage })]);
  expect((await ask()).usage).toMatchObject({ input: 50, output: 105 });
});

test("notices a prompt that was silently cut", async () => {
  const { ask, waits } = await seated("compatible", [{ text: "Fine.", fault: "truncated-prompt" }]);
  await expect(ask([user("some words ".repeat(500))])).rejects.toMatchObject({
    fault: "prompt-truncated",
    remedy: expect.stringContaining("OLLAMA_CONTEXT_LENGTH"),
  });
  expect(waits).toEqual([]);
});

test("notices a count that stops growing, unless a user's turn may have let reasoning go", async () => {
  const { ask } = await seated("compatible", [counted(4000)]);
  const { message } = await ask();
  const messages = [user("Begin."), message, result(message.calls[0], "word ".repeat(1500))];
  await expect(ask(messages)).rejects.toMatchObject({ fault: "prompt-truncated" });
  expect((await ask([...messages, user("Go on.")])).ending).toBe("complete");
});

test("does not take text that packs into few tokens for a cut prompt", async () => {
  const { ask } = await seated("compatible", [counted(1200)]);
  expect((await ask([user(`x${" ".repeat(80)}\n`.repeat(500))])).ending).toBe("complete");
});
