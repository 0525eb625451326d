import { chmodSync, existsSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { cached, findEntry } from "../../src/original/cache.js";
import { treeStamp } from "../../src/original/stamps.js";
import { cacheFolder } from "../../src/support/cache-folder.js";
import { tempFolder } from "../support/files.js";

beforeEach(() => void vi.stubEnv("CLEAN_ROOM_CACHE", tempFolder()));
afterEach(() => vi.unstubAllEnvs());

const noting = (note) => async () => ({ note });

test("of two that want an entry one fills it, and nobody finds it before it is whole", async () => {
  const seen = [];
  const fill = async (folder) => {
    writeFileSync(join(folder, "part"), "");
    await setTimeout(100);
    seen.push(findEntry("trees", "key"));
    return { note: 7 };
  };
  const [first, second] = await Promise.all([cached("trees", "key", fill), cached("trees", "key", fill)]);
  expect([seen, first.note, second, readdirSync(first.folder)]).toEqual([[undefined], 7, first, ["part"]]);
});

test("a failure leaves nothing, and a torn entry is made again", async () => {
  expect(await cached("trees", "key", async () => ({ failure: "no" }))).toEqual({ failure: "no" });
  await expect(cached("trees", "key", () => Promise.reject(new Error("cut")))).rejects.toThrow("cut");
  expect(readdirSync(cacheFolder("trees"))).toEqual([]);
  const { folder } = await cached("trees", "key", noting(1));
  writeFileSync(join(folder, "../note.json"), "{");
  expect((await cached("trees", "key", noting(2))).note).toBe(2);
});

test("an entry that has long been unused goes when another is made", async () => {
  const [old, used] = [await cached("trees", "old", noting(1)), await cached("trees", "used", noting(2))];
  for (const { folder } of [old, used]) utimesSync(dirname(folder), 0, 0);
  findEntry("trees", "used");
  await cached("trees", "new", noting(3));
  expect([existsSync(old.folder), existsSync(used.folder)]).toEqual([false, true]);
});

test("a cache that cannot be made names its setting", async () => {
  vi.stubEnv("CLEAN_ROOM_CACHE", join(tempFolder({ file: "" }), "file"));
  await expect(cached("trees", "key", noting(1))).rejects.toMatchObject({
    remedy: /CLEAN_ROOM_CACHE/,
    code: "BAD_CACHE",
  });
});

test("a tree's stamp follows its texts, links and modes", () => {
  const folder = tempFolder({ "src/a.c": "1" });
  const stamps = [
    () => {},
    () => writeFileSync(join(folder, "src/a.c"), "2"),
    () => chmodSync(join(folder, "src/a.c"), 0o755),
    () => symlinkSync("src", join(folder, "lib")),
  ].map((change) => [change(), treeStamp(folder)][1]);
  expect(new Set(stamps).size).toBe(4);
  expect(treeStamp(tempFolder({ "src/a.c": "1", ".git/HEAD": "" }))).toBe(stamps[0]);
});
