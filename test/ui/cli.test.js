import { once } from "node:events";
import { execa } from "execa";
import { expect, test } from "vitest";
import { BIN, cleanroom } from "../support/cli.js";
import { tempFolder } from "../support/files.js";

test.each([
  [["stauts"], "UNKNOWN_COMMAND", "Did you mean `cleanroom status`?"],
  [["seat"], "UNKNOWN_COMMAND", "seat brief, seat call"],
  [["status", "extra"], "BAD_USAGE", "Unexpected argument: extra"],
  [["run", "--attended", "--unattended"], "BAD_USAGE", "--attended"],
  [["resume", "--max-cost", "1e999"], "BAD_USAGE", "--max-cost: Expected an amount"],
  [["reject", "--reason", " "], "BAD_USAGE", "--reason: Expected some text"],
  [["status"], "NO_TASK", "cleanroom init"],
])("%j exits 2 in both formats", async (args, code, words) => {
  const env = { CLEAN_ROOM_BASE: tempFolder() };
  const [plain, { exitCode, json }] = await Promise.all([
    cleanroom(args, { env }),
    cleanroom([...args, "--json"], { env }),
  ]);
  expect([exitCode, json.error.code]).toEqual([2, code]);
  expect(plain).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: `Error: ${json.error.message}\n${json.error.remedy}`,
  });
  expect(plain.stderr).toContain(words);
});

test("an escape in an argument reaches neither the terminal nor the JSON text", async () => {
  const args = ["status", "--base", tempFolder(), "--task", "\x1b[2J\x9b"];
  const [plain, asJson] = await Promise.all([cleanroom(args), cleanroom([...args, "--json"])]);
  expect(plain.stderr).toContain("\\u001b[2J\\u009b");
  expect(asJson.stdout).toContain("\\u001b[2J\\u009b");
  expect(asJson.json.error.message).toContain("\x1b[2J\x9b");
});

test("a seat command's error names no host path", async () => {
  const base = tempFolder();
  const { exitCode, stderr } = await cleanroom(["seat", "brief", "--token", "x", "--base", base, "--task", "none"]);
  expect(exitCode).not.toBe(0);
  expect(stderr).toMatch(/^Error: /);
  expect(stderr).not.toContain(base);
});

test("an empty base lists as an empty array", async () => {
  expect(await cleanroom(["list", "--base", tempFolder(), "--json"])).toMatchObject({ exitCode: 0, json: [] });
});

test("a closed pipe is quiet", async () => {
  const child = execa(process.execPath, [BIN, "--help"], { buffer: { stdout: false } });
  child.stdout.destroy();
  await once(child, "exit");
  expect(await child).toMatchObject({ exitCode: 0, stderr: "" });
});
