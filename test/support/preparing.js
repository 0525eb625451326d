import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { compareTrees } from "../../src/comparison/compare-trees.js";
import { findProgram, SYSTEM_PATH } from "../../src/wall/sandbox/system.js";
import { tempFolder } from "./files.js";
import { machine } from "./scripted.js";

export const lacks = (...programs) => programs.some((name) => !findProgram(name, SYSTEM_PATH));
export const ownCache = () => vi.stubEnv("CLEAN_ROOM_CACHE", tempFolder());
export const APPROVED = { isGiven: true };
export const manifest = (name, needs) => JSON.stringify({ name, dependencies: { [needs]: "1" } });
export const needing = {
  "package.json": manifest("twice", "two"),
  "index.js": 'const two = require("two"); exports.twice = (n) => n * two;',
};

/** An npm whose every package is the number 2. Returns a way to read its calls. */
export function standInNpm() {
  const bin = tempFolder({
    npm: `#!/bin/sh\necho "$*" >>"$0.calls"
name=$(sed 's/.*"dependencies":{"\\([a-z]*\\).*/\\1/' package.json); mkdir -p node_modules/$name; cd node_modules/$name
echo 'module.exports = 2;' >index.js; echo '{"name": "'$name'", "version": "1.0.0"}' >package.json`,
    "npm.calls": "",
  });
  chmodSync(join(bin, "npm"), 0o755);
  vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
  ownCache();
  return () => readFileSync(join(bin, "npm.calls"), "utf8").split("\n").filter(Boolean);
}

export const library = {
  "lib.h": '#include "made.h"\nint twice(int);',
  "lib.c": '#include "lib.h"\nint twice(int n) { return TWO * n; }',
};
export const MAKING = "echo '#define TWO 2' >made.h";
export const namesIn = async (source, more) =>
  (await compareTrees({ source, code: tempFolder(), machine, ...more })).surface;
