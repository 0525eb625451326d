import { spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";

/** Like the real one, it takes its time, and trips over what another left or is writing. */
const NPM = `#!${process.execPath}
const fs = require("node:fs");
fs.appendFileSync(process.env.LOG, "install\\n");
if (process.env.OFFLINE) process.exit(1);
if (fs.existsSync("node_modules")) { console.error("ENOTEMPTY"); process.exit(217); }
for (const name of ["typescript", "oclif"]) {
  fs.mkdirSync("node_modules/" + name, { recursive: true });
  fs.writeFileSync("node_modules/" + name + "/package.json", '{"version":"1.0.0"}');
}
setTimeout(() => fs.writeFileSync("node_modules/.package-lock.json", "{}"), 200);
`;
const BUILD = `import fs from "node:fs";
fs.readFileSync("node_modules/oclif/package.json");
fs.appendFileSync(process.env.LOG, "build\\n");
fs.writeFileSync("oclif.manifest.json", "{}");
`;
const PACKAGES = {
  "": {},
  "node_modules/typescript": { version: "1.0.0" },
  "node_modules/oclif": { version: "1.0.0" },
  "node_modules/for-another-platform": { version: "1.0.0", optional: true },
};

function checkout(files = {}) {
  const home = mkdtempSync(join(tmpdir(), "setup-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const folder = join(home, "clone");
  const all = {
    "../bin/npm": NPM,
    "../log": "",
    ".npmrc": "",
    "package.json": '{"type":"module"}',
    "package-lock.json": JSON.stringify({ packages: PACKAGES }),
    "scripts/build.js": BUILD,
    "src/a.ts": "",
    "commands/a.ts": "",
    ...files,
  };
  for (const [name, text] of Object.entries(all)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: 0o755 });
  }
  cpSync(new URL("../scripts/setup.js", import.meta.url), join(folder, "scripts/setup.js"));
  const env = { PATH: `${home}/bin:${process.env.PATH}`, LOG: join(home, "log") };
  return {
    folder,
    prepare: (more) =>
      execa(process.execPath, ["scripts/setup.js"], { cwd: folder, env: { ...env, ...more }, reject: false }),
    done: () => readFileSync(env.LOG, "utf8").trim().split("\n"),
  };
}

test("three prepares at once install and build once, and leave nothing behind", async () => {
  const { folder, prepare, done } = checkout();
  const results = await Promise.all([prepare(), prepare(), prepare()]);
  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0]);
  expect(done()).toEqual(["install", "build"]);
  expect(readdirSync(folder).filter((name) => name.startsWith("."))).toEqual([".npmrc"]);
});

// npm prepares a git URL with a second global install into the same folder. Only for a package with a bundle does the
// first wait for it, before it unpacks the dependencies there. scripts/install-check.js runs the real thing.
test("the package bundles a dependency, so that a global install from git does not race itself", () => {
  const { dependencies, bundleDependencies } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url)));
  expect(bundleDependencies).toHaveLength(1);
  expect(dependencies).toHaveProperty(bundleDependencies);
});

const TYPESCRIPT = { "node_modules/typescript/package.json": '{"version":"1.0.0"}' };
const FINISHED = { "node_modules/.package-lock.json": "{}" };

test.each([
  ["npm never finished", { ...TYPESCRIPT, "node_modules/oclif/package.json": '{"version":"1.0.0"}' }],
  ["a package is missing", { ...TYPESCRIPT, ...FINISHED }],
  ["a package is cut short", { ...TYPESCRIPT, ...FINISHED, "node_modules/oclif/package.json": '{"ver' }],
  ["a package is old", { ...TYPESCRIPT, ...FINISHED, "node_modules/oclif/package.json": '{"version":"0.9.0"}' }],
])("node_modules is replaced when %s", async (_, files) => {
  const { prepare, done } = checkout(files);
  expect((await prepare()).exitCode).toBe(0);
  expect(done()).toEqual(["install", "build"]);
});

test("a whole node_modules is left alone, though npm touched the lock file after it", async () => {
  const { folder, prepare, done } = checkout();
  await prepare();
  utimesSync(join(folder, "package-lock.json"), new Date(), new Date(Date.now() + 5000));
  expect((await prepare()).exitCode).toBe(0);
  expect(done()).toEqual(["install", "build"]);
});

test("a failed install keeps what was there and says so, and a killed one does not hold up the next", async () => {
  const { folder, prepare } = checkout(TYPESCRIPT);
  const { exitCode, stderr } = await prepare({ OFFLINE: "1" });
  expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: expect.stringMatching(/^npm could not install[^\n]*$/) });
  expect(existsSync(join(folder, "node_modules/typescript/package.json"))).toBe(true);
  symlinkSync(String(spawnSync("true").pid), join(folder, ".setup-lock"));
  expect((await prepare()).exitCode).toBe(0);
});
