import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../src/support/hash.js";
import { Journal } from "../../src/task/journal.js";
import { tempFolder } from "../support/files.js";

const event = (backend) => ({ type: "sandbox.ready", backend });
const read = (folder) => [...new Journal(folder).entries()].map(({ backend }) => backend);
const broken = (how) =>
  expect.objectContaining({ code: "JOURNAL_BROKEN", exit: 4, message: expect.stringContaining(how) });

function written() {
  const folder = tempFolder();
  new Journal(folder).append(["a", "b é😀\n", "c"].map(event));
  const file = join(folder, "journal.jsonl");
  return { folder, file, head: join(folder, "journal-head.json"), lines: readFileSync(file, "utf8").split(/(?<=\n)/) };
}

function rehashed(line, change) {
  const { hash: _, ...body } = { ...JSON.parse(line), ...change };
  return `${JSON.stringify({ ...body, hash: sha256(JSON.stringify(body)) })}\n`;
}

test("each line holds its own hash and the one before, across openings", () => {
  const { folder, file } = written();
  const journal = new Journal(folder);
  expect(journal.length).toBe(3);
  journal.append([event("d")]);
  const entries = [...journal.entries()];
  expect(entries.map(({ seq, prev }) => [seq, prev])).toEqual([
    [1, "0".repeat(64)],
    [2, entries[0].hash],
    [3, entries[1].hash],
    [4, entries[2].hash],
  ]);
  expect(readFileSync(file, "utf8")).toBe(entries.map((entry) => rehashed(JSON.stringify(entry))).join(""));
  expect(read(tempFolder())).toEqual([]);
});

test.each([
  ["an edited line", ([a, b, c]) => [a, b.replace('"b ', '"B '), c], "line 2: the line was changed"],
  [
    "an edited line with a new hash",
    ([a, b, c]) => [a, rehashed(b, { backend: "B" }), c],
    "line 3: a line was removed, moved or replaced",
  ],
  ["a replaced last line", ([a, b, c]) => [a, b, rehashed(c, { backend: "C" })], "line 3: it is not the head"],
  ["a removed line", ([a, , c]) => [a, c], "line 2: a line was removed, moved or replaced"],
  ["reordered lines", ([a, b, c]) => [b, a, c], "line 1: a line was removed, moved or replaced"],
  ["a repeated line", ([a, b, c]) => [a, b, c, c], "line 4: a line was removed, moved or replaced"],
  ["a cut tail", ([a, b]) => [a, b], "line 3: it ends there, but once had 3 lines"],
  ["a cut within the last line", ([a, b, c]) => [a, b, c.slice(0, 30)], "line 3: it ends there, but once had 3 lines"],
])("%s shows", (_, change, how) => {
  const { folder, file, lines } = written();
  writeFileSync(file, change(lines).join(""));
  expect(() => read(folder)).toThrow(broken(how));
});

test("nothing is appended to a journal whose tail was cut", () => {
  const { folder, file, lines } = written();
  writeFileSync(file, lines[0]);
  expect(() => new Journal(folder).append([event("d")])).toThrow(broken("shorter than its head says"));
  expect(readFileSync(file, "utf8")).toBe(lines[0]);
});

test.each([
  ["head", "missing or damaged"],
  ["file", "once had 3 lines"],
])("a missing %s shows", (which, how) => {
  const journal = written();
  rmSync(journal[which]);
  expect(() => read(journal.folder)).toThrow(broken(how));
});

test("whole lines beyond the head are kept; a torn one is passed over by a reader and cut off by a writer", () => {
  const { folder, file, head } = written();
  const lagging = readFileSync(head);
  new Journal(folder).append([event("d")]);
  writeFileSync(head, lagging);
  appendFileSync(file, '{"seq":5,"ti');
  expect(read(folder).slice(2)).toEqual(["c", "d"]);
  expect(readFileSync(file, "utf8")).toMatch(/"ti$/);
  new Journal(folder).append([event("e")]);
  expect(read(folder).slice(2)).toEqual(["c", "d", "e"]);
});
