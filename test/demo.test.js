import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createDemoTask } from "../src/admin/replay.js";
import { runTask } from "../src/runner/run.js";
import { packagePath } from "../src/support/paths.js";
import { countTests } from "../src/wall/sandbox/test-count.js";
import { cleanroom } from "./support/cli.js";
import { DEMO, ORIGINAL, recording } from "./support/demo.js";
import { tempFolder } from "./support/files.js";
import { validateOpenSpec } from "./support/openspec.js";
import { disagreements } from "./support/size-inputs.js";

const require = createRequire(import.meta.url);
const NO_KEYS = { ANTHROPIC_API_KEY: "", OPENAI_API_KEY: "" };

describe("the demo", () => {
  const base = mkdtempSync(join(tmpdir(), "cr-"));
  let demo;
  beforeAll(async () => {
    demo = await cleanroom(["demo", "--jobs", "8", "--base", base, "--json"], { env: NO_KEYS });
  });
  afterAll(() => rmSync(base, { recursive: true, force: true }));

  test("says that it is a replay, and covers every unit without a key", () => {
    expect(demo.json.stop).toMatchObject({ id: "coverage-complete", next_command: null });
    expect(demo.exitCode).toBe(0);
    expect(demo.stderr).toContain("replay of a recorded run");
    expect(demo.json.replay).toBe(true);
    expect(new Set(demo.json.units.map(({ status }) => status))).toEqual(new Set(["complete"]));
  });

  test("shows its parity, measured on cases that the original confirmed", () => {
    const { confirmed, visible, sealed, fuzz, holdout } = demo.json.parity;
    expect(confirmed).toBe(true);
    for (const { passed, total } of [visible, sealed, fuzz, holdout])
      expect([passed, total > 10]).toEqual([total, true]);
    expect(demo.stderr).toMatch(/holdout +\d+ of \d+ \(100%\)/);
  });

  test("ends with the report, and a package that verifies", async () => {
    const { report, package: file } = demo.json.evidence;
    expect(readFileSync(report, "utf8")).toContain("The rebuild of bytes");
    expect((await cleanroom(["audit", "verify", file, "--json"])).json).toMatchObject({
      ok: true,
      package: { stop: "coverage-complete" },
    });
  });

  test("leaves a git repository with nothing uncommitted, no dependencies, and tests that pass", async () => {
    const inCode = execa({ cwd: demo.json.roots.implementation });
    expect((await inCode`git status --porcelain`).stdout).toBe("");
    expect((await inCode`git rev-list --reverse HEAD`).stdout.split("\n")).toEqual(demo.json.commits);
    expect(require(join(demo.json.roots.implementation, "package.json")).dependencies ?? {}).toEqual({});
    expect(countTests((await inCode`${process.execPath} --test`).stdout)).toBeGreaterThan(10);
  });

  test("agrees with the original on 1,000 generated inputs", () => {
    expect(disagreements(require(ORIGINAL), require(demo.json.roots.implementation), 1000)).toEqual([]);
  });

  test("gives a shareable package in which `scan` finds nothing of the original, and no source path", async () => {
    const folder = tempFolder();
    const file = join(tempFolder(), "public.tar");
    const made = await cleanroom(["package", "--shareable", "--out", file, "--base", base, "--json"]);
    expect(made.json).toMatchObject({ rechecked: true, withheld: [] });
    await execa`tar -xf ${file} -C ${folder}`;
    const scanned = await cleanroom(["scan", "--source", ORIGINAL, "--code", folder, "--json"]);
    expect(scanned.json).toMatchObject({ verdict: "clear", checked_files: made.json.parts });
    expect(readFileSync(file, "latin1")).not.toMatch(/node_modules\/bytes|source\/|History\.md|Readme\.md/);
    expect((await cleanroom(["audit", "verify", file, "--source", ORIGINAL])).exitCode).toBe(0);
  });

  test("gives a package that the manual's OpenSSL recipe accepts, until a byte changes", async () => {
    const folder = tempFolder();
    const file = join(folder, "evidence.tar");
    const env = { CLEAN_ROOM_SIGNING_KEY: join(folder, "signing-key.pem") };
    await cleanroom(["package", "--out", file, "--base", base], { env });
    const [, recipe] = /### With OpenSSL.*?```sh\n(.*?)```/s.exec(
      readFileSync(packagePath("docs/evidence.md"), "utf8"),
    );
    const follow = () => execa("sh", ["-c", `rm -rf unpacked\n${recipe}`], { cwd: folder, reject: false });
    expect(await follow()).toMatchObject({ exitCode: 0, stdout: "Signature Verified Successfully" });

    writeFileSync(
      file,
      readFileSync(file, "latin1").replace('"type":"task.created"', '"type":"task.crated!"'),
      "latin1",
    );
    expect((await follow()).exitCode).toBe(1);
    const verified = await cleanroom(["audit", "verify", file, "--key", `${env.CLEAN_ROOM_SIGNING_KEY}.pub`]);
    expect([verified.exitCode, verified.stdout]).toEqual([4, expect.stringContaining("contaminated/journal.jsonl")]);
  });

  test("gives the same git tree at one job as at eight", async () => {
    const alone = createDemoTask({ base: tempFolder() });
    await runTask(alone, { mode: "unattended", jobs: 1 });
    const treeIn = async ({ implementation }) =>
      (await execa({ cwd: implementation })`git rev-parse HEAD^{tree}`).stdout;
    expect(await treeIn(alone.roots)).toBe(await treeIn(demo.json.roots));
  });

  test("has specs that OpenSpec's own validator accepts", async () => {
    const out = tempFolder();
    await cleanroom(["specs", "--out", out, "--profile", "openspec-delta", "--base", base]);
    expect(Object.values(await validateOpenSpec(out))).toEqual([true, true]);
  });

  test("exports as the recording that it was played from", async () => {
    const out = join(tempFolder(), "again");
    expect((await cleanroom(["recording", "export", "--out", out, "--base", base])).exitCode).toBe(0);
    const sessions = (folder) =>
      readdirSync(join(folder, "sessions")).map((name) => readFileSync(join(folder, "sessions", name), "utf8"));
    expect(sessions(out)).toEqual(sessions(DEMO));
    expect(JSON.parse(readFileSync(join(out, "recording.json"), "utf8")).sessions).toEqual(recording().sessions);
  });
});

