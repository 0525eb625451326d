import { expect, test } from "vitest";
import { z } from "zod";
import { jsonSchemaOf, OUTPUTS } from "../../src/artifacts/registry.js";
import { shapeOf } from "../../src/session/shape.js";
import { defineTool, ok } from "../../src/session/tool.js";
import { sha256 } from "../../src/support/hash.js";
import { newDesk } from "./desk.js";

test.each(["", " ", "null", '""', '"{}"', '{"path":null}', JSON.stringify('{"path":"out"}')])(
  "the arguments %j are understood",
  async (args) => {
    expect(await newDesk({ f: "" }).call("list_files", args)).toEqual(["ok", "out/f"]);
  },
);

test.each([
  ["", "- $.path: is required"],
  ['{"path":"out/f","ofset":1}', '- $.ofset: unknown key; did you mean "offset"?'],
  ['{"path":"out/f","offset":"two"}', "- $.offset: Invalid input: expected number, received string"],
  ["[]", "- $: Invalid input: expected object, received array"],
])("the arguments %j are a tool error", async (args, problem) => {
  expect(await newDesk().call("read_file", args)).toEqual([
    "error",
    `The arguments do not fit read_file. Nothing was done.\n${problem}`,
  ]);
});

test("arguments that break off are not repaired", async () => {
  const { call, session } = newDesk();
  expect(await call("write_file", '{"path":"out/f","content":"ab')).toEqual([
    "error",
    expect.stringMatching(/^The arguments are not JSON/),
  ]);
  expect(session.mounts.list("")).toEqual([]);
});

test("a field that arrives as JSON text is decoded once, and only where no text is wanted", async () => {
  const shape = { list: z.array(z.string()), options: z.object({ n: z.int() }).optional(), text: z.string() };
  const tool = defineTool("echo", "", shape, (args) => ok(JSON.stringify(args)));
  const { text } = await tool.call(JSON.stringify({ list: '["[1]"]', options: '{"n":1}', text: "[2]" }));
  expect(JSON.parse(text)).toEqual({ list: ["[1]"], options: { n: 1 }, text: "[2]" });
  expect((await tool.call(JSON.stringify({ list: '"[]"', text: "" }))).outcome).toBe("error");
});

test("an unknown tool is denied, and the event holds hashes, not content", async () => {
  const { call, events } = newDesk();
  const args = '{"path":"out/f"}';
  const text =
    "You have no such tool. Yours are list_files, read_file, search, write_file, edit_file, delete_file, submit, block.";
  expect(await call("constructor", args)).toEqual(["denied", text]);
  expect(events).toEqual([
    {
      type: "tool.called",
      call_id: "call_1",
      tool: "constructor",
      path: "out/f",
      arguments_sha256: sha256(args),
      outcome: "denied",
      result_sha256: sha256(text),
    },
  ]);
});

test("the sixth rejected submit ends the session, and no later call has any effect", async () => {
  const problems = [{ path: "$.a", message: "is required" }];
  const { call, transcript, session } = newDesk({}, { review: async () => ({ ok: false, problems }) });
  for (const left of [5, 4, 3, 2, 1]) {
    expect(await call("submit")).toEqual([
      "error",
      `Not accepted. Mend these, then submit again (tries left: ${left}).\n- $.a: is required`,
    ]);
  }
  await call("submit");
  await call("write_file", { path: "out/late", content: "" });
  expect([transcript.end, session.mounts.list("")]).toEqual([{ kind: "rejected", problems }, []]);
});

test("block takes only the role's own reasons", async () => {
  const { call, transcript } = newDesk();
  expect((await call("block", { reason: "bored", summary: "x" }))[0]).toBe("error");
  await call("block", { reason: "spec-gap", summary: "No rounding rule." });
  expect(transcript.end).toEqual({ kind: "blocked", reason: "spec-gap", summary: "No rounding rule." });
});

test("a schema is sketched with its optional fields, choices and notes", () => {
  const schema = z.object({
    kind: z.enum(["a", "b"]).describe("Which."),
    rows: z.array(z.object({ n: z.int().nullable() })).optional(),
  });
  expect(shapeOf(z.toJSONSchema(schema))).toBe(
    '{\n  kind: "a" | "b"  // Which.\n  rows?: [{\n    n: integer | null\n  }]\n}',
  );
});

test.each(Object.keys(OUTPUTS))("the sketch of %s has a type for every field", (kind) => {
  expect(shapeOf(jsonSchemaOf(kind))).not.toMatch(/(: |\[|\| )(undefined|object)\b/);
});
