import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { InputDraft } from "../../src/artifacts/cases.js";
import { connect } from "../../src/models/connect.js";
import { defineTool, ok } from "../../src/session/tool.js";
import { runSession } from "../../src/session/turn-loop.js";
import { sha256 } from "../../src/support/hash.js";
import { KINDS, seated } from "../models/seated.js";
import { skipBackoffs } from "../support/loopback-clock.js";
import { checkPlainSchema } from "../support/loopback-rules.js";
import { calls, newDesk, openDesk, scripted, USAGE } from "./desk.js";

skipBackoffs();

const SUBMITTED = { kind: "submitted", value: "work" };
const LIST = { calls: [{ name: "list_files" }] };
const SUBMIT = { calls: [{ name: "submit" }] };

/** Plays the session against the strict server, which must refuse nothing. */
async function served({ session }, kind, scripts) {
  const { server } = await seated(kind, scripts);
  const model = await connect({ kind, id: "m" }, { env: server.env, baseUrl: server.url });
  const end = await runSession(session, scripted([], { model })).catch((error) => error);
  expect(server.refusals).toEqual([]);
  return { end, requests: server.requests };
}

test("a tool's schema is plain, says its bounds in words, and is still enforced", async () => {
  const shape = {
    inputs: z.array(InputDraft).min(1).max(20),
    note: z.string().regex(/\S/).max(2000).describe("Why."),
    kind: z.literal("a").nullable(),
    pattern: z.int().min(1).default(3),
  };
  const { parameters, call } = defineTool("t", "T.", shape, () => ok("Ran."));
  checkPlainSchema(parameters);
  expect(parameters.required).toEqual(["inputs", "note", "kind"]);
  expect(parameters.properties).toMatchObject({
    inputs: { items: { properties: { before: { items: { required: ["call"] } } } } },
    note: { type: "string", description: "Why. At most 2000 characters." },
    kind: { anyOf: [{ enum: ["a"] }, { type: "null" }] },
    pattern: { type: "integer", description: "At least 1. Default: 3." },
  });
  const outcome = async (note) => (await call(JSON.stringify({ inputs: [{}], kind: "a", note }))).outcome;
  expect(await Promise.all(["x", " ", "x".repeat(2001)].map(outcome))).toEqual(["ok", "error", "error"]);
});

const BOUNDED = {
  name: "submit",
  description: "Submits.",
  parameters: { type: "object", properties: { why: { type: "string", pattern: "\\S", maxLength: 2000 } } },
};

/** A session that was stored with a schema that is not plain. */
function storedDesk(...entries) {
  const { folder } = newDesk();
  const start = { type: "start", system: "System.", brief: "Brief.", tools: [BOUNDED] };
  writeFileSync(join(folder, "transcript.jsonl"), [start, ...entries].map((e) => `${JSON.stringify(e)}\n`).join(""));
  return openDesk(folder);
}

test.each(KINDS)("%s: a session stored with bounded schemas goes on with plain ones", async (kind) => {
  const desk = storedDesk();
  checkPlainSchema(desk.transcript.start.tools[0].parameters);
  expect((await served(desk, kind, [LIST, LIST, SUBMIT])).end).toEqual(SUBMITTED);
});

test("a model whose reasoning is bound to the stored schemas keeps them, and another gets plain ones", async () => {
  const sentAfter = async (model) => {
    const message = { role: "assistant", text: "Hm.", calls: [] };
    const billing = { model, usage: USAGE, costUsd: 0 };
    const seat = scripted([calls(["list_files"]), calls(["submit"])]);
    await runSession(storedDesk({ type: "reply", ending: "complete", message, billing }).session, seat);
    return seat.requests.map(({ tools }) => tools[0].parameters.properties.why.maxLength);
  };
  expect([await sentAfter("scripted"), await sentAfter("other")]).toEqual([
    [2000, 2000],
    [undefined, undefined],
  ]);
});

test("on Chat Completions the user speaks only after the assistant, whatever went wrong before", async () => {
  const cut = { ...LIST, fault: "cut-off" };
  const scripts = [cut, LIST, cut, cut, { text: "" }, LIST, LIST, cut, SUBMIT];
  const { end, requests } = await served(newDesk(), "compatible", scripts);
  expect(end).toEqual(SUBMITTED);
  expect(requests[3].conversation.messages.map(({ role }) => role)).toEqual("user user assistant tool user".split(" "));
});

