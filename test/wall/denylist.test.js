import { symlinkSync } from "node:fs";
import { delimiter, join, relative } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readDenylist } from "../../src/wall/denylist.js";
import { tempFolder } from "../support/files.js";

const read = (...paths) => readDenylist({ CLEAN_ROOM_PRIVATE_IDENTIFIER_DENYLIST: paths.join(delimiter) });
const terms = (count, from = 0) => Array.from({ length: count }, (_, at) => `secret${from + at}\n`).join("");

test("an unset or empty variable denies nothing", () => {
  expect([readDenylist({}), read("", " ")]).toEqual(Array(2).fill({ terms: [], files: [] }));
});

test("reads files as people save and name them", () => {
  const folder = tempFolder({
    a: "\ufeff# note\r\n\r\n  Blue Heron \r\nC#\r\n",
    b: Buffer.from("\ufeffcafé\rC#", "utf16le"),
  });
  symlinkSync("a", join(folder, "link"));
  vi.stubEnv("HOME", folder);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(read("~/a", relative(".", join(folder, "b")), "~/link", "")).toEqual({
    terms: ["Blue Heron", "C#", "café"],
    files: [join(folder, "a"), join(folder, "b")],
  });
});

test.each([
  ["UTF-16LE", (bytes) => bytes],
  ["UTF-16BE", (bytes) => bytes.swap16()],
])("reads %s with and without a mark", (_name, order) => {
  const saved = (mark) => order(Buffer.from(`${mark}Blue Heron\r\ncafé\r\n`, "utf16le"));
  const folder = tempFolder({ marked: saved("\ufeff"), bare: saved("") });
  for (const name of ["marked", "bare", "bare/"])
    expect(read(join(folder, name)).terms).toEqual(["Blue Heron", "café"]);
});

test("accepts each limit exactly", () => {
  const folder = tempFolder({ a: "#".repeat(1_000_000), b: terms(19_999), c: "𝒳".repeat(512) });
  expect(read(...["a", "b", "c"].map((name) => join(folder, name))).terms).toHaveLength(20_000);
});

test.each([
  [{ list: "secret\n".padEnd(1_000_001, "#") }, "is over the limit of 1,000,000 bytes"],
  [{ first: terms(20_000), list: terms(1, 20_000) }, "takes the denylist over the limit of 20,000 terms"],
  [{ list: `a\n${"secret".padEnd(513, "x")}` }, "has a term over the limit of 512 characters on line 2"],
  [{ list: Buffer.from([1, 0, 0, 2, 3]) }, "is not text"],
  [{ "list/inner": "" }, "is not a regular file"],
  [{}, "does not exist"],
])("fails closed and quotes no term: %#", (files, fault) => {
  const folder = tempFolder({ first: "", ...files });
  expect(() => read(join(folder, "first"), join(folder, "list"))).toThrow(
    expect.objectContaining({ exit: 2, message: `The denylist file "${folder}/list" ${fault}.` }),
  );
});
