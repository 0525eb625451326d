import { expect, test } from "vitest";
import { answerBatch } from "../../src/session/batch.js";
import { parseBatch } from "../../src/session/batch-text.js";
import { batchLines } from "../../src/ui/seats.js";
import { newDesk, openDesk } from "./desk.js";

const run = ({ session }, text) => answerBatch(session, parseBatch(text));

test("a batch writes text as it is, counts as one turn, and stops at the call that ends the session", async () => {
  const desk = newDesk({ f: "one two\n" });
  const content = '"a\\n" $HOME `b`\n\n@@@ submit\n';
  const batch = await run(
    desk,
    `%%%% write_file out/a b\n${content}%%%% edit_file out/f\n%%%% old_text:\none\n%%%% new_text:\n1\n\n` +
      '%%%% submit\n\n%%%% delete_file {"path": "out/f"}\n',
  );
  expect([desk.bytes("a b").toString(), desk.bytes("f").toString()]).toEqual([content, "1\n two\n"]);
  expect(batchLines(batch)).toEqual([
    '=== 1 of 4: write_file "out/a b": ok ===',
    "Saved out/a b.",
    '=== 2 of 4: edit_file "out/f": ok ===',
    "Saved out/f.",
    "=== 3 of 4: submit: ok ===",
    "Accepted. Your session is over.",
    '=== 4 of 4: delete_file "out/f": not run, because the session is over ===',
  ]);
  expect([batch.outcome, batch.ended, openDesk(desk.folder).transcript.turns]).toEqual(["ok", true, 1]);
  expect(desk.events.map(({ tool }) => tool)).toEqual(["write_file", "edit_file", "submit"]);
});

test("a failed change holds back the submit, but not the other changes", async () => {
  const batch = await run(newDesk(), "@@@ write_file source/a\na\n@@@ write_file out/b\nb\n@@@ submit\n");
  expect(batch).toMatchObject({
    outcome: "denied",
    ended: false,
    results: [{ outcome: "denied" }, { outcome: "ok" }],
    not_run: [{ tool: "submit", reason: "a change before the submit failed" }],
  });
});

test.each([
  ["", "does not begin with a mark"],
  ["submit\n", "does not begin with a mark"],
  ["@@@ content:\na\n", "Line 1 gives an argument before any call"],
  ["@@@ write_file out/a\n@@@ -1,2 +1,2 @@@\n", "Line 2 begins with the mark"],
  ['@@@ search {"pattern":\n"a"}\n', "on line 1 are not a JSON object"],
  ["@@@ edit_file out/a\ntext\n", "belongs to no argument of edit_file"],
  ["@@@ submit\n".repeat(201), "may hold 200 calls"],
])("a malformed batch is refused whole (%#)", (text, fault) => expect(() => parseBatch(text)).toThrow(fault));

test("read_file reads several files, and the journal has each read and each denial", async () => {
  const desk = newDesk({ a: "x\n", b: "y" });
  const [outcome, text] = await desk.call("read_file", { paths: ["out/a", "source/s", "out/b"] });
  expect(outcome).toBe("denied");
  expect(text).toMatch(/^==> "out\/a" <==\n1\tx\n==> "source\/s" <==\n.+\n==> "out\/b" <==\n1\ty\n$/);
  expect(desk.events.map(({ path, outcome }) => `${path} ${outcome}`)).toEqual([
    "out/a ok",
    "source/s denied",
    "out/b ok",
  ]);
  expect((await desk.call("read_file"))[0]).toBe("error");
});

test("files past the bound of one read are left out, and are not journaled as read", async () => {
  const names = ["a", "b", "c", "d", "e"];
  const desk = newDesk(Object.fromEntries(names.map((name) => [name, `${"x".repeat(999)}\n`.repeat(20)])));
  const [outcome, text] = await desk.call("read_file", { paths: names.map((name) => `out/${name}`) });
  expect([outcome, desk.events.length]).toEqual(["ok", 3]);
  expect(text).toContain("No room for the last 2 files");
});