test("--play hands over one role's seat, and an unfinished task has no recording", async () => {
  const base = tempFolder();
  const { exitCode, json } = await cleanroom(["demo", "--base", base, "--play", "architect", "--json"]);
  expect([exitCode, json.stop.id, json.current.step]).toEqual([3, "seat-waiting", "plan"]);

  const seat = ["--token", json.stop.token, "--base", base];
  const brief = await cleanroom(["seat", "brief", ...seat]);
  expect(brief.stdout).toContain("You are the architect.");
  expect(brief.stdout).not.toContain(base);
  const spec = await cleanroom(["seat", "call", "list_files", ...seat, "--args", '{"path": "spec/specs"}']);
  expect(spec.stdout).toBe("spec/specs/spec-size-conversion/v1/behavior-spec.json");
  const source = await cleanroom(["seat", "call", "read_file", ...seat, "--args", "-"], {
    input: '{"path": "source/index.js"}',
  });
  expect([source.exitCode, source.stdout]).toEqual([4, expect.stringContaining("Access denied")]);

  const note = 'a "quoted" \\n line';
  await cleanroom(["seat", "call", "write_file", ...seat, "--write", "out/note.txt"], { input: note });
  const written = await cleanroom(["seat", "call", "read_file", ...seat, "--args", '{"path": "out/note.txt"}']);
  expect(written.stdout).toBe(`1\t${note}`);

  const exported = await cleanroom(["recording", "export", "--out", join(base, "out"), "--base", base, "--json"]);
  expect([exported.json.error.code, existsSync(join(base, "out"))]).toEqual(["TASK_UNFINISHED", false]);
  const exportBefore = (id) =>
    cleanroom(["recording", "export", "--out", join(base, "out"), "--before", id, "--base", base, "--json"]);
  expect((await exportBefore("plan")).json.error.code).toBe("UNKNOWN_SESSION");
  expect((await exportBefore("plan.unit-size-conversion.1")).json.sessions).toBe(4);
});
