import { describe, expect, test } from "vitest";
import { skipBackoffs } from "../support/loopback-clock.js";
import { events, KINDS, result, seated, user } from "./seated.js";

skipBackoffs();

const read = (path, more) => ({ name: "read", arguments: { path }, ...more });
const promptOf = (usage) => usage.input + usage.cacheRead + usage.cacheWrite;

describe.each(KINDS)("%s", (kind) => {
  test("holds a conversation in which each request extends the last and is read from the cache", async () => {
    const { server, ask } = await seated(kind, [
      { text: "Looking 🙂.", calls: [read("a"), read("é🙂")] },
      { calls: [read("c")] },
      { text: "Done." },
    ]);
    const messages = [user("Begin."), user("Take care.")];
    const first = await ask(messages);
    const [a, b] = first.message.calls;
    expect(first).toMatchObject({ ending: "complete", message: { text: "Looking 🙂." }, usage: { cacheRead: 0 } });
    expect(b).toMatchObject({ name: "read", arguments: '{"path":"é🙂"}' });
    messages.push(first.message, result(a, "A"), result(b, "No such file.", true), user("Go on."));
    const second = await ask(messages);
    messages.push(second.message, result(second.message.calls[0], "C"));
    const third = await ask(messages);

    expect(server.refusals).toEqual([]);
    expect(third.message).toMatchObject({ text: "Done.", calls: [] });
    expect(third.usage).toMatchObject({ cacheRead: promptOf(second.usage), output: 13, estimated: false });
    expect(server.requests[2].conversation).toMatchObject({ system: "Be brief.", tools: ["read"] });
    expect(server.requests[2].conversation.messages).toEqual(messages.map(({ native, ...message }) => message));
    const [before, after] = server.requests.slice(1).map(({ body }) => body.messages ?? body.input);
    expect(after.slice(0, before.length)).toEqual(before);
  });

  test("sends a result's picture where the protocol wants it, and still only extends the conversation", async () => {
    const { server, ask } = await seated(kind, [{ calls: [read("a"), read("b")] }, { calls: [read("c")] }]);
    const image = { mediaType: "image/gif", base64: Buffer.from("GIF89a\x01\0\x01\0").toString("base64") };
    const { message } = await ask();
    const [a, b] = message.calls;
    const messages = [user("Begin."), message, { ...result(a, "A"), image }, result(b, "B")];
    const second = await ask(messages);
    await ask([...messages, second.message, result(second.message.calls[0], "C")]);

    expect(server.refusals).toEqual([]);
    expect(server.requests[2].conversation.messages.filter(({ images }) => images)).toMatchObject([
      { role: kind === "compatible" ? "user" : "tool", text: "A", images: [image] },
    ]);
    const [before, after] = server.requests.slice(1).map(({ body }) => body.messages ?? body.input);
    expect(after.slice(0, before.length)).toEqual(before);
  });

  test.each([...KINDS, "none"])("takes over a conversation begun by another model (%s)", async (other) => {
    const { server, ask } = await seated(kind, [{ calls: [read("a", { id: "functions.read:0" })] }, { text: "Ok." }]);
    const { message } = await ask(undefined, { seat: { kind: other === "none" ? kind : other, id: "other" } });
    if (other === "none") delete message.native;
    const reply = await ask([user("Begin."), message, result(message.calls[0], "A")]);
    expect(server.refusals).toEqual([]);
    expect(reply.message.text).toBe("Ok.");
    expect(JSON.stringify(server.requests[1].body)).not.toContain("signed-");
  });

  test("drops nameless calls, gives the others unique ids, and goes on after bad arguments", async () => {
    const calls = [
      { name: "", arguments: {} },
      { name: "read", id: "", arguments: "" },
      { name: "read", id: "same", arguments: '{"path": ' },
      { name: "read", id: "same", arguments: "[1]" },
    ];
    const { server, ask } = await seated(kind, [{ calls }]);
    const messages = [user("Begin.")];
    for (let turn = 0; turn < 3; turn++) {
      const { message } = await ask(messages);
      expect(message.calls.map((call) => call.arguments || "{}")).toEqual(["{}", '{"path": ', "[1]"]);
      messages.push(message, ...message.calls.map((call) => result(call, "Bad.", true)));
    }
    expect(new Set(messages.flatMap((message) => message.callId ?? [])).size).toBe(9);
    expect(server.refusals).toEqual([]);
  });

  test("goes on after blank replies, blank results and half a character", async () => {
    const { server, ask } = await seated(kind, [{}, { text: "\n", calls: [read("a")] }, { text: "Ok." }]);
    const messages = [user("Begin."), (await ask()).message, user("clipped \ud83d")];
    const { message } = await ask(messages);
    await ask([...messages, message, result(message.calls[0], ""), user(" ")]);
    await ask(undefined, { system: "", tools: [] });
    expect(server.refusals).toEqual([]);
  });

  test.each(["cut-off", "refused", "unfinished"])("returns no calls when the ending is %s", async (fault) => {
    const { ask } = await seated(kind, [{ text: "So", calls: [read("a"), read("b")], fault }]);
    const reply = await ask();
    expect(reply).toMatchObject({ ending: fault, usage: { estimated: false } });
    expect(reply.message).toEqual({ role: "assistant", text: "So", calls: [] });
  });

  test("takes an unknown stop reason as unfinished", async () => {
    const { ask } = await seated(kind, [{ calls: [read("a")], fault: { stop: "constructor" } }]);
    expect(await ask()).toMatchObject({ ending: "unfinished", message: { calls: [] } });
  });

  test("estimates usage that the server does not report", async () => {
    const { ask } = await seated(kind, [{ text: "x".repeat(350), fault: "no-usage" }]);
    const { usage } = await ask([user("y".repeat(3500))]);
    expect(usage).toMatchObject({ cacheRead: 0, cacheWrite: 0, output: 100, estimated: true });
    expect(usage.input).toBeCloseTo(1040, -2);
  });

  test("the server refuses a changed prefix, lost reasoning and an unanswered call", async () => {
    const { server, ask } = await seated(kind, [{ calls: [read("a")] }]);
    const { message } = await ask();
    const answered = result(message.calls[0], "A");
    for (const messages of [
      [user("Changed."), message, answered],
      [user("Begin."), { ...message, native: undefined }, answered],
      [user("Begin."), message, user("Well?")],
    ]) {
      await expect(ask(messages)).rejects.toMatchObject({ fault: "request" });
    }
    expect(server.refusals.map(({ reason }) => reason)).toEqual([
      "the reasoning is bound to a different conversation",
      "a reply came back without its reasoning",
      `no result for ${message.calls[0].id}`,
    ]);
  });
});

test("Anthropic: a paused turn is sent back as it came, and a full window is reported", async () => {
  const { server, ask } = await seated("anthropic", [{ text: "Wait.", fault: "paused" }, { fault: "context-full" }]);
  const paused = await ask();
  expect(paused.ending).toBe("paused");
  expect((await ask([user("Begin."), paused.message])).ending).toBe("context-full");
  expect(server.refusals).toEqual([]);
});

test("Responses: a refusal part is a refusal, and cached tokens are counted once", async () => {
  const output = [{ type: "message", content: [{ type: "refusal", refusal: "No." }] }];
  const details = { cached_tokens: 60, cache_write_tokens: 30 };
  const usage = { input_tokens: 100, input_tokens_details: details, output_tokens: 5 };
  const response = { status: "completed", output, usage };
  const { ask } = await seated("openai", [events({ type: "response.completed", response })]);
  expect(await ask()).toEqual({
    message: { role: "assistant", text: "No.", calls: [] },
    ending: "refused",
    usage: { input: 10, cacheRead: 60, cacheWrite: 30, output: 5, estimated: false },
  });
});
