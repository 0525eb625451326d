import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openSandbox } from "../../src/wall/sandbox/open.js";
import { countTests } from "../../src/wall/sandbox/test-count.js";
import { findToolchain } from "../../src/wall/sandbox/toolchain.js";
import { tempFolder } from "../support/files.js";

const sandbox = await openSandbox({ backend: "auto" }).catch(() => openSandbox({ backend: "none" }));
const hasPython = spawnSync("python3", ["-V"]).status === 0;
const node = await findToolchain({ language: "JavaScript" });
const java = await findToolchain({ language: "Java 17" });
const limits = { timeoutSeconds: 60, memoryMb: 1024, processes: 64 };

const run = (toolchain, argv, files) =>
  sandbox.run({ argv, scratch: tempFolder(files), readOnly: {}, hidden: [], toolchain, limits });

const NODE_PROJECT = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
  "test/empty one.test.js": "",
  "test/broken.test.js": "not JavaScript",
  "test/real.test.js": `import { describe, test } from "node:test";
    describe("index.js", () => { test("a", () => {}); test.skip("b", () => {}); });
    test("loads index.js", () => {});
    test("fails", () => { throw new Error("no"); });
    test.todo("later");`,
};

test.each(["JS", "Node.js", " TypeScript 5 ", "node20", "JavaScript (ESM)"])("%j means Node", async (language) => {
  expect(await findToolchain({ language })).toEqual(node);
});

test("Node is the running one, and reports in the spec format without colour", async () => {
  expect((await run(node, ["node", "-v"])).output).toBe(`${process.version}\n`);
  const { output } = await run(node, ["node", "--test"], NODE_PROJECT);
  expect(output).toContain("\nℹ fail 2\n");
  expect(output).not.toContain("\u001b");
  expect(countTests(output)).toBe(3);
});

test("a command may choose its own reporter", async () => {
  const { output } = await run(node, ["node", "--test", "--test-reporter=tap"], NODE_PROJECT);
  expect(output).toContain("\n# fail 2\n");
  expect(countTests(output)).toBe(3);
});

test.skipIf(!node.programs.includes("npm"))("npm runs scripts, and an empty test file counts for nothing", async () => {
  const files = { "package.json": NODE_PROJECT["package.json"], "test/a.test.js": "" };
  const { exitCode, output } = await run(node, ["npm", "test"], files);
  expect([exitCode, countTests(output)]).toEqual([0, 0]);
});

test("a Node installed straight into the home folder brings nothing else of it", async () => {
  const home = tempFolder({ "bin/node": "", "bin/private": "", "lib/node_modules/npm/bin/npm-cli.js": "" });
  const { execPath } = process;
  onTestFinished(() => {
    process.execPath = execPath;
    vi.unstubAllEnvs();
  });
  vi.stubEnv("HOME", home);
  process.execPath = join(home, "bin/node");
  expect((await findToolchain({ language: "js" })).mounts).toEqual([
    { host: join(home, "bin/node"), inside: "/opt/node/bin/node" },
    { host: join(home, "lib/node_modules/npm"), inside: "/opt/node/lib/node_modules/npm" },
  ]);
});

test.skipIf(!hasPython)("Python runs from its real prefix", async () => {
  const python = await findToolchain({ language: "python3" });
  expect(python.mounts.map(({ host }) => host)).not.toContain(homedir());
  const version = spawnSync("python3", ["-VV"], { cwd: "/", encoding: "utf8" }).stdout;
  expect((await run(python, ["python", "-VV"])).output).toBe(version);
  const { exitCode, output } = await run(python, ["python3", "-m", "unittest"], {
    "test_a.py": `import unittest
class A(unittest.TestCase):
    def test_a(self): pass
    def test_b(self): self.skipTest("later")`,
  });
  expect([exitCode, countTests(output)]).toEqual([0, 1]);
});

test("a missing Python is a clear error", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("PATH", tempFolder());
  await expect(findToolchain({ language: "Python" })).rejects.toMatchObject({ code: "TOOLCHAIN_MISSING" });
});

test.skipIf(!java.programs.includes("javac"))("the JVM collects its garbage within the memory limit", async () => {
  const source = `class A { static byte[] kept; public static void main(String[] args) {
    for (int n = 0; n < 20000; n++) kept = new byte[100000];
    System.out.println(Runtime.getRuntime().maxMemory() < 1024 << 20);
  } }`;
  expect(await run(java, ["java", "A.java"], { "A.java": source })).toEqual({
    exitCode: 0,
    output: "true\n",
    timedOut: false,
  });
});

test("another language gets the system's folders and the build tools in them", async () => {
  const { mounts, programs } = await findToolchain({ language: "COBOL" });
  expect(mounts).toEqual([]);
  expect(programs).toContain("sh");
  expect(programs).not.toContain("cobol");
});