test("a session that shares no backoff still outlasts an outage that follows a reply", async () => {
  const down = Array(9).fill({ fault: { status: 502, body: "Bad gateway" } });
  expect((await served(newDesk(), "compatible", [LIST, ...down, SUBMIT])).end).toEqual(SUBMITTED);
});

const ARGS = '{"path": "out/f"}';

test.each([
  `<tool_call>\n{"name": "read_file", "arguments": ${ARGS}}\n</tool_call>`,
  `I will read it.\n\`\`\`json\n{\n  "name": "read_file",\n  "arguments": ${ARGS}\n}\n\`\`\``,
  `{"type": "function", "parameters": ${ARGS}, "name": "read_file"}`,
  `<|python_tag|>{"name": "unheard_of", "parameters": {}}`,
  `[TOOL_CALLS]read_file[ARGS]${ARGS}`,
  `read_file${ARGS}`,
  "<function=read_file>\n<parameter=path>\nout/f\n</parameter>\n</function>",
  `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read_file<｜tool▁sep｜>${ARGS}`,
  `<|channel|>commentary to=functions.read_file <|message|>${ARGS}`,
  '<invoke name="read_file"><parameter name="path">out/f</parameter></invoke>',
  "<read_file>\n<path>out/f</path>\n</read_file>",
  '[read_file(path="out/f")]',
  "```tool_code\nsubmit()\n```",
  `Action: read_file\nAction Input: ${ARGS}`,
])("the model is told that %j is only text", async (text) => {
  const seat = scripted([{ text }, calls(["submit"])]);
  expect(await runSession(newDesk().session, seat)).toEqual(SUBMITTED);
  expect(seat.requests[1].messages.at(-1).text).toContain("wrote a tool call as plain text");
});

test.each(["I will now submit (once more) and search.", '{"name": "left-pad", "arguments": 2}', "Use `read_file`."])(
  "%j is talk, and no call",
  async (text) => {
    const seat = scripted([{ text }, calls(["submit"])]);
    await runSession(newDesk().session, seat);
    expect(seat.requests[1].messages.at(-1).text).toMatch(/^Only tool calls/);
  },
);

test("the third call as text stops with the servers' settings, and the session outlasts any number of such stops", async () => {
  const { session, transcript } = newDesk();
  const seat = scripted([...Array(6).fill({ text: '<tool_call>{"name": "submit"}</tool_call>' }), calls(["submit"])]);
  for (const asked of [3, 6]) {
    await expect(runSession(session, seat)).rejects.toMatchObject({
      message: expect.stringContaining("as plain text"),
      remedy: expect.stringMatching(/llama\.cpp.*--jinja.*vLLM.*--tool-call-parser.*Ollama/s),
    });
    expect([seat.requests.length, transcript.exchanges]).toEqual([asked, []]);
  }
  expect(await runSession(session, seat)).toEqual(SUBMITTED);
});

/** The second request of a session in which `name` has looked `times` times at one picture. */
async function afterViewing(name, { side = 100, bytes = 100, times = 1 }) {
  const data = Buffer.alloc(bytes);
  data.write("GIF89a");
  for (const at of [6, 8]) data.writeUInt16LE(side, at);
  const { session } = newDesk({ "a.gif": data });
  const image = { path: "out/a.gif", sha256: sha256(data), bytes, mediaType: "image/gif" };
  session.tools.push(defineTool("view", "Shows.", { n: z.int() }, () => ({ ...ok("Shown."), image })));
  const seat = scripted([calls(...Array.from({ length: times }, (_, n) => ["view", { n }])), calls(["submit"])]);
  seat.model.name = name;
  await runSession(session, seat);
  const { messages, tools } = seat.requests[1];
  if (tools.length === 0) return "restarted";
  return messages.at(-1).image ? "sent" : /too large/.test(messages.at(-1).text) && "too large";
}

test.each([
  ["anthropic:m", { bytes: 7_500_000 }, "sent"],
  ["anthropic:m", { bytes: 7_500_001 }, "too large"],
  ["bedrock:m", { bytes: 3_932_161 }, "too large"],
  ["vertex:m", { bytes: 3_932_161 }, "too large"],
  ["openai:m", { bytes: 7_500_001 }, "sent"],
  ["bedrock:m", { bytes: 3_500_000, times: 4 }, "restarted"],
  ["anthropic:m", { side: 2001, times: 20 }, "sent"],
  ["anthropic:m", { side: 2001, times: 21 }, "restarted"],
  ["anthropic:m", { side: 2000, times: 21 }, "sent"],
])("%s and pictures of %j: %s", async (name, pictures, outcome) => {
  expect(await afterViewing(name, pictures)).toBe(outcome);
});
