import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { isInside, realPath } from "../../src/support/paths.js";
import { tempFolder } from "../support/files.js";

const ignoresCase = existsSync(realPath(tmpdir()).toUpperCase());

/** Where the disk tells the two names apart, a link gives the answers of one that does not. */
function folderWithSpellings(name, other) {
  const folder = tempFolder({ [`${name}/file`]: "" });
  if (!existsSync(join(folder, other))) symlinkSync(name, join(folder, other));
  return (path) => join(folder, path);
}

test("two spellings of one folder hold the same paths", () => {
  const at = folderWithSpellings("caf\u00e9", "CAFE\u0301");
  expect(isInside(at("caf\u00e9"), at("CAFE\u0301/new"))).toBe(true);
  expect(isInside(at("caf\u00e9"), at("CAFE\u0301s"))).toBe(false);
});

test("folders yet to be made overlap on a disk that ignores case", () => {
  const at = folderWithSpellings("disk", "DISK");
  expect(isInside(at("disk/out/clean"), at("disk/Out/CLEAN/code"))).toBe(true);
  expect(isInside(at("disk/out/clean"), at("disk/Out/other"))).toBe(false);
});

test.skipIf(ignoresCase)("case tells folders apart on a disk that keeps it", () => {
  const folder = tempFolder({ "src/file": "" });
  const overlap = (first, second) => isInside(join(folder, first), join(folder, second, "file"));
  expect([overlap("src", "SRC"), overlap("new", "NEW")]).toEqual([false, false]);
  mkdirSync(join(folder, "SRC"));
  expect(overlap("src", "SRC")).toBe(false);
});

test.each([
  ["/private/tmp/a", "/tmp/a/b", true],
  ["/var", "/private/var/folders", true],
  ["/private", "/etc/hosts", true],
  ["/Users/a", "/System/Volumes/Data/Users/a/b", true],
  ["/private", "/various", false],
])("on macOS, whether %s holds %s is %s", (folder, path, expected) => {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  onTestFinished(() => platform.mockRestore());
  expect(isInside(folder, path)).toBe(expected);
  platform.mockReturnValue("linux");
  expect(isInside(folder, path)).toBe(false);
});

test.skipIf(process.platform !== "darwin")("realPath gives macOS's own spelling", () => {
  expect(["/tmp/new", "/USERS/new"].map(realPath)).toEqual(["/private/tmp/new", "/Users/new"]);
});
